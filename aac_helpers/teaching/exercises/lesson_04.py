"""Exercises of lesson 04: words and sentences as vectors."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_odd_one_out(answer: Answer) -> None:
    cases = [
        ([[1, 0], [0, 1], [1, 0.1]], 1, "Look for the lowest total of cosines, not the highest."),
        (
            [[1, 0], [50, 1], [2, 0.1], [0.6, 0.8]],
            3,
            "Lengths must not count: scale each row to length 1 before you compare.",
        ),
        (
            [[0, 9, 9], [0.1, 0, 0], [3, 1, 0], [2, 0, 1]],
            0,
            "Lengths must not count: scale each row, not the whole array, to length 1.",
        ),
    ]
    for rows, wanted, advice in cases:
        got = answer(np.array(rows, float))
        expect(np.ndim(got) == 0, f"Return one row number, not an array of shape {np.shape(got)}.")
        expect(got == wanted, f"For {rows} you chose row {got}, but it is row {wanted}. {advice}")


@exercise(
    test=_test_odd_one_out,
    hint="`unit(vectors) @ unit(vectors).T` holds every cosine. Sum each row, then use `argmin`.",
    praise="Run on the vectors of a clip's five captions, this finds the one that disagrees most.",
)
def odd_one_out(vectors: np.ndarray) -> int:
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = directions @ directions.T
    return int(cosines.sum(axis=1).argmin())


def _test_rarity_weights(answer: Answer) -> None:
    for rows in ([[2, 1, 0], [1, 0, 3]], [[1, 1], [1, 0], [4, 0], [1, 0]], [[1, 2, 0], [0, 1, 1]]):
        bags = np.array(rows, float)
        wanted = np.log(len(bags) / (bags > 0).sum(axis=0))
        got = np.asarray(answer(bags.copy()), float)
        expect(
            got.shape == wanted.shape,
            f"Return one weight per word (column): shape {wanted.shape}, not {got.shape}.",
        )
        found = f"For {rows} you gave {got.round(2)}, not {wanted.round(2)}."
        expect(
            not np.allclose(got, np.log(len(bags) / bags.sum(axis=0))),
            f"{found} Count the captions that hold a word, not how often it occurs: `bags > 0`.",
        )
        expect(not np.allclose(got, -wanted), f"{found} Your fraction is upside down.")
        expect(
            np.allclose(got, wanted, atol=1e-5),
            f"{found} Take the natural logarithm of all captions over captions with the word.",
        )


@exercise(
    test=_test_rarity_weights,
    hint="`(bags > 0).sum(axis=0)` counts the captions that hold each word.",
    praise="Counts times these weights are called TF-IDF. CIDEr-D, the main caption score of "
    "lesson 11, is built on cosines between such vectors.",
)
def rarity_weights(bags: np.ndarray) -> np.ndarray:
    captions_with_word = (bags > 0).sum(axis=0)
    return np.log(len(bags) / captions_with_word)


def _test_pool_padded(answer: Answer) -> None:
    random = np.random.default_rng(0)
    for lengths in ([2, 4], [5, 1, 3]):
        real = np.arange(max(lengths)) < np.array(lengths)[:, None]
        vectors = random.normal(size=(*real.shape, 6))
        means = np.array([one[keep].mean(axis=0) for one, keep in zip(vectors, real, strict=True)])
        got = np.asarray(answer(vectors.copy(), real.copy()), float)
        expect(
            got.shape == means.shape,
            f"Return one vector per sentence: shape {means.shape}, not {got.shape}.",
        )
        norms = np.linalg.norm(got, axis=1)
        expect(
            np.allclose(norms, 1, atol=1e-4),
            f"Your rows have lengths {norms.round(2)}. Scale each one to length 1.",
        )
        cosines = (got * means).sum(axis=1) / np.linalg.norm(means, axis=1)
        expect(
            np.allclose(cosines, 1, atol=1e-4),
            f"Your rows have cosines {cosines.round(2)} with the right ones. Leave the padding "
            "out: only pieces where `real` is True belong in the mean.",
        )


@exercise(
    test=_test_pool_padded,
    hint="`vectors * real[:, :, None]` turns the padding into zeros. Then sum over the pieces.",
    praise="Scaling to length 1 makes a sum as good as a mean. And without the mask, a sentence's "
    "vector would depend on how long the others in its batch are.",
)
def pool_padded(vectors: np.ndarray, real: np.ndarray) -> np.ndarray:
    totals = (vectors * real[:, :, None]).sum(axis=1)
    return totals / np.linalg.norm(totals, axis=1, keepdims=True)
