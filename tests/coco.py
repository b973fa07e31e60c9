"""pycocoevalcap's own scorers and tokenizer, and the published captions to compare ours on."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer import ptbtokenizer

from aac_helpers.corpora.tables import read_candidates, read_references
from aac_helpers.metrics.java import LOCALE_OPTIONS, find_java
from aac_helpers.metrics.scoring import QUICK_METRICS

NAMES = (*QUICK_METRICS, "meteor")


Coco = dict[int, list[str]]


def clotho(data: Path, split: str) -> dict[str, tuple[str, ...]]:
    return read_references(data / f"mirror/clotho/clotho_captions_{split}.csv")


def all_clotho_captions(data: Path) -> list[str]:
    splits = (clotho(data, split) for split in ("development", "validation", "evaluation"))
    return [caption for split in splits for some in split.values() for caption in some]


def conette(data: Path) -> tuple[list[str], list[tuple[str, ...]], dict[str, float]]:
    """Its captions, their references, and its published scores."""
    clips = clotho(data, "evaluation")
    published = json.loads((data / "reference/conette_corpus_scores.json").read_text())
    captions = read_candidates(data / "reference/conette_captions.csv", clips)
    return captions, list(clips.values()), published


def java_tokens(captions: Sequence[str]) -> list[str]:
    """What pycocoevalcap's tokenizer returns. Its own wrapper writes into site-packages."""
    jar = Path(ptbtokenizer.__file__).with_name(ptbtokenizer.STANFORD_CORENLP_3_4_1_JAR)
    command = [find_java(), *LOCALE_OPTIONS, "-cp", str(jar)]
    command += ["edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"]
    text = "\n".join(captions)
    java = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    lines = (line.split() for line in java.stdout.splitlines())
    return [" ".join(w for w in line if w not in ptbtokenizer.PUNCTUATIONS) for line in lines]


def coco_inputs(
    candidates: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[Coco, Coco]:
    tokens = iter(java_tokens([*candidates, *(one for some in references for one in some)]))
    written = {n: [next(tokens)] for n in range(len(candidates))}
    return {n: [next(tokens) for _ in some] for n, some in enumerate(references)}, written


def coco_scores(wanted: Coco, written: Coco) -> dict[str, Any]:
    """pycocoevalcap's corpus score and per-clip scores, for each of `NAMES`."""
    bleu = zip(*Bleu(4).compute_score(wanted, written, verbose=0), strict=True)
    others = (scorer().compute_score(wanted, written) for scorer in (Rouge, Cider, Meteor))
    return dict(zip(NAMES, [*bleu, *others], strict=True))
