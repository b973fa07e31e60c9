"""Whether a caption means what its references mean, less a penalty if it stutters or is broken.

It follows FENSE: Zhou et al. (2022), "Can audio captions be evaluated with image caption metrics?".

    semantic = (mean cosine + best cosine) / 2 * (1 - 0.5 * the probability of a fault)

The cosines are of S-BERT vectors, from the candidate to each reference.

docs/semantic-metric.md says how the settings were chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.metrics.checking import check_candidates, check_references
from aac_helpers.metrics.fluency import fault_probabilities, learnt_arrays
from aac_helpers.metrics.language import check_english
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import plain

PENALTY = 0.5


@dataclass(frozen=True)
class SemanticParts:
    """For each clip, from 0 to 1: how near the meaning is, and how likely a fault is."""

    similarity: Floats
    fault_probability: Floats

    @property
    def scores(self) -> Floats:
        return self.similarity * (1 - PENALTY * self.fault_probability)


def semantic_scores(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Floats:
    """Score one candidate per clip, from 0 to 1. A caption without words scores 0."""
    return semantic_parts(candidates, references).scores


def semantic_parts(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> SemanticParts:
    """The two things that `semantic_scores` is made of."""
    check_references(references)
    check_candidates(candidates, len(references))
    check_english(references)
    texts = [plain(one) for one in candidates]
    wanted = [[plain(one) for one in some] for some in references]
    # All captions of sound are somewhat alike. Without the average one, what differs stands out.
    cosines = _cosines(texts, wanted, centre=learnt_arrays()["centre"])
    # People hear different things, so matching one of them well counts as much as matching all.
    pooled = np.array([(found.mean() + found.max()) / 2 for found in cosines], float)
    similarity = np.where([bool(text) for text in texts], above_zero(pooled), 0)
    return SemanticParts(similarity, fault_probabilities(texts))


def above_zero(cosines: Floats) -> Floats:
    """Bend negative values up to just above 0. Unlike clipping, this keeps them in order."""
    return np.minimum(np.logaddexp(0, 20 * cosines) / 20, 1)


def _cosines(
    candidates: Sequence[str], references: Sequence[Sequence[str]], centre: Floats
) -> list[Floats]:
    texts = list(dict.fromkeys(chain(candidates, *references)))
    vectors = sentence_vectors(texts) - centre
    unit = dict(zip(texts, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    return [
        np.array([unit[one] @ unit[reference] for reference in some])
        for one, some in zip(candidates, references, strict=True)
    ]
