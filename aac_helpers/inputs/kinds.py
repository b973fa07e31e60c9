"""The kinds of input, by the names that saved models and `Architecture.reads` give them."""

from typing import Any

from aac_helpers.audio.features import LogMelSettings
from aac_helpers.inputs.base import Input
from aac_helpers.inputs.embeddings import EmbeddingInput, EmbeddingSettings
from aac_helpers.inputs.labels import LabelInput, LabelSettings
from aac_helpers.inputs.log_mels import LogMelInput
from aac_helpers.inputs.tags import TagInput, TagSettings

_BY_SETTINGS: dict[type, type[Input]] = {
    LogMelSettings: LogMelInput,
    TagSettings: TagInput,
    LabelSettings: LabelInput,
    EmbeddingSettings: EmbeddingInput,
}
INPUTS = {one.kind: one for one in _BY_SETTINGS.values()}
SETTINGS = {one.kind: settings for settings, one in _BY_SETTINGS.items()}


def as_input(features: Any) -> Input:
    """An `Input`, from itself or from its settings."""
    return features if isinstance(features, Input) else _BY_SETTINGS[type(features)](features)
