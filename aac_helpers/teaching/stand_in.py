"""A folder that stands in for a learner's own: synthesised household sounds, generated captions."""

import csv
from pathlib import Path
from random import Random

import soundfile

from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.synthesiser import KINDS
from aac_helpers.corpora.grammar import scene_captions
from aac_helpers.corpora.recordings import SynthesisedRecording
from aac_helpers.corpora.scenes import plan_scene
from aac_helpers.corpora.sound_classes import SoundClass
from aac_helpers.teaching.runtime import scratch_folder

# One household's names for its sounds, which no general model could guess.
_PHRASINGS = {
    "beeps": ("the oven timer|beeps|beeping", "the oven|beeps|beeping"),
    "clock": ("the hall clock|ticks|ticking", "the old clock|ticks|ticking"),
    "footsteps": (
        "someone|walks upstairs|walking upstairs",
        "the lodger|walks about|walking about",
    ),
    "guitar": ("the neighbour|practises guitar|practising guitar", "a guitar|plays|playing"),
    "knocking": ("a visitor|knocks|knocking", "the courier|knocks|knocking"),
    "rain": ("rain|drums on the skylight|drumming on the skylight", "rain|falls|falling"),
    "telephone": ("the landline phone|rings|ringing", "the kitchen phone|rings|ringing"),
}
_CLASSES = {kind: SoundClass(KINDS[kind], (), ways) for kind, ways in _PHRASINGS.items()}
_FIRST_SEED = 100_000  # far from those of the sounds that the built-in tagger learnt from


def stand_in_folder(clips: int) -> Path:
    """Write clips of one or two sounds, and a captions.csv. No two clips share a sound."""
    folder = scratch_folder() / "stand-in"
    folder.mkdir()
    with (folder / "captions.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file_name", "caption_1", "caption_2"])
        for number in range(clips):
            random, name = Random(number), f"home-{number:03}.wav"
            kinds = random.sample(list(_CLASSES), k=number % 2 + 1)
            sounds = [SynthesisedRecording(kind, _FIRST_SEED + number) for kind in kinds]
            scene = plan_scene(sounds, random)
            soundfile.write(folder / name, scene.render(), SAMPLE_RATE)
            table.writerow([name, *scene_captions(scene.events, _CLASSES, random)[:2]])
    return folder
