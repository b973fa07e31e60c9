"""Log-Mel spectrograms: the picture of a sound that the captioners read."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.reading import to_mono
from aac_helpers.errors import AacError

_FRAMES_PER_BLOCK = 128


@dataclass(frozen=True, kw_only=True)
class LogMelSettings:
    """How audio becomes a log-Mel. Lengths are in samples. A model is saved with its settings."""

    sample_rate: int = SAMPLE_RATE
    window: str = "hamming"
    window_length: int = 1024
    hop: int = 512
    bands: int = 64
    floor: float = 1e-6

    def __post_init__(self) -> None:
        for name in ("sample_rate", "window_length", "hop", "bands", "floor"):
            if not getattr(self, name) > 0:
                raise AacError(f"{name} must be above 0, not {getattr(self, name)}.")

    @property
    def width(self) -> int:
        """The number of values in one step of a model's input."""
        return self.bands


DEFAULT_SETTINGS = LogMelSettings()


def log_mel(audio: ArrayLike, settings: LogMelSettings = DEFAULT_SETTINGS) -> Floats:
    """Return `ln(Mel power + floor)` with shape (frames, bands), as librosa would compute it.

    `audio` must be at `settings.sample_rate`. Frame `i` is centred on sample `i * hop`.

    >>> log_mel(np.zeros(44_100)).shape
    (87, 64)
    """
    return log_mel_of_mono(to_mono(audio), settings)


def log_mel_of_mono(audio: Floats, settings: LogMelSettings) -> Floats:
    """`log_mel`, for samples that are known to be mono floats."""
    window, filters = _window_and_filters(settings)
    padded = np.pad(audio, settings.window_length // 2)
    power = band_power(padded, window, settings.hop, filters)
    power += settings.floor
    return np.log(power, out=power)


def band_power(audio: Floats, window: Floats, hop: int, filters: Floats) -> Floats:
    """Cut audio into frames, and pool each power spectrum with `filters` (bins, bands)."""
    frames = sliding_window_view(audio, len(window))[::hop]
    power = np.empty((len(frames), filters.shape[1]), np.float32)
    # The low three quarters of the bands use only a few bins. Skipping the rest saves most sums.
    low = filters.shape[1] * 3 // 4
    split = np.flatnonzero(filters[:, :low].any(axis=1)).max(initial=0) + 1
    first = np.flatnonzero(filters[:, low:].any(axis=1)).min(initial=len(filters) - 1)
    # A block's spectrum fits in the processor's cache; a whole clip's does not.
    for start in range(0, len(frames), _FRAMES_PER_BLOCK):
        block = slice(start, start + _FRAMES_PER_BLOCK)
        spectrum = np.abs(scipy.fft.rfft(frames[block] * window))
        np.square(spectrum, out=spectrum)
        np.matmul(spectrum[:, :split], filters[:split, :low], out=power[block, :low])
        np.matmul(spectrum[:, first:], filters[first:, low:], out=power[block, low:])
    return power


@cache
def _window_and_filters(settings: LogMelSettings) -> tuple[Floats, Floats]:
    from librosa.filters import get_window, mel  # slow, and cached features never need it

    window = get_window(settings.window, settings.window_length)
    filters = mel(sr=settings.sample_rate, n_fft=settings.window_length, n_mels=settings.bands)
    return window.astype(np.float32), np.ascontiguousarray(filters.T)
