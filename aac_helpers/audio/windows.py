"""Cutting a stream of audio into windows."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio.channels import MAX_CHANNELS
from aac_helpers.errors import AacError


def windows(blocks: Iterable[Floats], length: int, slack: int) -> Iterator[Floats]:
    """Regroup blocks into windows of `length` samples, holding little more than one at a time.

    The last window is up to `slack` samples longer, so that no scrap is left on its own. With no
    slack, a window comes as soon as its last sample has.
    """
    held: list[Floats] = []
    count = 0
    for block in blocks:
        held.append(block)
        count += len(block)
        while count > length + slack or (count == length and not slack):
            joined = np.concatenate(held) if len(held) > 1 else held[0]
            yield joined[:length]
            held, count = [joined[length:]], count - length
    if count:
        yield np.concatenate(held)


def checked_chunks(chunks: Iterable[ArrayLike]) -> Iterator[Floats]:
    """Copies of a caller's chunks, since a sound card's driver reuses its buffer."""
    if isinstance(chunks, str | bytes | np.ndarray) or not isinstance(chunks, Iterable):
        raise AacError("Expected chunks of audio. Pass [samples], or stream_audio(path).")
    first = None
    for chunk in map(np.array, chunks):
        if chunk.ndim not in (1, 2) or chunk.shape[1:] > (MAX_CHANNELS,):
            raise AacError(f"A chunk must be (samples,) or (samples, channels), not {chunk.shape}.")
        if chunk.size:
            layout = (chunk.dtype, chunk.shape[1:])
            if layout != (first := first or layout):
                raise AacError("Every chunk must have the type and channels of the first.")
            yield chunk
