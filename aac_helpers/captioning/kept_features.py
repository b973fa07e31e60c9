"""Keeping a corpus's features on a lasting disk, so that a new machine needs none of its audio."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

from aac_helpers.captioning.network import Architecture
from aac_helpers.captioning.presets import architecture_of
from aac_helpers.corpora.corpus import Clip, Corpus, Event, fingerprint
from aac_helpers.corpora.identity import Identity, identify, identify_unheard, text_hash
from aac_helpers.errors import AacError
from aac_helpers.events.loading import TaggerChoice
from aac_helpers.events.tagger import Tagger
from aac_helpers.inputs.base import Input, Kept
from aac_helpers.inputs.embeddings import Features
from aac_helpers.inputs.kinds import INPUTS
from aac_helpers.store.arrays import open_pack, write_pack
from aac_helpers.store.cache import cache_folder
from aac_helpers.store.paths import as_path, content_hash
from aac_helpers.store.writing import atomic, sole_writer

_DAMAGE = (KeyError, OSError, ValueError)


def keep_features(
    corpus: Corpus,
    folder: str | os.PathLike[str],
    *,
    preset: str | Architecture | None = None,
    tagger: TaggerChoice = None,
    features: Features = None,
) -> Corpus:
    """The same corpus, with the features that `preset` reads in place of its audio.

    Each split is one file in `folder`, made when the split is first used. Once Clotho's is there,
    its audio is never fetched again. All log-Mel presets share their files. The arguments are
    those of `train`.
    """
    architecture = architecture_of(preset, features)
    model_input = INPUTS[architecture.reads].new(architecture.pretrained(tagger, features))
    if model_input.takes == "features" and not features:
        raise AacError("Embeddings in .npy files are kept already. Train on their folder.")
    return _kept_corpus(corpus, as_path(folder), model_input)


def _kept_corpus(corpus: Corpus, folder: Path, model_input: Input) -> Corpus:
    def load_split(split: str) -> list[Clip]:
        # Clotho never changes. Any other corpus is quick to list, so that a change is noticed.
        which = "clotho" if corpus.address == "clotho" else _name_for(corpus.split(split))
        kept = folder / f"{which}-{split}-{model_input.name}.h5"
        if which == "clotho" and not kept.exists() and model_input.tagger:
            kept = _under_former_name(kept, model_input.tagger)
        # Drive is slow at small reads and writes, so all work is done on a copy in the cache.
        local = cache_folder("kept") / kept.name
        if not kept.exists():
            _write(local, corpus.split(split), model_input)
            _copy(local, kept)
        elif not local.exists() or local.stat().st_size != kept.stat().st_size:
            _copy(kept, local)
        with suppress(*_DAMAGE):
            return _read(local, model_input.name)
        _copy(kept, local)  # it may be only the copy that is damaged
        try:
            return _read(local, model_input.name)
        except _DAMAGE:
            local.unlink()
            raise AacError(f"{kept}: damaged. Delete it, and it will be made again.") from None

    by_names = corpus.by_names and _kept_corpus(corpus.by_names, folder, model_input)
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


def _write(path: Path, clips: Sequence[Clip], model_input: Input) -> None:
    listed = [(one.name, one.captions, list(map(astuple, one.events))) for one in clips]
    write_pack(path, model_input.of_clips(clips), {"clips": listed, "identities": identify(clips)})


def _read(path: Path, input_name: str) -> list[Clip]:
    features, notes = open_pack(path)
    clips = [
        Clip(name, tuple(texts), path, tuple(Event(*one) for one in events))
        for name, texts, events in notes["clips"]
    ]
    if "identities" in notes:
        identities = [Identity(*one) for one in notes["identities"]]
    else:  # an earlier release's file of Clotho or of scenes
        identities = identify_unheard(clips)
    return [
        replace(clip, source=Kept(input_name, features, n, identities[n]))
        for n, clip in enumerate(clips)
    ]
