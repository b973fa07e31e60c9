"""From clips to what an encoder reads: log-Mels, or a tagger's output."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.audio import feature_cache
from aac_helpers.audio.features import LogMelSettings
from aac_helpers.corpora.corpus import Clip, log_mels
from aac_helpers.corpora.identity import Identity
from aac_helpers.disk_arrays import DiskArrays
from aac_helpers.errors import AacError
from aac_helpers.events import tag_inputs
from aac_helpers.events.loading import TaggerChoice
from aac_helpers.events.tagger import Tagger

FrontEnd = LogMelSettings | Tagger


@dataclass(frozen=True, eq=False)
class Kept:
    """In place of a clip's audio: its features, which `keep_features` has put by."""

    front_end: str
    features: Sequence[Floats]
    number: int
    identity: Identity

    def render(self) -> Floats:
        raise AacError(
            "Only this clip's features were kept, for one kind of model, and not its audio. "
            "Use the original corpus, or call keep_features with this preset and tagger."
        )


def check_takes_tagger(reads: str, tagger: TaggerChoice) -> None:
    """Refuse a tagger that would be ignored. A loaded one may be passed to any model."""
    if reads == "log-mel" and isinstance(tagger, str | os.PathLike):
        raise AacError("This model reads log-Mels and takes no --tagger. The events preset does.")


def name_of(front_end: FrontEnd) -> str:
    """A short name that differs whenever the features would."""
    if isinstance(front_end, LogMelSettings):
        settings = xxhash.xxh3_64_hexdigest(str(front_end).encode())
        return f"log-mel-{feature_cache.RECIPE_VERSION}-{settings[:8]}"
    return f"tags-{tag_inputs.RECIPE_VERSION}-{front_end.fingerprint[:8]}"


def features_of(clips: Sequence[Clip], front_end: FrontEnd) -> Sequence[Floats]:
    """Each clip's (steps, values) array. Nothing of a clip is read but its `source`."""
    sources = [clip.source for clip in clips]
    if all(isinstance(one, Kept) and one.front_end == name_of(front_end) for one in sources):
        return DiskArrays(sources, lambda kept: kept.features[kept.number])
    if isinstance(front_end, LogMelSettings):
        return log_mels(clips, front_end)
    return tag_inputs.tag_clips(clips, front_end)
