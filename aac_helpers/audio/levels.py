"""Telling a recording's sound from its padding and its background, by level alone."""

from dataclasses import dataclass

import numpy as np

from aac_helpers.arrays import Floats

_PADDING_SHARE = 1e-3  # of the largest swing: 60 dB below it
_SHORTEST_PADDING_SECONDS = 0.1
_FRAME_SECONDS = 0.1
_FAINT, _STEADY = 10 ** (-30 / 20), 10 ** (10 / 20)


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
    """The RMS of the loudest tenth of a second of some audio, and of its median one."""

    loudest: float = 0.0
    usual: float = 0.0

    @classmethod
    def of(cls, audio: Floats, sample_rate: int) -> "Level":
        frame = min(len(audio), round(_FRAME_SECONDS * sample_rate))
        rms = audio[: len(audio) // frame * frame].reshape(-1, frame).std(axis=1)
        return cls(float(rms.max()), float(np.median(rms)))

    def is_background(self, loudest_of_recording: float) -> bool:
        """Whether it is far below the rest of its recording, with nothing that stands out in it.

        So a room's hum beside a slammed door is background, and a quiet voice is not.
        """
        return self.loudest < min(_FAINT * loudest_of_recording, _STEADY * self.usual)
