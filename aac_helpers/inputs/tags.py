"""A tagger's whole output as the input of a captioner, for training on audio."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.corpora.corpus import Clip
from aac_helpers.errors import AacError
from aac_helpers.events.loading import PUBLISHED, TaggerChoice, likely_taggers, load_tagger
from aac_helpers.events.tagger import Tagger, Tags
from aac_helpers.inputs.base import Input
from aac_helpers.store.arrays import Arrays

# In its `name`: raise it when a change to `Tagger.tag` or `tag_rows` alters the values.
RECIPE_VERSION = 1

_CHOICES_BY_NAME = {"PANNs Cnn14": "panns", "built-in tagger": "builtin"} | {
    n: n for n in PUBLISHED
}


@dataclass(frozen=True, kw_only=True)
class TagSettings:
    """The tagger that a model learnt from, with its numbers of classes and of values in all."""

    tagger: str
    fingerprint: str
    classes: int
    width: int
    source: str = ""

    @classmethod
    def of(cls, tagger: Tagger) -> "TagSettings":
        return cls(
            tagger=tagger.name,
            fingerprint=tagger.fingerprint,
            classes=len(tagger.labels),
            width=sum(map(len, tagger.predict(np.zeros(tagger.sample_rate, np.float32)))),
            source=tagger.source,
        )


class TagInput(Input):
    """A row for the whole clip, and one for each step: see `tag_rows`."""

    kind, title, takes, has_frames = "tags", "tags", "tagger", False

    def __init__(self, settings: Any, tagger: Tagger | None = None) -> None:
        self.settings, self._tagger = settings, tagger

    @classmethod
    def new(cls, pretrained: TaggerChoice) -> "TagInput":
        tagger = load_tagger(pretrained)
        return TagInput(TagSettings.of(tagger), tagger)

    @property
    def name(self) -> str:
        return f"tags-{RECIPE_VERSION}-{self.fingerprint[:8]}"

    @property
    def sample_rate(self) -> int:
        return self.tagger.heard_rate

    def of_audio(self, audio: Floats) -> Floats:
        return self.of_tags(self.tagger.hear(audio, self.sample_rate))

    def of_tags(self, tags: Tags, style: str = "detailed") -> Floats:
        return tag_rows(tags)

    @property
    def encoder_options(self) -> dict[str, int]:
        return {"classes": self.settings.classes}

    @property
    def tagger(self) -> Tagger:
        """It is found at first use, so that a model opens without it."""
        self._tagger = self._tagger or self._own_tagger()
        return self._tagger

    @property
    def fingerprint(self) -> str:
        return self.tagger.fingerprint

    def has_fingerprint(self, recorded: str) -> bool:
        return self.tagger.has_fingerprint(recorded)

    def using(self, pretrained: TaggerChoice) -> "TagInput":
        tagger = load_tagger(pretrained) if pretrained else self._own_tagger()
        if not self.accepts(tagger):
            raise self._not_its_tagger(f"these are other weights ({tagger.name})")
        return type(self)(self.settings, tagger)

    def fitted_to(self, clips: Sequence[Clip]) -> "TagInput":
        return type(self)(replace(self.settings, source=self.tagger.source), self.tagger)

    def accepts(self, tagger: Tagger) -> bool:
        """One tagger's embedding means nothing to a model that learnt from another's."""
        return tagger.has_fingerprint(self.settings.fingerprint)

    def _own_tagger(self) -> Tagger:
        """The one that it learnt from: on this machine, or where it was, or as it is published."""
        published = _CHOICES_BY_NAME.get(self.settings.tagger)
        for tagger in likely_taggers(self.settings.source, last_resort=published):
            if self.accepts(tagger):
                return tagger
        raise self._not_its_tagger("it cannot be found")

    def _not_its_tagger(self, why: str) -> AacError:
        name, source = self.settings.tagger, self.settings.source
        which = name if source in ("", name) else f"{name} ({source})"
        return AacError(
            f"This model learnt from the tagger {which}, and {why}. "
            "Name that tagger with --tagger or AAC_TAGGER."
        )


def tag_rows(tags: Tags) -> Floats:
    """Probabilities, then the embedding: a row for the whole clip, then a row for each step."""
    by_step = tags.step_embeddings
    if by_step is None:
        by_step = np.tile(tags.embedding, (len(tags.timeline), 1))
    rows = np.block([[tags.probabilities, tags.embedding], [tags.timeline, by_step]])
    return rows.astype(np.float16)


def rows_to_tags(rows: Floats, labels: tuple[str, ...]) -> Tags:
    """Undo `tag_rows`, with `edges` that count steps, not seconds."""
    chances, embeddings = np.split(rows.astype(np.float32), [len(labels)], axis=1)
    edges = np.arange(len(rows), dtype=float)
    return Tags(labels, chances[0], chances[1:], edges, embeddings[0], embeddings[1:])


def tags_of(clips: Sequence[Clip], tagger: Tagger) -> Sequence[Tags]:
    """What a tagger hears in each clip, from the cache or from kept features."""
    rows = TagInput.new(tagger).of_clips(clips)
    return Arrays(rows, lambda one: rows_to_tags(one, tagger.labels))
