"""Where the cache lives, and how several users share one."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from aac_helpers.errors import AacError
from aac_helpers.progress import notify_once
from aac_helpers.store.paths import as_path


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
            make_folder(folder := root.joinpath(*parts))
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


def make_folder(folder: Path) -> None:
    """Create a folder and those above it, as open to others as their cache is."""
    for one in reversed([folder, *folder.parents]):
        if not one.is_dir():
            one.mkdir(exist_ok=True)
            share(one)
