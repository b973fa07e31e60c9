"""Finding out how long training will take, before starting it."""

import math
import time
from dataclasses import replace

import keras
import numpy as np

from aac_helpers.captioning.network import Architecture
from aac_helpers.captioning.presets import architecture_of
from aac_helpers.captioning.recipes import Recipe, recipe_for
from aac_helpers.captioning.training.examples import epochs_of
from aac_helpers.captioning.training.initial_weights import untrained
from aac_helpers.captioning.training.loop import fit
from aac_helpers.corpora.corpus import Corpus
from aac_helpers.events.loading import TaggerChoice
from aac_helpers.inputs.embeddings import Features

_WARM_UP_BATCHES, _TIMED_BATCHES = 2, 4


def seconds_per_epoch(
    corpus: Corpus,
    *,
    preset: str | Architecture | None = None,
    recipe: Recipe | None = None,
    tagger: TaggerChoice = None,
    features: Features = None,
) -> float:
    """How long an epoch will take on this machine, without validation, from a few timed batches."""
    architecture = architecture_of(preset, features, corpus)
    pretrained = architecture.pretrained(tagger, features)
    recipe = recipe or recipe_for(corpus, architecture)
    batches = _WARM_UP_BATCHES + _TIMED_BATCHES
    clips, trial = corpus.train, replace(recipe, epochs=batches, max_batches=batches, patience=None)
    captioner = untrained(clips, architecture, pretrained, recipe.seed)
    sample = np.resize(np.arange(len(clips)), _TIMED_BATCHES * recipe.batch_size)
    epoch, steps = epochs_of(captioner, [clips[number] for number in sample], trial)
    ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: ends.append(time.perf_counter())
    )
    fit(captioner, epoch, steps, trial, callbacks=[clock])
    timed = ends[-1] - ends[_WARM_UP_BATCHES - 1]
    return timed / _TIMED_BATCHES * math.ceil(len(clips) / recipe.batch_size)
