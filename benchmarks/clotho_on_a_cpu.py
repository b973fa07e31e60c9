"""Lesson 09's route for a laptop, at Clotho's full size: the features, then 30 epochs of `events`.

The captions are Clotho's. The audio is 5,929 different WAV files of 15-30 s (12 GB, in the
temporary folder), cut from a few real clips, so this says nothing of scores.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

import aac_helpers as aac
from aac_helpers.corpora.corpus import SPLITS
from benchmarks._timing import other_taggers, timed


def write_stand_in(folder):
    real = sorted(Path(os.environ["AAC_TEST_DATA"], "clotho-sample").glob("*/*.wav"))
    reel = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in real])
    rng, clips = np.random.default_rng(0), {split: [] for split in SPLITS}
    for split in SPLITS:
        for number, (name, captions) in enumerate(aac.clotho_captions(split).items()):
            length = round(rng.uniform(15, 30) * aac.SAMPLE_RATE)
            path = folder / f"{split}-{number}.wav"
            soundfile.write(
                path, reel[rng.integers(len(reel) - length) :][:length], aac.SAMPLE_RATE
            )
            clips[split].append(aac.Clip(name, captions, path))
    return aac.Corpus("Clotho's captions with stand-in audio", clips.__getitem__, address="clotho")


def measure(audio, tagger, folder, epochs):
    corpus = aac.keep_features(audio, folder / "features", preset="events", tagger=tagger)
    _, seconds = timed(lambda: [corpus.split(split) for split in SPLITS])
    size = sum(path.stat().st_size for path in (folder / "features").iterdir()) / 1e9
    print(f"{tagger.name}: features in {seconds / 60:.1f} minutes, {size:.2f} GB", flush=True)
    recipe = replace(aac.recipe_for(corpus, "events"), epochs=epochs, patience=None)
    settings = {"preset": "events", "recipe": recipe, "tagger": tagger, "out": folder / "run"}
    _, seconds = timed(lambda: aac.train(corpus, **settings))
    print(f"{tagger.name}: {epochs} epochs in {seconds / 60:.1f} minutes", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taggers", nargs="*", default=["mn04", "mn10"])
    parser.add_argument("--epochs", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["AAC_CACHE"] = str(scratch / "cache")
        audio = write_stand_in(scratch)
        choices = {"mn04": os.environ["AAC_TAGGER"]} | other_taggers(scratch)
        for name in options.taggers:
            measure(audio, aac.load_tagger(choices[name]), scratch / name, options.epochs)


if __name__ == "__main__":
    main()
