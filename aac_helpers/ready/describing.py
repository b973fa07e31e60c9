"""From a recording of any length to its caption and events, window by window."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.features import LogMelSettings
from aac_helpers.audio.reading import resample, stream_audio, to_mono
from aac_helpers.audio.windows import checked_chunks, is_silent, windows
from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.decoding import Decoding
from aac_helpers.captioning.saving import READY_MODEL, load_captioner
from aac_helpers.errors import AacError, check_choice
from aac_helpers.events.loading import TaggerChoice, chosen_tagger
from aac_helpers.events.tagger import Tagger, Tags
from aac_helpers.progress import map_in_threads, progress_bar
from aac_helpers.ready.writer import DECODING, CaptionWriter, PlainWriter, is_ready

WINDOW_SECONDS, SLACK_SECONDS = 30, 5
SUBTITLE_SECONDS = 10
SILENCE = {"detailed": "there is nothing to hear but silence", "brief": "silence"}

_FILES_PER_ROUND = 64
_SCRAP_SECONDS = 0.5

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Description:
    """A caption, the events behind it (likeliest first), and the seconds that it covers.

    A recording of several windows (by default, one of over 35 s) also has a segment for each.
    """

    caption: str
    events: dict[str, float]
    start: float
    end: float
    segments: tuple["Description", ...] = ()


@dataclass(frozen=True)
class Window:
    """All that is kept of some audio: its tags, a log-Mel model's caption, or None for silence."""

    start: float
    end: float
    heard: Tags | str | None


class Describer:
    """A tagger and a model, loaded once, for captioning many recordings.

    `model` is a `Captioner` or a saved model's folder; the default is the ready captioner. A model
    that reads log-Mels needs no tagger, has one style, and reports no events.
    """

    def __init__(
        self, tagger: TaggerChoice = None, model: Captioner | PathLike | None = None
    ) -> None:
        # A copy shares the weights, and leaves the caller's model with the tagger that it had.
        self.captioner = (
            copy(model) if isinstance(model, Captioner) else load_captioner(model or READY_MODEL)
        )
        self.tagger: Tagger | None = None
        self._keras_in_use = Lock()
        self._warm = False
        if isinstance(self.captioner.features, LogMelSettings):
            self._rate = self.captioner.features.sample_rate
        else:
            self.tagger = self.captioner.use_tagger(tagger) if tagger else self.captioner.tagger
            kind = CaptionWriter if is_ready(self.captioner) else PlainWriter
            self.writer = kind(self.captioner)
            self._rate = self.tagger.heard_rate

    def describe(
        self,
        audio: PathLike | ArrayLike,
        *,
        sample_rate: int = SAMPLE_RATE,
        style: str = "detailed",
        window_seconds: float = WINDOW_SECONDS,
    ) -> Description:
        """Describe one file, or an array of samples at `sample_rate`."""
        _check(style, window_seconds)
        return self.write([self.listen(audio, sample_rate, window_seconds)], style)[0]

    def describe_files(
        self,
        paths: Sequence[PathLike],
        *,
        style: str = "detailed",
        window_seconds: float = WINDOW_SECONDS,
    ) -> Iterator[Description | AacError]:
        """Describe files in order, several at a time. A bad file yields its error."""
        _check(style, window_seconds)

        def listen(path: PathLike) -> list[Window] | AacError:
            try:
                return self.listen(path, window_seconds=window_seconds)
            except AacError as error:
                return error

        with progress_bar(None, "Captioning", total=len(paths), unit="file") as bar:
            for start in range(0, len(paths), _FILES_PER_ROUND):
                heard = map_in_threads(listen, paths[start : start + _FILES_PER_ROUND], "Listening")
                good = iter(self.write([x for x in heard if isinstance(x, list)], style))
                bar.clear()
                yield from (one if isinstance(one, AacError) else next(good) for one in heard)
                bar.update(len(heard))

    def stream(
        self,
        chunks: Iterable[ArrayLike],
        *,
        sample_rate: int = SAMPLE_RATE,
        style: str = "detailed",
        window_seconds: float = SUBTITLE_SECONDS,
    ) -> Iterator[Description]:
        """Describe each window of live audio as soon as its last sample has come.

        Chunks are (samples,) or (samples, channels), and their sizes do not affect the captions.
        What is left at the end is described too, unless it is a scrap of under half a second.
        """
        _check(style, window_seconds)
        if not (length := round(window_seconds * sample_rate)) > 0:
            raise AacError(f"The sample rate must be above 0, not {sample_rate}.")
        if not self._warm:  # the first caption is slow, so it had better not be a live one
            self.describe(np.sin(np.arange(SAMPLE_RATE)), style=style)
            self._warm = True
        # Windows are cut first and resampled after, since a resampler would hold samples back.
        heard = self._hear(windows(checked_chunks(chunks), length, 0), sample_rate)
        kept = (one for one in heard if not one.start or one.end - one.start >= _SCRAP_SECONDS)
        return (self.write([[one]], style)[0] for one in kept)

    def listen(
        self,
        audio: PathLike | ArrayLike,
        sample_rate: int = SAMPLE_RATE,
        window_seconds: float = WINDOW_SECONDS,
        decoding: Decoding | None = None,
    ) -> list[Window]:
        """The first half of `describe`: all the work that needs the audio."""
        if isinstance(audio, str | os.PathLike):
            blocks: Iterable[Floats] = stream_audio(audio, sample_rate=self._rate)
        else:
            blocks = [resample(to_mono(audio), sample_rate, self._rate)]
        length = round(window_seconds * self._rate)
        cut = windows(blocks, length, round(length * SLACK_SECONDS / WINDOW_SECONDS))
        return list(self._hear(cut, self._rate, decoding)) or [Window(0.0, 0.0, None)]

    def write(
        self, recordings: list[list[Window]], style: str, decoding: Decoding | None = None
    ) -> list[Description]:
        """The second half, for many recordings at once. `decoding` replaces the model's own."""
        plans = [[as_one_window(some), *some] if len(some) > 1 else some for some in recordings]
        tags = [one.heard for plan in plans for one in plan if isinstance(one.heard, Tags)]
        if tags and decoding:
            written = iter(self.captioner.caption_tags(tags, decoding, style=style))
        else:
            written = iter(self.writer.from_tags(tags, style=style) if tags else [])

        def describe(window: Window) -> Description:
            if isinstance(window.heard, Tags):
                caption, events = next(written), self.writer.events(window.heard)
            elif window.heard is None:
                caption, events = SILENCE[style], {"Silence": 1.0}
            else:
                caption, events = window.heard, {}
            return Description(f"{caption.capitalize()}.", events, window.start, window.end)

        described = [[describe(window) for window in plan] for plan in plans]
        return [replace(whole, segments=tuple(segments)) for whole, *segments in described]

    def _hear(
        self, cut: Iterable[Floats], rate: int, decoding: Decoding | None = None
    ) -> Iterator[Window]:
        done = 0
        for samples in cut:
            audio = resample(to_mono(samples), rate, self._rate)
            heard: Tags | str | None
            if not len(audio) or is_silent(audio, self._rate):
                heard = None
            elif self.tagger:
                heard = self.tagger.tag(audio, sample_rate=self._rate)
            else:
                with self._keras_in_use:
                    heard = self.captioner.caption(audio, sample_rate=self._rate, decoding=decoding)
            yield Window(done / rate, (done + len(samples)) / rate, heard)
            done += len(samples)


