"""The parts that run in the browser: the file and microphone buttons, and the player."""

from base64 import b64decode
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Dict, Int, List, Unicode

from aac_helpers.teaching.player import MAX_SECONDS
from aac_helpers.teaching.studio.sounds import MAX_BYTES

_HERE = Path(__file__).parent


class Intake(anywidget.AnyWidget):
    """Buttons to upload or record a sound, which call `receive(name, content)`, and a status line.

    ipywidgets' own `FileUpload` sends a file as one message, and one of over 10 MB breaks Jupyter's
    connection. This sends pieces, and refuses a file that is too large before reading any of it.
    """

    _esm = (_HERE / "intake.js").read_text("utf-8")
    _css = (_HERE / "studio.css").read_text("utf-8")
    max_bytes = Int(MAX_BYTES).tag(sync=True)
    max_seconds = Int(MAX_SECONDS).tag(sync=True)
    status: Any = Dict().tag(sync=True)

    def __init__(self, receive: Callable[[str, bytes], None]) -> None:
        super().__init__()
        self._receive, self._content = receive, bytearray()
        self.on_msg(self._on_piece)

    def say(self, text: str, kind: str = "busy") -> None:
        """`kind` is `busy` or `problem`. With no text, the line shows the limits."""
        # The count makes the same message a change, as when a bad file is chosen twice.
        self.status = {"text": text, "kind": kind, "count": self.status.get("count", 0) + 1}

    def _on_piece(self, _: object, piece: dict[str, Any], __: object) -> None:
        if piece["offset"] == 0:
            self._content = bytearray()
        if piece["offset"] != len(self._content) or piece["size"] > MAX_BYTES:
            self.say(f"{piece['name']}: the upload did not arrive whole. Try again.", "problem")
            return
        self._content += b64decode(piece["data"])
        if len(self._content) >= piece["size"]:
            content, self._content = bytes(self._content), bytearray()
            self._receive(piece["name"], content)


class Playback(anywidget.AnyWidget):
    """A player with subtitles, above a picture on which a line follows the sound."""

    _esm = (_HERE / "playback.js").read_text("utf-8")
    name = Unicode().tag(sync=True)
    sound = Unicode().tag(sync=True)
    picture = Unicode().tag(sync=True)
    time_axis: Any = List().tag(sync=True)  # its two ends, as shares of the picture's width
    cues: Any = List().tag(sync=True)
    subtitles = Unicode().tag(sync=True)
