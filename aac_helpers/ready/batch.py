"""Many files in, one file of captions out."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from aac_helpers.audio.reading import SUFFIXES
from aac_helpers.errors import AacError
from aac_helpers.ready.subtitles import HEADER
from aac_helpers.storage import atomic

CSV_COLUMNS = ["file_name", "caption_predicted"]

_BEGINNINGS = {".csv": ",".join(CSV_COLUMNS), ".vtt": HEADER}


def find_audio(paths: Iterable[Path]) -> tuple[dict[Path, str], list[AacError]]:
    """Expand folders into their audio files. Return each file's name for a CSV, and any errors.

    The name is the path within its folder, as Clotho's CSVs have it, unless two would be the same.
    """
    names: dict[Path, str] = {}
    errors = []
    for path in paths:
        if not path.is_dir():
            names.setdefault(path, path.name)
            continue
        found = [one.relative_to(path) for one in sorted(path.rglob("*")) if not one.is_dir()]
        # Hidden files include the "._" companions that macOS leaves on other disks.
        found = [one for one in found if not any(part.startswith(".") for part in one.parts)]
        found = [one for one in found if one.suffix.lower() in SUFFIXES]
        if not found:
            errors.append(AacError(f"{path}: no audio files in this folder."))
        names.update({path / one: one.as_posix() for one in found})
    uses = Counter(names.values())
    names |= {path: path.as_posix() for path, name in names.items() if uses[name] > 1}
    return names, errors


def check_output(path: Path, suffixes: Sequence[str] = (".csv",)) -> None:
    """Fail before the work if `path` is no place for the captions, or holds anything else."""
    if path.suffix.lower() not in suffixes:
        raise AacError(f"{path}: the output's name must end in {' or '.join(suffixes)}.")
    if not path.absolute().parent.is_dir() or path.is_dir():
        raise AacError(f"{path}: not a file in a folder that exists.")
    if path.exists() and path.stat().st_size:
        ours = _BEGINNINGS[path.suffix.lower()].encode().splitlines()
        with path.open("rb") as file:
            if [file.readline(100).strip() for _ in ours] != ours:
                raise AacError(f"{path}: holds something other than captions. Choose another name.")


def write_captions(path: Path, captions: Mapping[str, str]) -> None:
    """Write {file name: caption} in DCASE's columns."""
    with (
        atomic(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(CSV_COLUMNS)
        for name, caption in captions.items():
            # "./=x.wav" is the same file as "=x.wav", but a spreadsheet will not run it.
            is_formula = name.lstrip().startswith(("=", "+", "-", "@"))
            writer.writerow([f"./{name}" if is_formula else name, caption])
