"""Timed captions as WebVTT, the subtitle format of browsers and video players."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aac_helpers.ready.describing import Description

# The note tells our files, which may be replaced, from subtitles that someone wrote.
HEADER = "WEBVTT\n\nNOTE Sounds captioned by aac-helpers\n"


def webvtt(descriptions: Iterable["Description"]) -> str:
    """The text of a .vtt file, with a cue for each description, or for each of its segments."""
    cues = [cue for one in descriptions for cue in one.segments or [one]]
    return HEADER + "".join(
        # In a cue, "<" starts a tag, and a blank line or "-->" ends the text.
        f"\n{timestamp(cue.start + cue.padding[0])} --> {timestamp(cue.end - cue.padding[1])}\n"
        f"{escape(' '.join(cue.caption.split()), quote=False)}\n"
        for cue in cues
    )


def timestamp(seconds: float) -> str:
    """A time as WebVTT writes it.

    >>> timestamp(3659.9996)
    '01:01:00.000'
    """
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
