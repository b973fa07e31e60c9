"""The figures that most lessons draw. Each takes an optional `ax` and returns nothing."""

from collections.abc import Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.features import DEFAULT_SETTINGS, LogMelSettings, log_mel
from aac_helpers.corpora.corpus import Clip, Event
from aac_helpers.teaching.style import COLOURS

_COLUMNS = 1500  # more than a figure has pixels


def plot_waveform(
    audio: Floats,
    title: str = "Waveform",
    *,
    sample_rate: int = SAMPLE_RATE,
    ax: Axes | None = None,
) -> None:
    """Draw samples against time. A long sound is drawn as its outline, which looks the same."""
    ax = ax or plt.subplots(figsize=(10, 2.6))[1]
    if len(audio) <= 4 * _COLUMNS:
        ax.plot(np.arange(len(audio)) / sample_rate, audio, linewidth=1.5)
    else:
        starts = np.linspace(0, len(audio), _COLUMNS, endpoint=False).astype(int)
        low, high = np.minimum.reduceat(audio, starts), np.maximum.reduceat(audio, starts)
        ax.fill_between(starts / sample_rate, low, high, color=COLOURS["blue"], linewidth=0.6)
    ax.set(title=title, xlabel="Time (s)", ylabel="Amplitude", xlim=(0, len(audio) / sample_rate))


def plot_log_mel(
    features: Floats,
    title: str = "Log-Mel spectrogram",
    *,
    settings: LogMelSettings = DEFAULT_SETTINGS,
    colour_bar: bool = True,
    ax: Axes | None = None,
) -> None:
    """Draw (frames, bands) features, with the bands labelled by their frequency."""
    import librosa

    ax = ax or plt.subplots()[1]
    frames, bands = features.shape
    extent = (0, frames * settings.hop / settings.sample_rate, -0.5, bands - 0.5)
    image = ax.imshow(features.T, origin="lower", aspect="auto", extent=extent)
    centres = librosa.mel_frequencies(bands + 2, fmax=settings.sample_rate / 2)[1:-1]
    marks = [hertz for hertz in (250, 1000, 4000, 16000) if hertz < centres[-1]]
    ax.set_yticks(np.interp(marks, centres, range(bands)), [f"{mark / 1000:g}" for mark in marks])
    ax.set(title=title, xlabel="Time (s)", ylabel="Frequency (kHz)")
    if colour_bar:
        ax.figure.colorbar(image, ax=ax, label="ln(power)", pad=0.01)


def plot_events(
    events: Sequence[Event], title: str = "What happens when", *, ax: Axes | None = None
) -> None:
    """Draw a timeline with one row for each kind of event."""
    kinds = list(dict.fromkeys(event.kind for event in events))
    ax = ax or plt.subplots(figsize=(10, 1.2 + 0.4 * len(kinds)))[1]
    for row, (kind, colour) in enumerate(zip(kinds, cycle(COLOURS.values()))):
        spans = [(event.start, event.end - event.start) for event in events if event.kind == kind]
        ax.broken_barh(spans, (row - 0.35, 0.7), color=colour)
    ax.set_yticks(range(len(kinds)), kinds, parse_math=False)
    ax.set(title=title, xlabel="Time (s)", ylim=(max(1, len(kinds)) - 0.4, -0.6))


def plot_grid(
    values: ArrayLike,
    rows: Sequence[str],
    columns: Sequence[str],
    title: str,
    *,
    decimals: int = 2,
    ax: Axes | None = None,
) -> None:
    """Draw a small matrix with each number in its cell. Among counts, a zero is left blank."""
    grid = np.asarray(values)
    ax = ax or plt.subplots(figsize=(10, 1.3 + 0.45 * len(rows)))[1]
    ax.pcolormesh(grid, cmap="Blues", vmin=0, edgecolors="white", linewidth=2)
    for (row, column), value in np.ndenumerate(grid):
        text = f"{value:.{decimals}f}" if grid.dtype.kind == "f" else str(value or "")
        colour = "white" if value > 0.6 * grid.max() else "black"
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour)
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows)
    ax.set_xticks(np.arange(len(columns)) + 0.5, columns)
    if len(columns) > 4 and max(map(len, columns)) > 2:
        plt.setp(ax.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    ax.set(title=title, ylim=(len(rows), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def plot_scene(clip: Clip) -> None:
    """Draw a clip's waveform and log-Mel, and its events if they are known, on one time axis."""
    audio = clip.audio()
    heights = [2, 3, 1.5] if clip.events else [2, 3]
    _, axes = plt.subplots(
        len(heights), sharex=True, figsize=(10, sum(heights)), height_ratios=heights
    )
    plot_waveform(audio, ax=axes[0])
    plot_log_mel(log_mel(audio), ax=axes[1])
    if clip.events:
        plot_events(clip.events, ax=axes[2])
    for ax in axes[:-1]:
        ax.set_xlabel("")
