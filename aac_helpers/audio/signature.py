"""Recognising a sound, whatever its file's format, sample rate or gain.

The strength of a whole recording at each of many exact frequencies is as particular to it as a
hash: two takes of steady noise differ. Unlike a hash, it hardly changes under a codec, and silence
before or after does not change it at all. docs/own-corpus.md has the measurements.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from statistics import NormalDist

import numpy as np
import scipy.fft

from aac_helpers.arrays import Floats, Ints

# Saved models hold signatures and splits follow from them, so these values must never change.
RATE = 44_100
_PERIOD = 22_275  # samples: a frequency about every 2 Hz, and few of them round numbers
_LOWEST, _HIGHEST = 25, 3550  # 50 Hz to 7 kHz
_NARROW = 1775  # steps, up to 3.6 kHz, which even a telephone's rate keeps
_BITS = 512

_MOST_BITS_APART = _BITS // 4  # unrelated sounds differ in about half


def measure(blocks: Iterable[Floats]) -> Floats:
    """What `signature` and `lot` are read from, for mono audio at `RATE` of any length."""
    # Audio wrapped around a short loop keeps its spectrum at the loop's own frequencies.
    loop, start = np.zeros(_PERIOD, np.float32), 0
    for block in blocks:
        end = start + len(block)
        loop += np.pad(block, (start, -end % _PERIOD)).reshape(-1, _PERIOD).sum(axis=0)
        start = end % _PERIOD
    strengths = np.abs(scipy.fft.rfft(loop))[_LOWEST:_HIGHEST]
    # Steps between neighbours leave out the broad shape, which sounds of one kind share.
    steps = np.diff(strengths)
    steps[_NARROW:] /= 3  # AAC replaces high hiss with its own, so only a clear sound counts there
    planes, narrow = _directions()[1:], _directions()[:, :_NARROW]
    # Peaks tell two notes apart, and what lies between peaks tells two takes of one hum apart.
    between = _without_peaks(np.diff(np.sqrt(strengths))[:_NARROW], 0.99)
    # A codec disturbs strong frequencies least, but one hum must not decide every clip's lot.
    strong = _without_peaks(steps[:_NARROW], 0.97)
    draw = narrow[0] @ strong / (np.linalg.norm(strong) or 1)
    return np.r_[draw, planes @ steps, narrow[1:] @ between]


def measure_bytes(content: bytes) -> Floats:
    """A `measure` for what is not audio. It seems drawn at random, so only a copy matches it."""
    noise = np.frombuffer(hashlib.shake_128(content).digest(4 * (1 + 2 * _BITS)), "<u4")
    return np.array([NormalDist().inv_cdf(one) for one in (noise + 0.5) / 2**32], np.float32)


def signature(measured: Floats) -> str:
    """Two views of the sound, each as the side that it lies on of many fixed planes, in hex."""
    return np.packbits(measured[1:] > 0).tobytes().hex()


def lot(measured: Floats) -> float:
    """A number from 0 to 1 that seems drawn at random, but is nearly the same for a copy."""
    return NormalDist().cdf(float(measured[0]))


def matches(signatures: Sequence[str], others: Sequence[str]) -> Iterator[Ints]:
    """For each signature, the places in `others` of the same sound."""
    theirs = np.ascontiguousarray(_words(others).transpose(1, 2, 0))
    for mine in _words(signatures):
        apart = np.bitwise_count(theirs ^ mine[..., None]).sum(axis=1, dtype=np.uint16)
        yield np.flatnonzero(apart.max(axis=0) <= _MOST_BITS_APART)


def _words(signatures: Sequence[str]) -> Ints:
    return np.frombuffer(bytes.fromhex("".join(signatures)), np.uint64).reshape(-1, 2, _BITS // 64)


def _without_peaks(values: Floats, share_kept: float) -> Floats:
    limit = np.quantile(np.abs(values), share_kept)
    return np.asarray(np.clip(values, -limit, limit))


@cache
def _directions() -> Floats:
    """Rows of 1 and -1. They come from a hash, as NumPy may change its random numbers."""
    rows, columns = 1 + _BITS, _HIGHEST - _LOWEST - 1
    noise = np.frombuffer(hashlib.shake_128(b"aac").digest(rows * columns), np.int8)
    return np.where(noise < 0, -1, 1).astype(np.float32).reshape(rows, columns)
