"""Figures of lesson 09: kept features, schedules, 16-bit numbers, stopping, resuming, scores."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from aac_helpers.arrays import Floats
from aac_helpers.corpora.corpus import Clip
from aac_helpers.events.tagger import Tagger
from aac_helpers.inputs.log_mels import log_mels
from aac_helpers.inputs.tags import TagInput, rows_to_tags
from aac_helpers.teaching.plots import plot_log_mel
from aac_helpers.teaching.results import published_scores
from aac_helpers.teaching.style import COLOURS

CONSTANT = "One constant caption"
PUBLISHED = published_scores()


def plot_kept(with_log_mel: Clip, with_tags: Clip, tagger: Tagger) -> None:
    """Draw the two kinds of features that were kept of one clip."""
    log_mel = log_mels([with_log_mel])[0]
    rows = TagInput.new(tagger).of_clips([with_tags])[0]
    tags = rows_to_tags(rows, tagger.labels)
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 3.4), width_ratios=[5, 4])
    title = f"Log-Mel: {log_mel.nbytes / 1000:.0f} kB"
    plot_log_mel(log_mel.astype(np.float32), title, colour_bar=False, ax=left)
    leads = tags.timeline / tags.timeline.max(axis=1, keepdims=True)
    best = np.argsort(-leads.max(axis=0), kind="stable")[:5]
    image = right.imshow(tags.timeline[:, best].T, aspect="auto", cmap="Blues", vmin=0)
    right.set_yticks(range(5), [tagger.labels[number].split(",")[0] for number in best])
    right.locator_params(axis="x", integer=True)
    right.set(title=f"Tagger's output: {rows.nbytes / 1000:.0f} kB", xlabel="Step of the timeline")
    right.figure.colorbar(image, ax=right, label="Probability")


def plot_schedules(epochs: Floats, rates: Mapping[str, Floats]) -> None:
    """Draw learning rates on a logarithmic axis, and each as a share of its own peak."""
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 3.6))
    for (name, rate), line in zip(rates.items(), ["-", "--"], strict=True):
        shown = np.where(rate > 0, rate, np.nan)
        left.plot(epochs, shown / rate.max(), line, label=name)
        right.semilogy(epochs, shown, line)
    left.set(
        title="Learning rate: its shape",
        xlabel="Epochs done",
        ylabel="Rate / its peak",
        ylim=(0, 1.3),
    )
    left.legend(loc="upper right", ncols=2)
    right.set(
        title="Learning rate: its size",
        xlabel="Epochs done",
        ylabel="Rate (log scale)",
        ylim=(1e-9, 1e-2),
    )
    right.set_yticks([1e-8, 1e-6, 1e-4, 1e-2])
    right.grid(axis="y", alpha=0.4)


def plot_in_16_bits(sizes: Floats, title: str) -> None:
    """Draw a histogram of positive numbers over the range that float16 can hold."""
    limits = np.finfo(np.float16)
    low, high = np.log10([float(limits.smallest_subnormal) / 2, float(limits.max)])
    ax = plt.subplots(figsize=(10, 3.2))[1]
    ax.hist(np.log10(sizes), bins=96, range=(-14, 10))
    for span, text in [((-14, low), "Becomes 0"), ((high, 10), "Becomes infinite")]:
        ax.axvspan(*span, color=COLOURS["red"], alpha=0.2)
        ax.text(np.mean(span), 0.9, text, ha="center", transform=ax.get_xaxis_transform())
    powers = range(-12, 9, 4)
    ax.set_xticks(powers, [f"$10^{{{power}}}$" for power in powers])
    ax.set(title=title, xlabel="Size of the slope, after scaling", ylabel="Slopes", xlim=(-14, 10))
    ax.margins(y=0.2)


def plot_stopping(scores: Floats, stop: int) -> None:
    """Draw a validation curve, the epoch after which training stops, and the one that it keeps."""
    ax = plt.subplots(figsize=(10, 3.4))[1]
    epochs, kept = np.arange(1, len(scores) + 1), int(np.argmax(scores[:stop]))
    ax.plot(epochs, scores, "o:", color=COLOURS["grey"], alpha=0.6, label="Never trained")
    ax.plot(epochs[:stop], scores[:stop], "o-", label="Trained")
    ax.plot(kept + 1, scores[kept], "*", markersize=22, color=COLOURS["orange"], label="Kept")
    share = scores[kept] / scores.max()
    ax.set(title=f"Stops after epoch {stop}, with {share:.0%} of the best score", ylim=(0, None))
    ax.set(xlabel="Epoch", ylabel="Validation SPIDEr\n(made up)")
    ax.legend(loc="lower right", ncols=3)


def plot_resumed(resumed: Sequence[float], undisturbed: Sequence[float], killed: int) -> None:
    """Draw the losses of a run killed after epoch `killed`, over those of an undisturbed one."""
    ax = plt.subplots(figsize=(10, 3.4))[1]
    epochs = np.arange(1, len(resumed) + 1)
    ax.plot(epochs, undisturbed, color=COLOURS["grey"], label="Never killed")
    ax.plot(epochs[:killed], resumed[:killed], "o", markersize=11, label="The first process")
    ax.plot(epochs[killed:], resumed[killed:], "s", markersize=11, label="The same call, again")
    ax.axvline(killed + 0.5, color=COLOURS["red"], linestyle="--")
    ax.text(killed + 0.55, 0.9, "Killed", transform=ax.get_xaxis_transform())
    ax.set(title="Killed, and resumed", xlabel="Epoch", ylabel="Loss per word (nats)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="upper right")


def plot_scores(yours: Mapping[str, float], corpus: str, *, on_clotho: bool) -> None:
    """Draw CIDEr-D beside the published systems'. Another corpus gets an axis of its own."""
    published = {name: row[0] for name, row in PUBLISHED.items()}
    title = "Clotho's evaluation split"
    if on_clotho:
        _bars(plt.subplots(figsize=(10, 4))[1], published | dict(yours), title)
        return
    _, (top, bottom) = plt.subplots(2, figsize=(10, 5.4), height_ratios=[7, 2])
    _bars(top, published, title)
    _bars(bottom, yours, f"Not comparable: {corpus}")


def _bars(ax: Axes, scores: Mapping[str, float], title: str) -> None:
    names = sorted(scores, key=scores.__getitem__)
    looks = dict.fromkeys(PUBLISHED, "sky")
    looks |= {CONSTANT: "grey", "People, each against the other four": "green"}
    colours = [COLOURS[looks.get(name, "blue")] for name in names]
    ax.bar_label(ax.barh(names, [scores[n] for n in names], color=colours), fmt="%.3f", padding=4)
    ax.set(title=title, xlabel="CIDEr-D")
    ax.margins(x=0.12)
