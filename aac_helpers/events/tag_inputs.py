"""A tagger's whole output as the input of a captioner, for training on audio."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio.feature_cache import content_hash
from aac_helpers.audio.reading import READER_VERSION
from aac_helpers.corpora.corpus import Clip
from aac_helpers.disk_arrays import cached_arrays
from aac_helpers.errors import AacError
from aac_helpers.events.loading import PUBLISHED, likely_taggers
from aac_helpers.events.tagger import Tagger, Tags
from aac_helpers.storage import cache_folder

# Part of every key: raise it when a change to `Tagger.tag` or `tag_rows` alters the values.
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

    def find(self) -> Tagger:
        """That tagger: on this machine, or where it was, or else as it is published."""
        for tagger in likely_taggers(self.source, last_resort=_CHOICES_BY_NAME.get(self.tagger)):
            if tagger.has_fingerprint(self.fingerprint):
                return tagger
        raise self._not_it("it cannot be found")

    def check(self, tagger: Tagger) -> None:
        """One tagger's embedding means nothing to a model that learnt from another's."""
        if not tagger.has_fingerprint(self.fingerprint):
            raise self._not_it(f"these are other weights ({tagger.name})")

    def _not_it(self, why: str) -> AacError:
        which = (
            self.tagger if self.source in ("", self.tagger) else f"{self.tagger} ({self.source})"
        )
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


def tag_clips(clips: Sequence[Clip], tagger: Tagger) -> Sequence[Floats]:
    """Each clip's `tag_rows`, computed once and kept in the cache under a hash of its audio."""

    def key(clip: Clip) -> str:
        if isinstance(clip.source, Path):
            return content_hash(clip.source)
        return xxhash.xxh3_128_hexdigest(clip.source.render().tobytes())

    def compute(clip: Clip) -> Floats:
        rate = tagger.heard_rate
        return tag_rows(tagger.tag(clip.audio(sample_rate=rate), sample_rate=rate))

    folder = cache_folder("tags", f"{RECIPE_VERSION}-{READER_VERSION}-{tagger.fingerprint}")
    return cached_arrays(compute, clips, key, folder, "Tagging")
