"""Log-Mels of 200 WAV files of 15-30 s, beside the usual librosa loop."""

import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import soundfile

from aac_helpers import KINDS, log_mel_files, synthesise
from benchmarks._timing import timed
from tests.textbook import librosa_log_mel


def main():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{number}.wav") for number in range(200)]
        for seed, path in enumerate(paths):
            sound = synthesise(rng.choice(list(KINDS)), rng.uniform(15, 30), seed=seed)
            soundfile.write(path, sound, 44_100)
        librosa_log_mel(paths[0])  # so that librosa's imports and compiling are not counted

        rounds = []
        for _ in range(9):
            os.environ["AAC_CACHE"] = f"{scratch}/cache"
            theirs, loop = timed(lambda: [librosa_log_mel(path) for path in paths])
            # `list` loads every array, so that all three end with the features in memory.
            ours, first = timed(lambda: list(log_mel_files(paths)))
            _, again = timed(lambda: list(log_mel_files(paths)))
            rounds.append((loop, first, again))
            shutil.rmtree(os.environ["AAC_CACHE"])
    loop, first, again = map(median, zip(*rounds, strict=True))
    error = max(np.abs(a - b).max() for a, b in zip(ours, theirs, strict=True))
    print(f"librosa loop {loop:.2f} s; largest difference {error:.1e}")
    print(f"first time   {first:.2f} s ({loop / first:.1f} times faster)")
    print(f"from cache   {again:.3f} s ({loop / again:.1f} times faster)")


if __name__ == "__main__":
    main()
