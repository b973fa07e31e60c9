"""Clotho v2.1: 5,929 recordings of 15-30 s, each with five captions written by people."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from aac_helpers.corpora.corpus import SPLITS, Clip, Corpus
from aac_helpers.corpora.folders import CLOTHO_SPLITS, listed_clips
from aac_helpers.corpora.tables import read_references
from aac_helpers.errors import check_choice
from aac_helpers.store.cache import cache_copies, cache_folder
from aac_helpers.store.downloads import cache_paths, fetch, in_mirror
from aac_helpers.store.paths import size
from aac_helpers.store.unpacking import unpack
from aac_helpers.store.writing import GB, check_space, sole_writer

# Bytes packed and unpacked. The test archive is taken to be like validation's, of as many clips.
SIZES = {
    "train": (4.5 * GB, 7.1 * GB),
    "validation": (1.3 * GB, 2.0 * GB),
    "test": (1.3 * GB, 2.0 * GB),
}


def clotho_captions(split: str) -> dict[str, tuple[str, ...]]:
    """Each clip's five captions, by file name. This needs none of the audio.

    `train`, `validation` and `test` are what Clotho calls development, validation and evaluation.
    """
    return read_references(_captions_file(split))


def clotho() -> Corpus:
    """Clotho with its audio. A split is downloaded and unpacked when it is first used."""

    def load_split(split: str) -> list[Clip]:
        return listed_clips(_captions_file(split), fetch_clotho([split])[split])

    return Corpus("Clotho v2.1", load_split, address="clotho")


def fetch_clotho(
    splits: Sequence[str] = SPLITS, *, report: Callable[[str], object] = lambda _: None
) -> dict[str, Path]:
    """Download and unpack what is missing of `splits`, and return each one's folder of audio.

    Free space for the whole job is checked first. `report` is told of each slow step.
    """
    check_room(splits)
    for split in splits:
        _captions_file(split)
        if not in_mirror(f"clotho/{CLOTHO_SPLITS[split]}"):
            _unpack_once(split, report)
    return {split: audio_folder(split) for split in splits}


def audio_folder(split: str) -> Path:
    """Where a split's audio is, or will be once it is fetched."""
    check_choice("split", split, SPLITS)
    name = CLOTHO_SPLITS[split]
    if mirrored := in_mirror(f"clotho/{name}"):
        return mirrored
    folder = cache_folder("clotho") / name
    return next((one for one in cache_copies(folder) if os.access(one, os.R_OK)), folder)


def check_room(splits: Sequence[str]) -> None:
    """Raise `AacError` unless the cache has room to fetch `splits`."""
    check_space(cache_folder("clotho"), room_needed(splits), "Clotho")


def room_needed(splits: Sequence[str]) -> float:
    """The most bytes that fetching `splits` adds to the cache at any moment."""
    peak = kept = 0.0
    for split in dict.fromkeys(splits):
        if (folder := audio_folder(split)).exists():
            continue
        with sole_writer(folder):  # which frees the room that a killed run took
            packed, unpacked = SIZES[split]
            here = sum(map(size, cache_paths(_archive(split))))
            to_download = 0 if in_mirror(_archive(split)) else max(0, packed - here)
        peak = max(peak, kept + to_download + unpacked)
        kept += unpacked - here
    return peak


def _captions_file(split: str) -> Path:
    check_choice("split", split, SPLITS)
    return fetch(f"clotho/clotho_captions_{CLOTHO_SPLITS[split]}.csv")


def _archive(split: str) -> str:
    return f"clotho/clotho_audio_{CLOTHO_SPLITS[split]}.7z"


def _unpack_once(split: str, report: Callable[[str], object]) -> None:
    folder, name = audio_folder(split), _archive(split)
    cached, mirrored = cache_paths(name)[0], in_mirror(name)
    if folder.exists() and not cached.exists():
        return
    with sole_writer(folder):
        if not folder.exists():
            report(f"Fetching and checking {cached.name}")
            archive = fetch(name)
            report(f"Unpacking {cached.name}")
            unpack(archive, folder)
        # The cache's own folder can be named as the mirror.
        if cached.exists() and not (mirrored and mirrored.samefile(cached)):
            cached.unlink()
