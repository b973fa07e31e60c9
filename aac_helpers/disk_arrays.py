"""Lists of arrays that stay on disk until one is asked for, so that memory use stays flat."""

import io
import os
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO, Any

import numpy as np
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.errors import AacError
from aac_helpers.progress import Item, map_in_threads
from aac_helpers.storage import atomic, cache_copies, cache_folder, notify_once

_HASH_BYTES = 8


class DiskArrays(Sequence[Floats]):
    """`read(entry)` for each of `entries`, called anew at every use."""

    def __init__(self, entries: Sequence[Any], read: Callable[[Any], Floats]) -> None:
        self._entries, self._read = entries, read

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return DiskArrays(self._entries[index], self._read)
        return self._read(self._entries[index])


def cached_arrays(
    compute: Callable[[Item], Floats],
    items: Sequence[Item],
    key: Callable[[Item], str],
    folder: Path,
    description: str,
) -> DiskArrays:
    """Compute each item's array unless `folder` has it under the item's key.

    An entry that proves damaged or gone when it is read is computed again.
    """
    folders = cache_copies(folder)

    def store(item: Item, name: str) -> Path | bytes:
        content = _to_bytes(compute(item))
        try:
            with atomic(folder / name) as draft:
                draft.write_bytes(content + xxhash.xxh3_64_digest(content))
        except AacError:
            return _in_memory(content)
        return folder / name

    def entry_for(item: Item) -> Path | bytes:
        name = f"{key(item)}.npy"
        found = (one / name for one in folders if os.access(one / name, os.R_OK))
        return next(found, None) or store(item, name)

    def read(number: int) -> Floats:
        if not (content := _content(entries[number])):
            entries[number] = store(items[number], f"{key(items[number])}.npy")
            content = _content(entries[number]) or _to_bytes(compute(items[number]))
        return np.load(io.BytesIO(content))

    entries = map_in_threads(entry_for, items, description)
    return DiskArrays(range(len(entries)), read)


def temporary_arrays(
    compute: Callable[[Item], Floats], items: Sequence[Item], description: str
) -> DiskArrays:
    """Compute arrays into a nameless file, which goes when they do, even after a crash."""
    in_use = Lock()
    try:
        # With no buffer, a full disk shows at the write that meets it.
        file: IO[bytes] = tempfile.TemporaryFile(buffering=0, dir=cache_folder())  # noqa: SIM115
    except OSError:
        file = io.BytesIO()

    def write(item: Item) -> int | bytes:
        content = _to_bytes(compute(item))
        with in_use, suppress(OSError):
            place = file.seek(0, 2)
            if file.write(content) == len(content):
                return place
        return _in_memory(content)

    def read(entry: int | bytes) -> Floats:
        if isinstance(entry, bytes):
            return np.load(io.BytesIO(entry))
        with in_use:
            file.seek(entry)
            return np.load(file)

    weakref.finalize(read, file.close)
    return DiskArrays(map_in_threads(write, items, description), read)


def _to_bytes(array: Floats) -> bytes:
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def _in_memory(content: bytes) -> bytes:
    notify_once("The cache is full or cannot be written, so features are kept in memory.")
    return content


def _content(entry: Path | bytes) -> bytes | None:
    """An entry's bytes, or None if they do not end with their own hash. NumPy ignores that end."""
    if isinstance(entry, bytes):
        return entry
    with suppress(OSError):
        content = entry.read_bytes()
        if content.endswith(xxhash.xxh3_64_digest(memoryview(content)[:-_HASH_BYTES])):
            return content
    return None
