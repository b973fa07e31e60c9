"""Lesson 02's annotated figures. The ideas are in the lesson, and the drawing is here."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.teaching.style import COLOURS

RANGE_DB = 70


def relative_db(power: Floats) -> Floats:
    """Power in decibels, where the largest value is 0 dB."""
    return np.asarray(10 * np.log10(power / power.max() + 1e-12))


def plot_probe(signal: Floats, probe: Floats, score: float, name: str = "probe") -> None:
    """Draw a signal under a probe tone, and their product with its two signs in two colours."""
    milliseconds = 1000 * np.arange(len(signal)) / SAMPLE_RATE
    product = signal * probe
    _, (top, bottom) = plt.subplots(2, figsize=(10, 4.4))
    top.plot(milliseconds, probe, color=COLOURS["orange"], linestyle="--")
    top.plot(milliseconds, signal, color=COLOURS["blue"])
    top.set(title=f"The signal (solid) and the {name} (dashed)", xticks=[])
    bottom.fill_between(milliseconds, np.maximum(product, 0), color=COLOURS["green"], linewidth=0)
    bottom.fill_between(milliseconds, np.minimum(product, 0), color=COLOURS["red"], linewidth=0)
    bottom.set(title=f"Their product: the score is {round(score, 2) + 0:.2f}", xlabel="Time (ms)")
    bottom.locator_params(axis="x", nbins=4)
    for ax in (top, bottom):
        ax.set(ylabel="Amplitude", xlim=(0, milliseconds[-1]), ylim=(-1.1, 1.1), yticks=[-1, 0, 1])


def plot_arrows(hertz: Floats, cosine_scores: Floats, sine_scores: Floats) -> None:
    """Draw each frequency's two scores as an arrow, and the arrows' lengths as a spectrum."""
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), width_ratios=[1, 1.7])
    lengths = np.hypot(cosine_scores, sine_scores)
    right.plot(hertz, lengths, "o", color=COLOURS["grey"], markersize=5)
    for number, k in enumerate(np.flatnonzero(lengths > 0.01)):
        colour, tip = f"C{number}", (cosine_scores[k], sine_scores[k])
        arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 3, "shrinkA": 0, "shrinkB": 0}
        left.annotate("", tip, (0, 0), arrowprops=arrow)
        left.text(tip[0], tip[1] + 0.03, f"{hertz[k]:.0f} Hz", ha="center")
        right.plot([hertz[k]] * 2, [0, lengths[k]], "o-", color=colour, linewidth=3, markevery=[1])
    left.set(title="Two scores make an arrow", xlabel="Cosine score", ylabel="Sine score")
    left.set(xlim=(-0.12, 0.62), ylim=(-0.1, 0.5), aspect="equal")
    right.set(title="Its length, at each frequency: the spectrum", xlim=(-20, 1020))
    right.set(xlabel="Frequency (Hz)", ylabel="Amplitude")


def plot_cuts(cuts: dict[str, Floats], window: Floats) -> None:
    """Draw each stretch of sound, its repeat and its spectrum, with `window` over the last."""
    _, axes = plt.subplots(2, len(cuts), figsize=(10, 5), sharey="row", squeeze=False)
    for (title, cut), (top, bottom) in zip(cuts.items(), axes.T, strict=True):
        length = len(cut)
        milliseconds = 1000 * np.arange(2 * length) / SAMPLE_RATE
        top.plot(milliseconds[:length], cut)
        top.plot(milliseconds[length:], cut, color=COLOURS["grey"], alpha=0.6)
        if abs(cut[0] - cut[-1]) > np.abs(cut).max() / 2:
            top.vlines(milliseconds[length], cut[-1], cut[0], COLOURS["red"], linewidth=4, zorder=3)
            top.text(milliseconds[length], 1.1, "jump", color=COLOURS["red"], ha="center")
        top.set(title=title, xlabel="Time (ms)", ylim=(-1.1, 1.45))
        level = np.maximum(relative_db(np.abs(np.fft.rfft(cut)) ** 2), -RANGE_DB)
        hertz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE)
        bottom.bar(hertz[:31], level[:31] + RANGE_DB, 0.7 * hertz[1], bottom=-RANGE_DB)
        bottom.set(xlabel="Frequency (Hz)", ylim=(-RANGE_DB, 3))
    window_ms = 1000 * np.arange(len(window)) / SAMPLE_RATE
    axes[0, -1].plot(window_ms, window, "--", color=COLOURS["orange"])
    axes[0, 0].set_ylabel("Amplitude")
    axes[1, 0].set_ylabel("Level (dB)")


def plot_frames(audio: Floats, window: Floats, hop: int) -> None:
    """Draw a short stretch of sound, and under it the windowed frames that it is cut into."""
    length, scale = len(window), 0.45 / np.abs(audio).max()
    starts = range(0, len(audio) - length + 1, hop)
    ax = plt.subplots(figsize=(10, 4.2))[1]
    ax.plot(scale * audio, color=COLOURS["grey"], linewidth=1)
    for row, start in enumerate(starts, 1):
        samples, colour = np.arange(start, start + length), f"C{row - 1}"
        ax.fill_between(samples, -row - 0.45 * window, -row + 0.45 * window, fc=colour, alpha=0.2)
        ax.plot(samples, scale * audio[samples] * window - row, color=colour, linewidth=1)
    for name, first, last, y in (("N", 0, length, -1.6), ("H", 0, hop, -2)):
        ax.annotate("", (first, y), (last, y), arrowprops={"arrowstyle": "<->", "linewidth": 1.5})
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(last / 2, y, f"{name} = {last - first}", ha="center", va="center", bbox=box)
    rows = ["Sound", *(f"Frame {number}" for number in range(1, len(starts) + 1))]
    ax.set_yticks(-np.arange(len(rows)), rows)
    ax.set_xticks(range(0, len(audio) + 1, hop))
    ax.set(title="Overlapping frames, each under a window", xlabel="Time (samples)")


def plot_spectrum(power: Floats, title: str, *, top_hz: float, ax: Axes) -> None:
    """Draw one frame's power, from 0 Hz to `top_hz`, in decibels below its peak."""
    ax.plot(np.linspace(0, SAMPLE_RATE / 2000, len(power)), relative_db(power), ".-")
    ax.set(title=title, xlim=(0, top_hz / 1000), ylim=(-RANGE_DB, 3), yticks=[-60, -40, -20, 0])
    ax.set(xlabel="Frequency (kHz)", ylabel="Level (dB)")
    ax.locator_params(axis="x", nbins=3)


