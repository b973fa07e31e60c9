"""What the decoder overlooks in a file's bytes: joins, tags, and sound past the stated end."""

import re
from itertools import pairwise
from mmap import mmap

_ID3_TAG = re.compile(rb"ID3[\2-\4]\0.([\0-\x7f]{4})", re.DOTALL)
_APE_TAG = re.compile(rb"APETAGEX.{4}(.{4}).{7}\xa0", re.DOTALL)
_TAG_OR_W64_CHUNK = re.compile(rb"\0?(ID3|TAG|APETAGEX)|\0{0,7}.{4}(\xf3\xac|\x2f\x91|\x2d\x39)")
_CHUNK = re.compile(rb"\0?[ -~]{4}(.{4})", re.DOTALL)
_STRAY_BYTES = 1024


def joined_files(content: mmap) -> list[tuple[int, int]]:
    """The bytes of each whole Ogg or WAV file in one that was made by joining them end to end."""
    starts = [0]
    if content[:4] == b"OggS":
        # A file starts with one "first page" for each of its tracks.
        at = 0
        while (at := content.find(b"OggS\0\2", at + 1)) > 0:
            previous = content.rfind(b"OggS\0", 0, at)
            if content[previous + 5] != 2:
                starts.append(at)
    while content[starts[-1] : starts[-1] + 4] == b"RIFF":
        end = starts[-1] + 8 + int.from_bytes(content[starts[-1] + 4 : starts[-1] + 8], "little")
        if content[end : end + 4] + content[end + 8 : end + 12] != b"RIFFWAVE":
            break
        starts.append(end)
    return list(pairwise([*starts, len(content)]))


def mp3_tags(content: memoryview) -> list[range]:
    """Where an MP3's tags are, last first. A picture in one would be decoded as noise."""
    sizes = {
        tag.start(): 32 + int.from_bytes(tag[1], "little") for tag in _APE_TAG.finditer(content)
    }
    for tag in _ID3_TAG.finditer(content):  # whose size has seven bits to a byte
        sizes[tag.start()] = 10 + sum(byte << 7 * n for n, byte in enumerate(tag[1][::-1]))
    return [range(start, start + sizes[start]) for start in sorted(sizes, reverse=True)]


def end_of_samples(content: memoryview) -> int:
    """Where the notes at the end of a WAV-like file begin, or else the file's size."""
    tail = bytes(content[-8192:])
    for start in sorted(tail.rfind(name) for name in (b"LIST", b"id3 ", b"cue ")):
        at = start
        while at >= 0 and (chunk := _CHUNK.match(tail, at)):
            at = chunk.end() + int.from_bytes(chunk[1], "little")
        if start >= 0 and 0 <= len(tail) - at <= 1:
            return len(content) - len(tail) + start
    return len(content)


def is_more_sound(rest: memoryview) -> bool:
    """Whether what follows a file's stated samples is more of them, and not notes or padding."""
    if len(rest) < _STRAY_BYTES or _TAG_OR_W64_CHUNK.match(rest) or not re.search(rb"[^\0]", rest):
        return False
    chunk = _CHUNK.match(rest)
    return not chunk or min(int.from_bytes(chunk[1]), int.from_bytes(chunk[1], "little")) > len(
        rest
    )
