"""Run the benchmarks of speed, or with `quality` all the others, each in a process of its own."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from benchmarks._timing import timed

SPEED = [
    "features",
    "decoding",
    "metrics",
    "tagging",
    "ready_speed",
    "studio",
    "training_speed",
    "demo",
    "sizes",
    "lessons",
]
OTHERS = sorted({path.stem for path in Path(__file__).parent.glob("[!_]*.py")} - set(SPEED))


def succeeds(name):
    print(f"\n== {name} ==", flush=True)
    status, seconds = timed(lambda: subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]))
    print(f"({name} took {seconds / 60:.1f} minutes)", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", choices=["speed", "quality"], default="speed")
    names = SPEED if parser.parse_args().group == "speed" else OTHERS
    needed = ("AAC_MIRROR", "AAC_TAGGER", "AAC_TEST_DATA")
    if unset := [name for name in needed if not os.environ.get(name)]:
        sys.exit(f"The benchmarks need real data. Set {', '.join(unset)}: see docs/development.md.")
    if failed := [name for name in names if not succeeds(name)]:
        sys.exit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
