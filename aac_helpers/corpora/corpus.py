"""The one type for captioned audio, wherever it comes from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.reading import read_audio, resample
from aac_helpers.corpora.sound_classes import SoundClass
from aac_helpers.errors import check_choice
from aac_helpers.store.paths import content_hash

SPLITS = ("train", "validation", "test")
EMBEDDINGS = ".npy"  # the suffix of a file of embeddings, which can stand in for a recording


@dataclass(frozen=True)
class Event:
    """One sound in a scene: its class, when it is heard (seconds), and its RMS level (dBFS)."""

    kind: str
    start: float
    end: float
    level: float = 0.0
    recording: str = ""


class Renderable(Protocol):
    """Audio that is made on demand, at 44.1 kHz."""

    def render(self) -> Floats: ...


@dataclass(frozen=True)
class Clip:
    """A recording and its captions. `events` are known only for scenes."""

    name: str
    captions: tuple[str, ...]
    source: Path | Renderable = field(repr=False)
    events: tuple[Event, ...] = ()

    def audio(self, *, sample_rate: int = SAMPLE_RATE) -> Floats:
        """The clip's mono samples."""
        if isinstance(self.source, Path):
            return read_audio(self.source, sample_rate=sample_rate)
        return resample(self.source.render(), SAMPLE_RATE, sample_rate)

    @property
    def has_audio(self) -> bool:
        """False if its `source` is a file of embeddings."""
        return not isinstance(self.source, Path) or self.source.suffix.lower() != EMBEDDINGS

    def source_hash(self) -> str:
        """A hash of its file, or of its samples. It changes with the sound, and not the name."""
        if isinstance(self.source, Path):
            return content_hash(self.source)
        return xxhash.xxh3_128_hexdigest(self.source.render().tobytes())


class Corpus:
    """Clips in three splits: learn on `train`, choose on `validation`, report on `test`.

    A split is loaded when it is first used. `classes` is empty unless the clips are scenes.
    `address` is what `open_corpus` would find it by, if anything. `by_names` is a folder as it
    was split for models of formats 1 and 2.
    """

    def __init__(
        self,
        name: str,
        load_split: Callable[[str], list[Clip]],
        classes: Mapping[str, SoundClass] | None = None,
        address: str = "",
        by_names: "Corpus | None" = None,
    ) -> None:
        self.name = name
        self.address = address
        self.by_names = by_names
        self.classes = classes or {}
        self._load_split = cache(load_split)

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    def split(self, name: str) -> list[Clip]:
        """The clips of `train`, `validation` or `test`."""
        check_choice("split", name, SPLITS)
        return self._load_split(name)

    def first(self, **counts: int) -> "Corpus":
        """The same corpus with some splits cut short, as in `first(train=100, validation=20)`."""
        for name in counts:
            check_choice("split", name, SPLITS)
        return Corpus(
            self.name,
            lambda name: self.split(name)[: counts.get(name)],
            self.classes,
            by_names=self.by_names and self.by_names.first(**counts),
        )

    @property
    def train(self) -> list[Clip]:
        return self.split("train")

    @property
    def validation(self) -> list[Clip]:
        return self.split("validation")

    @property
    def test(self) -> list[Clip]:
        return self.split("test")


def fingerprint(clips: Sequence[Clip]) -> str:
    """A hash of the clips' names and captions."""
    return xxhash.xxh3_64_hexdigest(ascii([(one.name, one.captions) for one in clips]).encode())


def embeddings_beside(recording: Path) -> tuple[Path, Path]:
    """Where the embeddings of `dog.wav` may be: `dog.wav.npy`, or else `dog.npy`."""
    return recording.with_name(recording.name + EMBEDDINGS), recording.with_suffix(EMBEDDINGS)
