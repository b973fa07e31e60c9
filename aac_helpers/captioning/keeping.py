"""Keeping a corpus's features on a lasting disk, so that a new machine needs none of its audio."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

import h5py
import numpy as np

from aac_helpers.audio.feature_cache import content_hash
from aac_helpers.audio.features import DEFAULT_SETTINGS, LogMelSettings
from aac_helpers.captioning.inputs import FrontEnd, Kept, check_takes_tagger, features_of, name_of
from aac_helpers.captioning.network import Architecture
from aac_helpers.captioning.presets import architecture_of
from aac_helpers.corpora.corpus import Clip, Corpus, Event, fingerprint
from aac_helpers.corpora.identity import Identity, identify, identify_unheard, text_hash
from aac_helpers.disk import sole_writer
from aac_helpers.disk_arrays import DiskArrays
from aac_helpers.errors import AacError
from aac_helpers.events.loading import TaggerChoice, load_tagger
from aac_helpers.events.tagger import Tagger
from aac_helpers.storage import as_path, atomic, cache_folder

_DAMAGE = (KeyError, OSError, ValueError)


def keep_features(
    corpus: Corpus,
    folder: str | os.PathLike[str],
    *,
    preset: str | Architecture = "attention",
    tagger: TaggerChoice = None,
) -> Corpus:
    """The same corpus, with the features that `preset` reads in place of its audio.

    Each split is one file in `folder`, made when the split is first used. Once Clotho's is there,
    its audio is never fetched again. All log-Mel presets share their files.
    """
    reads = architecture_of(preset).reads
    check_takes_tagger(reads, tagger)
    front_end = DEFAULT_SETTINGS if reads == "log-mel" else load_tagger(tagger)
    return _kept_corpus(corpus, as_path(folder), front_end)


def _kept_corpus(corpus: Corpus, folder: Path, front_end: FrontEnd) -> Corpus:
    def load_split(split: str) -> list[Clip]:
        # Clotho never changes. Any other corpus is quick to list, so that a change is noticed.
        which = "clotho" if corpus.address == "clotho" else _name_for(corpus.split(split))
        kept = folder / f"{which}-{split}-{name_of(front_end)}.h5"
        if which == "clotho" and not kept.exists() and not isinstance(front_end, LogMelSettings):
            kept = _under_former_name(kept, front_end)
        # Drive is slow at small reads and writes, so all work is done on a copy in the cache.
        local = cache_folder("kept") / kept.name
        if not kept.exists():
            _write(local, corpus.split(split), front_end)
            _copy(local, kept)
        elif not local.exists() or local.stat().st_size != kept.stat().st_size:
            _copy(kept, local)
        with suppress(*_DAMAGE):
            return _read(local, name_of(front_end))
        _copy(kept, local)  # it may be only the copy that is damaged
        try:
            return _read(local, name_of(front_end))
        except _DAMAGE:
            local.unlink()
            raise AacError(f"{kept}: damaged. Delete it, and it will be made again.") from None

    by_names = corpus.by_names and _kept_corpus(corpus.by_names, folder, front_end)
    return Corpus(corpus.name, load_split, corpus.classes, corpus.address, by_names)


def _under_former_name(kept: Path, tagger: Tagger) -> Path:
    """Before model format 3, an ONNX export's features were named for its main file alone."""
    former = content_hash(tagger.weights) if tagger.weights else tagger.fingerprint
    earlier = kept.with_name(kept.name.replace(tagger.fingerprint[:8], former[:8]))
    return earlier if earlier.exists() else kept


def _name_for(clips: Sequence[Clip]) -> str:
    """A hash of the clips' names and captions, and of any audio that could be replaced."""
    recordings = [one.exact for one in identify(clips) if one.signature]
    return f"{fingerprint(clips)}-{text_hash(recordings)}" if recordings else fingerprint(clips)


def _copy(source: Path, target: Path) -> None:
    with sole_writer(target), atomic(target) as draft:
        shutil.copyfile(source, draft)


def _write(path: Path, clips: Sequence[Clip], front_end: FrontEnd) -> None:
    features = features_of(clips, front_end)
    with sole_writer(path), atomic(path) as draft, h5py.File(draft, "w") as file:
        listed = [(one.name, one.captions, list(map(astuple, one.events))) for one in clips]
        file["clips"] = json.dumps(listed)
        file["identities"] = json.dumps(identify(clips))
        for number, one in enumerate(features):
            file[f"features/{number}"] = one.astype(np.float16)


def _read(path: Path, front_end: str) -> list[Clip]:
    file = h5py.File(path)
    listed = json.loads(file["clips"][()])
    features = DiskArrays(range(len(listed)), lambda number: file[f"features/{number}"][()])
    clips = [
        Clip(name, tuple(texts), path, tuple(Event(*one) for one in events))
        for name, texts, events in listed
    ]
    if "identities" in file:
        identities = [Identity(*one) for one in json.loads(file["identities"][()])]
    else:  # an earlier release's file of Clotho or of scenes
        identities = identify_unheard(clips)
    return [
        replace(clip, source=Kept(front_end, features, n, identities[n]))
        for n, clip in enumerate(clips)
    ]
