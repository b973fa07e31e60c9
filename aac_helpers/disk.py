"""Large writes: is there room, is another process at it, and did a killed one leave litter."""

import glob
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from aac_helpers.errors import AacError
from aac_helpers.storage import cache_folder, cache_roots

GB = 1e9


def nearest_existing(path: Path) -> Path:
    """`path`, or the closest folder above it that exists."""
    return next(one for one in (path, *path.absolute().parents) if os.access(one, os.F_OK))


def size(path: Path) -> int:
    """A file's length in bytes, or 0 if it is not there."""
    return path.stat().st_size if path.exists() else 0


def check_space(folder: Path, needed: float, job: str) -> None:
    """Raise `AacError` unless `needed` bytes are free where `folder` is, or will be."""
    free = shutil.disk_usage(nearest_existing(folder)).free
    if needed > free:
        cached = any(map(folder.is_relative_to, cache_roots()))
        other = "set AAC_CACHE to a folder on" if cached else "use"
        raise AacError(
            f"{job} needs {needed / GB:.3g} GB in {folder}, and {free / GB:.3g} GB is free. "
            f"Make room, or {other} a larger disk."
        )


@contextmanager
def sole_writer(target: Path) -> Iterator[None]:
    """Wait until no one else is writing `target`, and remove the drafts of any who were killed."""
    key = hashlib.sha256(bytes(target.resolve())).hexdigest()[:16]
    try:
        # The system releases this lock when its holder dies, so it is never stale. Whoever can
        # write to the folder of locks can take it.
        with FileLock(cache_folder("locks") / f"{key}.lock", mode=0o666):
            for draft in list(target.parent.glob(f".partial-*/{glob.escape(target.name)}")):
                shutil.rmtree(draft.parent, ignore_errors=True)
            yield
    except OSError as error:
        raise AacError(
            f"{error.filename or target}: cannot be written ({error.strerror or error}). "
            "Check the disk's free space and permissions."
        ) from error
