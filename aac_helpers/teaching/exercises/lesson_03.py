"""Exercises of lesson 03, Captions as data."""

# A solution is pasted into the notebook, which does not import Callable for `step`.
# mypy: allow-untyped-defs, allow-incomplete-defs

from collections import Counter

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_words_needed(answer: Answer) -> None:
    uneven = {"bell": 3, "a": 6, "tolls": 1}
    halves = {"drips": 1, "rain": 2, "a": 8, "the": 4, "roof": 1}
    cases = [(uneven, 0.5, 1), (uneven, 0.8, 2), (uneven, 0.95, 3)]
    cases += [(halves, 0.6, 2), (halves, 0.75, 2), (halves, 0.5, 1), (halves, 1.0, 5)]
    for counts, share, wanted in cases:
        got = answer(Counter(counts), share)
        expect(np.isscalar(got), f"Return how many words are needed, one number, not {got!r}.")
        ranked = sorted(counts.values(), reverse=True)
        if got == wanted - 1:
            advice = "A position counts from 0. Did you return one in place of a number of words?"
        elif got == wanted + 1 and sum(ranked[:wanted]) == share * sum(ranked):
            advice = "Reaching the share exactly is enough."
        else:
            advice = "Take the commonest words first, and compare with `share` times the total."
        expect(got == wanted, f"For {counts} and {share} you gave {got}, not {wanted}. {advice}")


@exercise(
    test=_test_words_needed,
    hint="Sort the counts from largest to smallest, and keep a running total with `np.cumsum`.",
    praise="Where there is a long tail, the last few per cent of the text take most of the words.",
)
def words_needed(counts: dict[str, int], share: float) -> int:
    covered = np.cumsum(sorted(counts.values(), reverse=True))
    return int(np.sum(covered < share * covered[-1])) + 1


def _test_merged_words(answer: Answer) -> None:
    def first_three(word: str) -> str:
        return word[:3]

    cases = [
        (["rings", "wind", "ringing", "ring"], {"rin": {"ring", "rings", "ringing"}}),
        (["rain", "bell", "rain"], {}),
        (["car", "bells", "cart", "belt"], {"car": {"car", "cart"}, "bel": {"bells", "belt"}}),
    ]
    for words, wanted in cases:
        got = answer(list(words), first_three)
        expect(isinstance(got, dict), f"Return a dictionary, not a {type(got).__name__}.")
        case = f"With a `step` that keeps three letters, {words} gave {dict(got)}."
        expect(
            not any(isinstance(group, str) for group in got.values()),
            f"{case} Each value should be a set of words, not one word.",
        )
        groups = {token: set(group) for token, group in got.items()}
        expect(
            all(len(group) > 1 for group in groups.values()),
            f"{case} Keep only groups of two or more different words. A repeat is no collision.",
        )
        expect(groups == wanted, f"{case} It should give {wanted}. Call `step` on every word.")


@exercise(
    test=_test_merged_words,
    hint="Fill a dictionary with `groups.setdefault(step(word), set()).add(word)`, then filter it.",
    praise="Try `merged_words(counts, aac.stem)`. Each group is a choice that a captioner loses.",
)
def merged_words(words: list[str], step) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for word in words:
        groups.setdefault(step(word), set()).add(word)
    return {token: group for token, group in groups.items() if len(group) > 1}


def _test_ids_to_caption(answer: Answer) -> None:
    tokens = ["<pad>", "<sos>", "<eos>", "<unk>", "rain", "falls", "softly"]
    cases = [
        ([1, 4, 5, 2], "rain falls", "Join the words with spaces, without <sos> or <eos>."),
        ([1, 4, 5, 2, 4, 0], "rain falls", "Stop at the first <eos>, and ignore what follows."),
        ([1, 4, 2, 5, 2], "rain", "Stop at the first <eos>, not the last."),
        ([1, 3, 5, 6, 2], "<unk> falls softly", "Keep <unk>: it shows that a word is missing."),
        ([1, 4, 5, 6], "rain falls softly", "With no <eos>, keep every word."),
        ([1, 4, 5, 0, 0], "rain falls", "Leave out <pad>."),
        ([1, 2, 0], "", "A caption can be empty."),
    ]
    for ids, wanted, advice in cases:
        got = answer(list(ids), list(tokens))
        expect(isinstance(got, str), f"Return one string, not {got!r}. Use `' '.join`.")
        expect(got == wanted, f"The ids {ids} gave {got!r}, not {wanted!r}. {advice}")


@exercise(
    test=_test_ids_to_caption,
    hint="Loop over the ids. `break` at a 2, skip 0 and 1, and look the others up in `tokens`.",
    praise="This is the last step of every captioner in the course.",
)
def ids_to_caption(ids: list[int], tokens: list[str]) -> str:
    words = []
    for number in ids:
        if number == 2:  # <eos>
            break
        if number not in (0, 1):  # <pad>, <sos>
            words.append(tokens[number])
    return " ".join(words)


def _test_mean_per_caption(answer: Answer) -> None:
    cases = [
        ([[2, 4, 6, 9], [1, 0, 3, 8]], [[1, 7, 2, 0], [1, 5, 3, 2]]),
        (
            [[3, 0, 5, 7, 7], [1, 2, 3, 4, 5], [6, 3, 0, 1, 1]],
            [[1, 2, 0, 0, 0], [1, 4, 4, 9, 2], [1, 8, 2, 0, 0]],
        ),
    ]
    for score_rows, id_rows in cases:
        scores, batch = np.array(score_rows, float), np.array(id_rows)
        got = np.asarray(answer(scores.copy(), batch.copy()), float)
        wanted, mask = mean_per_caption(scores, batch), batch != 0
        expect(
            got.shape == wanted.shape,
            f"The shape is {got.shape}, not {wanted.shape}. Sum along `axis=1`, the positions.",
        )
        slips = {
            "You averaged over the padding too.": scores.mean(axis=1),
            "Divide by the number of real tokens, not the width.": (scores * mask).mean(axis=1),
            "The scores at padding are still in your total.": scores.sum(axis=1) / mask.sum(axis=1),
        }
        advice = next(
            (message for message, slip in slips.items() if np.allclose(got, slip)),
            "The mask is `batch != 0`, so <sos>, <eos> and <unk> all count.",
        )
        expect(
            np.allclose(got, wanted),
            f"For scores {score_rows} and the batch {id_rows} you gave {got.round(2).tolist()}, "
            f"not {wanted.round(2).tolist()}. {advice}",
        )


@exercise(
    test=_test_mean_per_caption,
    hint="Make the mask from `batch`. Use it twice, in two sums along `axis=1`.",
    praise="A caption's score no longer depends on how long its neighbours in the batch are.",
)
def mean_per_caption(scores: np.ndarray, batch: np.ndarray) -> np.ndarray:
    mask = batch != 0
    return (scores * mask).sum(axis=1) / mask.sum(axis=1)
