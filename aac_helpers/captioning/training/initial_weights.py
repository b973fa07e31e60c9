"""The model that training starts from: a new one with word vectors, or an earlier one's copy."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.network import Architecture
from aac_helpers.corpora.corpus import Clip
from aac_helpers.errors import AacError
from aac_helpers.inputs.kinds import INPUTS
from aac_helpers.metrics.cider import DocumentFrequencies
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import Vocabulary


def untrained(
    clips: Sequence[Clip],
    architecture: Architecture,
    pretrained: Any,
    seed: int,
    earlier: Captioner | None = None,
) -> Captioner:
    """A model with the words of these clips. It has random weights, or those of `earlier`."""
    if not clips or not all(clip.captions for clip in clips):
        raise AacError("Training needs clips, each with at least one caption.")
    keras.utils.set_random_seed(seed)
    vocabulary = Vocabulary.from_captions(caption for clip in clips for caption in clip.captions)
    frequencies = DocumentFrequencies.of([clip.captions for clip in clips])
    if not earlier:
        model_input = INPUTS[architecture.reads].new(pretrained).fitted_to(clips)
        if model_input.kind != architecture.reads:
            raise AacError("A model of labels alone can only be fine-tuned: pass it as start_from.")
        return Captioner(architecture.told_of(model_input), vocabulary, frequencies, model_input)

    model_input = earlier.input.using(pretrained) if pretrained else earlier.input
    vocabulary = Vocabulary(list(dict.fromkeys([*earlier.vocabulary.tokens, *vocabulary.tokens])))
    grown = Captioner(architecture, vocabulary, frequencies, model_input.fitted_to(clips))
    weights = grown.network.get_weights()
    for new, old in zip(weights, earlier.network.get_weights(), strict=True):
        new[tuple(map(slice, old.shape))] = old  # the new words come last
    grown.network.set_weights(weights)
    return grown


def measure_inputs(captioner: Captioner, clips: Sequence[Clip]) -> None:
    """Give an encoder that has a `standardise` layer each value's mean and variance."""
    if not (layer := getattr(captioner.network.encoder, "standardise", None)):
        return
    moments = [(one.mean(axis=0), one.var(axis=0)) for one in captioner.inputs(clips)]
    means, variances = np.array(moments, float).swapaxes(0, 1)
    variance = variances.mean(axis=0) + means.var(axis=0)
    # A value that hardly moved in training must not be blown up when it does.
    floor = 1e-3 * np.median(variance) or variance.mean() or 1
    layer.set_weights([means.mean(axis=0), variance + floor])


def fill_word_vectors(captioner: Captioner, captions: Sequence[str]) -> None:
    """Start the decoder's table of words from Word2Vec or S-BERT, if the architecture says so."""
    kind, tokens = captioner.architecture.word_vectors, captioner.vocabulary.tokens
    if kind == "one-hot":
        return
    if not (table := getattr(captioner.network.decoder, "embed", None)):
        raise AacError(f"This decoder has no `embed` layer to put {kind} vectors in.")
    size = table.output_dim
    vectors = np.random.default_rng(0).normal(size=(len(tokens), size))
    if kind == "word2vec":
        from aac_helpers.text.word2vec import train_word2vec

        learnt = train_word2vec(captions, size=size, min_count=1)
        known = [number for number, token in enumerate(tokens) if token in learnt]
        vectors[known] = standardised(learnt[[tokens[number] for number in known]])
    else:
        # The table is narrower than S-BERT, so it gets the directions in which words differ most.
        directions, spreads, _ = np.linalg.svd(standardised(sentence_vectors(tokens)), False)
        kept = standardised((directions * spreads)[:, :size])
        vectors[:, : kept.shape[1]] = kept
    table.set_weights([0.5 * vectors])


def standardised(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    return np.asarray(centred / max(centred.std(), 1e-9))
