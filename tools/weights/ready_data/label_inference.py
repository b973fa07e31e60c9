"""Guessing from a caption which labels a tagger would have given its sound."""

from collections.abc import Sequence

import numpy as np
import scipy.special

from aac_helpers.arrays import Floats
from aac_helpers.corpora.audiocaps import LabelledCaptions
from aac_helpers.keras_startup import import_keras
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import plain

keras = import_keras()


def _caption_vectors(captions: Sequence[str]) -> Floats:
    return sentence_vectors(map(plain, captions))


class LabelGuesser:
    """Two guesses of each label's probability, both from a caption's S-BERT vector.

    `learnt` imitates the people who labelled AudioCaps, habits and all, but knows only the classes
    that occur there. `by_meaning` covers every class, by how close the caption is to its name.
    """

    def __init__(
        self, labels: Sequence[str], vectors: Floats, pairs: Sequence[LabelledCaptions]
    ) -> None:
        self._vectors = vectors
        inputs = _caption_vectors([pair.captions[0] for pair in pairs])
        targets = np.array([[label in pair.labels for label in labels] for pair in pairs], "f")
        prior = scipy.special.logit(targets.mean(axis=0) + 1e-6)
        self._classifier = keras.Sequential(
            [
                keras.layers.Rescaling(20.0),  # a unit vector's values are about 1 / 20
                keras.layers.Dropout(0.2),
                keras.layers.Dense(512, activation="relu"),
                keras.layers.Dropout(0.4),
                keras.layers.Dense(
                    len(labels), bias_initializer=keras.initializers.Constant(prior)
                ),
            ]
        )
        self._classifier.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))
        self._classifier.fit(inputs, targets, batch_size=128, epochs=10, verbose=0)

    def guess(self, captions: Sequence[str]) -> tuple[Floats, Floats]:
        """The `learnt` and `by_meaning` guesses, each (captions, classes)."""
        vectors = _caption_vectors(captions)
        learnt = scipy.special.expit(self._classifier.predict(vectors, batch_size=4096, verbose=0))
        similarity = vectors @ self._vectors.T
        # Some labels ("Noise") are fairly close to every caption, which says nothing.
        similarity -= 0.6 * similarity.mean(axis=0)
        best = similarity.max(axis=1, keepdims=True)
        any_is_close = scipy.special.expit((best - 0.33) / 0.06)
        return learnt, np.exp((similarity - best) / 0.06) * any_is_close
