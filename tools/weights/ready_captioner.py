"""Retrain the ready captioner: `python -m tools.weights.ready_captioner NEW_FOLDER`."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.network import Architecture
from aac_helpers.captioning.recipes import Recipe
from aac_helpers.captioning.saving import save_captioner
from aac_helpers.captioning.training.initial_weights import fill_word_vectors, standardised
from aac_helpers.captioning.training.loop import fit
from aac_helpers.corpora.audioset import audioset_ancestors
from aac_helpers.inputs.labels import LabelSettings
from aac_helpers.keras_startup import import_keras
from aac_helpers.metrics.cider import DocumentFrequencies
from aac_helpers.store.paths import check_unused
from tools.weights.ready_data.examples import TextOnlyExamples
from tools.weights.ready_data.label_meanings import label_vectors

# The `events` preset, for labels alone: with no audio to train on, there is no embedding.
ARCHITECTURE = Architecture(
    "labels",
    {"labels": 529, "meaning_size": 384, "width": 256, "dropout": 0.15},  # 527 and two styles
    "attention-gru",
    {"width": 320, "word_size": 128, "dropout": 0.2},
    word_vectors="word2vec",
)
RECIPE = Recipe(epochs=7, batch_size=128, learning_rate=3e-3, keyword_weight=0)


def prepare(clips: int | None = None) -> tuple[Captioner, TextOnlyExamples]:
    """An untrained captioner, with its label and word vectors filled in, and its data."""
    import_keras().utils.set_random_seed(RECIPE.seed)
    ancestors = audioset_ancestors()
    labels = list(ancestors)
    broader = [[labels.index(parent) for parent in ancestors[label]] for label in labels]
    settings = LabelSettings(labels=labels, broader=broader, styles=["detailed", "brief"])
    meanings = label_vectors(labels)
    examples = TextOnlyExamples(settings, meanings, clips)
    frequencies = DocumentFrequencies.of(examples.references)
    captioner = Captioner(ARCHITECTURE, examples.vocabulary, frequencies, examples.settings)

    # The styles have no meaning to begin with, so they get random vectors.
    styles = np.random.default_rng(0).normal(size=(len(settings.styles), meanings.shape[1]))
    captioner.network.encoder.meaning.set_weights([np.vstack([standardised(meanings), styles])])
    fill_word_vectors(captioner, examples.captions)
    return captioner, examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=RECIPE.epochs)
    parser.add_argument("--clips", type=int, help="only so many of each corpus, for a trial")
    options = parser.parse_args()
    check_unused(options.folder)
    captioner, examples = prepare(options.clips)
    recipe = replace(RECIPE, epochs=options.epochs)
    epoch = partial(examples.epoch, recipe.batch_size)
    fit(captioner, epoch, examples.steps(recipe.batch_size), recipe)
    print(f"Saved to {save_captioner(captioner, options.folder)}")


if __name__ == "__main__":
    main()
