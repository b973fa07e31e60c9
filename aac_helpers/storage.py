"""Where the cache lives, and how to write to disk without leaving half a file."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

from aac_helpers.errors import AacError

_DRAFT = ".partial-"


def as_path(given: str | os.PathLike[str]) -> Path:
    """A path that a user gave, with `~` as their home folder. `~draft.wav` stays a file's name."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def notify(message: str) -> None:
    """Tell the user of a wait or a detour, outside the program's results."""
    print(message, file=sys.stderr)


notify_once = cache(notify)


def cache_roots() -> list[Path]:
    """`AAC_CACHE`, if it is set, and then the user's own cache, in the system's usual place."""
    roots = [os.environ.get("AAC_CACHE"), platformdirs.user_cache_dir("aac-helpers")]
    return list(dict.fromkeys(as_path(root).absolute() for root in roots if root))


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, created. Where it cannot be written, the user's own cache has one."""
    roots = cache_roots()
    try:
        roots[0].mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AacError(
            f"{roots[0]}: cannot create the cache ({error.strerror}). "
            "Set AAC_CACHE to a folder that you can write to."
        ) from error
    for root in roots:
        with suppress(OSError):
            _make_folder(folder := root.joinpath(*parts))
            if os.access(folder, os.W_OK | os.X_OK):
                if root != roots[0]:
                    notify_once(f"You cannot write to all of {roots[0]}, so {root} is used too.")
                return folder
    return roots[0].joinpath(*parts)  # it can still be read, and a write will say what is wrong


def cache_copies(path: Path) -> list[Path]:
    """Where to look for a `path` in the cache: there, and in a cache that this user only reads."""
    roots = cache_roots()
    if path.is_relative_to(roots[-1]) and not path.is_relative_to(roots[0]):
        return [path, roots[0] / path.relative_to(roots[-1])]
    return [path]


def share(path: Path) -> None:
    """In a cache whose top folder others can write to, let them write to `path` as well."""
    root = cache_roots()[0]
    if sys.platform == "win32" or not path.is_relative_to(root):  # Windows does so by itself
        return
    with suppress(OSError):  # someone else's file, or a disk that has no permissions
        if (top := root.stat()).st_mode & 0o022:
            for one in [path, *path.rglob("*")]:
                one.chmod(one.stat().st_mode | top.st_mode & (0o077 if one.is_dir() else 0o066))
                with suppress(PermissionError):  # we are not of that group
                    os.chown(one, -1, top.st_gid)


def _make_folder(folder: Path) -> None:
    for one in reversed([folder, *folder.parents]):
        if not one.is_dir():
            one.mkdir(exist_ok=True)
            share(one)


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` only if the block finishes."""
    # Not from `tempfile`: on Windows, what is made in its folders stays unreadable to other users.
    draft = target.parent / f"{_DRAFT}{uuid.uuid4().hex[:12]}" / target.name
    try:
        _make_folder(draft.parent)
        yield draft
        share(draft)
        draft.replace(target)
    except OSError as error:
        raise AacError(f"{target}: cannot be written ({error.strerror or error}).") from error
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)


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
