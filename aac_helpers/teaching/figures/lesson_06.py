"""Figures of lesson 06: learning curves, an unrolled recurrent network and the GRU cell."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import MaxNLocator

from aac_helpers.teaching.diagrams import INK, draw_arrow, draw_box
from aac_helpers.teaching.style import COLOURS


def plot_histories(histories: Mapping[str, Mapping[str, Sequence[float]]]) -> None:
    """Draw training and validation loss for each named Keras history, side by side."""
    _, axes = plt.subplots(1, len(histories), figsize=(11, 3.8), sharey=True, squeeze=False)
    for ax, (name, history) in zip(axes[0], histories.items(), strict=True):
        epochs = np.arange(1, len(history["loss"]) + 1)
        for label, key, line in [("Training", "", "--"), ("Validation", "val_", "-")]:
            accuracy = history[f"{key}accuracy"][-1]
            ax.plot(
                epochs, history[f"{key}loss"], line, label=f"{label}: ends {accuracy:.0%} right"
            )
        ax.axhline(np.log(2) / 2, color=INK, linestyle=":", label="Best without order")
        ax.set(title=name, xlabel="Epoch")
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        ax.legend(loc="upper center")
    highest = max(max(*one["loss"], *one["val_loss"]) for one in histories.values())
    axes[0, 0].set(ylabel="Loss (cross-entropy)", ylim=(0, 1.4 * highest))


def plot_unrolled() -> None:
    """Draw one recurrent cell, repeated along the frames of a clip."""
    ax = plt.subplots(figsize=(10, 2.3))[1]
    ax.text(0.1, 1, "Zeros", ha="center", va="center")
    for x, step in [(1, "1"), (2, "2"), (3, "3"), (4.4, "33")]:
        draw_box(ax, (x, 1), (0.5, 0.55), "Cell\n$W, U, b$", "orange")
        ax.text(x, 0.1, f"Frame $x_{{{step}}}$", ha="center", va="center")
        draw_arrow(ax, (x, 0.25), (x, 0.7))
        draw_arrow(ax, (x + 0.27, 1), (x + (0.5 if step == "3" else 0.72), 1))
        ax.text(x + 0.45, 1.1, f"$h_{{{step}}}$", ha="center")
    draw_arrow(ax, (0.35, 1), (0.72, 1))
    draw_arrow(ax, (3.9, 1), (4.12, 1))
    ax.text(3.7, 1, "· · ·", ha="center", va="center")
    draw_box(ax, (5.55, 1), (0.82, 0.55), "Dense layer,\nsoftmax", "blue")
    ax.set(title="An RNN: the same cell, used once per frame", xlim=(-0.2, 6), ylim=(-0.1, 1.4))
    ax.axis("off")


def plot_gru_cell() -> None:
    """Draw the two routes from a GRU's old state to its new one."""
    ax = plt.subplots(figsize=(10, 3.4))[1]
    ax.text(0, 2, "Old state\n$h_{t-1}$", ha="center", va="center")
    ax.text(5.75, 2, "New state\n$h_t$", ha="center", va="center")
    ax.text(2.55, 0.05, "Frame $x_t$", ha="center", va="center")
    ax.text(1.9, 2.12, "The direct route: no weights, no tanh", ha="center", color=COLOURS["green"])
    draw_box(ax, (1.3, 0.9), (0.85, 0.6), "Consult\n× $r$", "orange")
    draw_box(ax, (2.55, 0.9), (0.85, 0.6), "Candidate $c$\n(tanh)", "blue")
    draw_box(ax, (3.8, 0.9), (0.85, 0.6), "Write\n× $(1 - z)$", "orange")
    draw_box(ax, (3.8, 2), (0.85, 0.6), "Keep\n× $z$", "orange")
    draw_box(ax, (4.8, 2), (0.3, 0.4), "+", "blue")
    draw_arrow(ax, (0.4, 2), (3.35, 2), colour=COLOURS["green"], width=3)
    draw_arrow(ax, (0, 1.7), (0, 0.9), (0.85, 0.9))
    draw_arrow(ax, (1.75, 0.9), (2.1, 0.9))
    draw_arrow(ax, (2.55, 0.2), (2.55, 0.57))
    draw_arrow(ax, (3, 0.9), (3.35, 0.9))
    draw_arrow(ax, (4.25, 0.9), (4.8, 0.9), (4.8, 1.77))
    draw_arrow(ax, (4.25, 2), (4.62, 2), colour=COLOURS["green"], width=3)
    draw_arrow(ax, (4.98, 2), (5.35, 2), colour=COLOURS["green"], width=3)
    note = "The gates $z$ and $r$ are computed\nfrom the frame and the old state."
    ax.text(6.15, 0.1, note, ha="right", va="center", fontsize=12, color=INK)
    ax.set(title="Inside a GRU cell", xlim=(-0.45, 6.2), ylim=(-0.2, 2.45))
    ax.axis("off")
