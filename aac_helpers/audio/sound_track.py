"""Playing a file's sound track into arrays: what a media player plays, when it plays it."""

import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from threading import Lock
from typing import Any

import av
import numpy as np

from aac_helpers.audio.channels import STRETCH
from aac_helpers.audio.damage import UNSUPPORTED_CODEC, promised_seconds
from aac_helpers.audio.file_layout import end_of_samples, is_more_sound, mp3_tags
from aac_helpers.errors import AacError

MAX_GAP_SECONDS = 3600  # in all: a few bytes of timestamp can ask for years of silence

_LOWEST_RATE, _HIGHEST_RATE = 1000, 768_000
_MOST_BAD_PACKETS = 4
_TURN = Lock()
_JITTER_SECONDS = 0.1  # a browser's timestamps wander by tens of milliseconds
_RESTART_SECONDS = 10  # in a broadcast stream, a longer jump is a new clock, as FFmpeg has it
_HOLE_BYTES = 300  # more than the headers between two packets
_MP3_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb].*", re.DOTALL)
_PLAIN = ("wav", "w64", "aiff", "caf")  # a header, and then samples
_UNTIMED = (*_PLAIN, "mp3", "aac", "flac", "wv")  # no pause can be stored, so a gap is damage


class SoundTrack:
    """The default sound track of an open file, whose bytes are `content`."""

    def __init__(self, container: Any, content: memoryview) -> None:
        if not container.streams.audio:
            raise AacError("the file has no sound track.")
        # The first of the tracks marked as default, or else the first.
        default = av.stream.Disposition.default
        self._track = max(container.streams.audio, key=lambda one: default in one.disposition)
        self._container, self._content, self._format = container, content, container.format.name
        self._decoder = self._track.codec_context
        if self._decoder is None:
            raise AacError(UNSUPPORTED_CODEC)
        if self._decoder.name.startswith("pcm_s64"):  # NumPy's default, with no agreed full scale
            raise AacError("64-bit integer samples are unsupported. Save it as int16 or float32.")
        # FFmpeg reads this header, but not the samples, as big-endian.
        if bytes(content[:4]) == b"RIFX":
            stated = self._decoder
            self._decoder = av.CodecContext.create(stated.name.replace("le", "be"), "r")
            self._decoder.sample_rate, self._decoder.layout = stated.sample_rate, stated.layout
        self._has_holes = False
        cover = av.stream.Disposition.attached_pic
        pictures = [one for one in container.streams.video if cover not in one.disposition]
        self._is_alone = not pictures and len(container.streams.audio) == 1
        self.promised_seconds = promised_seconds(container, self._track, content)

    def stretches(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield a sample rate and an array of (channels, samples), with zeros where it pauses."""
        # Vorbis packets are so short that two threads, passing Python's lock to and fro, are
        # slower than one. So they take turns, and the other is free to work on what it has.
        turn = _TURN if self._decoder.name == "vorbis" else nullcontext()
        stretches = self._stretches()
        while True:
            with turn:
                stretch = next(stretches, None)
            if stretch is None:
                return
            yield stretch

    def _stretches(self) -> Iterator[tuple[int, np.ndarray]]:
        waiting = av.AudioFifo()
        is_timed = self._format not in _UNTIMED
        longest_pause = _RESTART_SECONDS if self._format in ("mpegts", "mpeg") else np.inf
        origin = (self._container.start_time or 0) / av.time_base
        played, paused, rate = 0.0, 0.0, 0
        for frame in self._frames():
            rate, time, frame.pts = frame.rate, frame.time, None
            if not _LOWEST_RATE <= rate <= _HIGHEST_RATE:
                raise AacError(f"its sample rate, {rate} Hz, is unsupported.")
            gap = time - origin - played if is_timed and time is not None else 0
            # Sound with no picture starts at once. Later, a clock can be reset at a join.
            if (gap < -1 or gap > longest_pause) if played else self._is_alone:
                origin += gap
            elif gap > _JITTER_SECONDS:
                if self._has_holes:
                    raise AacError(f"damaged: {gap:.1f} s are lost at {played:.1f} s.")
                played, paused = played + gap, paused + gap
                if paused > MAX_GAP_SECONDS:
                    raise AacError("damaged, or unsupported: it has over an hour of gaps.")
                yield from _emptied(waiting)
                for left in range(round(gap * rate), 0, -STRETCH):
                    yield rate, np.zeros((1, min(left, STRETCH)), np.float32)
            played += frame.samples / rate
            try:
                waiting.write(frame)
            except ValueError:  # recordings that were joined can differ in rate or channels
                yield from _emptied(waiting)
                waiting = av.AudioFifo()
                waiting.write(frame)
            while waiting.samples >= STRETCH:
                yield _as_array(waiting.read(STRETCH))
        yield from _emptied(waiting)
        self._check_ending(played, rate)

    def _check_ending(self, played: float, rate: int) -> None:
        if not played:
            raise AacError("not an audio file, or one with no audio samples.")
        promised = self.promised_seconds
        if self._has_holes and not self._is_alone:
            promised = promised or (self._container.duration or 0) / av.time_base
        # A codec's lead-in and padding are counted in samples, so they last longer at low rates.
        if played < promised - max(0.25, 4096 / rate):
            raise AacError(
                f"cut off or damaged: only {played:.1f} s of {promised:.1f} s can be read."
            )

    def _frames(self) -> Iterator[Any]:
        """Decode the track. A few bad packets are let go, as players do."""
        # Each join between MP3s can leave stray bytes, so there only a cluster is damage.
        forgiven = 0.2 if self._format in ("mp3", "aac") else 0.0
        decode, bad_packets = self._decoder.decode, 0.0
        for packet in self._packets():
            try:
                yield from decode(packet)
                if bad_packets > 0:
                    bad_packets -= forgiven
            except av.InvalidDataError:
                bad_packets += 1
                if bad_packets > _MOST_BAD_PACKETS:
                    raise
                if self._format == "mp3" and (frame := _MP3_FRAME.search(bytes(packet), 1)):
                    with suppress(av.InvalidDataError):  # stray bytes take the next frame with them
                        yield from decode(_packet_of(frame[0]))

    def _packets(self) -> Iterator[Any]:
        if self._format in _PLAIN and "pcm" in self._decoder.name:
            return self._plain_packets()
        if self._format == "mp3":
            return self._packets_outside(mp3_tags(self._content))
        if self._format == "matroska,webm" or (self._format == "asf" and self._is_alone):
            return self._packets_noting_holes()
        return iter(self._container.demux(self._track))

    def _packets_outside(self, tags: list[range]) -> Iterator[Any]:
        for packet in self._container.demux(self._track):
            place = packet.pos or 0
            while tags and place >= tags[-1].stop:
                tags.pop()
            if not (tags and place in tags[-1]):
                yield packet

    def _packets_noting_holes(self) -> Iterator[Any]:
        """Damage that is passed over leaves a gap, as a pause does, but also bytes in no packet."""
        used, unused = 0, None
        for packet in self._container.demux():
            place = packet.pos or 0
            if unused is None or place - used > unused:
                self._has_holes |= unused is not None and place - used > unused + _HOLE_BYTES
                unused = place - used
            used += packet.size
            if packet.stream is self._track:
                yield packet

    def _plain_packets(self) -> Iterator[Any]:
        """All the samples, even where a recorder died before it could write their true length."""
        end, last = end_of_samples(self._content), None
        size = 24 * 1024 * self._decoder.channels  # whole samples, whatever their width
        for packet in self._container.demux(self._track):
            if packet.size and packet.pos < end:
                if last is not None:
                    yield last
                elif not self._decoder.name.startswith("pcm"):
                    size = packet.size
                last = packet
        if last is not None:
            stated_end = last.pos + last.size
            if stated_end > end or is_more_sound(self._content[stated_end:end]):
                for start in range(last.pos, end, size):
                    yield _packet_of(bytes(self._content[start : min(start + size, end)]))
            else:
                yield last
        yield None


def _packet_of(data: bytes) -> Any:
    packet = av.Packet(len(data))  # `av.Packet(data)` lacks the padding that decoders read into
    packet.update(data)
    return packet


def _emptied(waiting: Any) -> list[tuple[int, np.ndarray]]:
    return [_as_array(waiting.read())] if waiting.samples else []


def _as_array(frame: Any) -> tuple[int, np.ndarray]:
    samples = frame.to_ndarray()
    return frame.rate, samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T
