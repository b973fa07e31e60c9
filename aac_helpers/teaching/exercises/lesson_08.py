"""Exercises of lesson 08: better captioners."""

import numpy as np
from scipy import stats

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_pool_peaks(answer: Answer) -> None:
    cases = [
        ([[0, 5], [9, 1], [2, 2], [1, 3]], 2, [[9, 5], [2, 3]]),
        ([[-4], [-1], [-7], [-3], [-9], [-2]], 3, [[-1], [-2]]),
        ([[1], [2], [3], [4], [8]], 2, [[2], [4]]),
    ]
    for frames, size, wanted in cases:
        got = np.asarray(answer(np.array(frames, float), size))
        expect(
            got.shape == np.shape(wanted),
            f"{len(frames)} frames in groups of {size} should give shape {np.shape(wanted)}, not "
            f"{got.shape}. Keep every band, and drop the frames that are left over.",
        )
        expect(
            np.allclose(got, wanted),
            f"For {frames} and {size} you gave {got.tolist()}, not {wanted}. Take each band's "
            "largest value over neighbouring frames.",
        )


@exercise(
    test=_test_pool_peaks,
    hint="Cut the frames to a multiple of `size`, and reshape them to (groups, size, bands).",
    praise="A tick that lasts one frame survives this whole. A mean would dilute it, and a "
    "stride might step over it.",
)
def pool_peaks(frames: np.ndarray, size: int) -> np.ndarray:
    groups = len(frames) // size
    return frames[: groups * size].reshape(groups, size, -1).max(axis=1)


def _test_weights_without_padding(answer: Answer) -> None:
    cases = [
        ([[1.0, 1.0, 5.0]], [True, True, False]),
        ([[-3.0, -2.0, 0.0, 0.0], [2.0, 0.0, 1.0, 4.0]], [True, True, False, False]),
        ([[0.0, 1.0], [3.0, 1.0]], [True, True]),
    ]
    for rows, flags in cases:
        scores, valid = np.array(rows), np.array(flags)
        got = np.asarray(answer(scores.copy(), valid.copy()), float)
        expect(got.shape == scores.shape, f"Return shape {scores.shape}, not {got.shape}.")
        found = f"For {rows} and {flags} you gave {got.round(2).tolist()}."
        expect(
            np.allclose(got[:, ~valid], 0, atol=1e-6),
            f"{found} Padding still gets weight. Even a score of 0 does, since exp(0) is 1.",
        )
        expect(
            np.allclose(got.sum(axis=1), 1),
            f"{found} Each row must add up to 1, so hide the padding before the softmax.",
        )
        expect(
            np.allclose(got, weights_without_padding(scores, valid), atol=1e-5),
            f"{found} The real steps should get the softmax of their scores.",
        )


@exercise(
    test=_test_weights_without_padding,
    hint="Which score does `np.exp` turn into 0? Put it in the padding's place with `np.where`.",
    praise="Now a clip gets the same caption whichever clips share its batch.",
)
def weights_without_padding(scores: np.ndarray, valid: np.ndarray) -> np.ndarray:
    scores = np.where(valid, scores, -np.inf)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _test_sentence_loss(answer: Answer) -> None:
    cases = [
        ([[1, 0]], [[1, 0]], 0.0, "A perfect match costs nothing: take 1 minus the cosine."),
        ([[3, 4]], [[1, 0]], 0.4, "Only the direction counts: divide a summary by its length."),
        ([[0, 2], [0, -1]], [[1, 0], [0, 1]], 1.5, "Take each row's own cosine, then average."),
        ([[2, 0], [0, 5]], [[1, 0], [0, 1]], 0.0, "Compare each row with its own target only."),
    ]
    for summaries, targets, wanted, advice in cases:
        got = answer(np.array(summaries, float), np.array(targets, float))
        expect(np.ndim(got) == 0, f"Return one number, not an array of shape {np.shape(got)}.")
        expect(
            np.isclose(got, wanted, atol=1e-5),
            f"For {summaries} and {targets} you gave {got:.2f}, not {wanted}. {advice}",
        )


@exercise(
    test=_test_sentence_loss,
    hint="`np.linalg.norm(summaries, axis=1)` gives each row's length.",
    praise="The `sbert` preset adds five times this to the cross-entropy of the words.",
)
def sentence_loss(summaries: np.ndarray, targets: np.ndarray) -> float:
    cosines = (summaries * targets).sum(axis=1) / np.linalg.norm(summaries, axis=1)
    return float(1 - cosines.mean())


def _test_seeds_needed(answer: Answer) -> None:
    for spread, margin, wanted in [(0.02, 0.05, 3), (0.02, 0.02, 7), (0.02, 0.01, 18), (0, 1, 2)]:
        got = answer(spread, margin)
        expect(
            got == wanted,
            f"For a spread of {spread} and a margin of {margin} you gave {got}, not {wanted}. "
            "Start at 2 runs, divide by the square root of n, and work out t afresh for each n, "
            "from n - 1.",
        )


@exercise(
    test=_test_seeds_needed,
    hint="Count `n` up from 2 while `stats.t.ppf(0.975, n - 1) * spread / n**0.5` is too large.",
    praise="Three seeds can show a large effect. A small one takes dozens.",
)
def seeds_needed(spread: float, margin: float) -> int:
    n = 2
    while stats.t.ppf(0.975, n - 1) * spread / n**0.5 > margin:
        n += 1
    return n
