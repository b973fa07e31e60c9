"""From an audio file of any common kind to mono samples at the rate that you ask for."""

import mmap
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.channels import STRETCH, as_floats, mix_down
from aac_helpers.audio.damage import check_whole, why_unreadable
from aac_helpers.audio.file_layout import joined_files
from aac_helpers.audio.resampling import resample_blocks, resample_whole
from aac_helpers.audio.sound_track import SoundTrack
from aac_helpers.errors import AacError
from aac_helpers.store.paths import as_path, check_file

READER_VERSION = 2  # in the keys of caches: raise it when any file is read differently
MAX_SECONDS = 3600  # for a whole file in memory; `stream_audio` has no limit

# FFmpeg's name for each format that we read, and its usual suffixes. Playlists are left out: they
# would make the decoder open other files and addresses.
_FORMATS = {
    "wav": "wav wave bwf rf64",
    "w64": "w64",
    "aiff": "aif aiff aifc",
    "caf": "caf",
    "au": "au snd",
    "nistsphere": "sph",
    "flac": "flac",
    "wv": "wv",
    "ogg": "ogg oga ogv opus spx",
    "mp3": "mp3 mp2 mpga",
    "aac": "aac adts",
    "ac3": "ac3",
    "eac3": "eac3 ec3",
    "amr": "amr awb",
    "mov": "m4a m4b m4r m4v mp4 mov qt 3gp 3gpp 3ga 3g2 3gpp2 f4v",
    "matroska": "mkv mka webm weba",
    "asf": "wma wmv asf",
    "avi": "avi",
    "flv": "flv",
    "mpegts": "ts mts m2ts",
    "mpeg": "mpg mpeg vob",
}
SUFFIXES = frozenset(f".{suffix}" for some in _FORMATS.values() for suffix in some.split())

_OPEN_OPTIONS = {
    "format_whitelist": ",".join(_FORMATS),
    "protocol_whitelist": "subfile,file",
    "max_probe_packets": "1",  # to search for a hidden codec
}
_WAV_OPTIONS = {"max_size": "24576"}  # few, large packets: with the above, seven times faster
_PADDING_SECONDS = 0.25  # a codec can add this much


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
    path = as_path(path)
    try:
        check_file(path)
        yield from _mono_blocks(path, sample_rate, max_seconds)
    except OSError as error:
        raise AacError(f"{path}: cannot be read ({error.strerror}).") from None


def _mono_blocks(path: Path, sample_rate: int, max_seconds: float) -> Iterator[Floats]:
    seconds = 0.0
    try:
        with closing(_stretches(path, max_seconds)) as stretches:  # or Windows keeps the file
            for rate, run in groupby(stretches, lambda one: one[0]):
                for block in resample_blocks(mix_down(one[1] for one in run), rate, sample_rate):
                    seconds += len(block) / sample_rate
                    _check_length(seconds, max_seconds)
                    yield block
    except AacError as error:
        raise AacError(f"{path}: {error}") from None


def _stretches(path: Path, max_seconds: float) -> Generator[tuple[int, np.ndarray]]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for start, end in joined_files(content):
            with memoryview(content)[start:end] as part:
                options = _OPEN_OPTIONS | {"start": str(start), "end": str(end)}
                yield from _play(f"subfile:file:{path.absolute()}", options, part, max_seconds)


def _play(
    address: str, options: dict[str, str], content: memoryview, max_seconds: float
) -> Iterator[tuple[int, np.ndarray]]:
    check_whole(content)
    known = "wav" if bytes(content[8:12]) == b"WAVE" else None  # quicker than a guess
    options = options | (_WAV_OPTIONS if known else {})
    try:
        with av.open(address, format=known, container_options=options) as container:
            track = SoundTrack(container, content)
            _check_length(track.promised_seconds, max_seconds)
            yield from track.stretches()
    except AacError:
        raise
    except Exception as error:  # on a mangled file, PyAV raises much besides its own errors
        raise AacError(why_unreadable(content, error)) from error


def _check_length(seconds: float, max_seconds: float) -> None:
    if seconds > max_seconds + _PADDING_SECONDS:
        raise AacError(f"longer than the limit of {max_seconds / 60:g} minutes. Cut it up.")


def mono_at(audio: str | os.PathLike[str] | ArrayLike, sample_rate: int, new_rate: int) -> Floats:
    """A file, or any array at `sample_rate`, as mono samples at `new_rate`.

    Audio is checked and converted here, where it comes in. Code further in takes it as it is.
    """
    if isinstance(audio, str | os.PathLike):
        return read_audio(audio, sample_rate=new_rate)
    return resample(to_mono(audio), sample_rate, new_rate)


def to_mono(samples: ArrayLike) -> Floats:
    """Mix an array of shape (samples,), (channels, samples) or (samples, channels) down to mono.

    Floats are taken as they are. 8-, 16- and 32-bit integers are scaled to full scale 1.0.
    """
    audio = np.asarray(samples)
    if audio.ndim != 2 or not audio.size:
        return as_floats(audio)
    channels = audio if len(audio) <= audio.shape[1] else audio.T
    stretches = np.split(channels, range(STRETCH, channels.shape[1], STRETCH), axis=1)
    return np.concatenate(list(mix_down(stretches)))


def resample(audio: Floats, rate: float, new_rate: float) -> Floats:
    """Convert mono audio from one sample rate to another."""
    if not min(rate, new_rate) > 0:
        raise AacError(f"Sample rates must be above 0, not {rate} and {new_rate}.")
    return audio if rate == new_rate else resample_whole(np.asarray(audio), rate, new_rate)
