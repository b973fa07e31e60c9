"""Which words go with which labels. Tables are (labels, tokens)."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse

from aac_helpers.arrays import Bools, Floats, Ints
from aac_helpers.inputs.labels import LabelSettings
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import FUNCTION_WORDS, Vocabulary
from aac_helpers.text.word_forms import stem
from tools.weights.ready_data.label_meanings import synonyms

_SAME_MEANING = 0.75  # S-BERT similarity from which a word counts as a label's name
_NEARLY_ALWAYS = 0.75
_USUALLY = 0.47
_OFTEN = 0.25
# People left the label Speech off so many clips with a speaker that counting misses these.
_SPEAKERS = "man men woman women male female speak talk voice"
_SMALL_FAMILY = 12  # narrower labels


class LabelWords:
    """Learns the tables from `captions`, with people's `labels` and our `guesses` for each.

    own: the word is one of the label's names, means the same, or nearly always has that label.
    names: the word is the label's own, or a narrower label's: "helicopter" names Vehicle.
    mentions: the word names the label, or is a sound's name that often comes with it.
    allows: with this label, the word is no invention: Cricket allows "chirping".
    claims: (tokens,) the word often comes with a label that it names. "Thunder" is a
        claim, but "running" is not, since water and engines run too.
    """

    def __init__(
        self,
        settings: LabelSettings,
        vocabulary: Vocabulary,
        captions: Sequence[str],
        labels: Floats,
        guesses: Floats,
    ) -> None:
        tokens = vocabulary.encode_all(captions)
        stems = np.array([stem(token) for token in vocabulary.tokens])
        _, family = np.unique(stems, return_inverse=True)
        said = _occurrences(tokens, len(vocabulary))
        is_content = [
            token.isalpha() and token not in FUNCTION_WORDS for token in vocabulary.tokens
        ]

        def forms_of(names: Sequence[str]) -> Bools:
            return np.isin(stems, list(map(stem, names)))

        # The 10 keeps a rare word from looking certain.
        labelled = said[np.flatnonzero(labels.any(axis=1))]
        share = (labelled.T @ labels[labels.any(axis=1)]).T / (labelled.sum(axis=0) + 10)
        exact = np.array([forms_of(synonyms(one)) for one in settings.labels])
        self.own = exact | _same_meaning(settings.labels, vocabulary.tokens)
        self.own |= share >= _NEARLY_ALWAYS
        self.own[settings.labels.index("Speech")] |= forms_of(_SPEAKERS.split())
        # For a rare label, far less than "nearly always" is telling.
        base_rate = labels[labels.any(axis=1)].mean(axis=0)[:, None]
        self.own |= (share >= _OFTEN) & (share >= 20 * base_rate)
        self.own &= is_content

        within = np.eye(len(settings.labels), dtype=np.float32)  # [i, j]: i is j, or a kind of j
        for label, broader in enumerate(settings.broader):
            within[label, broader] = 1
        self.names = within.T @ self.own > 0

        strong = guesses >= 0.4 * guesses.max(axis=1, keepdims=True)
        with_label = (_occurrences(family[tokens], len(vocabulary)).T @ strong.astype("f")).T
        usual = (with_label / (strong.sum(axis=0)[:, None] + 10) >= _USUALLY)[:, family]
        is_specific = within.sum(axis=0)[:, None] <= _SMALL_FAMILY
        by_name = self.own | (within @ exact > 0) | (self.names & is_specific)
        self.allows = by_name | usual

        self.mentions = self.names | (usual & self.own.any(axis=0))

        caption, word = said.nonzero()
        founded = (strong[caption] & by_name.T[word]).any(axis=1)
        founded_share = np.bincount(word, founded, len(vocabulary)) / (said.sum(axis=0) + 1)
        self.claims = (founded_share >= _OFTEN) & self.own.any(axis=0)


def _occurrences(tokens: Ints, size: int) -> scipy.sparse.csr_array:
    """(captions, size), with a 1 where a caption has a token."""
    rows = np.repeat(np.arange(len(tokens)), tokens.shape[1])
    counts = scipy.sparse.csr_array(
        (np.ones(tokens.size), (rows, tokens.ravel())), (len(tokens), size)
    )
    return (counts > 0).astype(np.float32)


def _same_meaning(labels: Sequence[str], tokens: Sequence[str]) -> Bools:
    names = sorted({name for label in labels for name in synonyms(label)})
    close = sentence_vectors(names) @ sentence_vectors(tokens).T >= _SAME_MEANING
    return np.array([close[np.isin(names, synonyms(label))].any(axis=0) for label in labels])
