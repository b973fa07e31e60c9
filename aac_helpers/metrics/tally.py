"""What a metric counts in each clip, so that any selection of clips can be scored again.

A corpus's BLEU or METEOR is not the mean of its clips' scores: the clips' counts are added up
first, and the formula is applied once. A plain mean fits that pattern too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats


@dataclass(frozen=True)
class Tally:
    """`counts` has a row per clip. `formula` turns each row, or sum of rows, into a score."""

    counts: Floats
    formula: Callable[[Floats], Floats]

    @classmethod
    def of_scores(cls, per_clip: Floats) -> "Tally":
        """For a metric whose corpus score is the mean over clips."""
        return cls.of_ratios(per_clip, np.ones(len(per_clip)))

    @classmethod
    def of_ratios(cls, above: ArrayLike, below: ArrayLike) -> "Tally":
        """For a metric whose corpus score is one sum over another."""
        return cls(np.column_stack([above, below]), _ratio)

    @classmethod
    def mean_of(cls, tallies: Sequence["Tally"]) -> "Tally":
        """The mean score of several rounds of one metric on the same clips."""
        formula = partial(_mean_of_rounds, tallies[0].formula, len(tallies))
        return cls(np.hstack([one.counts for one in tallies]), formula)

    def per_clip(self) -> Floats:
        return self.formula(self.counts)

    def corpus(self) -> float:
        return float(self.formula(self.counts.sum(axis=0, keepdims=True))[0])


def _ratio(rows: Floats) -> Floats:
    return rows[:, 0] / rows[:, 1]


def _mean_of_rounds(formula: Callable[[Floats], Floats], rounds: int, rows: Floats) -> Floats:
    return formula(rows.reshape(len(rows) * rounds, -1)).reshape(-1, rounds).mean(axis=1)
