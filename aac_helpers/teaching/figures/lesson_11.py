"""Figures of lesson 11: matched words, and scores side by side."""

from collections.abc import Iterable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np

from aac_helpers.teaching.style import COLOURS

_LOOKS = {"Floor": "grey", "One": "grey", "Ceiling": "green", "DCASE": "sky"}  # by first word


def plot_matches(
    candidate: Sequence[str], reference: Sequence[str], links: Iterable[tuple[int, int]], title: str
) -> None:
    """Draw two sentences, with a line for each (place in candidate, place in reference)."""
    ax = plt.subplots(figsize=(10, 2.3))[1]
    pairs = list(links)
    for side, sentence in enumerate((candidate, reference)):
        matched = {pair[side] for pair in pairs}
        for place, word in enumerate(sentence):
            colour = COLOURS["blue"] if place in matched else "#BBBBBB"
            box = {"boxstyle": "round,pad=0.35", "facecolor": f"{colour}28", "edgecolor": colour}
            ax.text(place, side, word, ha="center", va="center", bbox=box, parse_math=False)
    for pair in pairs:
        ax.plot(pair, (0.17, 0.83), color=COLOURS["blue"])
    ax.set(title=title, xlim=(-0.6, max(len(candidate), len(reference)) - 0.4), ylim=(1.25, -0.25))
    ax.set(xticks=[], yticks=[0, 1], yticklabels=["Candidate", "Reference"])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def plot_scores(
    scores: Mapping[str, Mapping[str, float]],
    metrics: Mapping[str, str],
    title: str,
    intervals: Mapping[str, Mapping[str, tuple[float, float]]] | None = None,
) -> None:
    """Draw a panel for each of `metrics` ({key: name}), with a bar for each system in `scores`."""
    rows = -(-len(metrics) // 3)
    size = (10, 0.6 + rows * (1 + 0.33 * len(scores)))
    figure, axes = plt.subplots(
        rows, 3, figsize=size, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}
    )
    for ax, (key, name) in zip(axes.flat, metrics.items(), strict=False):
        ends = []
        for row, system in enumerate(scores):
            colour = COLOURS[_LOOKS.get(system.split()[0], "blue")]
            end = value = scores[system][key]
            ax.barh(row, value, color=colour)
            if intervals and system in intervals:
                low, end = intervals[system][key]
                ax.plot([low, end], [row, row], color="black", marker="|", linewidth=1.5)
            ax.annotate(f"{value:.3f}", (end, row), (5, 0), textcoords="offset points", va="center")
            ends.append(end)
        ax.set(title=name, xlabel="Score", xlim=(0, 1.4 * max(ends)))
        ax.locator_params(axis="x", nbins=4)
    for ax in axes.flat[len(metrics) :]:
        ax.set_visible(False)
    axes[0, 0].set_yticks(np.arange(len(scores)), list(scores))
    axes[0, 0].invert_yaxis()
    figure.suptitle(title)
