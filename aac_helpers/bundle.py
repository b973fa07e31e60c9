"""Gathering what the course needs, and copying it to a folder that can be `AAC_MIRROR`."""

import filecmp
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from aac_helpers.corpora import clotho
from aac_helpers.corpora.folders import CLOTHO_SPLITS, listed_clips
from aac_helpers.disk import check_space, nearest_existing, sole_writer
from aac_helpers.downloads import BUNDLE_CREDITS, fetch, fetch_all, in_mirror, names_under, sources
from aac_helpers.errors import AacError, list_some
from aac_helpers.events import loading
from aac_helpers.events.audioset import CLASS_LIST
from aac_helpers.metrics import spice
from aac_helpers.progress import progress_bar
from aac_helpers.storage import atomic, cache_folder
from aac_helpers.text import sbert

# A file's path in a mirror, and where a copy of it is now.
Files = dict[str, Path]

CHECKPOINT = loading.PUBLISHED["panns"]
_CLOTHO_TEXT = ("clotho/clotho_captions", "clotho/clotho_metadata")
_SBERT_NAMES = [f"{sbert.MODEL}/{name}" for name in sbert.FILES]
_NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*\x00-\x1f]|[ .]$')


def laptop_names() -> list[str]:
    """The public files of the `laptop` profile, its models aside."""
    return names_under("esc10/", "audiocaps/", "audioset/", "fense/", *_CLOTHO_TEXT)


def gather(tagger: str | None = None, *, bundle: Path | None = None) -> Files:
    """Fetch the `laptop` profile's data, tagger and S-BERT, or what `bundle` lacks of them."""
    files = _tagger_files(tagger, bundle) | _public_files(laptop_names(), bundle)
    if not _holds(bundle, _SBERT_NAMES):
        model = sbert.model_files(download=True)
        if lacking := [name for name in sbert.FILES if name not in model]:
            raise AacError(
                f"AAC_MIRROR/{sbert.MODEL} lacks {list_some(lacking)}. "
                "Unset AAC_MIRROR, or delete that folder, to download S-BERT."
            )
        files |= {f"{sbert.MODEL}/{name}": path for name, path in model.items()}
    return files


def whereabouts(files: Files) -> dict[str, str]:
    """For each top folder of a mirror, where its `files` are now."""
    places: dict[str, dict[str, None]] = {}
    for name, path in files.items():
        top, *rest = name.removeprefix(f"{sbert.MODEL.split('/')[0]}/").split("/")
        places.setdefault(top, {})[str(path.absolute().parents[len(rest) - 1])] = None
    return {top: " and ".join(folders) for top, folders in places.items()}


def lacks(folder: Path) -> str | None:
    """What keeps the `laptop` profile from running on this bundle alone, or None."""
    if not _holds(folder, [*laptop_names(), *_SBERT_NAMES]):
        return "its data and models"
    return None if _bundled_exports(folder) or _holds(folder, [CHECKPOINT]) else "a real tagger"


def make_bundle(folder: Path, tagger: str | None = None) -> int:
    """Add all that `builtin` and `laptop` need to `folder`. Return how many files were new."""
    _check_folder(folder)
    return _add(gather(tagger, bundle=folder), folder)


def add_spice(folder: Path) -> int:
    """Add SPICE's parser to a bundle. Return how many files were new."""
    _check_folder(folder)
    place = f"corenlp/{spice.PARSER}"
    if _holds(folder, (f"{place}/{name}" for name in spice.PARSER_JARS)):
        return 0
    return _add({f"{place}/{jar.name}": jar for jar in spice.parser_jars()}, folder)


