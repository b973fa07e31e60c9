"""What a model learnt from, so that it is never scored on that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aac_helpers.corpora.corpus import SPLITS, Clip, Corpus, fingerprint
from aac_helpers.corpora.identity import Identity, are_among, identify, text_hash
from aac_helpers.errors import AacError, list_some
from aac_helpers.inputs.base import Input
from aac_helpers.metrics.cider import DocumentFrequencies, NGrams

_SHARE_OF_OWN_PHRASES = 0.9


@dataclass(frozen=True)
class LearntFrom:
    """The clips behind a model's weights, those of any model that it was fine-tuned from included.

    validation: the clips by which early stopping chose its epoch.
    recorded: False for a model of format 1 or 2, which did not list its clips.
    fingerprint: the `fingerprint_of_run` of its last training, if that is known.
    corpus: if not `recorded`, a hash of the address that its run gives.
    """

    train: Sequence[Identity] = ()
    validation: Sequence[Identity] = ()
    recorded: bool = True
    fingerprint: str = ""
    corpus: str = ""

    def check_unseen(self, clips: Sequence[Clip], split: str, model_input: Input) -> None:
        """Raise `AacError` if these clips would flatter the model. Only `train` is meant to."""
        if split == "train":
            return
        known = [*self.train, *(self.validation if split == "test" else ())]
        seen = are_among(identities(clips, model_input), known)
        if names := [clip.name for n, clip in enumerate(clips) if any(seen[n :: len(clips)])]:
            raise AacError(
                f"This model learnt from the sound of {len(names)} of the {len(clips)} {split} "
                f"clips: {list_some(names)}. Leave them out of the {split} split, or train again."
            )


def identities(clips: Sequence[Clip], model_input: Input) -> list[Identity]:
    """Each clip's identity, and then that of each file that the model reads in a clip's place."""
    return identify(clips) + identify(model_input.files_for(clips))


def fingerprint_of_run(corpus: Corpus) -> str:
    return fingerprint([*corpus.train, *corpus.validation])


def as_split_for(corpus: Corpus, learnt: LearntFrom, frequencies: DocumentFrequencies) -> Corpus:
    """`corpus`, or its split by names if that is the one that a model was trained on."""
    if not (former := corpus.by_names):
        return corpus
    if learnt.fingerprint == fingerprint_of_run(former):
        return former
    if learnt.recorded:
        return corpus
    # The model lists no clips, but its n-grams show whether it learnt these captions, even
    # if the folder has moved.
    captions = [one for split in SPLITS for clip in corpus.split(split) for one in clip.captions]
    shared = np.isin(frequencies.keys, NGrams(captions).key)
    same_folder = learnt.corpus == text_hash(corpus.address)
    if not same_folder and shared.sum() < _SHARE_OF_OWN_PHRASES * len(shared):
        return corpus
    expected = DocumentFrequencies.of([clip.captions for clip in former.train])
    pairs = zip(vars(expected).values(), vars(frequencies).values(), strict=True)
    if not learnt.fingerprint and all(np.array_equal(*pair) for pair in pairs):
        return former
    raise AacError(
        f"This model, from an earlier release, learnt the captions of {corpus.name} but does not "
        "say from which clips, and the table has changed since. Undo the change, or train again."
    )
