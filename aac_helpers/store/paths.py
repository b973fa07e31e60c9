"""Paths that users give: checking them, listing them, and hashing what they hold."""

import mmap
import os
from collections import deque
from pathlib import Path

import xxhash

from aac_helpers.errors import AacError


def as_path(given: str | os.PathLike[str]) -> Path:
    """A path that a user gave, with `~` as their home folder. `~draft.wav` stays a file's name."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def check_file(path: Path) -> None:
    """Raise `AacError` unless `path` is a readable file with something in it."""
    if not path.exists():
        raise AacError(f"{path}: no such file.")
    if not path.is_file():
        raise AacError(f"{path}: a folder or a device, not a file.")
    if not os.access(path, os.R_OK):
        raise AacError(f"{path}: no permission to read the file.")
    if path.stat().st_size == 0:
        raise AacError(f"{path}: the file is empty (0 bytes).")


def check_unused(folder: Path) -> None:
    """Raise `AacError` unless `folder` is missing or empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AacError(f"{folder}: already exists. Choose another name, or delete it first.")


def nearest_existing(path: Path) -> Path:
    """`path`, or the closest folder above it that exists."""
    return next(one for one in (path, *path.absolute().parents) if os.access(one, os.F_OK))


def size(path: Path) -> int:
    """A file's length in bytes, or 0 if it is not there."""
    return path.stat().st_size if path.exists() else 0


def content_hash(path: Path) -> str:
    """A fast 128-bit hash of a file's bytes."""
    check_file(path)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return xxhash.xxh3_128_hexdigest(content)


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
