"""Retrain the built-in tagger: `python -m tools.weights.builtin_tagger NEW.weights.h5`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.augmentation import augment_log_mel
from aac_helpers.audio.features import log_mel
from aac_helpers.audio.synthesiser import KINDS, synthesise
from aac_helpers.captioning.batches import batches_by_length, pad_inputs
from aac_helpers.captioning.recipes import Recipe, make_optimiser
from aac_helpers.corpora.scenes import synthesised_scenes
from aac_helpers.events.builtin import FEATURES, TaggerNetwork
from aac_helpers.events.tagger import STEP_SECONDS, level_and_resample
from aac_helpers.progress import map_in_threads

import keras  # isort: skip  (after `captioning`, which imports it quietly)
import tensorflow as tf  # isort: skip

RECIPE = Recipe(epochs=8, batch_size=32)
_FIRST_LONE_SEED = 10_000  # no such sound is in a scene of any split
_SCENES_PER_LONE_SEED = 30
_HEARD_SECONDS = 0.3

Example = tuple[Floats, list[bool]]


def _features(audio: Floats) -> Floats:
    return log_mel(level_and_resample(audio, SAMPLE_RATE, FEATURES.sample_rate), FEATURES)


def _examples(count: int) -> list[Example]:
    """Whole scenes, one timeline step of each, and lone sounds with no background."""
    rng = np.random.default_rng(0)
    clips = synthesised_scenes(train_scenes=count).train
    scenes = map_in_threads(lambda clip: _features(clip.audio()), clips, "Scenes")
    frames_per_second = FEATURES.sample_rate / FEATURES.hop
    examples = []
    for clip, features in zip(clips, scenes, strict=True):
        seconds = len(features) / frames_per_second
        step = rng.uniform(0, seconds - STEP_SECONDS)
        for start, end in [(0, seconds), (step, step + STEP_SECONDS)]:
            heard = {
                e.kind
                for e in clip.events
                if min(e.end, end) - max(e.start, start) > _HEARD_SECONDS
            }
            frames = slice(round(start * frames_per_second), round(end * frames_per_second))
            examples.append((features[frames], [kind in heard for kind in KINDS]))
    for seed in range(_FIRST_LONE_SEED, _FIRST_LONE_SEED + count // _SCENES_PER_LONE_SEED):
        for lone in KINDS:
            audio = synthesise(lone, rng.uniform(1, 5), seed=seed)
            audio = np.pad(audio, rng.integers(SAMPLE_RATE, size=2) * (seed % 2))
            examples.append((_features(audio), [kind == lone for kind in KINDS]))
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--scenes", type=int, default=2400)
    options = parser.parse_args()
    weights = options.weights
    if weights.exists() or not weights.name.endswith(".weights.h5"):
        parser.error("name a new file that ends in .weights.h5")
    keras.utils.set_random_seed(RECIPE.seed)
    network, examples, rng = (
        TaggerNetwork(),
        _examples(options.scenes),
        np.random.default_rng(RECIPE.seed),
    )
    lengths = np.array([len(features) for features, _ in examples])
    batches = [
        batch
        for _ in range(RECIPE.epochs)
        for batch in batches_by_length(lengths, RECIPE.batch_size, rng)
    ]

    def feed() -> Iterator[Any]:
        for batch in batches:
            inputs = [augment_log_mel(examples[number][0], rng) for number in batch]
            yield pad_inputs(inputs, network.encoder.stride), [examples[n][1] for n in batch]

    inputs = tf.TensorSpec((None, None, FEATURES.bands)), tf.TensorSpec((None, None), "bool")
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    network.compile(make_optimiser(RECIPE, len(batches) // RECIPE.epochs), loss, jit_compile=False)
    signature = inputs, tf.TensorSpec((None, len(KINDS)))
    settings = tf.data.Options()
    settings.autotune.enabled = False  # `fit` would wait up to a minute for the tuner to stop
    dataset = tf.data.Dataset.from_generator(feed, output_signature=signature)
    dataset = dataset.prefetch(4).with_options(settings)
    network.fit(dataset, steps_per_epoch=len(batches), shuffle=False, verbose=2)
    without_optimiser = TaggerNetwork()
    without_optimiser.set_weights(network.get_weights())
    without_optimiser.save_weights(weights)


if __name__ == "__main__":
    main()
