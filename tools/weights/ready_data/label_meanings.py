"""What AudioSet's labels mean in words: their synonyms and their S-BERT vectors."""

import re
from collections.abc import Sequence

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.corpora.audioset import audioset_descriptions
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import plain


def synonyms(label: str) -> list[str]:
    """`Police car (siren)` gives ["police car"], and `Waves, surf` gives ["waves", "surf"]."""
    parts = (plain(part) for part in re.sub(r"\(.*\)", "", label).split(","))
    return [part for part in parts if part and part != "etc"]


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def label_vectors(labels: Sequence[str]) -> Floats:
    """Each label's name, with its description to tell a water tap from a light knock."""
    descriptions = audioset_descriptions()
    named = sentence_vectors(label.lower() for label in labels)
    return unit(named + 0.7 * sentence_vectors(descriptions[label] for label in labels))
