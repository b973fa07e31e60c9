"""Lesson 09's own cells on the `full` profile, in one empty runtime after another.

A loopback server plays the hosts, with 7z archives of a few real Clotho clips and an mn10 of random
weights. Only the folder that plays Drive is shared. The first runtime is killed as it trains
`events`, the second must resume, and the rest train the presets named as arguments (by default,
the three that read log-Mels). It tries the path, and says nothing of speed or scores.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from aac_helpers.events.loading import PUBLISHED
from tests.clotho_server import publish_clotho, sample_clotho
from tests.conftest import Publisher
from tests.lessons.reading import ROOT, code_cells
from tests.random_taggers import random_weights, write_checkpoint

LESSON = ROOT / "notebooks/09_training_on_clotho.ipynb"
CLIPS = (4, 2, 2)
SWITCH = 'PRESET = "events"'

# Every public file comes from the loopback server, and the recipes are cut to four batches.
BEFORE = """
from dataclasses import replace
import aac_helpers as aac
from aac_helpers.store import downloads
from aac_helpers.store.downloads import Source
downloads.sources = lambda: {sources!r}
usual_recipe = aac.recipe_for
aac.recipe_for = lambda *given: replace(usual_recipe(*given), epochs=2, batch_size=2, patience=5)
"""
DIE_AFTER_AN_EPOCH = """
import os, signal
LiveTraining.__call__ = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
"""
AFTER = """
assert on_clotho and PRESET == {preset!r} and "MyDrive" in out.parts
assert [report.epoch for report in live.reports] == {epochs}, live.reports
assert aac.load_captioner(out).caption_clips(corpus.test) == model.caption_clips(corpus.test)
"""


def publish(test_data, scratch):
    server = Publisher()
    publish_clotho(server, sample_clotho(scratch / "clotho", test_data, CLIPS))
    weights = write_checkpoint(scratch / "mn10.pt", random_weights(1.0))
    server.publish(PUBLISHED["mn10"], weights.read_bytes())
    return server


def lesson(preset, *, killed):
    """The cells that touch Clotho, with the switch set."""
    sources = []
    for cell in code_cells(LESSON):
        tags = cell.metadata.get("tags", [])
        if "training" in tags and killed:
            sources.append(DIE_AFTER_AN_EPOCH)
        if "clotho-path" in tags:
            sources.append(cell.source.replace(SWITCH, f"PRESET = {preset!r}"))
    return sources


def run_runtime(name, sources, server, content):
    """Run cells in a new kernel with an empty cache. Return its archives, and whether it died."""
    pretend = (ROOT / "tools/pretend_colab.py").read_text(encoding="utf-8")
    cells = [pretend, BEFORE.format(sources=server.sources), *sources]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    server.requests.clear()
    started, died = time.perf_counter(), False
    with tempfile.TemporaryDirectory() as cache:
        os.environ["AAC_CACHE"] = cache
        try:
            NotebookClient(notebook, resources={"metadata": {"path": str(content)}}).execute()
        except DeadKernelError:
            died = True
    archives = [one for one in server.requests if one.endswith(".7z")]
    seconds, end = time.perf_counter() - started, "killed" if died else "finished"
    print(f"{name}: {end} after {seconds:.0f} s, with {len(archives)} archive requests", flush=True)
    return archives, died


def main():
    test_data = Path(os.environ["AAC_TEST_DATA"])
    for name in ("AAC_MIRROR", "AAC_TAGGER"):
        os.environ.pop(name, None)
    os.environ.update(AAC_PROFILE="full", AAC_QUICK="1", NO_PROXY="127.0.0.1")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        server = publish(test_data, scratch)
        archives, died = run_runtime("events", lesson("events", killed=True), server, scratch)
        assert died and len(archives) == 3
        for preset in ["events", *(sys.argv[1:] or ["attention", "sbert", "baseline"])]:
            epochs = [2] if preset == "events" else [1, 2]
            sources = [*lesson(preset, killed=False), AFTER.format(preset=preset, epochs=epochs)]
            archives, died = run_runtime(f"{preset}, new runtime", sources, server, scratch)
            assert not died and not archives
        for path in sorted((scratch / "drive/MyDrive").glob("*/*/*")):
            size = sum(one.stat().st_size for one in [path, *path.glob("*")] if one.is_file())
            print(f"  {path.parent.name}/{path.name}: {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
