"""The one type for captioned audio, wherever it comes from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.feature_cache import log_mel_files
from aac_helpers.audio.features import DEFAULT_SETTINGS, LogMelSettings, log_mel
from aac_helpers.audio.reading import read_audio, resample
from aac_helpers.corpora.sound_classes import SoundClass
from aac_helpers.disk_arrays import temporary_arrays
from aac_helpers.errors import check_choice

SPLITS = ("train", "validation", "test")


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


def log_mels(
    clips: Sequence[Clip], settings: LogMelSettings = DEFAULT_SETTINGS
) -> Sequence[Floats]:
    """Each clip's log-Mel (frames, bands).

    They are read from disk as they are used. Those of files stay in the cache. Scenes are quick
    to mix again, so theirs are kept only while the list is, at half precision.
    """
    paths = [clip.source for clip in clips if isinstance(clip.source, Path)]
    if len(paths) == len(clips):
        return log_mel_files(paths, settings)

    def compute(clip: Clip) -> Floats:
        return log_mel(clip.audio(sample_rate=settings.sample_rate), settings).astype(np.float16)

    return temporary_arrays(compute, clips, "Log-Mels")
