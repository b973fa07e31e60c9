"""Keeping a caption true to its labels: naming what is there, and making nothing up."""

from collections.abc import Sequence

import numpy as np

from aac_helpers.arrays import Bools, Floats, Ints
from aac_helpers.inputs.labels import LabelSettings
from aac_helpers.text.vocabulary import Vocabulary

_EVIDENCE = 0.2  # the share of the top label's probability from which a label may be mentioned


class Faithfulness:
    def __init__(self, settings: LabelSettings, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._claims = self._mask(settings.claim_words)
        self._names = np.array([self._mask(words) for words in settings.naming_words])
        self._allows = np.array([self._mask(words) for words in settings.allowed_claims])

    def inventions(self, inputs: Floats, said: Ints) -> Bools:
        """For each encoded caption, whether it claims a sound that no label supports."""
        labels = inputs[1:][inputs[1:, 1] >= _EVIDENCE, 0].astype(int)
        unfounded = self._claims & ~self._allows[labels].any(axis=0)
        return np.asarray(unfounded[said].any(axis=-1))

    def coverage(self, inputs: Floats, said: Ints) -> Floats:
        """For each encoded caption, the share of the labels' weight that it names."""
        labels = inputs[1:, 0].astype(int)
        # Squared, so that a label at a third of the top one's probability is hardly asked for.
        weights = inputs[1:, 1] ** 2
        return np.asarray(weights @ self._names[labels][:, said].any(axis=-1) / weights.sum())

    def _mask(self, words: Sequence[int]) -> Bools:
        mask = np.zeros(len(self._vocabulary), bool)
        mask[list(words)] = True
        return mask
