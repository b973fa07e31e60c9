"""Learn the semantic metric's model file: `python -m tools.weights.semantic_metric NEW.npz`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np

from aac_helpers.corpora.audiocaps import audiocaps
from aac_helpers.corpora.clotho import clotho_captions
from aac_helpers.keras_startup import import_keras
from aac_helpers.metrics import fluency
from aac_helpers.metrics.corruptions import Corrupter
from aac_helpers.progress import progress_bar
from aac_helpers.store.writing import atomic
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import plain, words

EPOCHS = 8
_MIN_COUNT, _WIDTH, _FILTERS, _BATCH = 4, 32, 128, 256


def train_detector(captions: Sequence[str], epochs: int = EPOCHS) -> dict[str, Any]:
    """Learn to tell `captions` from their corruptions, which are drawn anew for each epoch."""
    counts = Counter(chain.from_iterable(map(words, captions)))
    repeats = product(range(fluency.LONGEST_REPEAT + 1), (False, True), (False, True))
    tokens = [
        "<pad>",
        *(f"-{ending}" for ending in fluency.ENDINGS),
        *(fluency.repeat_token(*kind) for kind in repeats),
        *sorted(word for word, count in counts.items() if count >= _MIN_COUNT),
    ]
    ids = {token: number for number, token in enumerate(tokens)}

    keras = import_keras()
    keras.utils.set_random_seed(0)
    start = keras.initializers.RandomNormal(stddev=0.1)
    embedding = keras.layers.Embedding(len(tokens), _WIDTH, embeddings_initializer=start)
    filters = keras.layers.Conv1D(_FILTERS, fluency.WINDOW, activation="relu")
    output = keras.layers.Dense(1)
    token_pairs = keras.Input((None, 2), dtype="int32")
    vectors = keras.layers.Dropout(0.1)(keras.ops.sum(embedding(token_pairs), axis=2))
    detector = keras.Model(token_pairs, output(keras.ops.max(filters(vectors), axis=1)))
    loss = keras.losses.BinaryCrossentropy(from_logits=True, reduction="sum")
    detector.compile(keras.optimizers.AdamW(weight_decay=0.01), loss, jit_compile=False)

    corrupter, random = Corrupter(captions), np.random.default_rng(0)
    clean = [fluency.detector_inputs(words(one), ids) for one in captions]
    for epoch in progress_bar(range(epochs), "Detector"):
        detector.optimizer.learning_rate = 5e-3 * (1 - epoch / epochs)
        broken = [fluency.detector_inputs(words(corrupter.corrupt(one)), ids) for one in captions]
        inputs = clean + broken
        for batch in _batches_of_one_length([len(one) for one in inputs], random):
            is_broken = np.array([[n >= len(clean)] for n in batch], np.float32)
            detector.train_on_batch(np.stack([inputs[n] for n in batch]), is_broken)

    (kernel, filter_bias), (weights, bias) = filters.get_weights(), output.get_weights()
    return {
        "tokens": np.array(tokens),
        "embedding": embedding.get_weights()[0],
        "filters": kernel.T,
        "filter_bias": filter_bias,
        "weights": weights[:, 0],
        "bias": bias[0],
    }


def _batches_of_one_length(lengths: list[int], random: np.random.Generator) -> list[list[int]]:
    """Shuffled batches that need no padding, so that training sees just what scoring sees."""
    batches = []
    for length in np.unique(lengths):
        rows = random.permutation(np.flatnonzero(np.equal(lengths, length))).tolist()
        batches += [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
    return [batches[n] for n in random.permutation(len(batches))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help=f"to take the place of {fluency.MODEL_FILE.name}")
    parser.add_argument("--captions", type=int, help="only so many of each corpus, for a trial")
    options = parser.parse_args()
    if options.file.exists() or options.file.suffix != ".npz":
        parser.error("name a new file that ends in .npz")
    clotho = list(chain.from_iterable(clotho_captions("train").values()))
    others = [clip.captions[0] for clip in audiocaps("train") if words(clip.captions[0])]
    clotho, others = clotho[: options.captions], others[: options.captions]
    # Clotho counts twice, or AudioCaps would outnumber it five to two.
    arrays = train_detector(clotho * 2 + others)
    arrays["centre"] = sentence_vectors(map(plain, clotho)).mean(axis=0)
    with atomic(options.file) as draft:
        np.savez_compressed(draft, **arrays)
    print(f"Wrote {options.file}")


if __name__ == "__main__":
    main()
