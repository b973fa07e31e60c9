"""How often each metric agrees with people's votes on Clotho-Eval."""

from collections import Counter
from itertools import chain

import numpy as np

from aac_helpers.errors import AacError
from aac_helpers.metrics.agreement import PAIR_KINDS, agreement, clip_interval, voted_pairs
from aac_helpers.metrics.semantic import semantic_parts
from aac_helpers.text.sbert import sentence_vectors

CLASSIC = ("bleu_1", "bleu_4", "rouge_l", "cider_d", "meteor")


def sbert_similarity(candidates, references):
    """The plain baseline: each candidate's mean cosine with its references, all as written."""
    texts = list(dict.fromkeys(chain(candidates, *references)))
    unit = dict(zip(texts, sentence_vectors(texts), strict=True))
    pairs = zip(candidates, references, strict=True)
    return [np.mean([unit[one] @ unit[other] for other in some]) for one, some in pairs]


def main() -> None:
    pairs = voted_pairs()
    metrics = {name: name for name in CLASSIC} | {
        "plain S-BERT": sbert_similarity,
        "semantic, no penalty": lambda *texts: semantic_parts(*texts).similarity,
        "semantic": "semantic",
    }
    sizes = Counter(pair.kind for pair in pairs)
    kinds = (f"{kind} ({sizes[kind]})" for kind in PAIR_KINDS)
    print("metric", *kinds, f"all ({len(pairs)})", "95% interval", sep=" | ")

    results = {}
    for name, metric in metrics.items():
        try:
            results[name] = found = agreement(metric, pairs)
        except AacError as error:
            print(f"{name} | missing: {error}")
            continue
        shares = (f"{share:.1%}" for share in (*found.by_kind.values(), found.overall))
        print(name, *shares, "{:.1%} to {:.1%}".format(*found.interval), sep=" | ")

    if "semantic" in results:
        gain = 1.0 * results["semantic"].per_pair - results["plain S-BERT"].per_pair
        low, high = clip_interval(gain, pairs)
        print(f"Gain over plain S-BERT: {gain.mean():+.1%} ({low:+.1%} to {high:+.1%})")


if __name__ == "__main__":
    main()
