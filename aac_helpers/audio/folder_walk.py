"""Listing a folder's files, with those in linked folders."""

import os
from collections import deque
from pathlib import Path

from aac_helpers.errors import AacError


def walk_following_links(folder: Path) -> tuple[list[Path], list[Path], list[AacError]]:
    """The files under `folder`, sorted; what was passed over; and an error for each unread folder.

    Hidden names are passed over. So is a folder that is reached again, which ends any loop.
    """
    files, passed_over, errors = [], [], []
    waiting, seen = deque([folder]), set()
    while waiting:
        current = waiting.popleft()
        if (real := os.path.realpath(current)) in seen:
            passed_over.append(current)
            continue
        seen.add(real)
        try:
            for path in sorted(current.iterdir()):
                if path.name.startswith("."):
                    passed_over.append(path)
                elif not os.path.isdir(path):  # noqa: PTH112 (pathlib would raise for a locked link)
                    files.append(path)
                elif path.is_symlink():  # links wait, so that a folder goes by its own name
                    waiting.append(path)
                else:
                    waiting.appendleft(path)
        except OSError as error:
            errors.append(AacError(f"{current}: cannot be read ({error.strerror})."))
    return sorted(files), passed_over, errors
