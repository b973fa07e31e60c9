"""Every preset on the same ESC-10 scenes, for the same processor time, over three seeds.

Lesson 08 shows the runs that `--keep aac_helpers/teaching/preset_comparison.csv` wrote.
"""

import argparse
import csv
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import aac_helpers as aac
from benchmarks._batch_clock import BatchClock, Trial, use_one_thread

BUDGET_SECONDS = 40  # of one core, in training steps alone
TRAIN_SCENES, SEEDS = 3000, (0, 1, 2)
TRIAL_SECONDS = 4
COLUMNS = ["model", "seed", "weights", "scenes_seen", "cpu_seconds", "event_f1", "cider_d"]

_NARROW = {"encoder": {"units": 64, "depth": 1, "stride": 16}, "decoder": {"width": 128}}
_NARROW_SBERT = aac.PRESETS["sbert"].with_options(**_NARROW)
_FROM_AUDIO = {name: one for name, one in aac.PRESETS.items() if one.reads != "embeddings"}
# A row is a model, changes to its recipe, and the row whose number of batches it must share.
ROWS = {name: (preset, {}, name) for name, preset in _FROM_AUDIO.items()} | {
    "narrow baseline": (aac.PRESETS["baseline"].with_options(**_NARROW), {}, "narrow baseline"),
    "attention, Word2Vec words": (
        replace(aac.PRESETS["attention"], word_vectors="word2vec"),
        {},
        "attention",
    ),
    "attention, S-BERT words": (
        replace(aac.PRESETS["attention"], word_vectors="sbert"),
        {},
        "attention",
    ),
    # The keyword loss would do the sentence target's job, so this pair goes without it.
    "narrow sbert, target on": (_NARROW_SBERT, {"keyword_weight": 0}, "narrow sbert, target on"),
    "narrow sbert, target off": (
        replace(_NARROW_SBERT, sentence_weight=0),
        {"keyword_weight": 0},
        "narrow sbert, target on",
    ),
}


def batches_in_budget(corpus, preset, recipe):
    clock = Trial(TRIAL_SECONDS).run(partial(aac.train, corpus, preset=preset, recipe=recipe))
    return round(BUDGET_SECONDS / clock.settled_cpu_seconds)


def run(name, seed, scenes, features, earlier):
    preset, changes, like = ROWS[name]
    corpus = aac.keep_features(scenes, features, preset=preset)
    recipe = replace(aac.recipe_for(corpus, preset), epochs=1000, patience=None, **changes)
    seen = [int(one["scenes_seen"]) for one in earlier if one["model"] == like]
    batches = seen[0] // recipe.batch_size if seen else batches_in_budget(corpus, preset, recipe)
    clock, recipe = BatchClock(), replace(recipe, max_batches=batches, seed=seed)
    model = aac.train(corpus, preset=preset, recipe=recipe, callbacks=[clock])
    print(f"{name}, seed {seed}: loss per word {model.history['word_loss'][-1]:.2f}", flush=True)
    scores = aac.evaluate(model, corpus, metrics=["cider_d"]).scores
    sizes = model.network.count_params(), batches * recipe.batch_size
    seconds = round(batches * clock.cpu_seconds_per_batch)
    values = [name, seed, *sizes, seconds, *(round(scores[one], 4) for one in COLUMNS[-2:])]
    return dict(zip(COLUMNS, values, strict=True))


def main():
    use_one_thread()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a CSV of runs; those in it are not repeated")
    kept = parser.parse_args().keep
    runs = list(csv.DictReader(kept.read_text().splitlines())) if kept and kept.exists() else []
    scenes = aac.esc10_scenes(train_scenes=TRAIN_SCENES)
    if not runs:
        floor = aac.evaluate_constant(scenes, metrics=["cider_d"]).scores
        values = ["constant caption", 0, 0, 0, 0, *(round(floor[one], 4) for one in COLUMNS[-2:])]
        runs.append(dict(zip(COLUMNS, values, strict=True)))
    with tempfile.TemporaryDirectory() as features:
        for seed, name in ((seed, name) for seed in SEEDS for name in ROWS):
            if not any((one["model"], int(one["seed"])) == (name, seed) for one in runs):
                runs.append(run(name, seed, scenes, features, runs))
                with (kept or Path(features, "runs.csv")).open("w", newline="") as file:
                    table = csv.DictWriter(file, COLUMNS, lineterminator="\n")
                    table.writeheader()
                    table.writerows(runs)

    for name in ROWS:
        print(f"{name:28}", end="")
        for metric in COLUMNS[-2:]:
            values = [float(one[metric]) for one in runs if one["model"] == name]
            print(
                "  {} {:.3f} ({:.3f} to {:.3f})".format(metric, *aac.mean_and_interval(values)),
                end="",
            )
        print()


if __name__ == "__main__":
    main()
