"""Noticing a cut-off or damaged file, which the decoder would play without a word."""

import re
import zlib
from typing import Any

import av

from aac_helpers.audio.file_layout import mp3_tags
from aac_helpers.errors import AacError

UNSUPPORTED_CODEC = "its sound is coded in an unsupported way. Convert it to WAV or FLAC."

# How the formats that we read begin. Anything else that fails to open is not called damaged.
_SIGNATURE = re.compile(
    rb"(RIF[FX]|RF64|BW64)....(WAVE|AVI )|riff\x2e\x91|FORM....AIF|caff|\.snd|fLaC|OggS|wvpk|FLV"
    rb"|ID3|\xff[\xe2-\xfd]|....(ftyp|moov|mdat)|\x1aE\xdf\xa3|0&\xb2u|#!AMR|NIST_1A"
    rb"|\x0bw|\0\0\1\xba|(G.{187}){3}",
    re.DOTALL,
)
# Where a header gives the size of the rest of its file, or nearly, and in which byte order.
_SIZE_FIELDS: dict[bytes, Any] = {
    rb"RIFF(.{4})": "little",
    rb"(?:RIFX|\.snd....)(.{4})": "big",
    rb"(?:(?:RF|BW)64.{16}|riff.{12})(.{8})": "little",
    rb"caff.{,5000}?data(.{8})": "big",
    rb"\x1aE\xdf\xa3.{,60}?\x18S\x80g\x01(.{7})": "big",  # Matroska
    rb"0&\xb2u.{,900}?\xa1\xdc\xab\x8c.{36}(.{8})": "little",  # WMA
}
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\3\7\x0b\x0f].{4}(.{4})", re.DOTALL)
_OGG_PAGE = re.compile(b"OggS")
_OGG_HEADER = 27
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def why_unreadable(content: memoryview, error: Exception) -> str:
    """The cause to give when the decoder fails on a file."""
    if not _SIGNATURE.match(content):
        return "not an audio file, or one in an unsupported format."
    if isinstance(error, av.error.PatchWelcomeError | av.error.DecoderNotFoundError):
        return UNSUPPORTED_CODEC
    return f"cut off or damaged ({getattr(error, 'strerror', None) or type(error).__name__})."


def promised_seconds(container: Any, track: Any, content: memoryview) -> float:
    """How long after the file's start its header says that the sound ends, or 0 if it doesn't."""
    name, start = container.format.name, (container.start_time or 0) / av.time_base
    if name in ("mpegts", "mpeg", "asf", "avi"):
        return 0.0  # these durations are guesses, or the picture's
    if track.duration is None or name in ("matroska,webm", "flv"):  # one for all the tracks
        end = (container.duration or 0) / av.time_base
        return float(end - max(start, 0)) if len(container.streams) == 1 else 0.0
    seconds = float(track.duration * track.time_base)
    if name in ("mp3", "aac", "ac3", "eac3", "amr"):
        # Without a header this duration is guessed from the file's size, and can be far too long.
        first_frame = next((tag.stop for tag in mp3_tags(content[:10])), 0)
        xing = _XING.search(content, first_frame, first_frame + 64)
        stated = bool(xing and int.from_bytes(xing[1]) > 0.99 * (len(content) - xing.start()))
        promised_bytes = seconds * (track.codec_context.bit_rate or 0) / 8
        return seconds if stated or promised_bytes > 1.02 * len(content) else 0.0
    if name == "ogg":  # counted from the broadcast's start, and with Opus's unplayed lead-in
        return seconds - max(start, 0) - float(track.codec_context.initial_padding) / 48_000
    late = float((track.start_time or 0) * track.time_base - start)
    return seconds + max(late, 0.0)


def check_whole(content: memoryview) -> None:
    """Raise `AacError` if a file stops short in a way that its duration would not show."""
    for pattern, byte_order in _SIZE_FIELDS.items():
        if field := re.match(pattern, content, re.DOTALL):
            stated = int.from_bytes(field[1], byte_order)
            # Recorders that write to a pipe cannot know the size, and put a huge number there.
            unknown = 0x7FFF_0000 << 8 * (len(field[1]) - 4)
            if len(content) + 64 < stated < unknown:  # some miscount by the length of a header
                raise AacError(f"cut off: it has {len(content):,} of about {stated:,} bytes.")
    if bytes(content[:4]) == b"OggS":
        _check_ogg_pages(content)


def _check_ogg_pages(content: memoryview) -> None:
    """The decoder would pass over a bad page, and leave what looks like a pause."""
    at = 0
    while found := _OGG_PAGE.search(content, at):
        table = at + _OGG_HEADER
        body = table + sum(content[table - 1 : table])
        end = body + sum(content[table:body])
        if found.start() == at and end > len(content):
            raise AacError("cut off: it ends in the middle of a block of audio.")
        # Ogg's checksum is zlib's, with the bits of each byte in the other order.
        page = bytes(content[at:end]).translate(_BITS_REVERSED)
        checksum = zlib.crc32(page[:22] + bytes(4) + page[26:], 0xFFFF_FFFF) ^ 0xFFFF_FFFF
        if found.start() > at or checksum != int.from_bytes(page[22:26]):
            raise AacError(f"damaged at byte {at:,}.")
        at = end
