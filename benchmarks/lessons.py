"""Each lesson's running time and its slowest control, from an empty cache.

The runs are `builtin` and `laptop` by default. `quick` is `laptop` with `AAC_QUICK=1`, and
`tenfold` is `quick` with ten times the data.
"""

import argparse
import os
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks._timing import timed
from tests.lessons.reading import LESSONS, ROOT

RUNS = {
    "builtin": {"AAC_PROFILE": "builtin", "AAC_QUICK": "0"},
    "laptop": {"AAC_PROFILE": "laptop", "AAC_QUICK": "0"},
    "quick": {"AAC_PROFILE": "laptop", "AAC_QUICK": "1"},
    "tenfold": {"AAC_PROFILE": "laptop", "AAC_QUICK": "1"},
}


def time_lesson(path, run, log):
    notebook = nbformat.read(path, 4)
    if run == "tenfold":
        notebook.cells[0].source = f"import benchmarks._tenfold\n{notebook.cells[0].source}"
    os.environ["WIDGET_TIMES"] = str(log)
    _, seconds = timed(NotebookClient(notebook, resources={"metadata": {"path": ROOT}}).execute)
    answers = dict(line.split(",") for line in log.read_text().splitlines())
    slowest = max(answers, key=lambda control: float(answers[control]))
    print(f"{path.name[:2]} {run:8}{seconds:4.0f} s  {slowest} {answers[slowest]} s", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=["builtin", "laptop"], help=", ".join(RUNS))
    parser.add_argument("--only", nargs="+", default=[""], metavar="NN", help="these lessons")
    options = parser.parse_args()
    lessons = [path for path in LESSONS if path.name.startswith(tuple(options.only))]
    os.environ["PYTHONSTARTUP"] = str(ROOT / "tests/lessons/sweep_widgets.py")
    for run in options.runs:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(RUNS[run], AAC_CACHE=scratch)
            seconds = sum(time_lesson(path, run, Path(scratch, path.stem)) for path in lessons)
        print(f"All, {run}: {seconds / 60:.1f} minutes", flush=True)


if __name__ == "__main__":
    main()
