"""Exercises of lesson 11: judging captions."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_corpus_bleu_1(answer: Answer) -> None:
    cases = [
        ([2, 2], [2, 8], [2, 8], "Add up the counts first, and divide once."),
        ([3, 4, 1], [4, 9, 7], [5, 5, 5], "Long captions get no bonus: the penalty is at most 1."),
        ([2, 5], [3, 7], [9, 6], "Apply one brevity penalty, from the two total lengths."),
    ]
    for matches, lengths, closest, advice in cases:
        wanted = sum(matches) / sum(lengths) * min(1, np.exp(1 - sum(closest) / sum(lengths)))
        got = answer(np.array(matches), np.array(lengths), np.array(closest))
        expect(np.ndim(got) == 0, f"Return one number, not an array of shape {np.shape(got)}.")
        expect(
            abs(got - wanted) < 1e-3,
            f"For {matches}, {lengths}, {closest} you gave {got:.3f}, not {wanted:.3f}. {advice}",
        )


@exercise(
    test=_test_corpus_bleu_1,
    hint="Take the `.sum()` of each array, and treat the totals as one very long caption.",
    praise="Pooling is why BLEU-4 is usable on a corpus, though it is 0 for many single captions.",
)
def corpus_bleu_1(matches: np.ndarray, lengths: np.ndarray, closest: np.ndarray) -> float:
    brevity = min(1, np.exp(1 - closest.sum() / lengths.sum()))
    return float(brevity * matches.sum() / lengths.sum())


def _test_synonym_f_score(answer: Answer) -> None:
    synonyms = {"chime": "ring", "hound": "dog"}
    bell, ring, chime = ("bell",), ("bell", "ring"), ("bell", "chime")
    cases: list[tuple[set[tuple[str, ...]], set[tuple[str, ...]], float, str]] = [
        ({bell}, {bell, ring, ("rain",)}, 0.5, "The F-score is 2PR / (P + R)."),
        ({bell, chime}, {bell, ring}, 1, "Replace every word of a tuple that is in `synonyms`."),
        ({("dog",)}, {("hound",)}, 1, "Replace words in both sets, the references' too."),
        ({ring}, {ring, chime}, 1, "Tuples that become equal count once: keep them in a set."),
        ({bell}, {("rain",)}, 0, "With no match, the score is 0."),
    ]
    for said, wanted, score, advice in cases:
        try:
            got = answer(set(said), set(wanted), dict(synonyms))
        except ZeroDivisionError:
            got = float("nan")
        expect(
            abs(got - score) < 1e-6,
            f"For {sorted(said)} against {sorted(wanted)}, with {synonyms}, "
            f"you gave {got:.3f}, not {score}. {advice}",
        )


@exercise(
    test=_test_synonym_f_score,
    hint="`tuple(synonyms.get(word, word) for word in one)` rewrites one tuple. Make two new sets.",
    praise="SPICE takes its synonyms from WordNet, a dictionary that groups words by meaning.",
)
def synonym_f_score(
    said: set[tuple[str, ...]], wanted: set[tuple[str, ...]], synonyms: dict[str, str]
) -> float:
    said = {tuple(synonyms.get(word, word) for word in one) for one in said}
    wanted = {tuple(synonyms.get(word, word) for word in one) for one in wanted}
    return 2 * len(said & wanted) / (len(said) + len(wanted))  # 2PR / (P + R), simplified


def _test_share_agreeing(answer: Answer) -> None:
    cases = [
        ([9, 1, 2, 7], [1, 9, 5, 3], [4, -2, -1, -3], 0.75, "A negative lead favours the second."),
        ([9, 1, 5], [1, 9, 2], [2, 3, 0], 0.5, "Drop the pairs whose votes tie before averaging."),
        ([5, 5, 8, 1], [5, 5, 2, 4], [2, -2, 1, -1], 0.5, "Equal scores count as a miss."),
    ]
    for first, second, lead, wanted, advice in cases:
        got = answer(np.array(first, float), np.array(second, float), np.array(lead))
        expect(np.ndim(got) == 0 and got <= 1, f"Return one share from 0 to 1, not {got}.")
        expect(
            abs(got - wanted) < 1e-6,
            f"For {first}, {second} and leads {lead} you gave {got:.3f}, not {wanted}. {advice}",
        )


@exercise(
    test=_test_share_agreeing,
    hint="Compare `np.sign(first - second)` with `np.sign(lead)`, where `lead != 0`.",
    praise="Only the order of two scores counts, so metrics on different scales can be compared.",
)
def share_agreeing(first: np.ndarray, second: np.ndarray, lead: np.ndarray) -> float:
    agrees = np.sign(first - second) == np.sign(lead)
    return float(agrees[lead != 0].mean())


def _test_gap_interval(answer: Answer) -> None:
    random = np.random.default_rng(0)
    widths = []
    for clips, gap in ((100, 0.3), (400, -0.2), (150, 0.1), (250, 0.5)):
        second = random.uniform(0, 5, clips)
        first = second + random.normal(gap, 0.2, clips)
        middle, reach = (first - second).mean(), 1.96 * (first - second).std() / np.sqrt(clips)
        got = np.asarray(answer(first.copy(), second.copy()), float)
        expect(got.shape == (2,), f"Return two numbers, low and high, not shape {got.shape}.")
        wanted = np.array([middle - reach, middle + reach])
        found = f"For {clips} clips you gave {got.round(3)}, not about {wanted.round(3)}."
        width = (got[1] - got[0]) / (2 * reach)
        expect(got.mean() * gap > 0, f"{found} Subtract the second system from the first.")
        expect(
            width < 3,
            f"{found} That is too wide. Draw the same clips for both systems, and take the "
            "percentiles of the resampled means.",
        )
        expect(width > 0.1, f"{found} Draw with replacement, or every mean is the same.")
        expect(
            np.allclose(got, wanted, atol=0.3 * reach),
            f"{found} Draw {clips} clips 1,000 times, and take percentiles 2.5 and 97.5.",
        )
        widths.append(width)
    # A 90% interval is 0.84 as wide. Only the mean of several is steady enough to show that.
    expect(
        np.mean(widths) > 0.92,
        f"Your intervals are {1 - np.mean(widths):.0%} too narrow. The middle 95% leaves out "
        "2.5% at each end.",
    )


@exercise(
    test=_test_gap_interval,
    hint="Subtract first, so that each clip keeps its pair. Then bootstrap the differences.",
    praise="This interval says how large the gap may be, which a p-value does not.",
)
def gap_interval(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    drawn = np.random.default_rng(0).choice(first - second, size=(1000, len(first)))
    return np.percentile(drawn.mean(axis=1), [2.5, 97.5])
