"""What every kind of input offers, so that the rest of the package need not ask which it has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.audio.reading import READER_VERSION, SUFFIXES
from aac_helpers.corpora.corpus import Clip
from aac_helpers.corpora.identity import Identity
from aac_helpers.errors import AacError
from aac_helpers.events.tagger import Tagger, Tags
from aac_helpers.store.arrays import Arrays, cached_arrays
from aac_helpers.store.cache import cache_folder


@dataclass(frozen=True, eq=False)
class Kept:
    """In place of a clip's audio: its arrays for the input of this `name`, from `keep_features`."""

    name: str
    features: Sequence[Floats]
    number: int
    identity: Identity

    def render(self) -> Floats:
        raise AacError(
            "Only this clip's features were kept, for one kind of model, and not its audio. "
            "Use the original corpus, or call keep_features with this preset and tagger."
        )


class Input(ABC):
    """Turns audio, or a corpus's clips, into the (steps, values) arrays that an encoder reads.

    kind: its name in a saved model, and in `Architecture.reads`.
    takes: the argument of `train` that names the pretrained model in front of it, if there is one.
    has_frames: whether a clip is hundreds of steps, and not a few.
    settings: a dataclass, which is saved with the model. Its `width` is the values in a step.
    """

    kind: ClassVar[str]
    title: ClassVar[str]
    takes: ClassVar[str] = ""
    has_frames: ClassVar[bool] = True
    suffixes: ClassVar[frozenset[str]] = SUFFIXES

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @classmethod
    @abstractmethod
    def new(cls, pretrained: Any) -> "Input":
        """The input of a new model."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The name of its cache entry. It differs whenever the arrays would."""

    @property
    @abstractmethod
    def sample_rate(self) -> int:
        """The rate of the audio that `of_audio` is given."""

    @abstractmethod
    def of_audio(self, audio: Floats) -> Floats:
        """The array for mono samples at `sample_rate`."""

    def of_clips(self, clips: Sequence[Clip]) -> Sequence[Floats]:
        """Each clip's array, which stays on disk until it is used. No caption is ever read."""
        sources = [clip.source for clip in clips]
        if all(isinstance(one, Kept) and one.name == self.name for one in sources):
            return Arrays(sources, lambda kept: kept.features[kept.number])
        return self._computed(clips)

    def _computed(self, clips: Sequence[Clip]) -> Sequence[Floats]:
        title = self.title[0].upper() + self.title[1:]
        return cached_arrays(self._of_clip, clips, Clip.source_hash, self._cache(), title)

    def _of_clip(self, clip: Clip) -> Floats:
        return self.of_audio(clip.audio(sample_rate=self.sample_rate))

    def _cache(self) -> Path:
        return cache_folder("features", f"{self.name}-{READER_VERSION}")

    def of_tags(self, tags: Tags, style: str = "detailed") -> Floats:
        """The array for what a tagger heard."""
        raise AacError(f"This model reads {self.title}, not a tagger's output.")

    def files_for(self, clips: Sequence[Clip]) -> list[Clip]:
        """The clips with `.npy` files as their sources, if it reads those in place of audio."""
        return []

    # The pretrained model in front of it.

    @classmethod
    def choose(cls, **given: Any) -> Any:
        """Of a `tagger` and `features`, the one that it takes. The other is refused."""
        for name, preset in (("tagger", "events"), ("features", "embeddings")):
            if given.get(name) and name != cls.takes:
                raise AacError(
                    f"This model reads {cls.title}, so it takes no {name}. Leave that out, or "
                    f"use the {preset} preset, with its own encoder or yours."
                )
        return given.get(cls.takes)

    def using(self, pretrained: Any) -> "Input":
        """The same input with this pretrained model. With None, it finds its own if it can."""
        return self

    @property
    def tagger(self) -> Tagger | None:
        return None

    def accepts(self, tagger: Tagger) -> bool:
        """Whether it can read this tagger's output."""
        return False

    @property
    def fingerprint(self) -> str:
        """What a training run records, so that it never resumes behind another model."""
        return ""

    def has_fingerprint(self, recorded: str) -> bool:
        return recorded == self.fingerprint

    # What training asks of it.

    def fitted_to(self, clips: Sequence[Clip]) -> "Input":
        """The same input, with any settings that follow from the clips that it is to learn from."""
        return self

    @property
    def encoder_options(self) -> dict[str, int]:
        """Facts that a new encoder is given, if it has arguments of these names."""
        return {}

    @property
    def limit(self) -> tuple[float, str]:
        """The most steps in a clip to train on, and that limit in words."""
        return np.inf, ""

    def augment(self, array: Floats, rng: np.random.Generator) -> Floats:
        """A random change that leaves the clip's captions true."""
        return array