def plot_spectrogram(
    power: Floats, hop: int, title: str, *, top_hz: float = SAMPLE_RATE / 2, ax: Axes | None = None
) -> None:
    """Draw (frames, bins) power in decibels. A figure of its own also gets a colour bar."""
    alone = ax is None
    ax = ax or plt.subplots(figsize=(10, 4))[1]
    bin_khz, step = SAMPLE_RATE / 2000 / (power.shape[1] - 1), hop / SAMPLE_RATE
    level = relative_db(power[:, : round(top_hz / 1000 / bin_khz) + 1])
    frames, bins = level.shape
    extent = (-step / 2, (frames - 0.5) * step, -bin_khz / 2, (bins - 0.5) * bin_khz)
    image = ax.imshow(
        level.T,
        origin="lower",
        aspect="auto",
        extent=extent,
        vmin=-RANGE_DB,
        vmax=0,
        interpolation="antialiased" if alone else "nearest",
    )
    ax.set(title=title, xlabel="Time (s)", ylabel="Frequency (kHz)", ylim=(0, top_hz / 1000))
    if alone:
        ax.figure.colorbar(image, ax=ax, label="Level (dB)", pad=0.01)
    else:
        ax.locator_params(nbins=4)


def plot_mel_bands(to_mel: Callable[[float], float], marks: Floats, weights: Floats) -> None:
    """Draw the Mel curve with the bands' marks (in Hz) on it, above the (bins, bands) weights."""
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(10, 5.4), height_ratios=[3, 2])
    hertz, mels = np.linspace(0, SAMPLE_RATE / 2, len(weights)), [to_mel(mark) for mark in marks]
    top.hlines(mels, 0, marks / 1000, color="darkgrey", linewidth=1)
    top.vlines(marks / 1000, 0, mels, color="darkgrey", linewidth=1)
    top.plot(hertz / 1000, [to_mel(one) for one in hertz], marks / 1000, mels, "o")
    top.set(title="Equal steps in Mels are ever wider steps in hertz", ylabel="Pitch (Mels)")
    bottom.plot(hertz / 1000, weights)
    bottom.set(title=f"{weights.shape[1]} Mel bands", xlabel="Frequency (kHz)", ylabel="Weight")
    bottom.set(xlim=(0, 1.01 * hertz[-1] / 1000), ylim=(0.01, 1.05))
