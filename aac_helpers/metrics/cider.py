"""CIDEr-D against references that are prepared once. It equals pycocoevalcap's.

Vedantam et al. (2015), "CIDEr: consensus-based image description evaluation".

    CIDEr-D = 10 * mean over n = 1..4, and over references r, of
              exp(-(len(c) - len(r)) ** 2 / 72) * min(g_n(c), g_n(r)) . g_n(r) / (|g_n(c)| |g_n(r)|)

g_n has each n-gram's count, times ln(clips / the clips whose references have it).

The `min` counts an n-gram of the candidate c no more often than the reference has it. If "the
second time that `a dog` occurs" is a feature of its own, that clipping becomes a plain dot product,
and many captions can be scored with a sparse matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import scipy.sparse
import xxhash

from aac_helpers.arrays import Bools, Floats, Ints
from aac_helpers.errors import AacError
from aac_helpers.metrics.checking import check_candidates, check_references
from aac_helpers.metrics.tokens import scoring_tokens

ORDERS = 4
LENGTH_SIGMA = 6.0
FEWEST_FOR_RARITY = 100  # clips; fewer say too little about which n-grams are rare

# Large odd numbers that mix words, sentence numbers and repeats into 64-bit keys.
_NEXT_WORD, _SENTENCE, _REPEAT = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64
)


class NGrams:
    """Every n-gram of some sentences, as parallel arrays with one entry per occurrence."""

    def __init__(self, sentences: Sequence[str]) -> None:
        tokens = [scoring_tokens(sentence) for sentence in sentences]
        self.lengths = np.array([len(one) for one in tokens], np.int64)
        flat = list(chain.from_iterable(tokens))
        hashes = {word: xxhash.xxh3_64_intdigest(word.encode()) for word in set(flat)}
        words = np.fromiter(map(hashes.__getitem__, flat), np.uint64, len(flat))
        owner = np.repeat(np.arange(len(tokens)), self.lengths)

        keys, owners, rolling = [words], [owner], words
        for extra in range(1, ORDERS):
            rolling = rolling[:-1] * _NEXT_WORD + words[extra:]
            within_sentence = owner[:-extra] == owner[extra:]
            keys.append(rolling[within_sentence])
            owners.append(owner[extra:][within_sentence])
        order = np.repeat(np.arange(ORDERS), [len(one) for one in keys])
        key, sentence = np.concatenate(keys), np.concatenate(owners)

        # Sorting brings the repeats of an n-gram within a sentence together.
        pair = key + sentence.astype(np.uint64) * _SENTENCE
        by_pair = np.argsort(pair)
        _, first, counts = np.unique(pair[by_pair], return_index=True, return_counts=True)
        repeat = np.arange(len(key)) - np.repeat(first, counts)
        self.key, self.sentence, self.order = key[by_pair], sentence[by_pair], order[by_pair]
        self.count = np.repeat(counts, counts)
        self.feature = self.key + repeat.astype(np.uint64) * _REPEAT

    def inverse_norms(self, idf: Floats) -> Floats:
        """For each entry, one over the length of its sentence's vector for that order."""
        vector = self.sentence * ORDERS + self.order
        norms = np.sqrt(np.bincount(vector, self.count * idf**2))[vector]
        return np.asarray(1 / np.where(norms > 0, norms, 1))


@dataclass(frozen=True)
class DocumentFrequencies:
    """In how many of `clips` clips each n-gram occurs, if in several. `keys` are sorted."""

    keys: Ints
    counts: Ints
    clips: int

    @classmethod
    def of(cls, references: Sequence[Sequence[str]]) -> "DocumentFrequencies":
        return cls.counted(NGrams(list(chain.from_iterable(references))), references)

    @classmethod
    def counted(cls, grams: NGrams, references: Sequence[Sequence[str]]) -> "DocumentFrequencies":
        """As `of`, when the references' n-grams are at hand."""
        clip = _clip_numbers(references)[grams.sentence].astype(np.uint64)
        _, once_per_clip = np.unique(grams.key + clip * _SENTENCE, return_index=True)
        keys, counts = np.unique(grams.key[once_per_clip], return_counts=True)
        # An n-gram in one clip weighs the same as one in none, and most are like that.
        return cls(keys[counts > 1], counts[counts > 1], len(references))

    def idf(self, keys: Ints) -> Floats:
        place, found = _look_up(self.keys, keys)
        counts = np.ones(len(keys))
        counts[found] = self.counts[place[found]]
        return np.asarray(np.log(self.clips / counts))


