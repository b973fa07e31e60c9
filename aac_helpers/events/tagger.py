"""What every tagger offers: probabilities for a clip and over time, and an embedding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import xxhash
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.levels import without_padding
from aac_helpers.audio.reading import resample, to_mono
from aac_helpers.errors import AacError
from aac_helpers.store.paths import content_hash

COMMON_RATE = 22_050
WINDOW_SECONDS = 10.0  # the length of AudioSet's clips
STEP_SECONDS = 2.5
_PEAK = 0.9
_MOST_GAIN = 300.0  # 50 dB

type Prediction = tuple[Floats, Floats]  # probabilities, and an embedding


@dataclass(frozen=True)
class Tags:
    """A tagger's opinion of one clip.

    probabilities: (classes,) for the whole clip, in the order of `labels`.
    timeline: (steps, classes), where step `i` lasts from `edges[i]` to `edges[i + 1]` seconds.
        It leaves out any digital silence at the start and the end.
    embedding, step_embeddings: the tagger's own summary of the clip, and of each step.
    """

    labels: tuple[str, ...]
    probabilities: Floats
    timeline: Floats
    edges: Floats
    embedding: Floats
    step_embeddings: Floats | None = None

    def top(self, count: int = 5) -> dict[str, float]:
        """The likeliest labels, with their probabilities."""
        best = np.argsort(-self.probabilities, kind="stable")[:count]
        return {self.labels[number]: float(self.probabilities[number]) for number in best}


class Tagger(Protocol):
    """To add a tagger, subclass this, set the three attributes, and write `predict`."""

    name: str
    sample_rate: int
    labels: tuple[str, ...]
    caveat: str = ""  # what a user must be told before trusting it
    heard_rate: int = COMMON_RATE  # audio passes through this rate, and loses all above half of it
    weights: Path | None = None
    source: str = ""  # the name or path that `load_tagger` found it by

    @cached_property
    def fingerprint(self) -> str:
        """What tells this tagger from any other: its weights, or else its answer to some noise."""
        if self.weights:
            return content_hash(self.weights)
        noise = np.random.default_rng(0).uniform(-0.5, 0.5, self.sample_rate).astype(np.float32)
        answer = np.concatenate(self.predict(noise)).round(2) + 0.0  # adding 0 turns -0 into 0
        return xxhash.xxh3_128_hexdigest(self.name.encode() + answer.tobytes())

    def has_fingerprint(self, recorded: str) -> bool:
        """Whether this is the tagger that something was saved with.

        Before model format 3, only the main file of an ONNX export was hashed.
        """
        if recorded == self.fingerprint:
            return True
        return self.weights is not None and recorded == content_hash(self.weights)

    def predict(self, audio: Floats) -> Prediction:
        """Probabilities and an embedding for up to 10 s of mono audio at `sample_rate`."""

    def predict_each(self, pieces: Sequence[Floats]) -> list[Prediction]:
        """`predict` for each piece of a clip. Replace this if there is a faster way."""
        return list(map(self.predict, pieces))

    def predict_over_time(self, audio: Floats, rate: int) -> tuple[Prediction, Prediction]:
        """Stacked predictions for each window of a clip, and for each of its equal steps.

        Here every step is heard again by itself. Replace this if one pass can give both.
        """
        audio = level_and_resample(audio, rate, self.sample_rate, self.heard_rate)
        by_window = stacked(self.predict_each(windows_of(audio, self.sample_rate)))
        steps = round(len(audio) / self.sample_rate / STEP_SECONDS)
        if steps <= 1:
            return by_window, by_window
        return by_window, stacked(self.predict_each(np.array_split(audio, steps)))

    def tag(self, audio: ArrayLike, *, sample_rate: int = SAMPLE_RATE) -> Tags:
        """Tag a clip. Neither its loudness nor any padding with silence changes the result."""
        if not sample_rate > 0:
            raise AacError(f"The sample rate must be above 0, not {sample_rate}.")
        return self.hear(to_mono(audio), sample_rate)

    def hear(self, audio: Floats, rate: int) -> Tags:
        """`tag`, for samples that are known to be mono floats."""
        sound = without_padding(audio, rate)
        (windows, embeddings), (timeline, by_step) = self.predict_over_time(audio[sound], rate)
        edges = np.linspace(sound.start, sound.stop, len(timeline) + 1) / rate
        probabilities, embedding = windows.mean(axis=0), embeddings.mean(axis=0)
        return Tags(self.labels, probabilities, timeline, edges, embedding, by_step)


def windows_of(audio: Floats, sample_rate: int) -> list[Floats]:
    """The fewest equal parts of at most about 10 s."""
    # A codec's padding must not turn 10.0 s into two windows.
    return np.array_split(
        audio, max(1, math.ceil(len(audio) / sample_rate / WINDOW_SECONDS - 0.05))
    )


def stacked(predictions: Sequence[Prediction]) -> Prediction:
    probabilities, embeddings = zip(*predictions, strict=True)
    return np.stack(probabilities), np.stack(embeddings)


def level_and_resample(
    audio: Floats, rate: int, new_rate: int, heard_rate: int = COMMON_RATE
) -> Floats:
    """Mono audio at `new_rate`, by way of `heard_rate`, with its peak at a standard level."""
    samples = resample(audio, rate, heard_rate)
    return levelled(resample(samples - samples.mean(), heard_rate, new_rate))


def levelled(samples: Floats) -> Floats:
    return samples * np.float32(_PEAK / max(np.abs(samples).max(initial=0), _PEAK / _MOST_GAIN))
