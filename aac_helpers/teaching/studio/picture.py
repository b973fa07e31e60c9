"""The studio's figure: the waveform, the log-Mel and the tagger's timeline, on one time axis."""

import io
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.features import log_mel
from aac_helpers.events.tagger import Tags
from aac_helpers.teaching.plots import plot_events, plot_log_mel, plot_waveform
from aac_helpers.teaching.studio.listening import HeardSound

TIME_AXIS = (0.2, 0.975)  # fixed, so that the browser can draw the playhead on it

_MOST_FRAMES = 1500


def draw(sound: HeardSound) -> bytes:
    """A PNG. A scene also gets its true events."""
    heights = [1.1, 1.7, 2.7, *([0.4 * len(sound.clip.events)] if sound.clip.events else [])]
    figure = Figure(figsize=(9.6, 6.3))
    figure.set_layout_engine("none")
    margins = {"left": TIME_AXIS[0], "right": TIME_AXIS[1], "top": 0.95, "bottom": 0.09}
    axes = figure.subplots(
        len(heights), sharex=True, height_ratios=heights, gridspec_kw=margins | {"hspace": 0.36}
    )
    features = log_mel(sound.audio)
    # A long sound has far more frames than the figure has pixels. The loudest of each few is drawn.
    step = len(features) // _MOST_FRAMES + 1
    pooled = np.maximum.reduceat(features, np.arange(0, len(features), step))
    plot_log_mel(pooled, colour_bar=False, ax=axes[1])
    axes[1].images[0].set_extent((0, len(sound.audio) / SAMPLE_RATE, -0.5, pooled.shape[1] - 0.5))
    axes[1].set_ylabel("Frequency\n(kHz)")
    _plot_timeline(sound, axes[2])
    if sound.clip.events:
        plot_events(sound.clip.events, "What really happens", ax=axes[3])
    plot_waveform(sound.audio, ax=axes[0])
    for ax in axes:
        ax.set_xlabel("Time (s)" if ax is axes[-1] else "")
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, pil_kwargs={"compress_level": 1})
    return png.getvalue()


def _plot_timeline(sound: HeardSound, ax: Axes) -> None:
    heard = [(one.start, one.heard) for one in sound.windows[1:] or sound.windows]
    tagged = [(start, tags) for start, tags in heard if isinstance(tags, Tags)]
    ax.set(title="What the tagger hears (darker is likelier)", yticks=[])
    if not (labels := list(sound.labels)) or not tagged:
        return
    columns = [tagged[0][1].labels.index(label) for label in labels]
    darkest = max(float(tags.timeline[:, columns].max()) for _, tags in tagged)
    ax.set_title(f"What the tagger hears (white: 0, darkest: {darkest:.2f})")
    rows = np.arange(len(labels) + 1) - 0.5
    for start, tags in tagged:
        chances = tags.timeline[:, columns].T
        ax.pcolormesh(start + tags.edges, rows, chances, cmap="Blues", vmin=0, vmax=darkest)
    ax.hlines(rows, 0, sound.windows[0].end, color="white", linewidth=3)
    names = [textwrap.shorten(label.split(",")[0], 20, placeholder="…") for label in labels]
    ax.set_yticks(range(len(labels)), names, parse_math=False, fontsize=12)
    ax.set_ylim(rows[-1], rows[0])
