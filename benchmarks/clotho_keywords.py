"""The default recipe on all of Clotho's captions, with an input that tells of each clip.

Each clip's Freesound keywords, as S-BERT vectors, stand in for its audio. So the scores test the
recipe, and say nothing of listening. They are on the validation split, where the recipe was tuned.
"""

import argparse
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import aac_helpers as aac
from aac_helpers.corpora.tables import read_table
from aac_helpers.store.downloads import fetch
from benchmarks._timing import timed

WAYS = {
    "the default, three beams": aac.Decoding(),
    "greedy": aac.Decoding(candidates=1),
    "no content word twice": aac.Decoding(repeat_content=False),
    "five beams, longer": aac.Decoding(candidates=5, length_penalty=1.0),
    "consensus": aac.Decoding(method="sample", candidates=32, temperature=0.7, consensus=True),
}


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
    parser.add_argument("changes", nargs="*", help="to the recipe, such as epochs=30 or seed=1")
    pairs = (one.split("=") for one in parser.parse_args().changes)
    changes = {name: json.loads(value) for name, value in pairs}
    with tempfile.TemporaryDirectory() as folder:
        write_keyword_vectors(Path(folder))
        corpus = aac.folder_corpus(folder)
        recipe = replace(aac.recipe_for(corpus), **changes)
        model, seconds = timed(lambda: aac.train(corpus, recipe=recipe))
        print(f"{len(model.history['loss'])} epochs in {seconds / 60:.1f} minutes")
        for name, decoding in WAYS.items():
            result = aac.evaluate(model, corpus, split="validation", decoding=decoding)
            print(f"{name}: CIDEr-D {result.scores['cider_d']:.3f}, such as {result.captions[:3]}")
        floor = aac.evaluate_constant(corpus, split="validation").scores["cider_d"]
        print(f"the best constant caption: CIDEr-D {floor:.3f}")


if __name__ == "__main__":
    main()
