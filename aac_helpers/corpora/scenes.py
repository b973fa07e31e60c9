"""Scenes: one to three sounds over a background, with true event times and generated captions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np
import scipy.fft
import soxr

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.corpora.corpus import Clip, Corpus, Event
from aac_helpers.corpora.grammar import scene_captions
from aac_helpers.corpora.recordings import Recording, esc10_recordings, synthesised_recordings
from aac_helpers.corpora.sound_classes import ESC10_CLASSES, SYNTHESISED_CLASSES, SoundClass
from aac_helpers.errors import AacError

SCENE_SECONDS = (6.0, 10.0)
OVERLAP_SHARE = 1 / 3  # of the scenes with several events
LEVEL_SPREAD_DB = 10.0
BACKGROUND_BELOW_DB = (15.0, 30.0)
HELD_OUT_SCENES = {"validation": 300, "test": 402}

# Training sounds play up to this much faster or slower, so that few recordings seem like many.
_TRAINING_SPEED_RANGE = 1.35
_FADE = np.linspace(0, 1, SAMPLE_RATE // 200, dtype=np.float32)
_NOISE_SAMPLES = 1 << 20
_NOISE_SLOPES = (0.0, 0.5, 1.0, 1.5)  # power falls as 1 / f ** slope: 0 is white, 1 is pink


@dataclass(frozen=True)
class Excerpt:
    """An excerpt of a recording, as a scene plays it."""

    recording: Recording
    span: slice
    speed: float

    @property
    def samples(self) -> int:
        return int((self.span.stop - self.span.start) / self.speed)

    def render(self, level: float) -> Floats:
        sound = self.recording.audio[self.span]
        if self.speed != 1:
            sound = soxr.resample(sound, self.speed, 1, quality="QQ")[: self.samples]
        sound = sound - sound.mean()
        sound[: len(_FADE)] *= _FADE
        sound[-len(_FADE) :] *= _FADE[::-1]
        return sound * np.float32(10 ** (level / 20) / np.sqrt(sound @ sound / len(sound)))


@dataclass(frozen=True)
class Scene:
    """The recipe for a scene's audio. It takes a few bytes, and `render` a millisecond or two."""

    samples: int
    events: tuple[Event, ...]
    parts: tuple[Excerpt, ...]
    background_level: float
    background_slope: float
    background_offset: int

    def render(self) -> Floats:
        noise = _noise(self.background_slope)[self.background_offset :][: self.samples]
        audio = noise * np.float32(10 ** (self.background_level / 20))
        for event, part in zip(self.events, self.parts, strict=True):
            sound = part.render(event.level)
            start = round(event.start * SAMPLE_RATE)
            audio[start : start + len(sound)] += sound
        # A scene that would clip is turned down as a whole, which keeps its balance.
        audio /= max(1.0, float(np.abs(audio).max()))
        return audio


def synthesised_scenes(*, train_scenes: int = 3000, seed: int = 0) -> Corpus:
    """Scenes of the synthesiser's sounds. Nothing is downloaded."""
    name = "synthesised scenes, generated captions"
    corpus = scene_corpus(name, synthesised_recordings, SYNTHESISED_CLASSES, train_scenes, seed)
    corpus.address = "" if seed else "synthesised"
    return corpus


def esc10_scenes(*, train_scenes: int = 5000, seed: int = 0) -> Corpus:
    """Scenes of real ESC-10 recordings. No recording is in two splits."""
    name = "ESC-10 scenes, generated captions"
    corpus = scene_corpus(name, esc10_recordings, ESC10_CLASSES, train_scenes, seed)
    corpus.address = "" if seed else "esc10"
    return corpus