def add_clotho(
    folder: Path, splits: Sequence[str], *, report: Callable[[str], object] = lambda _: None
) -> int:
    """Add Clotho to a bundle, unpacked: FAT32 cannot hold its largest archive."""
    _check_folder(folder)
    places = {split: f"clotho/{CLOTHO_SPLITS[split]}" for split in splits}
    new = [split for split, place in places.items() if not (folder / place).exists()]
    needed = sum(clotho.SIZES[split][1] for split in new)
    if nearest_existing(folder).stat().st_dev == cache_folder().stat().st_dev:
        needed += clotho.room_needed(new)
    check_space(folder, needed, "Clotho")
    files = _public_files(names_under(*_CLOTHO_TEXT), folder)
    wanted = [one for one in splits if not _has_clips(folder / places[one])]
    for split, audio in clotho.fetch_clotho(wanted, report=report).items():
        # Windows mishandles the three names that start with a space. Clips are found without it.
        files |= {f"{places[split]}/{one.name.strip()}": one for one in sorted(audio.iterdir())}
    return _add(files, folder)


def _has_clips(audio: Path) -> bool:
    try:
        return bool(listed_clips(audio.with_name(f"clotho_captions_{audio.name}.csv"), audio))
    except AacError:
        return False


def _check_folder(folder: Path) -> None:
    if not nearest_existing(folder).is_dir():
        raise AacError(f"{nearest_existing(folder)}: a file, not a folder. Choose another name.")


def _holds(bundle: Path | None, names: Iterable[str]) -> bool:
    return bundle is not None and all((bundle / name).is_file() for name in names)


def _public_files(names: Sequence[str], bundle: Path | None) -> Files:
    wanted = [name for name in names if not (bundle and sources()[name].matches(bundle / name))]
    return dict(zip(wanted, fetch_all(wanted), strict=True))


def _bundled_exports(bundle: Path | None) -> list[Path]:
    return sorted((bundle / loading.BUNDLED).glob("[!.]*.onnx")) if bundle else []


def _tagger_files(choice: str | None, bundle: Path | None) -> Files:
    bundled = _bundled_exports(bundle)
    chosen = loading.chosen_tagger(choice)
    # With no tagger named, a bundle keeps the one that it has.
    if chosen == "panns" and not choice and (bundled or _holds(bundle, [CHECKPOINT])):
        return {}
    if chosen == "builtin":  # it comes with the package
        return {}
    path = Path(chosen).expanduser()
    if bundled and (chosen == "panns" or not (path / bundled[0].name).exists()):
        raise AacError(f"{bundled[0].parent}: holds another tagger. Delete it to bundle {chosen}.")
    if chosen == "panns":
        return {CHECKPOINT: in_mirror(CHECKPOINT) or fetch(CHECKPOINT)}
    loading.load_tagger(chosen)  # so that a bad one fails now, and not in the classroom
    if not path.is_dir():
        return {CHECKPOINT: path}
    patterns = ("[!.]*.onnx*", "[!.]*.data", CLASS_LIST, "LICEN[CS]E*")
    parts = (one for pattern in patterns for one in path.glob(pattern) if one.is_file())
    return {f"{loading.BUNDLED}/{one.name}": one for one in parts}


def _add(files: Files, folder: Path) -> int:
    """Copy what `folder` lacks, having made sure that it fits and that nothing is in the way."""
    new = {name: path for name, path in files.items() if not os.path.lexists(folder / name)}
    if odd := [name for name in new if _NOT_ON_WINDOWS.search(name)]:
        raise AacError(f"A USB stick cannot hold names like {list_some(odd)}. Rename them.")
    if others := [
        name for name in files if name not in new and _differ(files[name], folder / name)
    ]:
        raise AacError(
            f"{folder}: already has a different or damaged {list_some(others)}. "
            "Nothing is overwritten: move that away, or choose another folder."
        )
    if not os.path.lexists(folder / BUNDLE_CREDITS):
        new[BUNDLE_CREDITS] = Path(__file__).with_name("bundle_credits.txt")
    check_space(folder, sum(path.stat().st_size for path in new.values()), "The bundle")
    for name, path in progress_bar(new.items(), "Copying"):
        with sole_writer(folder / name), atomic(folder / name) as draft:
            shutil.copyfile(path, draft)  # follows links, and sets no permissions, which FAT lacks
    return len(new)


def _differ(source: Path, target: Path) -> bool:
    return not (target.is_file() and filecmp.cmp(source, target, shallow=False))
