"""From a corpus's clips to the batches of an epoch."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from aac_helpers.captioning.batches import (
    batches_by_length,
    pad_captions,
    pad_inputs,
    pad_on_the_left,
)
from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.recipes import Recipe
from aac_helpers.corpora.corpus import Clip
from aac_helpers.errors import AacError, list_some
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import plain

# Each clip's inputs (steps, values), its encoded captions (captions, words) and, for a model with
# a sentence target, their mean S-BERT vector.
type Examples = Sequence[tuple[Any, ...]]
type Epoch = Callable[[np.random.Generator], Iterator[Examples]]
type Batch = dict[str, Any]


def epochs_of(captioner: Captioner, clips: Sequence[Clip], recipe: Recipe) -> tuple[Epoch, int]:
    """A function that yields one epoch's examples, read from disk, and its number of batches."""
    features, augment = captioner.inputs(clips), captioner.input.augment
    lengths, (most, limit) = np.array([len(one) for one in features]), captioner.input.limit
    if long := [one.name for one, steps in zip(clips, lengths, strict=True) if steps > most]:
        raise AacError(f"Too long to train on: {list_some(long)}. The limit is {limit}.")

    tokens = [captioner.vocabulary.encode_all(clip.captions) for clip in clips]
    if steps := getattr(captioner.network.decoder, "fixed_steps", 0):
        tokens = [pad_on_the_left(one, steps) for one in tokens]
    targets: list[Sequence[Any]] = [tokens]
    if captioner.architecture.sentence_weight:
        vectors = sentence_vectors(plain(one) for c in clips for one in c.captions)
        by_clip = np.split(vectors, np.cumsum([len(clip.captions) for clip in clips])[:-1])
        targets.append([some.mean(axis=0) for some in by_clip])

    def epoch(rng: np.random.Generator) -> Iterator[Examples]:
        for batch in batches_by_length(lengths, recipe.batch_size, rng):
            inputs = [augment(features[n], rng) if recipe.augment else features[n] for n in batch]
            yield [(one, *(t[n] for t in targets)) for one, n in zip(inputs, batch, strict=True)]

    return epoch, math.ceil(len(clips) / recipe.batch_size)


def as_batch(examples: Examples, stride: int) -> Batch:
    """Pad examples into the arrays that `Objective` takes."""
    inputs, captions, *sentences = zip(*examples, strict=True)
    padded, valid = pad_inputs(inputs, stride)
    batch = {"inputs": padded, "valid": valid, "tokens": pad_captions(captions)}
    return batch | ({"sentences": np.stack(sentences[0])} if sentences else {})
