"""The semantic metric's designs on held-out pairs, and its detector on held-out captions."""

from itertools import chain, product

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.corpora.clotho import clotho_captions
from aac_helpers.metrics.corruptions import FAULTS, Corrupter
from aac_helpers.metrics.fluency import fault_probabilities
from aac_helpers.metrics.semantic import above_zero
from aac_helpers.text.sbert import SIZE, sentence_vectors
from aac_helpers.text.vocabulary import plain
from benchmarks._held_out_pairs import held_out_pairs

POOLS = {"mean": np.mean, "max": np.max, "both": lambda found: (found.mean() + found.max()) / 2}
STRENGTHS = (0, 0.3, 0.5, 0.7, 0.9)


def designs() -> dict[str, dict[str, float]]:
    """Each design's share of right answers by kind of pair."""
    pairs = held_out_pairs()
    candidates = [pair.better for pair in pairs] + [pair.worse for pair in pairs]
    references = [pair.better_references for pair in pairs] * 2
    texts = list({*candidates, *chain.from_iterable(references)})
    faults, kinds = fault_probabilities(candidates), np.array([pair.kind for pair in pairs])

    rows = {}
    for space, vectors in _spaces(texts).items():
        unit = dict(zip(texts, vectors / np.linalg.norm(vectors, axis=1)[:, None], strict=True))
        cosines = [
            np.array([unit[one] @ unit[reference] for reference in some])
            for one, some in zip(candidates, references, strict=True)
        ]
        for pool in POOLS:
            similarity = above_zero(np.array([POOLS[pool](found) for found in cosines]))
            for strength, power in product(STRENGTHS, (1, 2)):
                better, worse = np.split(similarity * (1 - strength * faults**power), 2)
                rows[f"{space}, {pool}, 1 - {strength} p^{power}"] = {
                    kind: (better > worse)[kinds == kind].mean() for kind in np.unique(kinds)
                }
    return rows


def _spaces(texts: list[str]) -> dict[str, Floats]:
    training = chain.from_iterable(clotho_captions("train").values())
    clips = sentence_vectors(map(plain, training)).reshape(-1, 5, SIZE)
    vectors = sentence_vectors(map(plain, texts))
    centred = vectors - clips.mean(axis=(0, 1))
    # Whitening shrinks the directions in which one clip's captions differ from each other.
    spread, axes = np.linalg.eigh(np.cov((clips - clips.mean(axis=1)[:, None]).reshape(-1, SIZE).T))
    whitened = centred @ axes / np.sqrt(spread + 3 * spread.mean())
    return {"plain": vectors, "centred": centred, "whitened": whitened}


def detections() -> dict[str, float]:
    """The share of validation captions that the detector flags, as written and with each fault."""
    corrupter = Corrupter(chain.from_iterable(clotho_captions("train").values()), seed=2)
    clean = [plain(c) for five in clotho_captions("validation").values() for c in five]
    groups = {"as written": clean} | {
        fault: [broken for one in clean if (broken := corrupter.corrupt(one, fault)) != one]
        for fault in FAULTS
    }
    return {name: (fault_probabilities(some) > 0.5).mean() for name, some in groups.items()}


def main() -> None:
    rows = designs()
    means = {name: np.mean(list(row.values())) for name, row in rows.items()}
    print("design", "mean", *next(iter(rows.values())), sep=" | ")
    for name in sorted(means, key=means.__getitem__, reverse=True):
        print(name, *(f"{share:.1%}" for share in (means[name], *rows[name].values())), sep=" | ")
    for name, share in detections().items():
        print(f"Flagged, {name}: {share:.1%}")


if __name__ == "__main__":
    main()
