"""pycocoevalcap's BLEU, with the counting apart from the formula.

Papineni et al. (2002), "BLEU: a method for automatic evaluation of machine translation".

    BLEU-N = min(1, exp(1 - r / c)) * (p_1 * ... * p_N) ** (1 / N)

p_n is the share of the candidates' n-grams that a reference has, c is the candidates' length, and r
is that of the references that are closest to it.
"""

from collections.abc import Sequence

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import BleuScorer, cook_refs, cook_test

from aac_helpers.arrays import Floats


def bleu_counts(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Floats:
    """Per tokenised clip: its length, the closest reference's, 1- to 4-grams written and right."""
    pairs = zip(candidates, references, strict=True)
    clips = [cook_test(candidate, cook_refs(some), eff="closest") for candidate, some in pairs]
    return np.array([[c["testlen"], c["reflen"], *c["guess"], *c["correct"]] for c in clips], float)


def bleu_formula(order: int, rows: Floats) -> Floats:
    """BLEU-`order` of each row of counts."""
    scorer = BleuScorer()
    scorer.ctest = [
        {"testlen": row[0], "reflen": [row[1]], "guess": row[2:6], "correct": row[6:]}
        for row in rows.tolist()
    ]
    return np.array(scorer.compute_score(option="closest")[1][order - 1])
