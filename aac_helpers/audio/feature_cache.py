"""Log-Mels of files, computed once and kept on disk under a hash of content and settings."""

import mmap
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio.features import DEFAULT_SETTINGS, LogMelSettings, log_mel
from aac_helpers.audio.reading import READER_VERSION, read_audio
from aac_helpers.disk_arrays import cached_arrays
from aac_helpers.storage import as_path, cache_folder, check_file

# In every key, and in the names of kept features: raise it when `log_mel` gives other values.
RECIPE_VERSION = 1


def log_mel_files(
    paths: Iterable[str | os.PathLike[str]], settings: LogMelSettings = DEFAULT_SETTINGS
) -> Sequence[Floats]:
    """The log-Mel of each file. Renaming a file keeps its entry; editing it makes a new one."""
    recipe = xxhash.xxh3_64_hexdigest(f"{RECIPE_VERSION} {READER_VERSION} {settings}".encode())
    folder = cache_folder("log-mel", recipe)

    def compute(path: Path) -> Floats:
        return log_mel(read_audio(path, sample_rate=settings.sample_rate), settings)

    return cached_arrays(compute, list(map(as_path, paths)), content_hash, folder, "Log-Mels")


def content_hash(path: Path) -> str:
    """A fast 128-bit hash of a file's bytes."""
    check_file(path)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return xxhash.xxh3_128_hexdigest(content)
