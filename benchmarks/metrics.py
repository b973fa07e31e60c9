"""The metrics beside pycocoevalcap's, on CoNeTTE's captions of Clotho's evaluation split.

AAC_TEST_DATA=FOLDER python -m benchmarks.metrics
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor

from aac_helpers.metrics.ceiling import ceiling_scores
from aac_helpers.metrics.cider import CiderD
from aac_helpers.metrics.floor import floor_scores
from aac_helpers.metrics.meteor import stop_meteor
from aac_helpers.metrics.scoring import score
from aac_helpers.metrics.tokens import scoring_tokens
from aac_helpers.metrics.uncertainty import bootstrap_intervals
from tests.coco import (
    NAMES,
    all_clotho_captions,
    clotho,
    coco_inputs,
    coco_scores,
    conette,
    java_tokens,
)


def seconds(
    work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return float(np.median(times))


def main() -> None:
    data = Path(os.environ["AAC_TEST_DATA"])
    candidates, references, published = conette(data)
    wanted, written = coco_inputs(candidates, references)

    captions = all_clotho_captions(data)
    pairs = zip(captions, java_tokens(captions), strict=True)
    same = sum(" ".join(scoring_tokens(caption)) == java for caption, java in pairs)
    print(f"Tokens equal the Java tokenizer's on {same:,} of {len(captions):,} captions")

    scorer = CiderD(references)
    for title, clock in (("wall", time.perf_counter), ("CPU", time.process_time)):
        new = seconds(lambda: scorer.score(candidates), 25, clock)
        old = seconds(lambda: Cider().compute_score(wanted, written), 3, clock)
        print(f"CIDEr-D, {title} time: {new:.4f} s, pycocoevalcap {old:.3f} s, {old / new:.1f}x")

    stop_meteor()
    old = seconds(lambda: Meteor().compute_score(wanted, written))
    first = seconds(lambda: score(candidates, references, metrics=["meteor"]))
    second = seconds(lambda: score(candidates, references, metrics=["meteor"]))
    print(
        f"METEOR, wall time: second call {second:.2f} s, first {first:.2f} s "
        f"({first / second:.1f}x), fresh pycocoevalcap {old:.2f} s ({old / second:.1f}x)"
    )

    ours, theirs = score(candidates, references, metrics=NAMES), coco_scores(wanted, written)
    intervals = bootstrap_intervals(ours)
    floor = floor_scores(list(clotho(data, "development").values()), references, metrics=NAMES)
    ceiling = ceiling_scores(references, metrics=NAMES)
    print("metric    ours      published gap      worst clip gap  95% interval  floor  ceiling")
    for name, value in ours.measured.items():
        worst = abs(ours.per_clip[name] - theirs[name][1]).max()
        low, high = intervals[name]
        print(
            f"{name:10}{value:<10.6f}{published[name]:<10.6f}{abs(value - published[name]):<9.1e}"
            f"{worst:<16.1e}{low:.3f}-{high:<8.3f}{floor.corpus[name]:<7.3f}"
            f"{ceiling.corpus[name]:.3f}"
        )


if __name__ == "__main__":
    main()
