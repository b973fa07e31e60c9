"""Mixing channels down to one, without losing a sound that is in opposite phase."""

from collections.abc import Iterable, Iterator

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.errors import AacError

MAX_CHANNELS = 32
STRETCH = 1 << 17  # samples that are mixed in one way: about three seconds
_FADE = 1 << 12
_LARGEST = 1e12  # past this, sums of squares overflow


def as_floats(raw: np.ndarray) -> Floats:
    """Samples as float32, with integers scaled to full scale 1.0."""
    is_pcm = raw.dtype.kind in "iu" and raw.itemsize <= 4
    if not (is_pcm or raw.dtype.kind == "f") or raw.ndim not in (1, 2) or raw.size == 0:
        raise AacError(f"expected audio samples, not an array of {raw.dtype}, shape {raw.shape}.")
    if is_pcm:
        audio = np.multiply(raw, 2.0 ** (1 - 8 * raw.itemsize), dtype=np.float32, order="C")
        return audio - 1 if raw.dtype.kind == "u" else audio
    if not -_LARGEST < float(raw.min()) <= float(raw.max()) < _LARGEST:
        raise AacError("the audio has NaN, infinite or absurdly large samples.")
    return raw.astype(np.float32, order="C", copy=False)


def mix_down(stretches: Iterable[np.ndarray]) -> Iterator[Floats]:
    """Average each (channels, samples) stretch, or take one channel where they would cancel."""
    chosen, width = None, 0
    for channels in map(as_floats, stretches):
        if len(channels) > MAX_CHANNELS:
            raise AacError(f"{len(channels)} channels are more than the limit of {MAX_CHANNELS}.")
        if len(channels) != width:
            before = chosen = _lone_channel(channels, None)
        elif channels.shape[1] >= _FADE:  # a last scrap is too short to judge
            before, chosen = chosen, _lone_channel(channels, chosen)
        else:
            before = chosen
        mono, width = _mix(channels, chosen), len(channels)
        if chosen != before:
            fading = _mix(channels[:, :_FADE], before)
            share = np.linspace(0, 1, _FADE, dtype=np.float32)
            mono = np.concatenate([fading + share * (mono[:_FADE] - fading), mono[_FADE:]])
        yield mono


def _mix(channels: Floats, chosen: int | None) -> Floats:
    if chosen is not None:
        return np.ravel(channels[chosen])
    total: Floats = channels.sum(axis=0)
    total /= len(channels)
    return total


def _lone_channel(channels: Floats, before: int | None) -> int | None:
    """The channel to take on its own, or None if their average keeps the sound."""
    if len(channels) == 1:
        return 0
    sound = channels[:, ::13].copy()  # enough for comparing energies
    sound -= sound.mean(axis=1, keepdims=True)  # an offset is no sound
    energies, total = np.einsum("cs,cs->c", sound, sound), sound.sum(axis=0)
    # Unrelated channels add their energies. A sum with much less has lost something.
    if not total @ total < 2 / 3 * energies.sum():
        return None
    # Noise fills the sum in, but leaves the phase between the channels as it is.
    loudest = int(energies.argmax())
    one, whole = (np.fft.rfft(each)[1:] for each in (channels[loudest], channels.sum(axis=0)))
    shared = np.vdot(one, whole - one)
    if shared.real > -0.9 * abs(shared):
        return None
    # Near-equal channels must not take turns, which would turn the sound over each time.
    return before if before is not None and 2 * energies[before] > energies[loudest] else loudest
