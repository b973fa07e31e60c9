"""`aac caption`: its speed, its memory, and its steadiness across file formats."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
import soundfile

import aac_helpers as aac
from aac_helpers.cli.caption_files import find_audio
from benchmarks._timing import AAC, run_command
from tests.audio_files import write_audio, write_mp3

# Suffix, sample rate, channels and gain.
VARIANTS = [
    (".flac", 44_100, 2, 1),
    (".wav", 22_050, 1, 1),
    (".wav", 96_000, 2, 1),
    (".wav", 44_100, 1, 0.1),
    (".mp3", 44_100, 2, 1),
    (".m4a", 48_000, 1, 1),
]


def speed(scratch):
    files = list(aac.esc10_files(1, 2, 3, 4, 5))
    keras = median(run_command(sys.executable, "-c", "import keras")[1] for _ in range(3))
    cold = median(run_command(AAC, "caption", files[0])[1] for _ in range(3))
    print(f"one file from cold {cold:.1f} s; import keras {keras:.1f} s")

    hour = scratch / "hour.flac"
    with soundfile.SoundFile(hour, "w", 44_100, 2) as file:
        for path in files * 2:
            if file.frames < 3600 * 44_100:
                file.write(np.column_stack([aac.read_audio(path)] * 2))
    clotho = Path(os.environ["AAC_TEST_DATA"], "clotho-sample")
    for path in (files[0].parents[1], clotho, hour):
        audio = sum(soundfile.info(one).duration for one in find_audio([path])[0])
        _, seconds, memory = run_command(AAC, "caption", path)
        print(
            f"{path.name}: {audio:.0f} s in {seconds:.1f} s",
            f"({audio / seconds:.0f} times real time), {memory:.2f} GB",
        )


def steadiness(scratch):
    describer, files = aac.Describer(), list(aac.esc10_files(5))
    originals = [next(iter(one.events)) for one in describer.describe_files(files)]
    for suffix, rate, channels, gain in VARIANTS:
        write = write_mp3 if suffix == ".mp3" else write_audio
        copies = [
            write(
                scratch / f"{path.stem}{suffix}",
                np.column_stack(
                    [np.clip(gain * aac.read_audio(path, sample_rate=rate), -1, 1)] * channels
                ),
                rate,
            )
            for path in files
        ]
        mains = [next(iter(one.events)) for one in describer.describe_files(copies)]
        changes = Counter((a, b) for a, b in zip(originals, mains, strict=True) if a != b)
        same = len(files) - changes.total()
        print(
            f"{suffix} {rate} Hz, {channels} ch, gain {gain}: {same}/{len(files)} same",
            dict(changes),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        speed(Path(name))
        steadiness(Path(name))
