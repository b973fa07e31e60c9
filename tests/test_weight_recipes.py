"""The recipes in tools/weights run, on a little data, and the package opens what they write."""

import subprocess
import sys

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers.events.builtin import BuiltinTagger
from aac_helpers.metrics import fluency
from tests.lessons.reading import ROOT


def run(recipe, *arguments):
    command = [sys.executable, "-m", f"tools.weights.{recipe}", *arguments]
    subprocess.run(command, cwd=ROOT, check=True)


def test_the_built_in_tagger(tmp_path):
    run("builtin_tagger", tmp_path / "new.weights.h5", "--scenes=60")
    tagger = BuiltinTagger(tmp_path / "new.weights.h5")
    rain, siren = (tagger.tag(aac.synthesise(kind)) for kind in ("rain", "siren"))
    assert np.isfinite(rain.embedding).all() and not np.allclose(rain.embedding, siren.embedding)


@pytest.mark.real_data
def test_the_ready_captioner(tmp_path):
    run("ready_captioner", tmp_path / "new", "--clips=150", "--epochs=2")
    model = aac.load_captioner(tmp_path / "new")
    assert model.history["word_loss"][1] < model.history["word_loss"][0]
    assert aac.words(aac.CaptionWriter(model).from_labels([["Dog"]])[0])


@pytest.mark.real_data
def test_the_semantic_metric(tmp_path, monkeypatch):
    run("semantic_metric", tmp_path / "new.npz", "--captions=200")
    with np.load(tmp_path / "new.npz") as file:
        assert set(file) == set(fluency.learnt_arrays())
        monkeypatch.setattr(fluency, "learnt_arrays", lambda: file)
        whole, broken = fluency.fault_probabilities(["a dog barks", "a dog barks and a"])
    assert whole < broken
