"""Lesson 04's drawing: labelled grids of numbers, vectors as arrows, and Word2Vec's two games."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from aac_helpers.arrays import Floats
from aac_helpers.teaching.plots import plot_grid as plot_grid
from aac_helpers.teaching.style import COLOURS


def plot_arrows(
    groups: dict[str, Floats], title: str, *, reach: float, ax: Axes | None = None
) -> None:
    """Draw named groups of two-number vectors from the origin, each group in its own colour."""
    ax = ax or plt.subplots(figsize=(5, 4))[1]
    for (name, vectors), colour in zip(groups.items(), COLOURS.values(), strict=False):
        arrow = {"arrowstyle": "-|>", "color": colour, "lw": 2.5, "shrinkA": 0, "shrinkB": 0}
        for x, y in np.atleast_2d(vectors):
            ax.annotate("", (x, y), (0, 0), arrowprops=arrow, annotation_clip=False)
        ax.plot([], [], color=colour, linewidth=3, label=name)
    marks = [-int(reach), 0, int(reach)]
    ax.set(title=title, xlabel="First number", ylabel="Second number", aspect="equal")
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), xticks=marks, yticks=marks)
    ax.grid(color="#e4e4e4")


def plot_word2vec_games(sentence: Sequence[str], centre: int, window: int) -> None:
    """Draw which words are given and which are guessed, in CBOW and in skip-gram."""
    titles = ["CBOW: the context guesses the centre", "Skip-gram: the centre guesses the context"]
    for ax, title in zip(plt.subplots(2, figsize=(10, 3.8))[1], titles, strict=True):
        for place, word in enumerate(sentence):
            in_context = 0 < abs(place - centre) <= window
            colour = COLOURS["orange" if place == centre else "blue" if in_context else "grey"]
            box = {"boxstyle": "round,pad=0.4", "fc": f"{colour}28", "ec": colour, "lw": 2}
            ax.text(place, 0, word, ha="center", va="center", fontsize=15, bbox=box)
            if in_context:
                ends = [(place, 0.24), (centre + 0.2 / (place - centre), 0.24)]
                start, end = ends if title.startswith("CBOW") else ends[::-1]
                bend = f"arc3,rad={0.3 * np.sign(start[0] - end[0])}"
                arrow = {"arrowstyle": "-|>", "color": "#333333", "lw": 2, "connectionstyle": bend}
                ax.annotate("", end, start, arrowprops=arrow)
        ax.set(title=title, xlim=(-0.5, len(sentence) - 0.5), ylim=(-0.35, 0.85))
        ax.axis("off")
