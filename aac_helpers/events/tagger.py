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
from aac_helpers.audio.feature_cache import content_hash
from aac_helpers.audio.reading import resample, to_mono

# Every clip passes through this rate, so that a file's own rate and codec hardly matter.
COMMON_RATE = 22_050
WINDOW_SECONDS = 10.0  # the length of AudioSet's clips
STEP_SECONDS = 2.5
_PEAK = 0.9
_MOST_GAIN = 300.0  # 50 dB


@dataclass(frozen=True)
class Tags:
    """A tagger's opinion of one clip.

    probabilities: (classes,) for the whole clip, in the order of `labels`.
    timeline: (steps, classes), where step `i` lasts from `edges[i]` to `edges[i + 1]` seconds.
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
    weights: Path | None = None

    @cached_property
    def fingerprint(self) -> str:
        """What tells this tagger from any other: its weights, or else its answer to some noise."""
        if self.weights:
            return content_hash(self.weights)
        noise = np.random.default_rng(0).uniform(-0.5, 0.5, self.sample_rate).astype(np.float32)
        answer = np.concatenate(self.predict(noise)).round(2) + 0.0  # adding 0 turns -0 into 0
        return xxhash.xxh3_128_hexdigest(self.name.encode() + answer.tobytes())

    def predict(self, audio: Floats) -> tuple[Floats, Floats]:
        """Probabilities and an embedding for up to 10 s of mono audio at `sample_rate`."""

    def predict_each(self, pieces: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
        """`predict` for each piece of a clip. Replace this if there is a faster way."""
        return list(map(self.predict, pieces))

    def tag(self, audio: ArrayLike, *, sample_rate: int = SAMPLE_RATE) -> Tags:
        """Tag a clip. It is first brought to one level, so its loudness does not matter."""
        samples = level_and_resample(audio, sample_rate, self.sample_rate)
        seconds = len(samples) / self.sample_rate

        def in_pieces(count: int) -> list[Floats]:
            results = self.predict_each(np.array_split(samples, count))
            return [np.stack(values) for values in zip(*results, strict=True)]

        # A codec's padding must not turn 10.0 s into two windows.
        windows, embeddings = in_pieces(max(1, math.ceil(seconds / WINDOW_SECONDS - 0.05)))
        steps = max(1, round(seconds / STEP_SECONDS))
        timeline, by_step = in_pieces(steps) if steps > 1 else (windows, embeddings)
        edges = np.linspace(0, seconds, steps + 1)
        probabilities, embedding = windows.mean(axis=0), embeddings.mean(axis=0)
        return Tags(self.labels, probabilities, timeline, edges, embedding, by_step)


def level_and_resample(audio: ArrayLike, rate: int, new_rate: int) -> Floats:
    """Mono audio at `new_rate`, with nothing above 11 kHz and its peak at a standard level."""
    samples = resample(to_mono(audio), rate, COMMON_RATE)
    samples = resample(samples - samples.mean(), COMMON_RATE, new_rate)
    return samples * np.float32(_PEAK / max(np.abs(samples).max(initial=0), _PEAK / _MOST_GAIN))
