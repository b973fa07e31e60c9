"""How often a metric prefers the caption that people prefer, on Zhou et al.'s Clotho-Eval.

Zhou et al. (2022), "Can audio captions be evaluated with image caption metrics?".

    agreement = pairs in which the better caption scores higher / all pairs
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from aac_helpers.arrays import Bools, Floats
from aac_helpers.errors import AacError
from aac_helpers.metrics.scoring import score
from aac_helpers.metrics.tally import Tally
from aac_helpers.metrics.uncertainty import bootstrap
from aac_helpers.store.downloads import fetch

# From one candidate per clip, and each clip's references, to one score per clip.
type Metric = Callable[[Sequence[str], Sequence[Sequence[str]]], Floats]

#: What the two captions are in each kind of Clotho-Eval's pairs.
PAIR_KINDS = {
    "HC": "two correct human captions",
    "HI": "a correct and a wrong human caption",
    "HM": "a human and a machine caption",
    "MM": "two machine captions",
}


@dataclass(frozen=True)
class Pair:
    """Two captions for one clip, each with the references that it is scored against."""

    clip: str
    kind: str
    better: str
    worse: str
    better_references: tuple[str, ...]
    worse_references: tuple[str, ...]


@dataclass(frozen=True)
class Agreement:
    """Shares of pairs, from 0 to 1. `interval` is a 95% interval for `overall`."""

    overall: float
    interval: tuple[float, float]
    by_kind: dict[str, float]
    per_pair: Bools


def voted_pairs() -> list[Pair]:
    """The 1,555 pairs of Clotho-Eval in which four people's votes do not tie."""
    pairs = []
    for clip in json.loads(fetch("fense/clotho_eval.json").read_text("utf-8")):
        for key, entry in clip.items():
            if key[:2] not in PAIR_KINDS or not (lead := sum(entry[-1])):
                continue
            better, worse = entry[:2] if lead > 0 else entry[1::-1]
            # A human caption must not meet itself. Its rival gets as many references as it does.
            left_out = (better, worse) if key == "HC" else (entry[0], entry[0])
            kept = [tuple(r for r in clip["references"] if r != one) for one in left_out]
            pairs.append(Pair(clip["raw_name"], key[:2], better, worse, *kept))
    return pairs


def agreement(metric: str | Metric, pairs: Sequence[Pair] | None = None) -> Agreement:
    """How often `metric` scores the better caption higher. Equal scores count as a miss.

    `metric` is a function, or a name that `score` knows. `pairs` default to `voted_pairs()`.
    """
    pairs = voted_pairs() if pairs is None else pairs
    if not pairs:
        raise AacError("Agreement needs at least one pair of captions.")
    # One call, so that a metric that weighs words by their rarity weighs both sides alike.
    candidates = [pair.better for pair in pairs] + [pair.worse for pair in pairs]
    references = [p.better_references for p in pairs] + [p.worse_references for p in pairs]
    if isinstance(metric, str):
        scores = score(candidates, references, metrics=[metric]).per_clip[metric]
    else:
        scores = np.asarray(metric(candidates, references), float)
    if scores.shape != (len(candidates),) or np.isnan(scores).any():
        raise AacError(f"The metric must return one number for each of {len(candidates)} captions.")
    agrees = scores[: len(pairs)] > scores[len(pairs) :]
    kinds = np.array([pair.kind for pair in pairs])
    by_kind = {kind: float(agrees[kinds == kind].mean()) for kind in sorted(set(kinds.tolist()))}
    return Agreement(float(agrees.mean()), clip_interval(agrees * 1.0, pairs), by_kind, agrees)


def clip_interval(values: Floats, pairs: Sequence[Pair]) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean of one value per pair.

    Whole clips are resampled, since a clip's pairs share captions and references.
    """
    _, clip = np.unique([pair.clip for pair in pairs], return_inverse=True)
    return bootstrap([Tally.of_ratios(np.bincount(clip, values), np.bincount(clip))])[0]
