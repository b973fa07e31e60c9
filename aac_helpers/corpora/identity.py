"""Telling which clips are the same, whatever they are called."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio.reading import READER_VERSION, stream_audio
from aac_helpers.audio.signature import RATE, matches, measure, measure_bytes, signature
from aac_helpers.corpora.corpus import Clip
from aac_helpers.corpora.scenes import Scene
from aac_helpers.progress import map_in_threads
from aac_helpers.store.arrays import cached_arrays, read_npy
from aac_helpers.store.cache import cache_folder

# Hashes of the file names in Clotho's development, validation and evaluation splits.
_CLOTHO_LISTS = ("1ff9ba9ab40f8f00", "145194ee11731d4f", "de4d75bac9dde4ee")


class Identity(NamedTuple):
    """`exact` changes with any change to a clip's audio. `signature` survives a conversion.

    `published` stands for the split of Clotho that the clip is in, if any.
    """

    exact: str
    signature: str = ""
    published: str = ""


def identify(clips: Sequence[Clip]) -> list[Identity]:
    """The identity of each clip of a split. Kept features remember that of their audio."""
    kept = [one for clip in clips if (one := getattr(clip.source, "identity", None))]
    if len(kept) == len(clips):
        return kept
    if all(isinstance(clip.source, Scene) for clip in clips):  # which follow from their events
        return identify_unheard(clips)
    published = names if (names := _hash_of_names(clips)) in _CLOTHO_LISTS else ""
    return [Identity(exact, signature(one), published) for exact, one in measure_clips(clips)]


def identify_unheard(clips: Sequence[Clip]) -> list[Identity]:
    """Identities from a scene's events, or else from a clip's place in a list of names."""
    names = _hash_of_names(clips)
    return [Identity(text_hash(clip.events or (names, clip.name))) for clip in clips]


def measure_clips(clips: Sequence[Clip]) -> list[tuple[str, Floats]]:
    """A hash of each clip's audio, and its `measure`, which is cached under that hash."""

    def compute(number: int) -> Floats:
        if not isinstance(source := clips[number].source, Path):
            return measure([clips[number].audio(sample_rate=RATE)])
        if clips[number].has_audio:
            return measure(stream_audio(source, sample_rate=RATE))
        with np.errstate(over="ignore"):  # in 16 bits, a copy of another type is the same
            return measure_bytes(read_npy(source).astype("<f2").tobytes())

    hashes = map_in_threads(Clip.source_hash, clips, "Reading")
    folder = cache_folder("signatures", str(READER_VERSION))
    measured = cached_arrays(compute, range(len(clips)), hashes.__getitem__, folder, "Signatures")
    return list(zip(hashes, measured, strict=True))


def are_among(identities: Sequence[Identity], known: Iterable[Identity]) -> list[bool]:
    """Whether each identity is that of a known sound. Published splits stand as they are."""
    own = {one.published for one in identities} - {""}
    signatures = {
        one.exact: one.signature for one in known if not own or one.published in ("", *own)
    }
    heard = [one.signature for one in identities if one.signature]
    found = matches(heard, list(filter(None, signatures.values())))
    alike = {one for one, places in zip(heard, found, strict=True) if len(places)}
    return [one.exact in signatures or one.signature in alike for one in identities]


def text_hash(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())


def _hash_of_names(clips: Sequence[Clip]) -> str:
    return text_hash(sorted(clip.name for clip in clips))
