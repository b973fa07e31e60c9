"""Corpora of files on disk: Clotho's layout, and a folder of your own with one captions CSV."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import xxhash

from aac_helpers.audio.reading import SUFFIXES
from aac_helpers.corpora.corpus import EMBEDDINGS, SPLITS, Clip, Corpus
from aac_helpers.corpora.splitting import split_clips
from aac_helpers.corpora.tables import ClipRow, match_names, read_clip_table
from aac_helpers.errors import AacError, list_some
from aac_helpers.store.paths import as_path, walk_following_links

CLOTHO_SPLITS = dict(zip(SPLITS, ("development", "validation", "evaluation"), strict=True))

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def folder_corpus(folder: str | os.PathLike[str]) -> Corpus:
    """Read a folder of captioned audio, in either of two layouts.

    Clotho's: `development/`, `validation/` and `evaluation/`, beside `clotho_captions_<split>.csv`.
    Your own: audio files and `captions.csv` (or the folder's only CSV file). Its `split` column is
    obeyed. Without one, about a tenth of the clips go to validation and a tenth to test, chosen by
    their sound or their `group`. Copies of a sound share a split: see docs/own-corpus.md.
    A `.npy` file of embeddings may lie beside each recording, or take its place.
    """
    folder = as_path(folder)
    if not folder.is_dir():
        raise AacError(f"{folder}: no such folder.")
    name, address = folder.resolve().name, str(folder.resolve())
    if any(folder.glob("clotho_captions_*.csv")):
        return Corpus(name, partial(_clotho_split, folder), address=address)

    tables = [path for path in folder.glob("*.[cC][sS][vV]") if not path.name.startswith(".")]
    tables = [path for path in tables if path.name.lower() == "captions.csv"] or tables
    # A workbook is refused with the way to save it.
    tables = tables or [path for path in folder.glob("[!.~]*") if path.suffix in _WORKBOOKS][:1]
    if len(tables) != 1:
        raise AacError(f"{folder}: needs a captions.csv with the columns file_name, caption_1, ...")
    rows = read_clip_table(tables[0])
    clips = _clips_of(rows, tables[0], folder)
    splits = split_clips(clips, list(rows.values()), str(tables[0]))
    by_names = Corpus(name, _split_by_names(clips).__getitem__, address=address)
    return Corpus(name, splits.__getitem__, address=address, by_names=by_names)


def listed_clips(table: Path, folder: Path) -> list[Clip]:
    """Pair each row of a captions CSV with its audio file in `folder`."""
    return _clips_of(read_clip_table(table), table, folder)


def _clips_of(rows: Mapping[str, ClipRow], table: Path, folder: Path) -> list[Clip]:
    # The second walk adds hidden files, which a table may name.
    paths = sorted({*walk_following_links(folder)[0], *folder.rglob("*")})
    on_disk = {path.relative_to(folder).as_posix(): path for path in paths}
    # Audio comes first, so that "dog" means dog.wav even beside a dog.txt.
    found = match_names(
        rows, [name for name in on_disk if on_disk[name].suffix.lower() in SUFFIXES]
    )
    # Embeddings come next, so that "dog.wav" means dog.npy where there is no audio.
    arrays = {name[: -len(EMBEDDINGS)]: name for name in on_disk if name.endswith(EMBEDDINGS)}
    for names in (arrays, {name: name for name in on_disk}):
        if unmatched := [name for name in rows if name not in found]:
            found |= {name: names[one] for name, one in match_names(unmatched, names).items()}
    if missing := [name for name in rows if name not in found]:
        raise AacError(
            f"{folder}: {len(missing)} of the {len(rows)} files in {table.name} are not there: "
            f"{list_some(missing)}."
        )
    return [Clip(name, row.captions, on_disk[found[name]]) for name, row in rows.items()]


def _split_by_names(clips: Sequence[Clip]) -> dict[str, list[Clip]]:
    """The split that models of formats 1 and 2 were trained on."""
    clips = sorted(clips, key=lambda clip: xxhash.xxh3_64_intdigest(clip.name.encode()))
    held_out = max(2, len(clips) // 10)
    return {
        "test": clips[:held_out],
        "validation": clips[held_out : 2 * held_out],
        "train": clips[2 * held_out :],
    }


def _clotho_split(folder: Path, split: str) -> list[Clip]:
    name = CLOTHO_SPLITS[split]
    return listed_clips(folder / f"clotho_captions_{name}.csv", folder / name)
