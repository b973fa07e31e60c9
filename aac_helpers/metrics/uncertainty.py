"""How much of a score, or of a gap between two systems, is the luck of the test clips.

Koehn (2004), "Statistical significance tests for machine translation evaluation", has the
bootstrap. Riezler and Maxwell (2005), "On some pitfalls in automatic evaluation and significance
testing for MT", have the paired test.

Clips are resampled and the corpus score is worked out afresh from their counts. CIDEr-D's
document frequencies stay as they were. `mean_and_interval` measures the luck of training, and
`interval_over_runs_and_clips` both kinds together.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.special

from aac_helpers.arrays import Floats, Ints
from aac_helpers.errors import AacError
from aac_helpers.metrics.scoring import Scores
from aac_helpers.metrics.tally import Tally


@dataclass(frozen=True)
class Comparison:
    """The first system's score minus the second's, its interval, and a two-sided p-value."""

    difference: float
    interval: tuple[float, float]
    p_value: float


def bootstrap_intervals(
    scores: Scores, *, level: float = 0.95, resamples: int = 1000, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """A percentile bootstrap interval for each corpus score that is not missing."""
    intervals = bootstrap(list(scores.tallies.values()), level, resamples, seed)
    return dict(zip(scores.tallies, intervals, strict=True))


def bootstrap(
    tallies: Sequence[Tally], level: float = 0.95, resamples: int = 1000, seed: int = 0
) -> list[tuple[float, float]]:
    """For each metric, the middle of its scores on many corpora that are drawn from the clips."""
    draws = _draws(len(tallies[0].counts), resamples, np.random.default_rng(seed))
    return [_middle(one.formula(draws @ one.counts), level) for one in tallies]


def paired_test(
    first: Scores, second: Scores, *, level: float = 0.95, resamples: int = 1000, seed: int = 0
) -> dict[str, Comparison]:
    """Compare two systems that were scored on the same clips, in the same order.

    The interval draws the same clips for both. The p-value is how often a gap this large appears
    when a coin decides, for each clip, which system gets which of the two captions.
    """
    clips = _clips(first)
    if clips != _clips(second):
        raise AacError(f"A paired test needs the same clips, not {clips} and {_clips(second)}.")
    random = np.random.default_rng(seed)
    draws = _draws(clips, resamples, random)
    swaps = random.integers(2, size=(resamples, clips))
    results = {}
    for name in (name for name in first.tallies if name in second.tallies):
        a, b = first.tallies[name], second.tallies[name]
        if a.counts.shape != b.counts.shape:
            raise AacError("A paired test compares two systems, and the ceiling is not one.")
        gap = a.corpus() - b.corpus()
        resampled = a.formula(draws @ a.counts) - b.formula(draws @ b.counts)
        moved = swaps @ (b.counts - a.counts)
        by_chance = a.formula(a.counts.sum(0) + moved) - b.formula(b.counts.sum(0) - moved)
        as_large = int(np.sum(abs(by_chance) >= abs(gap) - 1e-12))  # ties, despite rounding
        results[name] = Comparison(gap, _middle(resampled, level), (as_large + 1) / (resamples + 1))
    return results


def _clips(scores: Scores) -> int:
    return len(next(iter(scores.per_clip.values())))


def _draws(clips: int, resamples: int, random: np.random.Generator) -> Ints:
    """How often each clip is drawn, with replacement: shape (resamples, clips)."""
    if clips < 2:
        raise AacError("Intervals and paired tests need two or more clips.")
    if resamples < 1:
        raise AacError(f"resamples must be 1 or more, not {resamples}.")
    return random.multinomial(clips, np.full(clips, 1 / clips), size=resamples)


def _middle(values: Floats, level: float) -> tuple[float, float]:
    if not 0 < level < 1:
        raise AacError(f"level must be between 0 and 1, such as 0.95, not {level}.")
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def mean_and_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """The mean of some runs' scores, and the ends of its 95% interval, by Student's t.

    >>> [round(one, 2) for one in mean_and_interval([0.8, 0.9, 1.0])]
    [0.9, 0.65, 1.15]
    """
    if len(values) < 2:
        raise AacError("An interval needs the scores of two or more runs.")
    mean, error = float(np.mean(values)), np.std(values, ddof=1) / len(values) ** 0.5
    half = float(scipy.special.stdtrit(len(values) - 1, 0.975) * error)
    return mean, mean - half, mean + half


def interval_over_runs_and_clips(runs: Sequence[Tally]) -> tuple[float, float]:
    """The 95% interval of some runs' mean score on the same clips, for new runs on new clips.

    The two kinds of luck are independent, so their margins add as squares.
    """
    mean, _, high = mean_and_interval([one.corpus() for one in runs])
    ends, clips = np.array(bootstrap([Tally.mean_of(runs)])[0]), len(runs[0].counts)
    # A bootstrap of few clips is too narrow, by what Student's t makes up for.
    widening = scipy.special.stdtrit(clips - 1, 0.975) / 1.96 * (clips / (clips - 1)) ** 0.5
    below, above = np.hypot(widening * (ends - mean), high - mean)
    return max(0.0, float(mean - below)), float(mean + above)
