"""The default tagger: its network, its download, and a model's way back to its own tagger."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers import AacError, load_tagger, synthesise
from aac_helpers.captioning.training.runs import tagger_of_run
from aac_helpers.cli import main
from aac_helpers.corpora import audioset
from aac_helpers.events.efficientat import RATE, spectrogram
from aac_helpers.events.loading import PUBLISHED, chosen_tagger
from aac_helpers.inputs.tags import TagInput, TagSettings
from aac_helpers.store.paths import content_hash
from tests.random_taggers import random_weights, write_checkpoint

STAND_IN = "efficientat/mn04_as.stand-in.pt"


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    kinds = {"mn04": (0.4, 0), "mn10": (1.0, 0), "other": (0.4, 1)}
    return {n: write_checkpoint(folder / f"{n}.pt", random_weights(*k)) for n, k in kinds.items()}


@pytest.fixture
def published(publisher, checkpoints):
    for name in ("mn04", "mn10"):
        publisher.publish(PUBLISHED[name], checkpoints[name].read_bytes())
    return publisher


@pytest.mark.real_data
def test_the_network_equals_the_export_on_the_same_spectrogram(test_data):
    ours, theirs = load_tagger(test_data / STAND_IN), load_tagger(test_data / "tagger-mn04")
    assert ours.labels == theirs.labels == tuple(audioset.audioset_classes().values())
    for path in sorted((test_data / "clotho-sample/validation").glob("*.wav"))[:8]:
        audio = aac.read_audio(path, sample_rate=RATE)[: 10 * RATE]
        for one, other in zip(ours.predict(audio), theirs.predict(audio), strict=True):
            np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.real_data
def test_from_an_empty_cache_a_caption_needs_one_small_download(
    test_data, publisher, capsys, tmp_path
):
    publisher.publish(PUBLISHED["mn04"], (test_data / STAND_IN).read_bytes())
    assert main(["caption", str(test_data / "mirror/esc10/001 - Dog bark/1-30226-A.ogg")]) == 0
    assert "dog" in capsys.readouterr().out.rpartition(": ")[2].lower()
    assert publisher.requests == [PUBLISHED["mn04"]] and publisher.bytes_served < 5e6


@pytest.mark.real_data
def test_a_steady_sound_gets_no_beat(test_data):
    tagger = load_tagger(test_data / STAND_IN)
    clock = [tagger.labels.index(name) for name in ("Clock", "Tick", "Tick-tock")]
    walk = np.r_[synthesise("footsteps", 10)]
    assert tagger.tag(walk).timeline[:, clock].max() < 0.1


@pytest.mark.parametrize(("choice", "width"), [(None, 384), ("mn10", 960)])
def test_a_published_tagger_is_downloaded_once_and_has_its_checkpoints_width(
    published, choice, width
):
    tagger = load_tagger(choice)
    tags = load_tagger(choice).tag(synthesise("rain", 20))
    assert tagger.name == (choice or "mn04") and published.requests == [PUBLISHED[tagger.name]]
    assert (tags.timeline.shape, tags.step_embeddings.shape) == ((32, 527), (32, width))
    np.testing.assert_allclose(tags.edges, np.arange(33) * 0.625)


def test_the_timeline_comes_from_the_same_pass(checkpoints):
    tagger, heard = load_tagger(checkpoints["mn04"]), []
    session = tagger._session

    class Counting:
        def run(self, outputs, feed):
            heard.append(feed["spectrogram"].shape[-1])
            return session.run(outputs, feed)

    tagger._session = Counting()
    tags = tagger.tag(np.r_[synthesise("siren", 4), synthesise("rain", 3)])
    assert heard == [len(spectrogram(np.zeros(7 * RATE, "f")))]
    assert not np.allclose(tags.step_embeddings[0], tags.step_embeddings[-1], rtol=0.01)


def test_a_checkpoint_is_converted_once_and_again_if_the_result_is_damaged(cache, checkpoints):
    bell = synthesise("bell")
    first = load_tagger(checkpoints["mn04"]).tag(bell).probabilities
    code = (
        "import sys, aac_helpers as aac, aac_helpers.worker as worker\n"
        "worker._pool = None\n"
        "aac.load_tagger(sys.argv[1])\n"
        "assert not {'torch', 'keras', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, checkpoints["mn04"]], check=True)
    (converted,) = (cache / "taggers").iterdir()
    whole = converted.read_bytes()
    for damaged in (b"", whole[:1000], whole[:2_000_000] + b"abcd" + whole[2_000_004:]):
        converted.write_bytes(damaged)
        assert (load_tagger(checkpoints["mn04"]).tag(bell).probabilities == first).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda w: w.pop("features.7.block.1.0.weight"), "neither a Cnn14 nor"),
        (lambda w: w.update({"attention.weight": np.ones(3, "f")}), "neither a Cnn14 nor"),
        (lambda w: w.update({"classifier.2.weight": np.ones((512, 3), "f")}), "do not fit"),
        (lambda w: w["classifier.5.bias"].fill(np.nan), "does not give probabilities"),
        (lambda w: w.update(model=np.ones(3, "f")), "not a checkpoint of PANNs"),
    ],
)
def test_another_design_is_refused_with_the_reason(cache, tmp_path, change, cause):
    change(weights := random_weights(0.4))
    with pytest.raises(AacError, match=rf"odd\.pt: .*{cause}"):
        load_tagger(write_checkpoint(tmp_path / "odd.pt", weights))


def test_a_variant_for_another_spectrogram_is_refused(cache, checkpoints, tmp_path):
    with pytest.raises(AacError, match="another spectrogram"):
        load_tagger(shutil.copy(checkpoints["mn10"], tmp_path / "mn10_as_mels_64_mAP_461.pt"))


def test_a_mirror_offers_the_tagger_that_it_holds(cache, tmp_path, monkeypatch):
    def holding(name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
        return chosen_tagger(), chosen_tagger(default="mn10")

    monkeypatch.setenv("AAC_MIRROR", str(tmp_path))
    assert holding("notes.txt") == ("mn04", "mn10")
    assert holding(PUBLISHED["panns"]) == ("panns", "panns")
    assert holding(PUBLISHED["mn04"]) == ("mn04", "mn04")
    assert holding(PUBLISHED["mn10"]) == ("mn04", "mn10")
    assert holding("tagger/mine.pt") == (str(tmp_path / "tagger/mine.pt"),) * 2


def test_a_model_finds_the_tagger_that_it_learnt_from(
    published, checkpoints, tmp_path, monkeypatch
):
    own = shutil.copy(checkpoints["other"], tmp_path / "own.pt")
    corpus, bell = aac.synthesised_scenes(train_scenes=4), synthesise("bell")
    for name, choice in {"published": "mn10", "named": own}.items():
        model = aac.train(corpus, preset="events", tagger=choice, recipe=aac.Recipe(epochs=1))
        folder = aac.save_captioner(model, tmp_path / name)
        for setting in ("", "mn04", "gone.pt"):
            monkeypatch.setenv("AAC_TAGGER", setting)
            reopened = aac.load_captioner(folder)
            assert reopened.tagger.fingerprint == model.tagger.fingerprint
        assert reopened.caption(bell) == model.caption(bell)
        with pytest.raises(AacError, match="other weights"):
            aac.Describer("mn04", folder)

    moved = own.rename(tmp_path / "moved.pt")
    with pytest.raises(AacError, match=r"own\.pt\), and it cannot be found"):
        aac.Describer(None, folder)
    monkeypatch.setenv("AAC_TAGGER", str(moved))
    assert aac.Describer(None, folder).tagger.weights == moved


def test_a_released_model_of_panns_asks_for_panns_and_not_the_default(published):
    published.publish(PUBLISHED["panns"], b"its weights")
    as_released = {"tagger": "PANNs Cnn14", "fingerprint": "0", "classes": 527, "width": 2575}
    with pytest.raises(AacError, match=r"Cnn14_mAP.*not a whole checkpoint"):
        TagInput(TagSettings(**json.loads(json.dumps(as_released)))).using(None)
    assert published.requests == [PUBLISHED["panns"]]


@pytest.mark.real_data
def test_an_exports_fingerprint_covers_its_weights_file(test_data, tmp_path):
    true = load_tagger(test_data / "tagger-mn04")
    copy = shutil.copytree(true.weights.parent, tmp_path / "copy", copy_function=shutil.copyfile)
    assert load_tagger(copy).fingerprint == true.fingerprint
    values = np.fromfile(copy / "mn04_as.onnx.data", np.float32)
    (values * np.float32(0.9)).tofile(copy / "mn04_as.onnx.data")
    with pytest.raises(AacError, match="other weights"):
        TagInput.new(true).using(load_tagger(copy))
    assert true.has_fingerprint(content_hash(true.weights))  # as model format 2 recorded it


def test_a_run_resumes_and_a_fine_tuned_model_opens_with_its_own_tagger(published, tmp_path):
    corpus = aac.synthesised_scenes(train_scenes=4).first(validation=2)
    options = {"preset": "events", "recipe": aac.Recipe(epochs=1), "out": tmp_path / "run"}
    aac.train(corpus, tagger="mn10", **options)
    assert aac.train(corpus, **options).tagger.name == "mn10"

    ready = aac.load_captioner("ready")
    tuned = aac.train(corpus, start_from=ready, tagger="mn10", recipe=options["recipe"])
    assert aac.Describer(None, aac.save_captioner(tuned, tmp_path / "tuned")).tagger.name == "mn10"
    assert PUBLISHED["mn04"] not in published.requests


def test_a_released_run_asks_for_panns_and_not_the_default(published, tmp_path):
    published.publish(PUBLISHED["panns"], b"its weights")
    record = {"format_version": 1, "corpus": "clotho", "settings": {"tagger": "0"}}
    (tmp_path / "run.json").write_text(json.dumps(record))
    with pytest.raises(AacError, match=r"Cnn14_mAP.*not a whole checkpoint"):
        tagger_of_run(tmp_path)


@pytest.mark.real_data
def test_a_released_run_and_kept_clotho_open_with_their_export(test_data, cache, tmp_path):
    true, as_released = (load_tagger(test_data / "tagger-mn04") for _ in range(2))
    as_released.fingerprint = content_hash(true.weights)
    scenes = aac.synthesised_scenes(train_scenes=4).first(validation=2)

    def train(load_split, tagger):
        options = {"preset": "events", "tagger": tagger}
        corpus = aac.Corpus("Clotho", load_split, address="clotho")
        kept = aac.keep_features(corpus, tmp_path / "features", **options)
        return aac.train(kept, recipe=aac.Recipe(epochs=1), out=tmp_path / "run", **options)

    first = train(scenes.split, as_released)
    assert train(lambda _: pytest.fail("The audio is gone."), true).history == first.history