def _check(style: str, window_seconds: float) -> None:
    check_choice("style", style, DECODING)
    if not 1 <= window_seconds <= WINDOW_SECONDS:
        raise AacError(f"A window must last from 1 to {WINDOW_SECONDS} s, not {window_seconds}.")


def as_one_window(parts: list[Window]) -> Window:
    """A long recording as one window: its mean probabilities, or its commonest caption."""
    tags = [part.heard for part in parts if isinstance(part.heard, Tags)]
    if not tags:
        captions = Counter(part.heard for part in parts if isinstance(part.heard, str))
        return Window(0.0, parts[-1].end, max(captions, key=captions.__getitem__, default=None))
    timeline = np.stack([one.probabilities for one in tags])
    by_part = np.stack([one.embedding for one in tags])
    edges = np.linspace(0, parts[-1].end, len(tags) + 1)
    whole = Tags(tags[0].labels, timeline.mean(0), timeline, edges, by_part.mean(0), by_part)
    return Window(0.0, parts[-1].end, whole)


def describe(
    audio: PathLike | ArrayLike,
    *,
    sample_rate: int = SAMPLE_RATE,
    style: str = "detailed",
    tagger: TaggerChoice = None,
) -> Description:
    """Describe a file, or an array at `sample_rate`, with the ready captioner.

    `style` is `detailed` or `brief`. `tagger` is as for `load_tagger`, and stays loaded.
    """
    return _ready_describer(tagger).describe(audio, sample_rate=sample_rate, style=style)


def caption(
    audio: PathLike | ArrayLike,
    *,
    sample_rate: int = SAMPLE_RATE,
    style: str = "detailed",
    tagger: TaggerChoice = None,
) -> str:
    """The caption of `describe`, on its own."""
    return describe(audio, sample_rate=sample_rate, style=style, tagger=tagger).caption


def stream_captions(
    chunks: Iterable[ArrayLike],
    *,
    sample_rate: int = SAMPLE_RATE,
    style: str = "detailed",
    tagger: TaggerChoice = None,
    window_seconds: float = SUBTITLE_SECONDS,
) -> Iterator[Description]:
    """Timed captions of live audio, from the ready captioner: see `Describer.stream`."""
    return _ready_describer(tagger).stream(
        chunks, sample_rate=sample_rate, style=style, window_seconds=window_seconds
    )


def _ready_describer(tagger: TaggerChoice) -> Describer:
    choice = chosen_tagger(tagger) if isinstance(tagger, str | os.PathLike | None) else tagger
    return _loaded_describer(choice)


_loaded_describer: Callable[..., Describer] = lru_cache(maxsize=2)(Describer)
