"""Changing the sample rate, without making a click out of a constant offset."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from aac_helpers.arrays import Floats


def resample_blocks(blocks: Iterable[Floats], rate: float, new_rate: float) -> Iterator[Floats]:
    """Convert consecutive blocks of mono audio as one recording.

    A resampler takes what lies beyond each end to be zero. Here it is the offset at that end.
    """
    if rate == new_rate:
        yield from blocks
        return
    resampler, second = None, max(1, round(rate))
    taken = given = 0
    for block in blocks:
        if resampler is None:
            resampler = soxr.ResampleStream(rate, new_rate, num_channels=1, dtype=block.dtype)
            offset, ending = _offset(block[:second]), block[:0]
        converted = resampler.resample_chunk(block - offset if offset else block)
        taken, given = taken + len(block), given + len(converted)
        ending = np.concatenate([ending, block[-second:]])[-second:]
        yield converted + offset if offset else converted
    if resampler is not None:
        step = _offset(ending) - offset
        beyond = np.full(second if step else 0, step, ending.dtype)
        owed = int(taken * new_rate / rate + 0.5) - given
        yield resampler.resample_chunk(beyond, last=True)[:owed] + offset


def resample_whole(audio: Floats, rate: float, new_rate: float) -> Floats:
    """Like `resample_blocks`, for one array."""
    ends = audio[: round(rate) + 1], audio[-round(rate) - 1 :]
    if audio.ndim == 1 and audio.dtype.kind == "f" and len(audio) and any(map(_offset, ends)):
        return np.concatenate(list(resample_blocks([audio], rate, new_rate)))
    return np.asarray(soxr.resample(audio, rate, new_rate))


def _offset(audio: Floats) -> float:
    """The constant in `audio` if it holds nine tenths of the power, and otherwise zero."""
    mean = float(audio.sum()) / len(audio)
    power = float(np.einsum("s,s", audio, audio)) / len(audio)
    return mean if abs(mean) > 1e-4 and mean**2 > 0.9 * power else 0.0
