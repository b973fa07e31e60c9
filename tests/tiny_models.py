"""Presets and a corpus that are small enough to train in seconds."""

from dataclasses import replace

import numpy as np

import aac_helpers as aac
from tests.audio_files import write_audio

CAPTIONS = {"bell": "a bell rings", "rain": "rain falls", "siren": "the siren wails loudly"}
TINY = aac.PRESETS["attention"].with_options(
    encoder={"width": 16, "channels": [4, 4], "pools": [4, 2]},
    decoder={"width": 16, "word_size": 8},
)


def small(preset):
    """The preset, with fewer and narrower layers if it is one of the two large ones."""
    architecture = aac.PRESETS[preset]
    if architecture.encoder != "summary":
        return architecture
    fewer_steps = {"steps": 6} if preset == "baseline" else {}
    return architecture.with_options(
        encoder={"units": 24, "depth": 1, "stride": 8}, decoder={"width": 64} | fewer_steps
    )


def write_corpus(folder, clips=30):
    """A folder of short recordings of three sounds, with a captions.csv."""
    folder.mkdir()
    rows = ["file_name,caption_1"]
    for number in range(clips):
        kind = list(CAPTIONS)[number % len(CAPTIONS)]
        write_audio(folder / f"{number}.wav", aac.synthesise(kind, 1 + number / 50, seed=number))
        rows.append(f"{number}.wav,{CAPTIONS[kind]}")
    (folder / "captions.csv").write_text("\n".join(rows))
    return folder


def noise(seed):
    """Half a second of hiss, in samples that are the same on every machine."""
    return np.random.RandomState(seed).randint(-8000, 8000, 22_050).astype(np.int16)


def write_noises(folder, seeds=range(12), name="{}.wav", **columns):
    """A folder of `noise`. Each of `columns` gives a cell for each clip."""
    rows = [",".join(["file_name", "caption_1", *columns])]
    for number, seed in enumerate(seeds):
        (path := folder / name.format(number)).parent.mkdir(parents=True, exist_ok=True)
        write_audio(path, noise(seed))
        cells = [name.format(number), list(CAPTIONS.values())[number % 3]]
        rows.append(",".join([*cells, *(column[number] for column in columns.values())]))
    (folder / "captions.csv").write_text("\n".join(rows))
    return folder


def without_captions(clips):
    return [replace(clip, name="", captions=(), events=()) for clip in clips]
