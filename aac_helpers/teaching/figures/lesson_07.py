"""Figures of lesson 07: padded clips, the decoders' diagrams, votes, and the sounds named."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from aac_helpers.arrays import Bools, Floats
from aac_helpers.teaching.diagrams import draw_arrow, draw_box
from aac_helpers.teaching.style import COLOURS
from aac_helpers.text.vocabulary import SPECIAL_TOKENS


def plot_padded_clips(inputs: Floats, valid: Bools) -> None:
    """Draw each log-Mel of a batch, with its padding hatched."""
    figure, axes = plt.subplots(len(inputs), sharex=True, figsize=(10, 3.2))
    for number, (ax, clip, real) in enumerate(zip(axes, inputs, valid, strict=True)):
        ax.imshow(clip[real].T, origin="lower", aspect="auto")
        padding = Rectangle((real.sum() - 0.5, -0.5), (~real).sum(), clip.shape[1], hatch="//")
        padding.set(facecolor="#EEEEEE", edgecolor="#999999", label="Padding: valid is False")
        ax.add_patch(padding)
        ax.set(ylabel=f"Clip {number}\nMel band", xlim=(-0.5, len(real) - 0.5))
    axes[0].set(title="Two clips in one batch")
    axes[-1].set(xlabel="Frame")
    figure.legend(handles=[padding], loc="outside lower right")


def plot_blind_decoder() -> None:
    """Draw a decoder that is given the summary and nothing else."""
    ax = plt.subplots(figsize=(10, 2.7))[1]
    _steps(ax, "The baseline's decoder: no word comes back in", ["word 1", "word 2", "word 3", "…"])
    ax.set_ylim(0.2, 2.35)


def plot_teacher_forcing() -> None:
    """Draw where the previous word comes from, in training and in writing."""
    training, writing = plt.subplots(2, figsize=(10, 6))[1]
    caption, own = ["<sos>", "a", "horn", "honks", "<eos>"], ["<sos>", "a", "bird", "sings"]
    _steps(training, "Training: the previous word is the reference's", caption[1:], caption[:-1])
    _steps(writing, "Writing: the previous word is its own choice", [*own[1:], "<eos>"], own)
    for ax, label in [(training, "Target"), (writing, "Chosen")]:
        ax.text(-0.3, 2.1, label, ha="center", va="center", color=COLOURS["grey"])
        ax.text(-0.3, -0.1, "Fed in", ha="center", va="center", color=COLOURS["grey"])
    for x in (1, 2, 3):
        route = (x + 0.24, 2.1), (x + 0.58, 2.1), (x + 0.58, -0.1), (x + 0.82, -0.1)
        draw_arrow(writing, *route, colour=COLOURS["red"])


def _steps(ax: Axes, title: str, written: Sequence[str], fed: Sequence[str] = ()) -> None:
    """One decoder, unrolled. Each step gets the summary, the last step's state, and any word."""
    green = COLOURS["green"]
    draw_box(ax, (-0.3, 0.5), (0.7, 0.4), "Summary", "green")
    for x, word in enumerate(written, 1):
        draw_box(ax, (x, 1.25), (0.6, 0.55), "GRUs,\ndense", "blue")
        draw_arrow(ax, (0.07, 0.5), (x - 0.18, 0.5), (x - 0.18, 0.95), colour=green)
        draw_arrow(ax, (x - 0.68, 1.25), (x - 0.32, 1.25))
        draw_arrow(ax, (x, 1.55), (x, 1.92))
        ax.text(x, 2.1, word, ha="center", va="center", fontweight="bold")
    ax.text(0.28, 1.25, "State: zeros", ha="right", va="center")
    for x, word in enumerate(fed, 1):
        draw_box(ax, (x + 0.08, -0.1), (0.45, 0.36), word, "orange")
        draw_arrow(ax, (x + 0.08, 0.1), (x + 0.08, 0.95), colour=COLOURS["orange"], width=2.5)
    ax.set(title=title, xlim=(-0.75, 4.5), ylim=(-0.4, 2.35))
    ax.axis("off")


def plot_vote(winners: Sequence[tuple[str, float]], title: str) -> None:
    """Draw each position's winning token and its share of the vote."""
    ax = plt.subplots(figsize=(10, 3.6))[1]
    words, shares = zip(*winners, strict=True)
    colours = ["#BBBBBB" if word in SPECIAL_TOKENS else COLOURS["blue"] for word in words]
    bars = ax.bar(range(1, len(words) + 1), 100 * np.array(shares), color=colours)
    ax.bar_label(bars, words, rotation=90, padding=4)
    ax.set(title=title, xlabel="Position", ylabel="Winner's share (%)", ylim=(0, 150))
    ax.set(xticks=range(1, len(words) + 1), yticks=[0, 50, 100], xlim=(0.4, len(words) + 0.6))


def plot_sounds_named(present: Sequence[int], named: Sequence[int], corpus: str) -> None:
    """Draw how many of a scene's sounds are named on average, by how many it has."""
    ax = plt.subplots(figsize=(10, 3.3))[1]
    counts = np.unique(present)
    means = np.array([np.mean(named, where=np.equal(present, count)) for count in counts])
    ax.barh(counts, counts, color="#DDDDDD", label="Missed")
    bars = ax.barh(counts, means, label="Named")
    ax.bar_label(
        bars,
        [f"{share:.0%}" for share in means / counts],
        label_type="center",
        color="white",
        weight="bold",
    )
    ax.set(title=f"Sounds named: {corpus}, validation", yticks=counts, xticks=[0, *counts])
    ax.set(xlabel="Mean number of sounds", ylabel="Sounds in the scene")
    ax.invert_yaxis()
    ax.legend(loc="upper right", reverse=True)
