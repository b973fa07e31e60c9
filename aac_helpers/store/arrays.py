"""The one store of arrays: lists that stay on disk until an array is asked for.

So memory does not grow with a corpus. An `Arrays` lives in the cache, in a temporary file, in one
HDF5 file that can be carried to another machine, or in a user's `.npy` files.
"""

import io
import json
import os
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO, Any

import numpy as np
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.errors import AacError
from aac_helpers.progress import map_in_threads, notify_once
from aac_helpers.store.cache import cache_copies, cache_folder
from aac_helpers.store.paths import check_file
from aac_helpers.store.writing import atomic, sole_writer

_HASH_BYTES = 8


class Arrays(Sequence[Any]):
    """`read(entry)` for each of `entries`, called anew at every use."""

    def __init__(self, entries: Sequence[Any], read: Callable[[Any], Any]) -> None:
        self._entries, self._read = entries, read

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Arrays(self._entries[index], self._read)
        return self._read(self._entries[index])


def cached_arrays[Item](
    compute: Callable[[Item], Floats],
    items: Sequence[Item],
    key: Callable[[Item], str],
    folder: Path,
    description: str,
) -> Arrays:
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
    return Arrays(range(len(entries)), read)


def temporary_arrays[Item](
    compute: Callable[[Item], Floats], items: Sequence[Item], description: str
) -> Arrays:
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
    return Arrays(map_in_threads(write, items, description), read)


def write_pack(path: Path, arrays: Sequence[Floats], notes: Mapping[str, Any]) -> None:
    """Put arrays in one HDF5 file, at half precision, with some notes about them as JSON."""
    import h5py

    with sole_writer(path), atomic(path) as draft, h5py.File(draft, "w") as file:
        for name, note in notes.items():
            file[name] = json.dumps(note)
        for number, one in enumerate(arrays):
            file[f"features/{number}"] = one.astype(np.float16)


def open_pack(path: Path) -> tuple[Arrays, dict[str, Any]]:
    """What `write_pack` was given."""
    import h5py

    file = h5py.File(path)
    notes = {name: json.loads(file[name][()]) for name in file if name != "features"}
    places = [f"features/{number}" for number in range(len(file.get("features", ())))]
    return Arrays(places, lambda place: file[place][()]), notes


def read_npy(path: Path) -> Floats:
    """A user's array of numbers. A pickle is refused, since loading one can run any code."""
    check_file(path)
    try:
        return np.lib.format.open_memmap(path, "r").astype(np.float32, "C", "same_kind", False)
    except (OSError, TypeError, ValueError):
        raise AacError(f"{path}: not a whole array of numbers, as numpy.save writes.") from None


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
