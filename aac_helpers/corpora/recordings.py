"""The single sounds that scenes are mixed from: synthesised ones, and ESC-10's real ones."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from aac_helpers.arrays import Floats, Ints
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.reading import read_audio
from aac_helpers.audio.synthesiser import KINDS, synthesise
from aac_helpers.corpora.corpus import SPLITS
from aac_helpers.corpora.sound_classes import ESC10_CLASSES
from aac_helpers.progress import map_in_threads
from aac_helpers.store.downloads import fetch_all, names_under

ESC10_FOLDS = {"train": (1, 2, 3), "validation": (4,), "test": (5,)}
_SYNTHESISED_PER_KIND = {"train": 40, "validation": 10, "test": 20}
_SYNTHESISED_SECONDS = 4.0
_FRAME = SAMPLE_RATE // 50
_AUDIBLE_DB = 25  # a frame this far below a recording's loudest is taken as a pause


class Recording(ABC):
    """One sound of a known class, at 44.1 kHz."""

    def __init__(self, name: str, kind: str) -> None:
        self.name = name
        self.kind = kind

    @property
    @abstractmethod
    def audio(self) -> Floats:
        """The mono samples."""

    @abstractmethod
    def excerpt(self, longest: int, random: Random) -> slice:
        """A stretch of at most `longest` samples in which the sound is heard."""


class SynthesisedRecording(Recording):
    def __init__(self, kind: str, seed: int) -> None:
        super().__init__(f"{kind}-{seed}", kind)
        self.seed = seed

    @cached_property
    def audio(self) -> Floats:
        return synthesise(self.kind, _SYNTHESISED_SECONDS, seed=self.seed)

    def excerpt(self, longest: int, random: Random) -> slice:
        return slice(0, min(longest, round(_SYNTHESISED_SECONDS * SAMPLE_RATE)))


class FileRecording(Recording):
    def __init__(self, path: Path, kind: str) -> None:
        super().__init__(path.name, kind)
        self.path = path
        self._audio = read_audio(path)

    @property
    def audio(self) -> Floats:
        return self._audio

    @cached_property
    def _audible_frames(self) -> Ints:
        frames = self.audio[: len(self.audio) // _FRAME * _FRAME].reshape(-1, _FRAME)
        power = frames.var(axis=1)
        return np.flatnonzero(power >= power.max() * 10 ** (-_AUDIBLE_DB / 10))

    def excerpt(self, longest: int, random: Random) -> slice:
        # Many recordings are one bark in five seconds of silence. Starting and ending on an
        # audible frame keeps the scene's event times true.
        audible, span = self._audible_frames, longest // _FRAME
        starts = audible[audible <= max(audible[0], audible[-1] + 1 - span)]
        first = int(starts[random.randrange(len(starts))])
        last = int(audible[audible < first + span][-1])
        return slice(first * _FRAME, (last + 1) * _FRAME)


def synthesised_recordings(split: str) -> list[Recording]:
    """The synthesiser's sounds for a split. Each split has seeds of its own."""
    first_seed = 1000 * (SPLITS.index(split) + 1)
    seeds = range(first_seed, first_seed + _SYNTHESISED_PER_KIND[split])
    return [SynthesisedRecording(kind, seed) for kind in KINDS for seed in seeds]


def esc10_files(*folds: int) -> dict[Path, str]:
    """ESC-10's files in the given folds (1 to 5), each with its class. Downloads them once."""
    # A name reads "esc10/001 - Dog bark/1-100032-A.ogg": class number, then fold.
    names = [name for name in names_under("esc10/0") if int(Path(name).name[0]) in folds]
    kinds = [list(ESC10_CLASSES)[int(Path(name).parent.name[:3]) - 1] for name in names]
    return dict(zip(fetch_all(names), kinds, strict=True))


def esc10_recordings(split: str) -> list[Recording]:
    """ESC-10's recordings for a split: folds 1-3, fold 4 or fold 5."""
    files = list(esc10_files(*ESC10_FOLDS[split]).items())
    return map_in_threads(lambda file: FileRecording(*file), files, "Reading ESC-10")
