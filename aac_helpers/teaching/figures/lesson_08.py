"""Figures of lesson 08: diagrams, attention, and the comparison of presets."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.features import DEFAULT_SETTINGS
from aac_helpers.corpora.corpus import Clip
from aac_helpers.metrics.uncertainty import mean_and_interval
from aac_helpers.teaching.diagrams import draw_arrow, draw_box
from aac_helpers.teaching.examples import clearest_first as clearest_first
from aac_helpers.teaching.plots import plot_events, plot_log_mel
from aac_helpers.teaching.probes import attention_maps as attention_maps
from aac_helpers.teaching.probes import summaries as summaries
from aac_helpers.teaching.results import Runs
from aac_helpers.teaching.results import saved_runs as saved_runs
from aac_helpers.teaching.style import COLOURS, METRIC_TITLES

FRAME_SECONDS = DEFAULT_SETTINGS.hop / SAMPLE_RATE


def plot_filter(kernel: Floats, response: Floats, name: str) -> None:
    """Draw a (frames, bands) kernel beside the feature map that it made."""
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.2), width_ratios=[1, 3.4])
    left.imshow(kernel.T, origin="lower", cmap="RdBu_r", vmin=-3, vmax=3)
    for (frame, band), weight in np.ndenumerate(kernel):
        left.text(frame, band, f"{weight:g}", ha="center", va="center")
    left.set(title="Kernel", xlabel="Frames", ylabel="Bands", xticks=[], yticks=[])
    plot_log_mel(response, f"Feature map: {name}", colour_bar=False, ax=right)
    right.images[0].set_clim(0, np.quantile(response, 0.998))
    plt.colorbar(right.images[0], ax=right, label="Response", pad=0.01)


def plot_spotlight(
    features: Floats, weights: Floats, stride: int, title: str, clip: Clip | None = None
) -> None:
    """Draw a log-Mel, dimmed where attention is low, over the weights and any true events."""
    heights = [2.4, 1.3, 1.1] if clip else [2.4, 1.3]
    _, axes = plt.subplots(
        len(heights), sharex=True, figsize=(10, sum(heights) + 0.9), height_ratios=heights
    )
    plot_log_mel(features, title, colour_bar=False, ax=axes[0])
    edges = np.arange(len(weights) + 1) * stride * FRAME_SECONDS
    shade = np.zeros((1, len(weights), 4))
    shade[..., 3] = 0.7 * (1 - weights / weights.max())
    axes[0].imshow(shade, extent=(0, edges[-1], *axes[0].get_ylim()), aspect="auto")
    axes[1].bar(edges[:-1], weights, 0.92 * edges[1], align="edge", color=COLOURS["purple"])
    axes[1].set(ylabel="Attention\nweight", xlabel="Time (s)", xlim=(0, edges[-1]))
    axes[1].set_ylim(0, max(0.3, 1.1 * weights.max()))
    if clip:
        plot_events(clip.events, "What really happened", ax=axes[2])
    for ax in axes[:-1]:
        ax.set_xlabel("")


def plot_shares(shares: Mapping[str, Sequence[Sequence[float]]], corpus: str) -> None:
    """Draw each kind's mean (measured, even over the clip, even over the sounds) shares."""
    figure, ax = plt.subplots(figsize=(10, 4.2))
    kinds = sorted(shares)
    measured, anywhere, any_sound = np.transpose([np.mean(shares[k], axis=0) for k in kinds])
    ax.bar(kinds, measured, color=COLOURS["sky"], label="The model")
    ax.plot(kinds, anywhere, "o", color="black", label="Chance: anywhere")
    ax.plot(kinds, any_sound, "^", color=COLOURS["red"], markersize=9, label="Chance: any sound")
    ax.set_xticks(kinds, kinds, rotation=30, ha="right")
    ax.set(title=f"Attention inside the named event ({corpus})", ylabel="Share", ylim=(0, 1))
    figure.legend(loc="outside lower center", ncols=3)


def plot_grid(values: Floats, names: Sequence[str], title: str, **labels: str) -> None:
    """Draw a square of numbers. `labels` are `xlabel`, `ylabel` and `unit`."""
    ax = plt.subplots(figsize=(7.5, 2.4 + 0.26 * len(names)))[1]
    image = ax.imshow(values, cmap="Blues", aspect="auto")
    for n in range(len(names)):
        ax.add_patch(Rectangle((n - 0.5, n - 0.5), 1, 1, fill=False, ec=COLOURS["orange"], lw=2.5))
    plt.colorbar(image, ax=ax, label=labels.pop("unit"))
    ax.set_xticks(range(len(names)), names, rotation=40, ha="right")
    ax.set_yticks(range(len(names)), names)
    ax.set(title=title, **labels)


