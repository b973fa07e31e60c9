import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from aac_helpers import KINDS, AacError, load_tagger, synthesise
from aac_helpers.events.loading import PUBLISHED

CLASS_LIST = "index,mid,display_name\n" + "".join(f'{n},/m/{n},"Class {n}"\n' for n in range(527))

# The library as its own README uses it, in a home folder that already has its class list.
MAKE_CHECKPOINT_AND_REFERENCE = """
import sys, numpy as np, torch
from panns_inference import AudioTagging
from panns_inference.models import Cnn14
torch.manual_seed(0)
model = Cnn14(32000, 1024, 320, 64, 50, 14000, 527)
for name, weight in model.named_parameters():
    if "conv" in name and weight.ndim == 4:
        weight.data *= 1.8  # or the signal dies out, and every clip gives the same
torch.save({"iteration": 0, "model": model.state_dict()}, sys.argv[1])
audio = np.load("audio.npy")
tagging = AudioTagging(checkpoint_path=sys.argv[1], device="cpu")
probabilities, embedding = tagging.inference(audio[None])
np.savez("reference.npz", probabilities=probabilities[0], embedding=embedding[0])
"""
USE_OUR_TAGGER = """
import sys, numpy as np
from aac_helpers import load_tagger
tagger, audio = load_tagger(sys.argv[1]), np.load("audio.npy")
probabilities, embedding = tagger.predict(audio)
tags, tiny = tagger.tag(np.resize(audio, 5 * 44100)), tagger.tag(audio[:100])
np.savez("ours.npz", probabilities=probabilities, embedding=embedding, timeline=tags.timeline,
         tiny=tiny.probabilities, other=tagger.predict(audio[::-1] / 9)[1],
         torch="torch" in sys.modules)
"""


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for wget is a shell script")
def test_panns_equals_the_library_and_runs_no_wget(cache, tmp_path):
    mirror = tmp_path / "mirror"
    for folder in ("their home/panns_data", "our home", "mirror/panns", "bin"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "their home/panns_data/class_labels_indices.csv").write_text(CLASS_LIST)
    (tmp_path / "bin/wget").write_text(f"#!/bin/sh\ntouch '{tmp_path}/wget ran'\n")
    (tmp_path / "bin/wget").chmod(0o755)
    np.save(tmp_path / "audio.npy", synthesise("siren", 1.5))

    def run(script, argument, home):
        path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
        settings = {"HOME": str(tmp_path / home), "PATH": path, "AAC_MIRROR": str(mirror)}
        command = [sys.executable, "-c", script, argument]
        subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)

    run(MAKE_CHECKPOINT_AND_REFERENCE, mirror / PUBLISHED["panns"], "their home")
    written = (mirror / PUBLISHED["panns"]).stat().st_mtime_ns
    run(USE_OUR_TAGGER, mirror / PUBLISHED["panns"], "our home")

    ours, theirs = np.load(tmp_path / "ours.npz"), np.load(tmp_path / "reference.npz")
    for name in ("probabilities", "embedding"):
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-4, atol=1e-5)
    assert not np.allclose(ours["embedding"], ours["other"], rtol=0.01)
    assert (ours["embedding"].shape, ours["timeline"].shape) == ((2048,), (2, 527))
    assert np.isfinite(ours["tiny"]).all() and not ours["torch"]
    assert not (tmp_path / "wget ran").exists() and not (tmp_path / "our home/panns_data").exists()
    assert (mirror / PUBLISHED["panns"]).stat().st_mtime_ns == written
    (mirror / PUBLISHED["panns"]).unlink()


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_small_or_foreign_checkpoint_is_refused_untouched_and_never_run(cache, tmp_path):
    content = pickle.dumps({"model": Touches(tmp_path / "ran")})
    (tmp_path / "mine.pth").write_bytes(content)
    with pytest.raises(AacError, match=r"mine\.pth: not a whole checkpoint of plain weights"):
        load_tagger(tmp_path / "mine.pth")
    assert (tmp_path / "mine.pth").read_bytes() == content and not (tmp_path / "ran").exists()


def test_with_no_tagger_to_be_had_the_error_says_how_to_supply_one(publisher, monkeypatch):
    publisher.publish(PUBLISHED["mn04"], b"")
    publisher.files.clear()
    monkeypatch.setenv("AAC_PROFILE", "builtin")  # which must not bring the built-in tagger in
    with pytest.raises(AacError, match=r"No tagger.*--tagger or AAC_TAGGER"):
        load_tagger()


def test_a_bad_tagger_folder_is_explained(tmp_path):
    with pytest.raises(AacError, match="not a tagger"):
        load_tagger(tmp_path / "typo")
    with pytest.raises(AacError, match=r"needs one \.onnx file"):
        load_tagger(tmp_path)
    (tmp_path / "class_labels_indices.csv").write_text(CLASS_LIST)
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(AacError, match="not a working EfficientAT export"):
        load_tagger(tmp_path)


REAL = [pytest.param(one, marks=pytest.mark.real_data) for one in ("default", "export")]


@pytest.fixture(scope="module", params=["builtin", *REAL])
def tagger(request):
    if request.param == "export":
        return load_tagger(request.getfixturevalue("test_data") / "tagger-mn04")
    return load_tagger(None if request.param == "default" else request.param)


def test_the_synthesised_sounds_are_recognised(tagger):
    places = 1 if len(tagger.labels) == len(KINDS) else 5
    rates = [
        np.mean(
            [label in tagger.tag(synthesise(kind, 4, seed=s)).top(places) for s in range(200, 205)]
        )
        for kind, label in KINDS.items()
    ]
    assert sum(rate > 0.5 for rate in rates) >= 12


def test_the_timeline_says_when(tagger):
    tags = tagger.tag(np.concatenate([synthesise("siren", 5), synthesise("birdsong", 5)]))
    siren, bird = (tags.timeline[:, tags.labels.index(KINDS[k])] for k in ("siren", "birdsong"))
    assert tags.edges.tolist() == np.linspace(0, 10, len(siren) + 1).tolist()
    early, late = tags.edges[1:] <= 3.75, tags.edges[:-1] >= 6.25
    assert siren[early].min() > 2 * siren[late].max() and bird[late].min() > 2 * bird[early].max()


def test_loudness_does_not_matter_and_any_length_works(tagger):
    bell = synthesise("bell")
    quiet = tagger.tag(bell / 30).probabilities
    np.testing.assert_allclose(quiet, tagger.tag(bell).probabilities, atol=1e-3)
    for samples in (1, 3, 50, 4410):
        assert np.isfinite(tagger.tag(bell[2000 : 2000 + samples]).probabilities).all()