class CiderD:
    """A scorer for the clips whose `references` it is given.

    How rare an n-gram is comes from those references, or from `frequencies`. A single clip needs
    `frequencies`, from a whole split, since alone it has nothing to be rare among.

    >>> scorer = CiderD([["a dog barks twice"], ["rain falls on a roof"]])
    >>> scorer.score(["a dog barks twice", "a bell rings"]).round(1).tolist()
    [10.0, 0.0]
    """

    def __init__(
        self, references: Sequence[Sequence[str]], frequencies: DocumentFrequencies | None = None
    ) -> None:
        check_references(references)
        grams = NGrams(list(chain.from_iterable(references)))
        self.frequencies = frequencies or DocumentFrequencies.counted(grams, references)
        if self.frequencies.clips < 2:
            raise AacError("CIDEr-D needs two or more clips to tell which words are rare.")
        self._clips = len(references)
        self._clip = _clip_numbers(references)
        self._share = 1 / np.bincount(self._clip)[self._clip]

        idf = self.frequencies.idf(grams.key)
        self._lengths = grams.lengths
        self._features, column = np.unique(grams.feature, return_inverse=True)
        self._vectors = scipy.sparse.csr_array(
            (grams.count * idf**2 * grams.inverse_norms(idf), (grams.sentence, column)),
            shape=(len(grams.lengths), len(self._features)),
        )

    def score(self, candidates: Sequence[str]) -> Floats:
        """Score one candidate for each clip. The corpus score is their mean."""
        check_candidates(candidates, self._clips)
        vectors, lengths = self._candidate_vectors(candidates)
        similarity = vectors[self._clip].multiply(self._vectors).sum(axis=1)
        return np.asarray(np.bincount(self._clip, self._weigh(similarity, lengths[self._clip])))

    def score_everywhere(self, candidates: Sequence[str]) -> Floats:
        """Score every candidate on every clip: shape (candidates, clips)."""
        vectors, lengths = self._candidate_vectors(candidates)
        scores = self._weigh((vectors @ self._vectors.T).toarray(), lengths[:, None])
        return np.add.reduceat(scores, np.searchsorted(self._clip, range(self._clips)), axis=1)

    def _weigh(self, similarity: Floats, lengths: Ints) -> Floats:
        penalty = np.exp(-((lengths - self._lengths) ** 2) / (2 * LENGTH_SIGMA**2))
        return np.asarray(10 / ORDERS * similarity * penalty * self._share)

    def _candidate_vectors(self, candidates: Sequence[str]) -> tuple[scipy.sparse.csr_array, Ints]:
        grams = NGrams(candidates)
        weights = grams.inverse_norms(self.frequencies.idf(grams.key))
        column, found = _look_up(self._features, grams.feature)
        vectors = scipy.sparse.csr_array(
            (weights[found], (grams.sentence[found], column[found])),
            shape=(len(candidates), len(self._features)),
        )
        return vectors, grams.lengths


def _clip_numbers(references: Sequence[Sequence[str]]) -> Ints:
    return np.repeat(np.arange(len(references)), [len(one) for one in references])


def _look_up(sorted_keys: Ints, keys: Ints) -> tuple[Ints, Bools]:
    """Where each key is in `sorted_keys`, and whether it is there at all."""
    in_order = np.argsort(keys)  # a search for sorted keys stays in the processor's cache
    place = np.empty(len(keys), np.int64)
    place[in_order] = np.searchsorted(sorted_keys, keys[in_order])
    found = place < len(sorted_keys)
    found[found] = sorted_keys[place[found]] == keys[found]
    return place, found
