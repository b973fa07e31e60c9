"""Telling a recording's sound from silence, padding and background, by level alone."""

from dataclasses import dataclass

import numpy as np

from aac_helpers.arrays import Floats, Ints

SILENCE_DBFS = -70.0

_PADDING_SHARE = 1e-3  # of the largest swing: 60 dB below it
_SHORTEST_PADDING_SECONDS = 0.1
_FRAME_SECONDS = 0.1
_MARGIN_FRAMES = 5  # of background, which are kept on each side of a sound
_FAINT, _STEADY = 10 ** (-30 / 20), 10 ** (10 / 20)


def is_silent(audio: Floats, sample_rate: int) -> bool:
    """Whether even the loudest fiftieth of a second is below `SILENCE_DBFS`."""
    frame = min(len(audio), sample_rate // 50)
    frames = audio[: len(audio) // frame * frame].reshape(-1, frame)
    return bool(frames.var(axis=1).max() < 10 ** (SILENCE_DBFS / 10))


def without_padding(audio: Floats, sample_rate: int) -> slice:
    """The stretch of `audio` between any digital silence at its start and its end.

    >>> without_padding(np.r_[np.zeros(50), np.cos(np.arange(100)), np.zeros(50)], 100)
    slice(50, 150, None)
    """
    least_move = _PADDING_SHARE * np.ptp(audio) / 2
    shortest = round(_SHORTEST_PADDING_SECONDS * sample_rate)

    def padding(samples: Floats) -> int:
        if np.ptp(samples[: shortest + 1]) > 2 * least_move:  # most audio: look no further
            return 0
        still = int(np.argmax(np.abs(samples - samples[0]) > least_move))
        return still if still >= shortest else 0

    start, end = padding(audio), len(audio) - padding(audio[::-1])
    return slice(start, max(end, start + 1))


@dataclass(frozen=True)
class Level:
    """The RMS of some audio's loudest tenth of a second, and that of its quiet ones."""

    loudest: float = 0.0
    floor: float = 0.0

    @classmethod
    def of(cls, audio: Floats, sample_rate: int) -> "Level":
        rms, _ = _frame_levels(audio, sample_rate)
        return cls(float(rms.max()), float(np.quantile(rms, 0.1)))

    def background(self, loudest_of_recording: float) -> float:
        """The RMS up to which this audio is background: both near its own floor, and faint.

        So a room's hum beside a slammed door is background, and a quiet voice is not.
        """
        return min(_STEADY * self.floor, _FAINT * loudest_of_recording)


def foreground(audio: Floats, sample_rate: int, background: float) -> Ints:
    """The numbers of the samples that lie within half a second of a sound above `background`."""
    rms, frame = _frame_levels(audio, sample_rate)
    near_sound = np.convolve(rms > background, np.ones(2 * _MARGIN_FRAMES + 1))
    kept = near_sound[_MARGIN_FRAMES:][: len(rms) + 1] > 0  # one more, for the last scrap
    return np.flatnonzero(np.repeat(kept, frame)[: len(audio)])


def _frame_levels(audio: Floats, sample_rate: int) -> tuple[Floats, int]:
    frame = min(len(audio), round(_FRAME_SECONDS * sample_rate))
    return audio[: len(audio) // frame * frame].reshape(-1, frame).std(axis=1), frame
