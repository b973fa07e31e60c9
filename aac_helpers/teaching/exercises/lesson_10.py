"""Exercises of lesson 10: choosing words."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_caption_log_probability(answer: Answer) -> None:
    cases = [
        ([[0.5, 0.4, 0.1], [0.1, 0.7, 0.2]], [0, 2]),
        ([[0.2, 0.8], [0.9, 0.1], [0.3, 0.7]], [1, 1, 0]),
        ([[0.25, 0.75]], [0]),
    ]
    for rows, chosen in cases:
        steps = np.array(rows)
        picked = steps[np.arange(len(chosen)), chosen]
        wanted = np.log(picked).sum()
        got = answer(steps.copy(), list(chosen))
        expect(np.ndim(got) == 0, f"Return one number, not an array of shape {np.shape(got)}.")
        found = f"For {rows} and {chosen} you gave {got:.3f}, not {wanted:.3f}."
        mistakes = [
            (picked.prod(), "That is the probability. Return its natural logarithm."),
            (np.log(picked.sum()), "Take the logarithms first, and then add."),
            (np.log(picked).mean(), "Add the logarithms up: do not average them."),
            (np.log(steps.max(axis=1)).sum(), "Use the chosen words, not the likeliest ones."),
        ]
        advice = [text for value, text in mistakes if np.isclose(got, value)]
        advice.append("Take one entry from each row, and add their natural logarithms.")
        expect(np.isclose(got, wanted, atol=1e-5), f"{found} {advice[0]}")
    with np.errstate(divide="ignore"):
        got = answer(np.full((200, 100), 0.01), [0] * 200)
    expect(
        np.isclose(got, 200 * np.log(0.01)),
        f"For 200 words of probability 0.01 you gave {got:.1f}, not -921.0. Their product is too "
        "small for a float, so add logarithms instead of multiplying.",
    )


@exercise(
    test=_test_caption_log_probability,
    hint="`steps[np.arange(len(chosen)), chosen]` takes one entry from each row.",
    praise="Change its sign and divide by the length, and you have the cross-entropy: the number "
    "that training makes small for the captions that people wrote.",
)
def caption_log_probability(steps: np.ndarray, chosen: list[int]) -> float:
    picked = steps[np.arange(len(chosen)), chosen]
    return float(np.log(picked).sum())


def _test_blocked_words(answer: Answer) -> None:
    both = "Match both of the last two words, in order."
    cases = [
        ("a dog barks and a dog", {"barks"}, f"{both} Block only the word that followed them."),
        ("a dog barks and a big dog", set(), both),
        ("a dog barks a dog growls a dog", {"barks", "growls"}, "Collect every earlier match."),
        ("rain and a bell and a", {"bell"}, "Look at every position, not only the first."),
        ("tick tick tick", {"tick"}, "The latest run of three counts too."),
        ("a", set(), "No run of three exists yet."),
        ("", set(), "No run of three exists yet."),
    ]
    for text, wanted, advice in cases:
        got = answer(tuple(text.split()))
        expect(not isinstance(got, str), f"Return a set of words, not the string {got!r}.")
        expect(
            set(got) == wanted,
            f"After {text!r} you block {sorted(got)}, but it should be {sorted(wanted)}. {advice}",
        )


@exercise(
    test=_test_blocked_words,
    hint="For each position `i` up to `len(words) - 3`, compare `words[i : i + 2]` with "
    "`words[-2:]`. If they match, `words[i + 2]` is blocked.",
    praise="This rule lets a caption say 'a dog barks and a dog growls', which a ban on every "
    "repeated word would not.",
)
def blocked_words(words: tuple[str, ...]) -> set[str]:
    return {words[i + 2] for i in range(len(words) - 2) if words[i : i + 2] == words[-2:]}


def _test_min_p(answer: Answer) -> None:
    cases = [
        ([0.1, 0.6, 0.3], 0.25),
        ([0.15, 0.2, 0.3, 0.05, 0.3], 0.25),
        ([0.25, 0.5, 0.125, 0.125], 0.5),
        ([0.7, 0.2, 0.1], 0.0),
    ]
    for values, share in cases:
        probabilities = np.array(values)
        kept = np.where(probabilities >= share * probabilities.max(), probabilities, 0)
        wanted = kept / kept.sum()
        got = np.asarray(answer(probabilities.copy(), share), float)
        expect(
            got.shape == wanted.shape,
            f"Keep every word's place, with 0 if dropped: shape {wanted.shape}, not {got.shape}.",
        )
        found = f"For {values} and {share} you gave {got.round(2)}, not {wanted.round(2)}."
        expect(
            np.array_equal(got > 0, wanted > 0),
            f"{found} Keep the words with at least `share` times the largest probability.",
        )
        expect(np.allclose(got, wanted, atol=1e-5), f"{found} Divide what is left by its sum.")


@exercise(
    test=_test_min_p,
    hint="The bar is `share * probabilities.max()`. `np.where` can put 0 below it.",
    praise="Like the nucleus, this keeps few words when the model is sure and many when it is "
    "not, and it needs no sorting.",
)
def min_p(probabilities: np.ndarray, share: float) -> np.ndarray:
    kept = np.where(probabilities >= share * probabilities.max(), probabilities, 0)
    return kept / kept.sum()
