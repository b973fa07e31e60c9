"""Log-Mel spectrograms as a model's input, computed once and kept under a hash of the file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio.augmentation import augment_log_mel
from aac_helpers.audio.features import DEFAULT_SETTINGS, LogMelSettings, log_mel_of_mono
from aac_helpers.corpora.corpus import Clip
from aac_helpers.inputs.base import Input
from aac_helpers.store.arrays import temporary_arrays
from aac_helpers.store.paths import as_path

RECIPE_VERSION = 1  # in its `name`: raise it when `log_mel` gives other values
MAX_TRAINING_SECONDS = 60


class LogMelInput(Input):
    kind, title = "log-mel", "log-Mels"
    settings: LogMelSettings

    @classmethod
    def new(cls, pretrained: None) -> "LogMelInput":
        return cls(DEFAULT_SETTINGS)

    @property
    def name(self) -> str:
        settings = xxhash.xxh3_64_hexdigest(str(self.settings).encode())
        return f"log-mel-{RECIPE_VERSION}-{settings[:8]}"

    @property
    def sample_rate(self) -> int:
        return self.settings.sample_rate

    @property
    def limit(self) -> tuple[float, str]:
        frames = MAX_TRAINING_SECONDS * self.sample_rate / self.settings.hop + 1
        return frames, f"{MAX_TRAINING_SECONDS} s"

    def of_audio(self, audio: Floats) -> Floats:
        return log_mel_of_mono(audio, self.settings)

    def augment(self, array: Floats, rng: np.random.Generator) -> Floats:
        return augment_log_mel(array, rng)

    def _computed(self, clips: Sequence[Clip]) -> Sequence[Floats]:
        if all(isinstance(clip.source, Path) for clip in clips):
            return super()._computed(clips)
        return temporary_arrays(lambda c: self._of_clip(c).astype(np.float16), clips, "Log-Mels")


def log_mels(
    clips: Sequence[Clip], settings: LogMelSettings = DEFAULT_SETTINGS
) -> Sequence[Floats]:
    """Each clip's log-Mel (frames, bands).

    They are read from disk as they are used. Those of files stay in the cache. Scenes are quick
    to mix again, so theirs are kept only while the list is, at half precision.
    """
    return LogMelInput(settings).of_clips(clips)


def log_mel_files(
    paths: Iterable[str | os.PathLike[str]], settings: LogMelSettings = DEFAULT_SETTINGS
) -> Sequence[Floats]:
    """The log-Mel of each file. Renaming a file keeps its entry; editing it makes a new one."""
    return log_mels([Clip("", (), as_path(path)) for path in paths], settings)
