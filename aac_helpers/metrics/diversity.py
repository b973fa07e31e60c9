"""How varied a system's captions are. None of this needs references.

    distinct-n = different n-grams / all n-grams
    self-BLEU = the mean BLEU of each caption, with all the others as its references

Li et al. (2016), "A diversity-promoting objective function for neural conversation models".
Zhu et al. (2018), "Texygen: a benchmarking platform for text generation models".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.errors import AacError, check_texts
from aac_helpers.text.vocabulary import words


@dataclass(frozen=True)
class Diversity:
    """`self_bleu` is None for a single caption, and `novel` without training captions."""

    vocabulary: int
    distinct_1: float
    distinct_2: float
    self_bleu: float | None
    novel: float | None


def diversity(captions: Iterable[str], training_captions: Iterable[str] | None = None) -> Diversity:
    """Every measure at once. They depend on the number of captions, so compare like with like.

    >>> diversity(["A dog barks.", "A bell rings."], ["a dog barks"]).novel
    0.5
    """
    captions = check_texts(captions)
    return Diversity(
        vocabulary=len({word for said in _sentences(captions) for word in said}),
        distinct_1=distinct_ngrams(captions, 1),
        distinct_2=distinct_ngrams(captions, 2),
        self_bleu=float(self_bleu(captions).mean()) if len(captions) > 1 else None,
        novel=None if training_captions is None else novel_share(captions, training_captions),
    )


def distinct_ngrams(captions: Iterable[str], n: int) -> float:
    """The number of different n-grams over the number of all n-grams, or 0 if there are none.

    >>> distinct_ngrams(["a dog barks", "a dog growls"], 2)
    0.75
    """
    _check_order(n)
    grams = [gram for said in _sentences(captions) for gram in _ngrams(said, n)]
    return len(set(grams)) / max(len(grams), 1)


def novel_share(captions: Iterable[str], training_captions: Iterable[str]) -> float:
    """The share of captions that are not training captions, apart from case and punctuation."""
    seen = {tuple(words(caption)) for caption in check_texts(training_captions)}
    return float(np.mean([said not in seen for said in _sentences(captions)]))


def self_bleu(captions: Iterable[str], n: int = 4) -> Floats:
    """Each caption's BLEU-n with all the others as its references. Lower is more varied.

    BLEU only asks how often any one reference has an n-gram. That is the highest count among all
    captions, or the second highest for the caption that holds the highest, so one pass is enough.
    """
    _check_order(n)
    sentences = _sentences(captions)
    if len(sentences) < 2:
        raise AacError("Self-BLEU compares captions with each other, so it needs two or more.")
    lengths = np.array([len(said) for said in sentences])
    precisions = [
        (_matches(sentences, order) + 1e-15) / (np.maximum(lengths - order + 1, 0) + 1e-9)
        for order in range(1, n + 1)  # the tiny numbers are pycocoevalcap's, against 0 / 0
    ]
    counts = Counter(lengths.tolist())
    closest = {
        own: min((abs(other - own), other) for other in counts - Counter([own]))[1]
        for own in counts
    }
    wanted = np.array([closest[length] for length in lengths])
    brevity = np.exp(np.minimum(0, 1 - wanted / np.maximum(lengths, 1))) * (lengths > 0)
    return np.asarray(brevity * np.prod(precisions, axis=0) ** (1 / n))


def _matches(sentences: list[tuple[str, ...]], n: int) -> Floats:
    """How many of each sentence's n-grams another sentence has as well."""
    counted = [Counter(_ngrams(said, n)) for said in sentences]
    everywhere: dict[tuple[str, ...], list[int]] = defaultdict(lambda: [0])
    for counts in counted:
        for gram, count in counts.items():
            everywhere[gram].append(count)
    # A count below the highest is at most the second highest, so one limit serves every sentence.
    limit = {gram: sorted(found)[-2] for gram, found in everywhere.items()}
    return np.array([sum(min(k, limit[gram]) for gram, k in one.items()) for one in counted], float)


def _sentences(captions: Iterable[str]) -> list[tuple[str, ...]]:
    if not (sentences := [tuple(words(caption)) for caption in check_texts(captions)]):
        raise AacError("Diversity needs at least one caption.")
    return sentences


def _ngrams(said: tuple[str, ...], n: int) -> list[tuple[str, ...]]:
    return [said[start : start + n] for start in range(len(said) - n + 1)]


def _check_order(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise AacError(f"An n-gram has a whole number of words, 1 or more, not {n!r}.")
