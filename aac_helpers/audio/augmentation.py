"""Random changes to training log-Mels that leave their captions true.

Park et al. (2019), "SpecAugment: a simple data augmentation method for automatic speech
recognition".
"""

import numpy as np

from aac_helpers.arrays import Floats

_TONE_CURVES = 6
_WIDEST_BAND_MASK = 8
_LONGEST_TIME_MASK = 0.02  # of the clip; any longer could hide a sound that its captions name


def augment_log_mel(log_mel: Floats, rng: np.random.Generator) -> Floats:
    """Colour the sound as another room or microphone would, and hide a few bands and frames.

    The hiding is SpecAugment.
    """
    frames, bands = log_mel.shape
    ripples = np.arange(1, _TONE_CURVES + 1)
    # Adding a smooth curve to a logarithm is turning the knobs of an equaliser.
    curve = rng.normal(0, 1.0 / ripples) @ np.cos(np.outer(ripples, np.linspace(0, np.pi, bands)))
    changed: Floats = log_mel.astype(np.float32) + curve.astype(np.float32)
    lowest = rng.integers(bands)
    first, mean = rng.integers(frames), changed.mean()
    changed[:, lowest : lowest + rng.integers(_WIDEST_BAND_MASK + 1)] = mean
    changed[first : first + int(rng.uniform(0, _LONGEST_TIME_MASK) * frames)] = mean
    return changed
