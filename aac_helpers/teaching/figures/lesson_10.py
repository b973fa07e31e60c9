"""Figures of lesson 10: a decoder's choices."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from aac_helpers.arrays import Floats
from aac_helpers.teaching.probes import Words
from aac_helpers.teaching.probes import inputs_for as inputs_for
from aac_helpers.teaching.probes import next_word_function as next_word_function
from aac_helpers.teaching.style import COLOURS

Beam = Sequence[tuple[float, Words]]

_MOST_LETTERS = 58
_LOOKS = {
    "Greedy": (COLOURS["grey"], "P", 11),
    "Beam": (COLOURS["blue"], "s", 8),
    "Temperature": (COLOURS["red"], "o", 8),
    "Top-k": (COLOURS["purple"], "^", 8),
    "Nucleus": (COLOURS["orange"], "v", 8),
    "Consensus": (COLOURS["green"], "D", 9),
}
_NOTE_OFFSETS = {"Beam": (-14, -6), "Temperature": (6, 7)}


def plot_next_words(probabilities: Floats, tokens: Sequence[str], title: str, ax: Axes) -> None:
    """Draw the six likeliest tokens, and what is left for all the others."""
    best = np.argsort(-probabilities)[:6]
    values = [*probabilities[best], probabilities.sum() - probabilities[best].sum()]
    colours = [COLOURS["blue"]] * len(best) + [COLOURS["grey"]]
    bars = ax.barh([*(tokens[i] for i in best), "all others"], values, color=colours)
    ax.bar_label(bars, fmt="%.2f", padding=3)
    ax.set(title=title, xlabel="Probability", xlim=(0, 1.2), xticks=[0, 0.5, 1])
    ax.invert_yaxis()


def plot_paths(
    next_word: Callable[[Words], Floats], paths: Mapping[str, Words], ids: Mapping[str, int]
) -> None:
    """Draw two captions' running log-probabilities, with each word beside its point."""
    ax = plt.subplots(figsize=(10, 4.6))[1]
    totals = [
        np.cumsum([np.log(next_word(words[:n])[ids[word]]) for n, word in enumerate(words)])
        for words in paths.values()
    ]
    for which, (name, words) in enumerate(paths.items()):
        own, other = totals[which], totals[1 - which]
        colour = COLOURS[("grey", "blue")[which]]
        ax.plot(
            np.arange(len(own)) + 1, own, marker="Ps"[which], markersize=9, color=colour, label=name
        )
        for n, word in enumerate(words):
            above = n >= len(other) or (own[n], which) > (other[n], 1 - which)
            side = 1 if above else -1
            place = {"ha": "left" if above else "right", "va": "bottom" if above else "top"}
            ax.annotate(
                word, (n + 1, own[n]), (0, 5 * side), textcoords="offset points", color=colour
            ).set(**place)
    ax.margins(0.1, 0.12)
    ax.set(xticks=range(1, max(map(len, totals)) + 1), xlabel="Step")
    ax.set(title="The best next word is not always the best plan", ylabel="Log-probability so far")
    ax.legend(loc="upper right")


def plot_beam_step(ranked: Beam, width: int, greedy: Words, title: str) -> None:
    """Draw one step's best candidates, as kept, finished or dropped, and mark greedy's path."""
    ax = plt.subplots(figsize=(10, 4))[1]
    shown = ranked[:7]
    for row, (total, words) in enumerate(shown):
        fate, colour = ("finished", "green") if words[-1] == "<eos>" else ("kept", "blue")
        if row >= width:
            fate, colour = "dropped", "grey"
        text = " ".join(words)
        text = text if len(text) <= _MOST_LETTERS else f"…{text[-_MOST_LETTERS:]}"
        mark = "  ← greedy's path" if words == greedy[: len(words)] else ""
        ax.barh(row, np.exp(total - shown[0][0]), color=COLOURS[colour], alpha=0.3)
        ax.text(0.01, row, text + mark, va="center")
        ax.text(1.02, row, f"{total:.2f}  {fate}", va="center", color=COLOURS[colour])
    ax.axhline(width - 0.5, color="black", linestyle="--", linewidth=1)
    ax.set(title=title, xlim=(0, 1.25), xticks=[0, 0.5, 1], ylim=(6.5, -0.5), yticks=[])
    ax.set_xlabel("Probability, as a share of the leader's (the numbers are log-probabilities)")


def plot_reshaped(before: Floats, after: Floats, tokens: Sequence[str], title: str) -> None:
    """Draw the ten likeliest tokens and the rest, in outline before and filled after."""
    ax = plt.subplots(figsize=(10, 3.6))[1]
    best = np.argsort(-before)[:10]
    old, new = ([*one[best], one.sum() - one[best].sum()] for one in (before, after))
    edges = np.arange(len(old) + 1) - 0.5
    ax.bar(range(len(new)), new, color=COLOURS["sky"], label="What we draw from")
    ax.stairs(old, edges, color="black", linewidth=1.5, label="The model's own")
    ax.set_xticks(range(len(old)), [*(tokens[i] for i in best), "all\nothers"])
    top = 0.4 if max(*old, *new) < 0.33 else 1
    ax.set(title=title, ylabel="Probability", ylim=(0, top), yticks=[0, top / 2, top])
    ax.legend(loc="upper center", ncols=2)


def plot_trade_off(results: Mapping[tuple[str, str], Mapping[str, float]], corpus: str) -> None:
    """Draw `quality` against `diversity` by (method, setting), with a line for each method."""
    figure, ax = plt.subplots(figsize=(10, 5.8))
    for method in dict.fromkeys(method for method, _ in results):
        points = {
            setting: (scores["diversity"], scores["quality"])
            for (name, setting), scores in results.items()
            if name == method
        }
        colour, marker, size = _LOOKS.get(method, ("black", "*", 22))
        line = "-" if len(points) > 1 else ""
        x, y = zip(*points.values(), strict=True)
        ax.plot(x, y, marker + line, color=colour, markersize=size, label=method, zorder=size)
        if method not in _LOOKS:
            ax.annotate(method, (x[0], y[0]), (16, -5), textcoords="offset points", weight="bold")
        if offset := _NOTE_OFFSETS.get(method):
            # Beams of different widths land too close together to name each.
            for setting, point in list(points.items())[-1 if method == "Beam" else 0 :]:
                note = ax.annotate(setting, point, offset, textcoords="offset points", color=colour)
                note.set(ha="left" if offset[0] > 0 else "right", fontsize=12)
    ax.set(title=f"Quality against diversity ({corpus})", ylabel="Quality (CIDEr-D)")
    ax.set(xlabel="Diversity (distinct-2: different word pairs / all word pairs)")
    ax.margins(0.15, 0.1)
    ax.set(xlim=(-0.03, None), ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=4)
