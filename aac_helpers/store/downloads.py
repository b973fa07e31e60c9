"""Public files: taken from `AAC_MIRROR` if it has them, and otherwise downloaded to the cache."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pooch

from aac_helpers.errors import AacError
from aac_helpers.progress import map_in_threads
from aac_helpers.store import transfer
from aac_helpers.store.cache import cache_folder, cache_roots
from aac_helpers.store.paths import as_path, nearest_existing, size
from aac_helpers.store.unpacking import BadArchiveError, unpack
from aac_helpers.store.writing import sole_writer

BUNDLE_CREDITS = "AAC-CREDITS.txt"  # a mirror that has this was made for use with no network


@dataclass(frozen=True)
class Source:
    """Where a public file is published, and its checksum as `algorithm:digest`.

    A `url` with a fragment is that of a zip archive, and the fragment is the file's path in it.
    """

    checksum: str
    url: str

    def matches(self, path: Path) -> bool:
        """Whether `path` is a whole, unchanged copy."""
        algorithm, digest = self.checksum.split(":")
        readable = os.access(path, os.R_OK) and path.is_file()
        return readable and pooch.file_hash(str(path), algorithm) == digest


@cache
def sources() -> dict[str, Source]:
    """Every public file that the course uses, by its path in a mirror."""
    lines = Path(__file__).with_name("sources.txt").read_text(encoding="utf-8").splitlines()
    rows = (shlex.split(line) for line in lines if not line.startswith("#"))
    return {name: Source(checksum, url) for name, checksum, url in rows}


def names_under(*prefixes: str) -> list[str]:
    """The public files whose paths start with one of `prefixes`."""
    return [name for name in sources() if name.startswith(prefixes)]


def in_mirror(name: str) -> Path | None:
    """The file or folder `name` in `AAC_MIRROR`, if it is there."""
    if not (mirror := os.environ.get("AAC_MIRROR")):
        return None
    folder = as_path(mirror)
    if not folder.is_dir():
        raise AacError(f"AAC_MIRROR is {mirror}, which is not a folder. Correct it or unset it.")
    return folder / name if (folder / name).exists() else None


def cache_paths(name: str) -> tuple[Path, Path]:
    """Where a public file is downloaded to, and where it is kept while unfinished."""
    *folders, file = name.split("/")
    whole = cache_folder("downloads", *folders) / file
    return whole, whole.with_name(f"{file}.part")


def copies(name: str) -> list[Path]:
    """The mirror's and the cache's copies of a public file, whole or not."""
    cached = [root / "downloads" / name for root in cache_roots()]
    if os.access(nearest_existing(cached[0].parent), os.W_OK):
        del cached[1:]  # the user's own cache stands in only for one that cannot be written
    return [place for place in [in_mirror(name), *cached] if place and os.access(place, os.R_OK)]


def absent(names: Iterable[str]) -> list[str]:
    """Those of `names` that are in neither the mirror nor the cache."""
    return [name for name in names if not copies(name)]


def verified_copy(name: str) -> Path | None:
    """The mirror's or the cache's copy of a public file, if its checksum is right."""
    if name not in sources():
        raise AacError(f"{name!r} is not one of the course's public files.")
    return next(filter(sources()[name].matches, copies(name)), None)


def fetch(name: str) -> Path:
    """Return the path of a verified copy of a public file, downloading it if need be.

    A download that was cut off, in this run or an earlier one, goes on from where it stopped.
    """
    if copy := verified_copy(name):
        return copy
    source, (whole, part) = sources()[name], cache_paths(name)
    url, member = urldefrag(source.url)
    if member:
        scratch, part = cache_paths(f"{name.split('/')[0]}.zip")
        _download(name, url, scratch, part, lambda: _keep_members(url, part, scratch))
    else:
        _download(name, url, whole, part, lambda: source.matches(part) and part.replace(whole))
    return whole


def fetch_all(names: Sequence[str]) -> list[Path]:
    """`fetch` many files. They are downloaded one at a time, so that a refusal stops them all."""
    found = map_in_threads(verified_copy, names, "Checking")
    return [copy or fetch(name) for name, copy in zip(names, found, strict=True)]


def host_troubles(names: Iterable[str]) -> dict[str, transfer.Trouble]:
    """What is amiss, if anything, with the hosts of those of `names` that are not here."""
    return transfer.probe(sources()[name].url for name in absent(names))


def unreachable_hosts(names: Iterable[str]) -> list[str]:
    """Each host that `names` need and that is worse than slow or busy, with what happened."""
    return [f"{host} {one.text}" for host, one in host_troubles(names).items() if not one.passing]


def _download(name: str, url: str, target: Path, part: Path, keep: Callable[[], object]) -> None:
    """Download `url` to `part`, until `keep` finds it right and puts `name` in the cache."""
    with sole_writer(target):
        # Another process may have got it while we waited, or been killed at the last moment.
        if verified_copy(name) or (part.exists() and keep()):
            return
        # What an earlier run left may be damaged, which earns one more go from the start.
        for _ in range(1 + part.exists()):
            if cause := transfer.download(url, part, target.name):
                break
            if keep():
                return
            part.unlink()
            cause = "its checksum is wrong"
    damaged = f"the copy at {mirrored} is damaged, and it " if (mirrored := in_mirror(name)) else ""
    again = "Run this again to go on from where it stopped" if size(part) else "Try again"
    raise AacError(
        f"{name}: {damaged}could not be downloaded from {url} ({cause}). "
        f"{again}, or set AAC_MIRROR to a folder that holds it."
    )


def _keep_members(url: str, part: Path, scratch: Path) -> bool:
    """Move an archive's files to the cache if every one is right. It has no checksum of its own."""
    members = {
        name: unquote(urldefrag(source.url).fragment)
        for name, source in sources().items()
        if source.url.startswith(f"{url}#")
    }
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run had unpacked
    try:
        unpack(part, scratch, list(members.values()))
        if not all(sources()[name].matches(scratch / one) for name, one in members.items()):
            return False
        for name, member in members.items():
            shutil.move(scratch / member, cache_paths(name)[0])
    except BadArchiveError:
        return False
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    part.unlink()
    return True