def plot_runs(runs: Runs, metric: str) -> None:
    """Draw each model's runs and their 95% interval, beside the scenes that it got through."""
    names = sorted(runs, key=lambda name: runs[name][metric].mean())
    figure, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(11, 6), width_ratios=[2.6, 1])
    for row, name in enumerate(names):
        scores = runs[name][metric]
        left.plot(scores, [row] * len(scores), "o", color="black", markersize=4, zorder=3)
        if len(scores) > 1:
            _, low, high = mean_and_interval(list(scores))
            left.hlines(row, low, high, color=COLOURS["sky"], linewidth=10)
    left.set_yticks(range(len(names)), names)
    left.set(xlabel=f"{METRIC_TITLES[metric]} (dots: seeds; bar: 95% interval)")
    left.grid(alpha=0.3)
    seen = [runs[name]["scenes_seen"][0] for name in names]
    right.bar_label(right.barh(range(len(names)), seen, color=COLOURS["grey"]), fmt=" {:,.0f}")
    right.set(xlabel="Scenes seen in training", xlim=(0, 1.5 * max(seen)), xticks=[])
    figure.suptitle("The same training time for all (ESC-10 test scenes, generated captions)")


def plot_attention_decoder() -> None:
    """Draw one step of the attention decoder."""
    ax = plt.subplots(figsize=(10, 3.2))[1]
    ax.text(0, 0.5, 'Words so far:\n"… and then a"', ha="center", va="center")
    ax.text(0, 2, "Log-Mel", ha="center", va="center")
    ax.text(6.2, 0.5, '"dog"', ha="center", va="center")
    draw_box(ax, (1.4, 2), (1.1, 0.7), "Convolutions,\nthen GRUs", "blue")
    draw_box(ax, (1.4, 0.5), (1.1, 0.7), "Embedding,\nthen a GRU", "blue")
    draw_box(ax, (3.4, 2), (1.2, 0.7), "Attention:\nscore, blend", "orange")
    draw_box(ax, (5, 0.5), (1.1, 0.7), "Dense layers,\nsoftmax", "blue")
    for y in (0.5, 2):
        draw_arrow(ax, (0.55, y), (0.82, y))
    draw_arrow(ax, (1.98, 2), (2.77, 2))
    draw_arrow(ax, (1.98, 0.5), (4.42, 0.5))
    draw_arrow(ax, (3.4, 0.5), (3.4, 1.62))
    draw_arrow(ax, (4.03, 2), (5, 2), (5, 0.88))
    draw_arrow(ax, (5.58, 0.5), (5.9, 0.5))
    for x, y, text in [(2.05, 2.1, "memory"), (2.05, 0.6, "state"), (3.47, 1.1, "query")]:
        ax.text(x, y, text, style="italic")
    ax.text(4.2, 2.1, "context", style="italic")
    ax.set(title="One step of the attention captioner", xlim=(-0.6, 6.5), ylim=(0, 2.5))
    ax.axis("off")


def plot_sentence_target() -> None:
    """Draw the `sbert` preset, with the part that exists only in training marked off."""
    ax = plt.subplots(figsize=(10, 3.1))[1]
    rows = {
        (2, "blue"): ["Log-Mel", "GRU encoder", "Summary:\n384 values", "GRU decoder"],
        (0.6, "orange"): ["References", "S-BERT", "Target:\n384 values"],
    }
    for (y, colour), labels in rows.items():
        for x, label in enumerate(labels):
            draw_box(ax, (x, y), (0.7, 0.65), label, colour)
            if x:
                draw_arrow(ax, (x - 0.62, y), (x - 0.38, y))
    draw_arrow(ax, (2, 1.64), (2, 0.97), colour=COLOURS["red"], width=3)
    ax.text(2.06, 1.3, "a loss pulls the summary towards it", color=COLOURS["red"], va="center")
    ax.text(2.5, 0.6, "This row exists\nin training only", va="center", fontweight="bold")
    ax.set(title="A target, never an input", xlim=(-0.45, 3.6), ylim=(0.15, 2.45))
    ax.axis("off")


def plot_decoder_kinds(words: Sequence[str]) -> None:
    """Draw the routes from the words so far to the last position, in three kinds of decoder."""
    last = len(words) - 1
    reach = {"GRU or LSTM: a chain": 0, "Causal CNN: a window": 3, "Transformer: all": len(words)}
    _, axes = plt.subplots(1, 3, figsize=(11, 2.7))
    for ax, (title, seen) in zip(axes, reach.items(), strict=True):
        for x, word in enumerate(words):
            ax.text(x, -0.1, word, ha="center", va="top", fontsize=12)
            draw_box(ax, (x, 1.2), (0.45, 0.3), "", "orange" if x == last else "blue")
            if not seen:
                draw_arrow(ax, (x, 0), (x, 1.02))
                if x:
                    draw_arrow(ax, (x - 0.75, 1.2), (x - 0.25, 1.2))
            elif last - x < seen:
                draw_arrow(ax, (x, 0), (last - 0.09 * (last - x), 1.0))
        draw_arrow(ax, (last, 1.38), (last, 1.7))
        ax.text(last + 0.4, 1.75, "next word", ha="right", fontsize=12)
        ax.set(title=title, xlim=(-0.7, last + 0.7), ylim=(-0.4, 2.05))
        ax.axis("off")
