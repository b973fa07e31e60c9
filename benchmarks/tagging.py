"""Each tagger's time for a clip and its timeline, and for captioning ESC-10's folder."""

import os
import tempfile
from pathlib import Path
from statistics import median

import aac_helpers as aac
from aac_helpers.worker import stop_worker
from benchmarks._timing import AAC, other_taggers, run_command, timed

ROUNDS = 5


def seconds_to_tag(tagger, clips):
    return timed(lambda: [tagger.tag(one) for one in clips])[1]


def main(scratch):
    data, esc10 = Path(os.environ["AAC_TEST_DATA"]), list(aac.esc10_files(1, 2, 3, 4, 5))
    choices = {"mn04": os.environ["AAC_TAGGER"], "ONNX folder": data / "tagger-mn04"}
    choices |= other_taggers(scratch)
    taggers = {name: aac.load_tagger(choice) for name, choice in choices.items()}
    sets = {"ESC-10": esc10[::20], "Clotho": sorted(data.glob("clotho-sample/*/*.wav"))[::4]}
    for corpus, paths in sets.items():
        clips = [aac.read_audio(path) for path in paths]
        rounds = [[seconds_to_tag(one, clips) for one in taggers.values()] for _ in range(ROUNDS)]
        for name, seconds in zip(taggers, zip(*rounds, strict=True), strict=True):
            print(f"tag, {corpus}, {name}: {1000 * median(seconds) / len(clips):.1f} ms a clip")
    stop_worker()

    audio = sum(len(aac.read_audio(path)) for path in esc10) / aac.SAMPLE_RATE
    for name, choice in choices.items():
        command = (AAC, "caption", "--tagger", choice)
        tries = range(1 if name == "PANNs" else 3)
        one = median(run_command(*command, esc10[0])[1] for _ in tries)
        folder = median(run_command(*command, esc10[0].parents[1])[1] for _ in tries)
        print(
            f"aac caption, {name}: one file {one:.1f} s; ESC-10 {folder:.1f} s",
            f"({audio / folder:.0f} times real time)",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
