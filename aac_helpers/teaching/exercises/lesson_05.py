"""Exercises of lesson 05: sound events and thresholds."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_heard_spans(answer: Answer) -> None:
    cases = [
        ([0.1, 0.8, 0.2], [(2.5, 5.0)], "Step i lasts from `edges[i]` to `edges[i + 1]`."),
        ([0.9, 0.6, 0.1], [(0.0, 5.0)], "Join neighbouring steps into one span."),
        ([0.9, 0.1, 0.7], [(0.0, 2.5), (5.0, 7.5)], "A gap ends a span, and so does the clip."),
        ([0.1, 0.5, 0.1, 0.1], [(2.5, 5.0)], "A probability equal to the threshold passes."),
        ([0.1, 0.2], [], "When nothing passes, return an empty list."),
    ]
    for values, wanted, advice in cases:
        for scale in (1, 0.5):
            column, edges = np.array(values) * scale, 2.5 * np.arange(len(values) + 1)
            spans = answer(column.copy(), edges, 0.5 * scale)
            got = [(float(start), float(end)) for start, end in spans]
            expect(
                got == wanted,
                f"For {column.tolist()} at threshold {0.5 * scale} you gave {got}, not {wanted}. "
                + (advice if scale == 1 else "Use the threshold that you are given."),
            )


@exercise(
    test=_test_heard_spans,
    hint="Go through the steps that pass. If one starts where your last span ends, lengthen that "
    "span. Otherwise start a new one.",
    praise="You have turned a tagger into a sound event detector, which says when as well as what.",
)
def heard_spans(
    column: np.ndarray, edges: np.ndarray, threshold: float
) -> list[tuple[float, float]]:
    spans: list[tuple[float, float]] = []
    for step in np.flatnonzero(column >= threshold):
        start, end = float(edges[step]), float(edges[step + 1])
        if spans and spans[-1][1] == start:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _test_macro_f1(answer: Answer) -> None:
    cases = [
        ([[1, 0], [1, 0], [1, 0]], [[1, 0], [1, 0], [1, 1]]),
        (
            [[1, 1, 0], [1, 0, 1], [0, 1, 0], [1, 1, 0]],
            [[1, 0, 1], [1, 0, 1], [1, 1, 1], [1, 0, 0]],
        ),
    ]
    for said, true in cases:
        chosen, truth = np.array(said, bool), np.array(true, bool)
        twice_hits, both = 2 * (chosen & truth), chosen.astype(int) + truth
        wanted = np.mean(twice_hits.sum(axis=0) / both.sum(axis=0))
        with np.errstate(invalid="ignore", divide="ignore"):
            got = answer(chosen, truth)
        expect(np.ndim(got) == 0, f"Return one number, not an array of shape {np.shape(got)}.")
        found = f"For chosen {said} and truth {true} you gave {got:.3f}, not {wanted:.3f}."
        expect(not np.isnan(got), f"{found} Avoid 0 / 0 by using 2TP / (2TP + FP + FN).")
        expect(
            not np.isclose(got, twice_hits.sum() / both.sum()),
            f"{found} That is the micro-average. Work out each class's F1 first.",
        )
        expect(
            not np.isclose(got, np.mean(twice_hits.sum(axis=1) / both.sum(axis=1))),
            f"{found} You averaged over scenes. A class is a column, so count with `axis=0`.",
        )
        expect(np.isclose(got, wanted), f"{found} Take the mean of each column's F1.")


@exercise(
    test=_test_macro_f1,
    hint="`(chosen & truth).sum(axis=0)` counts the hits of each class.",
    praise="The example's micro-averaged F1 is 0.86, though one class is never found. When some "
    "classes are rare, report both averages.",
)
def macro_f1(chosen: np.ndarray, truth: np.ndarray) -> float:
    hits = (chosen & truth).sum(axis=0)
    mistakes = (chosen != truth).sum(axis=0)
    return float(np.mean(2 * hits / (2 * hits + mistakes)))


def _test_threshold_for_recall(answer: Answer) -> None:
    values = np.array([0.3, 0.9, 0.05, 0.6, 0.2, 0.01, 0.8])
    truth = np.array([1, 1, 1, 0, 1, 0, 0], bool)
    for recall, wanted in [(0.5, 0.3), (0.6, 0.2), (1.0, 0.05), (0.25, 0.9)]:
        got = float(answer(values.copy(), truth.copy(), recall))
        reached = np.mean(values[truth] >= got)
        found = (
            f"The sounds that are present score {values[truth].tolist()}. "
            f"For a recall of {recall} you gave {got:.3g}"
        )
        expect(reached >= recall, f"{found}, which finds only {reached:.2f} of them.")
        expect(np.isclose(got, wanted), f"{found}, but a higher threshold, {wanted}, reaches it.")


@exercise(
    test=_test_threshold_for_recall,
    hint="Only `probabilities[truth]` matters. Sort it from high to low. How many must pass?",
    praise="The absent sounds played no part: recall ignores them. So check the precision that "
    "you have paid.",
)
def threshold_for_recall(probabilities: np.ndarray, truth: np.ndarray, recall: float) -> float:
    present = np.sort(probabilities[truth])[::-1]
    recalls = np.arange(1, len(present) + 1) / len(present)
    return float(present[recalls >= recall][0])


def _test_prune_with_care(answer: Answer) -> None:
    ancestors = {"Animal": [], "Dog": ["Animal"], "Bark": ["Animal", "Dog"], "Rain": ["Water"]}
    cases = [
        ({"Animal": 0.8, "Dog": 0.6}, ["Dog"], "Drop the broad label and keep the narrow one."),
        ({"Dog": 0.9, "Bark": 0.1}, ["Dog", "Bark"], "A faint label must not replace its parent."),
        ({"Dog": 0.3, "Rain": 0.9}, ["Dog", "Rain"], "Unrelated labels both stay."),
        ({"Animal": 0.2, "Bark": 0.1}, ["Bark"], "Half of the parent's probability is enough."),
        ({"Bark": 0.5, "Animal": 0.9, "Dog": 0.7}, ["Bark"], "Check all of a label's ancestors."),
    ]
    for heard, wanted, advice in cases:
        got = list(answer(dict(heard), ancestors))
        expect(sorted(got) == sorted(wanted), f"For {heard} you kept {got}, not {wanted}. {advice}")


@exercise(
    test=_test_prune_with_care,
    hint="Build a set of labels to drop: loop over each label, then over its ancestors that are "
    "in `heard`, and compare the two probabilities.",
    praise="This is the rule behind the list of events that `aac.describe` reports.",
)
def prune_with_care(heard: dict[str, float], ancestors: dict[str, list[str]]) -> list[str]:
    replaced = {
        parent
        for label in heard
        for parent in ancestors[label]
        if parent in heard and heard[label] >= heard[parent] / 2
    }
    return [label for label in heard if label not in replaced]