def scene_corpus(
    name: str,
    recordings_for: Callable[[str], Sequence[Recording]],
    classes: Mapping[str, SoundClass],
    train_scenes: int,
    seed: int,
) -> Corpus:
    """A corpus of scenes. The same seed gives the same scenes, however many are asked for."""
    if train_scenes < 1:
        raise AacError(f"train_scenes must be at least 1, not {train_scenes}.")

    def load_split(split: str) -> list[Clip]:
        recordings = recordings_for(split)
        by_kind = {kind: [one for one in recordings if one.kind == kind] for kind in classes}
        speed_range = _TRAINING_SPEED_RANGE if split == "train" else 1.0
        clips = []
        for number in range(HELD_OUT_SCENES.get(split, train_scenes)):
            random = Random(f"{seed} {split} {number}")
            kinds = random.sample(list(classes), k=number % 3 + 1)
            scene = plan_scene([random.choice(by_kind[k]) for k in kinds], random, speed_range)
            captions = scene_captions(scene.events, classes, random)
            clips.append(Clip(f"{split}-{number:04}", captions, scene, scene.events))
        return clips

    return Corpus(name, load_split, classes)


def plan_scene(recordings: Sequence[Recording], random: Random, speed_range: float = 1.0) -> Scene:
    """Lay one to three recordings out in time, in the order given, and choose their levels."""
    samples = round(random.uniform(*SCENE_SECONDS) * SAMPLE_RATE)
    moments = [[recording] for recording in recordings]
    if len(moments) > 1 and random.random() < OVERLAP_SHARE:
        first = random.randrange(len(moments) - 1)
        moments[first] += moments.pop(first + 1)

    slot = samples // len(moments)
    placed = [
        (number * slot + start, part)
        for number, together in enumerate(moments)
        for start, part in _fill_slot(together, slot, random, speed_range)
    ]
    ceiling = random.uniform(-26, -18)
    levels = [ceiling - random.uniform(0, LEVEL_SPREAD_DB) for _ in placed]
    events = tuple(
        Event(
            kind=part.recording.kind,
            start=start / SAMPLE_RATE,
            end=(start + part.samples) / SAMPLE_RATE,
            level=level,
            recording=part.recording.name,
        )
        for (start, part), level in zip(placed, levels, strict=True)
    )
    nearest, furthest = BACKGROUND_BELOW_DB
    return Scene(
        samples,
        events,
        tuple(part for _, part in placed),
        background_level=random.uniform(max(levels) - furthest, min(levels) - nearest),
        background_slope=random.choice(_NOISE_SLOPES),
        background_offset=random.randrange(_NOISE_SAMPLES - samples),
    )


def _fill_slot(
    recordings: Sequence[Recording], slot: int, random: Random, speed_range: float
) -> list[tuple[int, Excerpt]]:
    """Place one recording, or two that overlap, within `slot` samples."""
    parts = []
    for recording in recordings:
        speed = speed_range ** random.uniform(-1, 1)
        longest = int(slot * random.uniform(0.65, 0.95) * speed)
        parts.append(Excerpt(recording, recording.excerpt(longest, random), speed))
    delays, span = [0], parts[0].samples
    if len(parts) == 2:
        first, second = (part.samples for part in parts)
        # Any later, and less than half of the shorter would overlap, or the slot would overflow.
        delays.append(random.randrange(min(first - min(first, second) // 2, slot - second)))
        span = max(first, delays[1] + second)
    start = random.randint(0, slot - span)
    return [(start + delay, part) for delay, part in zip(delays, parts, strict=True)]


@cache
def _noise(slope: float) -> Floats:
    """A long stretch of coloured noise with an RMS of 1, for scenes to cut from."""
    white = np.random.default_rng(0).standard_normal(_NOISE_SAMPLES, dtype=np.float32)
    hertz = scipy.fft.rfftfreq(_NOISE_SAMPLES, 1 / SAMPLE_RATE)
    # Flat below 100 Hz, or inaudible rumble would take most of the level.
    noise = scipy.fft.irfft(scipy.fft.rfft(white) * np.maximum(hertz, 100) ** (-slope / 2))
    return np.asarray(noise / noise.std(), np.float32)
