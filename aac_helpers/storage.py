"""Where the cache lives, and how to write to disk without leaving half a file."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from aac_helpers.errors import AacError

_DRAFT = ".partial-"


def as_path(given: str | os.PathLike[str]) -> Path:
    """A path that a user gave, with `~` as their home folder. `~draft.wav` stays a file's name."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def cache_folder(*parts: str) -> Path:
    """Return a folder in the cache (`AAC_CACHE`, or the system's usual place), creating it."""
    root = os.environ.get("AAC_CACHE") or platformdirs.user_cache_dir("aac-helpers")
    folder = Path(root).expanduser().joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AacError(
            f"{folder}: cannot create the cache ({error.strerror}). "
            "Set AAC_CACHE to a folder that you can write to."
        ) from error
    return folder


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` only if the block finishes."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=_DRAFT) as scratch:
            draft = Path(scratch, target.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise AacError(f"{target}: cannot be written ({error.strerror}).") from error


def remove_drafts(folder: Path) -> None:
    """Delete what `atomic` left in `folder` when its process was killed."""
    for draft in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(draft, ignore_errors=True)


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
