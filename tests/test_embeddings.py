"""Embeddings from any pretrained model, as a function or as .npy files, and `--code`."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers.cli import main
from tests.tiny_models import CAPTIONS, TINY, write_corpus

RATE = 16_000
RECIPE = aac.Recipe(epochs=12, batch_size=4, learning_rate=0.02)
SMALL = replace(aac.PRESETS["embeddings"], word_vectors="one-hot").with_options(
    encoder={"width": 32, "dropout": 0.1}, decoder={"width": 32, "word_size": 32, "dropout": 0.1}
)
CODE = """
from dataclasses import replace

import aac_helpers as aac
from tests.test_embeddings import SMALL, MeanEncoder, spectra

features = aac.Embeddings(spectra, sample_rate=16_000)
aac.ENCODERS["mine"] = MeanEncoder
aac.PRESETS["mine"] = replace(SMALL, encoder="mine", encoder_options={})
"""


def spectra(audio):
    """100 frames a second of 41 values, on a scale that nothing else here has."""
    frames = audio[: len(audio) // 160 * 160].reshape(-1, 160)
    return 5000 + 40 * np.log(np.abs(np.fft.rfft(frames))[:, ::2] + 1e-3)


class MeanEncoder(aac.Part):
    stride, width = 1, 32

    def __init__(self):
        super().__init__()
        layers = aac.import_keras().layers
        self.normalise, self.dense = layers.LayerNormalization(), layers.Dense(32, "tanh")

    def call(self, inputs, valid, training=False):
        return self.dense(self.normalise(inputs)), valid


FEATURES = aac.Embeddings(spectra, sample_rate=RATE)


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    folder = write_corpus(tmp_path_factory.mktemp("embeddings") / "sounds")
    for path in folder.glob("*.wav"):
        np.save(path.with_suffix(".npy"), spectra(aac.read_audio(path, sample_rate=RATE)))
    return folder


@pytest.fixture
def copy(sounds, tmp_path):
    return shutil.copytree(sounds, tmp_path / "copy")


@pytest.fixture(scope="module")
def from_function(sounds):
    out = sounds.parent / "from function"
    aac.train(aac.folder_corpus(sounds), preset=SMALL, recipe=RECIPE, features=FEATURES, out=out)
    return out


@pytest.fixture(scope="module")
def from_files(sounds):
    out = sounds.parent / "from files"
    aac.train(aac.folder_corpus(sounds), preset=SMALL, recipe=RECIPE, out=out)
    return out


def without_audio(folder):
    for path in folder.glob("*.wav"):
        path.unlink()
    return folder


def all_right(result):
    said = [" ".join(aac.words(caption)) for caption in result.captions]
    return said == [clip.captions[0] for clip in result.clips]


def test_a_function_s_model_reopens_scores_and_captions_any_audio(from_function, sounds):
    model = aac.load_captioner(from_function, features=spectra)  # its sample rate was saved
    assert all_right(aac.evaluate(model, aac.folder_corpus(sounds)))
    assert model.caption(aac.synthesise("rain", 2, seed=99)) == "rain falls"
    assert model.architecture.encoder_options["frames_per_step"] == 4  # for 32 steps at most


def test_files_teach_what_their_function_does(from_function, from_files, sounds):
    one, other = (aac.load_captioner(folder) for folder in (from_function, from_files))
    np.testing.assert_allclose(one.history["loss"], other.history["loss"], rtol=1e-3)
    assert all_right(aac.evaluate(other, aac.folder_corpus(sounds)))
    assert other.caption(sounds / "1.npy") == other.caption(sounds / "1.wav") == "rain falls"
    hearing = aac.load_captioner(from_files, features=FEATURES)
    assert hearing.caption(aac.synthesise("rain", 2, seed=99)) == "rain falls"


def test_a_model_says_when_it_lacks_its_function_or_is_given_another(from_function, sounds):
    with pytest.raises(aac.AacError, match="needs the function"):
        aac.evaluate(aac.load_captioner(from_function), aac.folder_corpus(sounds))
    for other in (lambda audio: spectra(audio)[:, :8], lambda audio: spectra(audio) - 5000):
        with pytest.raises(aac.AacError, match="other embeddings"):
            aac.load_captioner(from_function, features=other)
    aac.load_captioner(from_function, features=lambda audio: spectra(audio) * 1.001)


def test_a_run_notices_another_function_and_a_replaced_file(from_function, from_files, copy):
    settings = {"preset": SMALL, "recipe": RECIPE}
    corpus, other = aac.folder_corpus(copy), aac.Embeddings(lambda x: -spectra(x), sample_rate=RATE)
    aac.train(corpus, **settings, features=FEATURES, out=from_function)
    with pytest.raises(aac.AacError, match=r"other settings \(features\)"):
        aac.train(corpus, **settings, features=other, out=from_function)
    changed = corpus.train[0].source.with_suffix(".npy")
    np.save(changed, np.load(changed) + 1)
    with pytest.raises(aac.AacError, match=r"other settings \(recordings\)"):
        aac.train(corpus, **settings, out=from_files)


def test_taking_the_audio_away_does_not_leak_training_clips_into_the_test(from_files, copy):
    taught = {clip.name for clip in aac.folder_corpus(copy).train}
    files = aac.folder_corpus(without_audio(copy))
    leaked = [clip for clip in [*files.train, *files.test] if clip.name in taught][:3]
    with pytest.raises(aac.AacError, match="learnt from the sound of 3 of the 3"):
        aac.evaluate(aac.load_captioner(from_files), aac.Corpus("leaked", lambda split: leaked))


def test_a_folder_of_files_alone_works_through_the_commands(copy, tmp_path, capsys):
    folder, out = str(without_audio(copy)), str(tmp_path / "model")
    assert main(["train", "--corpus", folder, "--out", out, "--batch-size=2", "--epochs=10"]) == 0
    assert main(["evaluate", out, "--metrics", "bleu_1", "--json"]) == 0
    model, corpus = aac.load_captioner(out), aac.folder_corpus(folder)
    assert model.caption_clips(corpus.train) == [clip.captions[0] for clip in corpus.train]
    expected = aac.evaluate(model, corpus, metrics=["bleu_1"]).scores["bleu_1"]
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["bleu_1"] == pytest.approx(expected)
    assert main(["caption", folder, "--model", out]) == 0
    assert capsys.readouterr().out.count(".npy: Rain falls.") == 10
    subtitles = ["--output", str(tmp_path / "a.vtt")]
    assert main(["caption", f"{folder}/1.npy", "--model", out, *subtitles]) == 1
    assert "subtitles need audio" in capsys.readouterr().err


def test_a_recording_and_its_file_are_captioned_once(from_files, sounds, capsys):
    assert main(["caption", str(sounds), "--model", str(from_files)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 30 and all(".wav: " in line for line in lines)


def test_a_copy_of_a_file_stays_in_its_split_whatever_its_name_and_type(copy):
    without_audio(copy)
    rows = (copy / "captions.csv").read_text().splitlines()
    for row in rows[1:]:
        number = row.partition(".")[0]
        np.save(copy / f"again {number}.npy", np.load(copy / f"{number}.npy").astype(np.float64))
        rows.append(f"again {row.replace('.wav', '.npy')}")
    (copy / "captions.csv").write_text("\n".join(rows))
    test = {
        clip.name.removeprefix("again ").partition(".")[0] for clip in aac.folder_corpus(copy).test
    }
    assert 2 * len(test) == len(aac.folder_corpus(copy).test)


def test_the_commands_take_parts_and_a_function_from_a_file(sounds, tmp_path, monkeypatch, capsys):
    (tmp_path / "mine.py").write_text(CODE)
    monkeypatch.chdir(tmp_path)

    def status(*arguments):
        try:
            return main(list(map(str, arguments)))
        finally:  # as in a new process
            aac.ENCODERS.pop("mine", None), aac.PRESETS.pop("mine", None)

    settings = ["--preset=mine", "--epochs=8", "--batch-size=4", "--learning-rate=0.02"]
    assert status("train", "--corpus", sounds, "--out=model", "--code=mine.py", *settings) == 0
    assert status("evaluate", "model", "--metrics=bleu_1", "--code=mine.py") == 0
    assert status("caption", sounds / "1.wav", "--model=model", "--code=mine.py") == 0
    assert capsys.readouterr().out.endswith("1.wav: Rain falls.\n")
    assert status("evaluate", "model") == 1
    assert "--code" in capsys.readouterr().err
    (tmp_path / "mine.py").write_text("import aac_helpers\n\nimport missing\n")
    assert status("evaluate", "model", "--code=mine.py") == 1
    assert "mine.py, line 3: ModuleNotFoundError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (np.ones((41, 90)), r"shape \(41, 90\), not \(frames, 41\)"),
        (np.ones((2, 9, 41)), "shape"),
        (np.ones((0, 41)), "shape"),
        (np.full((9, 41), np.nan), "NaN"),
        (np.array([{"frames": 1}]), "not a whole array of numbers"),
        (np.array(["1.5"]), "not a whole array of numbers"),
        (None, r"has no 1\.npy beside it"),
    ],
)
def test_a_bad_file_is_named(from_files, copy, content, cause):
    (copy / "1.npy").unlink()
    if content is not None:
        np.save(copy / "1.npy", content)
    with pytest.raises(aac.AacError, match=rf"1\.(npy|wav).*{cause}"):
        aac.load_captioner(from_files).caption(copy / "1.wav")


def test_two_recordings_cannot_share_a_file(from_files, copy):
    clips = [aac.Clip("", (), copy / name) for name in ("1.wav", "1.flac")]
    with pytest.raises(aac.AacError, match="would share"):
        aac.load_captioner(from_files).caption_clips(clips)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"tagger": spectra}, "takes no tagger"),
        ({"tagger": spectra, "preset": "events"}, "features="),
        ({"features": spectra, "preset": "attention"}, "takes no features"),
        ({"features": spectra, "tagger": "builtin"}, "takes no tagger"),
        ({"features": "whisper"}, "must be a function"),
        ({"features": lambda audio: {"frames": audio}}, "function failed"),
        ({"features": lambda audio: spectra(audio).T}, "Time must come first"),
        ({"features": lambda audio: np.random.default_rng().random((5, 3))}, "dropout"),
    ],
)
def test_a_bad_function_or_one_that_would_be_ignored_is_refused(sounds, settings, cause):
    with pytest.raises(aac.AacError, match=cause):
        aac.train(aac.folder_corpus(sounds), **settings)


def test_an_edit_that_the_test_sound_does_not_show_gets_no_stale_embeddings(cache, tmp_path):
    clips = [aac.synthesised_scenes().validation[0]]
    corpus = aac.Corpus("one", lambda split: clips)
    for seconds in (9, 5):
        features = aac.Embeddings(lambda x, s=seconds: spectra(x[: s * RATE]), sample_rate=RATE)
        model = aac.train(corpus, preset=SMALL, recipe=aac.Recipe(epochs=1), features=features)
    assert len(model.inputs(clips)[0]) == 500


def test_kept_embeddings_need_neither_the_audio_nor_the_function(from_function, sounds, tmp_path):
    kept = aac.keep_features(aac.folder_corpus(sounds), tmp_path, features=FEATURES)
    assert all_right(aac.evaluate(aac.load_captioner(from_function), kept))


def test_your_own_encoder_on_the_events_preset_reads_the_tagger(sounds, tmp_path, monkeypatch):
    monkeypatch.setitem(aac.ENCODERS, "mine", MeanEncoder)
    corpus, tagger = aac.folder_corpus(sounds), aac.load_tagger("builtin")
    mine = replace(aac.PRESETS["events"], encoder="mine", encoder_options={})
    aac.train(corpus, preset=mine, recipe=RECIPE, tagger=tagger, out=tmp_path / "model")
    model = aac.load_captioner(tmp_path / "model")
    assert model.architecture == mine and model.tagger.name == tagger.name
    assert model.inputs(corpus.test)[0].shape[1] == len(tagger.labels) + 128
    assert model.caption(sounds / "0.wav") == CAPTIONS["bell"]
    with pytest.raises(aac.AacError, match="takes no tagger"):
        aac.train(corpus, preset=replace(TINY, encoder="mine", encoder_options={}), tagger=tagger)
