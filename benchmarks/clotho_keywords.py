"""The default recipe on all of Clotho's captions, with an input that tells of each clip.

Each clip's Freesound keywords, as S-BERT vectors, stand in for its audio. So the scores test the
recipe, and say nothing of listening. They are on the validation split, where the recipe was tuned.
"""

import argparse
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import aac_helpers as aac
from aac_helpers.corpora.tables import read_table
from aac_helpers.store.downloads import fetch
from benchmarks._timing import timed


def write_keyword_vectors(folder):
    """Clotho's layout, with a .npy file of (keywords, 384) in place of each recording."""
    for split in ("development", "validation"):
        shutil.copy(fetch(f"clotho/clotho_captions_{split}.csv"), folder)
        (folder / split).mkdir()
        table = read_table(fetch(f"clotho/clotho_metadata_{split}.csv"), ["file_name", "keywords"])
        clips = {row["file_name"]: row["keywords"].lower().split(";") for _, row in table}
        every = sorted({keyword for some in clips.values() for keyword in some})
        vectors = dict(zip(every, aac.sentence_vectors(every), strict=True))
        for name, keywords in clips.items():
            np.save(folder / split / f"{name}.npy", [vectors[one] for one in keywords])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as folder:
        write_keyword_vectors(Path(folder))
        corpus = aac.folder_corpus(folder)
        recipe = replace(aac.recipe_for(corpus), seed=seed)
        model, seconds = timed(lambda: aac.train(corpus, recipe=recipe))
        print(f"{len(model.history['loss'])} epochs in {seconds / 60:.1f} minutes")
        ways = {"greedy": aac.Decoding(candidates=1), "beam": aac.Decoding(), "default": None}
        for name, decoding in ways.items():
            result = aac.evaluate(model, corpus, split="validation", decoding=decoding)
            print(f"{name}: CIDEr-D {result.scores['cider_d']:.3f}, such as {result.captions[:3]}")
        floor = aac.evaluate_constant(corpus, split="validation").scores["cider_d"]
        print(f"the best constant caption: CIDEr-D {floor:.3f}")


if __name__ == "__main__":
    main()
