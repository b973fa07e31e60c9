"""From an audio file of any common kind to mono samples at the rate that you ask for."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.damage import check_whole, promised_seconds
from aac_helpers.errors import AacError
from aac_helpers.storage import check_file

MAX_SECONDS = 3600  # for a whole file in memory; `stream_audio` has no limit
MAX_CHANNELS = 32
SUFFIXES = frozenset(
    {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".mp4", ".aac", ".webm"}
    | {".aif", ".aiff", ".caf", ".amr", ".3gp", ".wma", ".mov", ".mkv"}
)

_OPEN_OPTIONS = {
    # Playlists are left out: they would make the decoder open other files and addresses.
    "format_whitelist": "wav,w64,flac,ogg,mp3,mov,aac,matroska,aiff,caf,amr,asf",
    # Few, large WAV packets, and only one searched for a hidden codec: seven times faster.
    "max_size": "49152",
    "max_probe_packets": "1",
}
_BLOCK = 1 << 18
_LOWEST_RATE, _HIGHEST_RATE = 1000, 768_000
_MOST_BAD_PACKETS = 4
_PADDING_SECONDS = 0.25  # a codec can add or drop this much


def read_audio(path: str | os.PathLike[str], *, sample_rate: int = SAMPLE_RATE) -> Floats:
    """Read a whole file as mono float32 samples, where 1.0 is full scale.

    The contents decide the format, whatever the extension says. Anything wrong with the file
    raises `AacError`, with its name and the cause.
    """
    blocks = stream_audio(path, sample_rate=sample_rate, max_seconds=MAX_SECONDS)
    return np.concatenate(list(blocks))


def stream_audio(
    path: str | os.PathLike[str], *, sample_rate: int = SAMPLE_RATE, max_seconds: float = np.inf
) -> Iterator[Floats]:
    """Like `read_audio`, but yield the samples a few seconds at a time."""
    path = Path(path)
    check_file(path)
    try:
        with av.open(
            f"file:{path.absolute()}", options=_OPEN_OPTIONS, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio:
                raise AacError("the file has no sound track.")
            check_whole(path, container.format.name)
            yield from _decode(container, sample_rate, max_seconds)
    except AacError as error:
        raise AacError(f"{path}: {error}") from None
    except av.FFmpegError as error:
        raise AacError(f"{path}: not an audio file, or a damaged one ({error.strerror}).") from None


def to_mono(samples: ArrayLike) -> Floats:
    """Mix an array of shape (samples,), (channels, samples) or (samples, channels) down to mono.

    Floats are taken as they are. 8-, 16- and 32-bit integers are scaled to full scale 1.0.
    """
    audio = _as_floats(np.asarray(samples))
    if audio.ndim == 1:
        return audio
    return _mix_down(audio if len(audio) <= audio.shape[1] else audio.T)


def _as_floats(raw: np.ndarray) -> Floats:
    is_pcm = raw.dtype.kind in "iu" and raw.itemsize <= 4
    if not (is_pcm or raw.dtype.kind == "f") or raw.ndim not in (1, 2) or raw.size == 0:
        raise AacError(f"expected audio samples, not an array of {raw.dtype}, shape {raw.shape}.")
    if is_pcm:
        audio = np.multiply(raw, 2.0 ** (1 - 8 * raw.itemsize), dtype=np.float32, order="C")
        return audio - 1 if raw.dtype.kind == "u" else audio
    audio = raw.astype(np.float32, order="C", copy=False)
    if not np.isfinite(audio).all():
        raise AacError("the audio has NaN or infinite samples.")
    return audio


def _mix_down(channels: Floats) -> Floats:
    if len(channels) > MAX_CHANNELS:
        raise AacError(f"{len(channels)} channels are more than the limit of {MAX_CHANNELS}.")
    if len(channels) == 1:
        return np.ravel(channels)
    channels = np.ascontiguousarray(channels)
    mix: Floats = channels.sum(axis=0)
    energies = np.einsum("cs,cs->c", channels, channels)
    # Channels in opposite phase cancel. The loudest alone is then closer to what people hear.
    if mix @ mix < 0.1 * energies.sum():
        return np.ravel(channels[energies.argmax()])
    return mix / np.float32(len(channels))


def _decode(container: Any, sample_rate: int, max_seconds: float) -> Iterator[Floats]:
    """Yield mono blocks at `sample_rate`, and check their total against the header."""
    promised = promised_seconds(container)
    too_long = AacError(f"longer than the limit of {max_seconds / 60:g} minutes. Cut it up.")
    if promised > max_seconds + _PADDING_SECONDS:
        raise too_long
    seconds = 0.0
    # Two recordings joined end to end can differ in rate or channels. Each run is converted apart.
    runs = groupby(_frames(container), lambda one: (one.rate, one.layout.name, one.format.name))
    for (rate, _, _), frames in runs:
        if not _LOWEST_RATE <= rate <= _HIGHEST_RATE:
            raise AacError(f"not an audio file, or a damaged one (sample rate {rate} Hz).")
        for block in _resample(_mono_blocks(frames), rate, sample_rate):
            seconds += len(block) / sample_rate
            if seconds > max_seconds + _PADDING_SECONDS:
                raise too_long
            yield block
    if seconds == 0:
        raise AacError("not an audio file, or one with no audio samples.")
    if seconds < promised - _PADDING_SECONDS:
        raise AacError(f"cut off or damaged: only {seconds:.1f} s of {promised:.1f} s can be read.")


def _mono_blocks(frames: Iterable[Any]) -> Iterator[Floats]:
    """Gather a codec's short frames into blocks of several seconds, and mix each down."""
    waiting = av.AudioFifo()
    for frame in chain(frames, [None]):
        if frame is not None:
            frame.pts = None  # or the queue would refuse the gaps in a browser's timestamps
            waiting.write(frame)
        if waiting.samples >= (1 if frame is None else _BLOCK):
            block = waiting.read()
            samples = block.to_ndarray()
            channels = samples if block.format.is_planar else samples.reshape(block.samples, -1).T
            yield _mix_down(_as_floats(channels))


def _frames(container: Any) -> Iterator[Any]:
    """Decode the sound track. A few bad packets are let go, as good MP3s end in stray tags."""
    bad_packets = 0
    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            bad_packets += 1
            if bad_packets > _MOST_BAD_PACKETS:
                raise


def _resample(blocks: Iterable[Floats], rate: int, new_rate: int) -> Iterator[Floats]:
    if rate == new_rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, new_rate, num_channels=1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def resample(audio: Floats, rate: float, new_rate: float) -> Floats:
    """Convert mono audio from one sample rate to another."""
    if not min(rate, new_rate) > 0:
        raise AacError(f"Sample rates must be above 0, not {rate} and {new_rate}.")
    return audio if rate == new_rate else np.asarray(soxr.resample(audio, rate, new_rate))
