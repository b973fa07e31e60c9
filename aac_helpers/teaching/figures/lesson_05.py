"""Figures of lesson 05: labelled grids, and probabilities on a logarithmic axis."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from aac_helpers.arrays import Bools, Floats
from aac_helpers.teaching.plots import plot_grid
from aac_helpers.teaching.style import COLOURS

_LOWEST = -5  # the power of ten at which a bar starts

plot_cells = plot_grid


def plot_confusion(counts: Sequence[int], title: str, *, ax: Axes) -> None:
    """Draw the counts of hits, misses, false alarms and correct rejections."""
    names = ["hits (TP)", "misses (FN)", "false alarms\n(FP)", "correct\nrejections (TN)"]
    fills = [to_rgba(COLOURS[name], 0.35) for name in ("green", "orange", "red", "grey")]
    ax.imshow(np.reshape(fills, (2, 2, 4)), aspect="auto")
    for place, (count, name) in enumerate(zip(counts, names, strict=True)):
        ax.text(place % 2, place // 2, f"{count}\n{name}", ha="center", va="center")
    ax.set_xticks([0, 1], ["yes", "no"])
    ax.set_yticks([0, 1], ["present", "absent"], rotation=90, va="center")
    ax.set(title=title, xlabel="The tagger says", ylabel="The sound is")


def plot_decisions(
    probabilities: Floats,
    chosen: Bools,
    truth: Bools,
    names: Sequence[str],
    threshold: float,
    *,
    ax: Axes,
) -> None:
    """Draw one scene's probabilities against a threshold, each marked with its outcome."""
    outcomes = {
        (True, True): ("hit", COLOURS["green"]),
        (True, False): ("false alarm", COLOURS["red"]),
        (False, True): ("miss", COLOURS["orange"]),
        (False, False): ("", "#CCCCCC"),
    }
    marks = [outcomes[bool(said), bool(true)] for said, true in zip(chosen, truth, strict=True)]
    lengths = np.log10(np.maximum(probabilities, 10.0**_LOWEST)) - _LOWEST
    rows = np.arange(len(names))
    ax.hlines(rows, _LOWEST, _LOWEST + lengths, [colour for _, colour in marks], linewidth=13)
    # Plain text draws several times faster than ticks or a logarithmic scale.
    for row, (name, (outcome, _)) in enumerate(zip(names, marks, strict=True)):
        ax.text(_LOWEST - 0.1, row, name, ha="right", va="center")
        if outcome:
            ax.text(0.1, row, outcome, va="center")
    ax.axvline(np.log10(threshold), color="black", linestyle="--")
    ax.set_xticks([-4, -2, 0], ["0.0001", "0.01", "1"])
    ax.set(xlabel="Probability (log scale)", xlim=(_LOWEST, 2), yticks=[])
    ax.set_ylim(len(names) - 0.4, -0.6)


def threshold_axis(ax: Axes) -> None:
    """Label an x axis on which the base-10 logarithms of thresholds were plotted."""
    ax.set_xticks([-4, -2, np.log10(0.5)], ["0.0001", "0.01", "0.5"])
    ax.set_xlabel("Threshold (log scale)")
