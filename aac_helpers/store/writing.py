"""Writing to disk with room to spare, one process at a time, and never half a file."""

import glob
import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from aac_helpers.errors import AacError
from aac_helpers.store.cache import cache_folder, cache_roots, make_folder, share
from aac_helpers.store.paths import nearest_existing

GB = 1e9

_DRAFT = ".partial-"


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` only if the block finishes."""
    # Not from `tempfile`: on Windows, what is made in its folders stays unreadable to other users.
    draft = target.parent / f"{_DRAFT}{uuid.uuid4().hex[:12]}" / target.name
    try:
        make_folder(draft.parent)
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


@contextmanager
def sole_writer(target: Path) -> Iterator[None]:
    """Wait until no one else is writing `target`, and remove the drafts of any who were killed."""
    key = hashlib.sha256(bytes(target.resolve())).hexdigest()[:16]
    try:
        # The system releases this lock when its holder dies, so it is never stale. Whoever can
        # write to the folder of locks can take it.
        with FileLock(cache_folder("locks") / f"{key}.lock", mode=0o666):
            for draft in list(target.parent.glob(f"{_DRAFT}*/{glob.escape(target.name)}")):
                shutil.rmtree(draft.parent, ignore_errors=True)
            yield
    except OSError as error:
        raise AacError(
            f"{error.filename or target}: cannot be written ({error.strerror or error}). "
            "Check the disk's free space and permissions."
        ) from error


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
