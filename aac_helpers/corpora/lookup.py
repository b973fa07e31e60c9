"""Finding a corpus by its name or folder."""

import os
from collections.abc import Callable

from aac_helpers.corpora.clotho import clotho
from aac_helpers.corpora.corpus import Corpus
from aac_helpers.corpora.folders import folder_corpus
from aac_helpers.corpora.scenes import esc10_scenes, synthesised_scenes
from aac_helpers.errors import AacError
from aac_helpers.store.paths import as_path

_NAMED: dict[str, Callable[[], Corpus]] = {
    **dict.fromkeys(("synthesised", "builtin"), synthesised_scenes),
    **dict.fromkeys(("esc10", "laptop"), esc10_scenes),
    **dict.fromkeys(("clotho", "full"), clotho),
}


def open_corpus(address: str | os.PathLike[str]) -> Corpus:
    """A folder, or else `synthesised`, `esc10` or `clotho` (or the profile that uses it)."""
    folder = as_path(address)
    # A run's folder may be named after its corpus, and holds no table but what `evaluate` wrote.
    has_table = set(folder.glob("*.[cC][sS][vV]")) - set(folder.glob("captions-*.csv"))
    if address in _NAMED and not has_table:
        return reopen_corpus(str(address))
    if not folder.is_dir():
        raise AacError(f"{address}: not a folder, nor one of {', '.join(_NAMED)}.")
    return folder_corpus(folder)


def reopen_corpus(address: str) -> Corpus:
    """The corpus with this `address`, whatever folders are in the working directory."""
    return _NAMED[address]() if address in _NAMED else folder_corpus(address)
