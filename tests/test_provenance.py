"""A model knows what it learnt from, and its files belong together."""

import json
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers import AacError
from aac_helpers.captioning.provenance import LearntFrom
from aac_helpers.captioning.saving import READY_MODEL
from aac_helpers.cli import main
from aac_helpers.corpora import identity
from aac_helpers.inputs.log_mels import LogMelInput
from aac_helpers.metrics import uncertainty
from aac_helpers.metrics.tally import Tally
from tests.audio_files import write_audio
from tests.lessons.reading import ROOT
from tests.tiny_models import TINY, write_corpus, write_noises

RELEASED = ROOT / "tests/released"
QUICK = {"preset": TINY, "recipe": aac.Recipe(epochs=2, patience=2)}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return aac.folder_corpus(write_noises(tmp_path_factory.mktemp("noises")))


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    aac.train(aac.keep_features(corpus, tmp_path_factory.mktemp("kept")), out=folder, **QUICK)
    return folder


def all_of(clips):
    return aac.Corpus("mine", lambda split: clips)


def names(clips):
    return [clip.name for clip in clips]


@pytest.mark.parametrize("model", ["new", "format-3"])
@pytest.mark.parametrize("suffix", ["flac", "mp3", "m4a"])
def test_a_clip_that_was_learnt_from_is_refused_under_any_name(
    corpus, run, tmp_path, model, suffix
):
    model = aac.load_captioner(run if model == "new" else RELEASED / model)
    path = write_audio(tmp_path / f"new.{suffix}", 0.5 * corpus.train[0].audio())
    with pytest.raises(AacError, match=r"learnt from the sound of 1 of .*: 'new'"):
        aac.evaluate(model, all_of([*corpus.test, aac.Clip("new", ("other words",), path)]))


def test_clips_that_chose_the_epoch_are_no_test_but_each_split_can_be_scored(corpus, run):
    model = aac.load_captioner(run)
    for split in ("train", "validation", "test"):
        assert aac.evaluate(model, corpus, split=split).clips == corpus.split(split)
    with pytest.raises(AacError, match="learnt from"):
        aac.evaluate(model, all_of(corpus.validation))
    with pytest.raises(AacError, match="learnt from"):
        aac.evaluate(model, all_of(corpus.train), split="validation")


def test_fine_tuning_remembers_earlier_clips_and_scenes_are_known_too(corpus, run, tmp_path):
    scenes = aac.synthesised_scenes(train_scenes=4).first(test=20)
    tuned = aac.train(scenes, start_from=aac.load_captioner(run), recipe=aac.Recipe(epochs=1))
    assert len(aac.evaluate(tuned, scenes).captions) == 20
    for clips in (corpus.train, scenes.train, aac.keep_features(scenes, tmp_path).train):
        with pytest.raises(AacError, match=f"{len(clips)} of the {len(clips)}"):
            aac.evaluate(tuned, all_of(clips))


def test_replaced_recordings_get_neither_old_weights_nor_old_features(tmp_path):
    def kept(seeds):
        folder = write_noises(tmp_path / "sounds", seeds, split=["train", "test"] * 3)
        return aac.keep_features(aac.folder_corpus(folder), tmp_path / "kept")

    def by_name(corpus):
        return aac.Corpus("mine", lambda split: sorted(corpus.split(split), key=lambda c: c.name))

    options = {"preset": TINY, "recipe": aac.Recipe(epochs=1), "out": tmp_path / "run"}
    model = aac.train(by_name(kept(range(6))), **options)
    old, replaced = model.inputs(by_name(kept(range(6))).train)[0], by_name(kept(range(6, 12)))
    assert not np.allclose(model.inputs(replaced.train)[0], old)
    with pytest.raises(AacError, match=r"other settings \(recordings\)"):
        aac.train(replaced, **options)


def test_a_second_run_is_turned_away_from_a_folder_in_use(corpus, tmp_path):
    def start_another(report):
        with pytest.raises(AacError, match="another process is training"):
            aac.train(corpus, out=tmp_path, **QUICK)

    model = aac.train(corpus, out=tmp_path, watch=start_another, **QUICK)
    assert aac.load_captioner(tmp_path).history == model.history


def test_a_run_that_was_overtaken_while_it_prepared_overwrites_nothing(
    corpus, run, tmp_path, monkeypatch
):
    def overtake():
        shutil.copytree(run, tmp_path, dirs_exist_ok=True)

    monkeypatch.setattr("aac_helpers.captioning.training.train.stop_worker", overtake)
    with pytest.raises(AacError, match=r"other settings \(seed\)"):
        aac.train(corpus, preset=TINY, recipe=replace(QUICK["recipe"], seed=1), out=tmp_path)
    assert (tmp_path / "run.json").read_text() == (run / "run.json").read_text()


@pytest.mark.parametrize("name", ["model.weights.h5", "ngrams.npz", "learnt-from.json"])
def test_another_models_file_is_noticed(run, tmp_path, name):
    other = aac.load_captioner(run)
    other.network.set_weights([one + 1 for one in other.network.get_weights()])
    other.frequencies = replace(other.frequencies, clips=99)
    other.learnt_from = replace(other.learnt_from, train=[])
    shutil.copy(run / name, aac.save_captioner(other, tmp_path))
    with pytest.raises(AacError, match=f"{name} has been changed"):
        aac.load_captioner(tmp_path)


@pytest.mark.parametrize("model", ["format-1", "format-3", READY_MODEL], ids=["1", "3", "ready"])
def test_a_sorted_vocabulary_is_refused_but_other_line_endings_are_not(tmp_path, model):
    path = shutil.copytree(RELEASED / model, tmp_path / "model") / "vocabulary.txt"
    tokens = path.read_text("utf-8").split()
    path.write_text("\n".join(tokens), "utf-8-sig", newline="\r\n")
    assert list(aac.load_captioner(path.parent).vocabulary.tokens) == tokens
    path.write_text("\n".join(tokens[:4] + sorted(tokens[4:])), "utf-8")
    with pytest.raises(AacError, match=r"vocabulary\.txt has been"):
        aac.load_captioner(path.parent)


def test_a_checkpoint_of_format_2_resumes(corpus, tmp_path):
    folder, reports = shutil.copytree(RELEASED / "checkpoint-2", tmp_path / "run"), []
    aac.train(corpus, out=folder, watch=reports.append, **QUICK)
    assert [report.epoch for report in reports] == [2]


@pytest.mark.parametrize("with_its_run", [True, False])
def test_a_released_model_is_scored_on_its_own_split_or_not_at_all(tmp_path, with_its_run):
    folder = shutil.copytree(RELEASED / "run-1", tmp_path / "model")
    if not with_its_run:
        (folder / "run.json").unlink()
    model, sounds = aac.load_captioner(folder), write_corpus(tmp_path / "sounds")
    then = json.loads((RELEASED / "run-1.json").read_text())
    assert names(aac.evaluate(model, aac.folder_corpus(sounds)).clips) == then["test"]

    tuned = aac.train(aac.folder_corpus(sounds), start_from=model, recipe=aac.Recipe(epochs=1))
    assert names(aac.evaluate(tuned, aac.folder_corpus(sounds)).clips) == then["test"]

    shutil.copy(sounds / then["train"][0], sounds / then["test"][0])
    with pytest.raises(AacError, match="learnt from the sound of 1"):
        aac.evaluate(model, aac.folder_corpus(sounds))
    with pytest.raises(AacError, match="the table has changed"):
        aac.evaluate(model, aac.folder_corpus(write_corpus(tmp_path / "more", clips=40)))


def test_a_released_model_is_refused_on_its_own_folder_with_every_caption_rewritten(tmp_path):
    folder, sounds = shutil.copytree(RELEASED / "run-1", tmp_path / "model"), tmp_path / "sounds"
    rows = (write_corpus(sounds) / "captions.csv").read_text().splitlines()
    rewritten = [f"{row.split(',')[0]},something else" for row in rows[1:]]
    (sounds / "captions.csv").write_text("\n".join([rows[0], *rewritten]))
    corpus = aac.folder_corpus(sounds)
    assert aac.evaluate(aac.load_captioner(folder), corpus).clips == corpus.test

    record = json.loads((folder / "run.json").read_text()) | {"corpus": corpus.address}
    (folder / "run.json").write_text(json.dumps(record))
    with pytest.raises(AacError, match="the table has changed"):
        aac.evaluate(aac.load_captioner(folder), corpus)


def test_kept_features_with_no_identities_open(tmp_path, cache):
    scenes = aac.synthesised_scenes(train_scenes=3)
    expected = [one.source.identity for one in aac.keep_features(scenes, tmp_path / "kept").train]
    (path,) = (tmp_path / "kept").iterdir()
    assert path.name.startswith(json.loads((RELEASED / "run-1.json").read_text())["kept"])
    with h5py.File(path, "a") as file:
        del file["identities"]
    shutil.rmtree(cache)
    kept = aac.keep_features(scenes, tmp_path / "kept").train
    assert [one.source.identity for one in kept] == expected


@pytest.mark.parametrize("model", ["ready", "~/format-2", "~/format-1"])
def test_evaluate_scores_what_caption_writes(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(RELEASED if model == "ready" else tmp_path))
    if model != "ready":
        shutil.copytree(RELEASED / model[2:], tmp_path / model[2:])
    sounds = {
        "long": np.concatenate([aac.synthesise("bell", 5), *[aac.synthesise("rain", 10)] * 6]),
        "silent": np.zeros(44_100),
        "siren": aac.synthesise("siren", 4),
    }
    files = [write_audio(tmp_path / f"{name}.wav", one).name for name, one in sounds.items()]
    rows = "".join(f"{name},a noise,test\n" for name in files)
    (tmp_path / "captions.csv").write_text(f"file_name,caption_1,split\n{rows}")
    tagger = [] if model == "~/format-1" else ["--tagger", "builtin"]
    shipped = sorted(READY_MODEL.iterdir())

    assert main(["evaluate", model, "--corpus", ".", "--metrics", "bleu_1", *tagger]) == 0
    assert main(["caption", *files, "--model", model, "--output", "said.csv", *tagger]) == 0
    (scored,) = tmp_path.rglob("captions-test.csv")
    assert aac.read_candidates(scored, files) == aac.read_candidates("said.csv", files)
    assert sorted(READY_MODEL.iterdir()) == shipped


def test_options_that_cannot_apply_are_errors(corpus, run, tmp_path, capsys):
    assert main(["evaluate", str(run), "--tagger", "builtin"]) == 1
    assert "takes no tagger" in capsys.readouterr().err
    for function, *more in ([aac.train], [aac.seconds_per_epoch], [aac.keep_features, tmp_path]):
        with pytest.raises(AacError, match="takes no tagger"):
            function(corpus, *more, tagger="builtin")
    with pytest.raises(AacError, match="preset or start_from"):
        aac.train(corpus, preset="events", start_from=aac.load_captioner(run))


def test_a_tilde_is_the_home_folder(corpus, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    shutil.copytree(run, tmp_path / "home/run")
    model = aac.train(aac.keep_features(corpus, "~/kept"), out="~/run", watch=pytest.fail, **QUICK)
    aac.save_captioner(model, "~/mine")
    assert main(["evaluate", "~/run", "--metrics", "bleu_1", "--output", "~/said.csv"]) == 0
    made = [path.relative_to(tmp_path).as_posix() for path in sorted(tmp_path.glob("*/*"))]
    assert made == ["home/kept", "home/mine", "home/run", "home/said.csv"]


@pytest.mark.parametrize(("by_seed", "by_clip"), [(0.0, 1.0), (0.3, 0.1), (0.2, 1.0)])
def test_the_interval_covers_both_seeds_and_clips(by_seed, by_clip):
    random, covered = np.random.default_rng(0), 0
    for _ in range(200):
        scores = random.normal(5, by_seed, (5, 1)) + random.normal(0, by_clip, 12)
        runs = [Tally.of_scores(one) for one in scores]
        low, high = uncertainty.interval_over_runs_and_clips(runs)
        covered += low <= 5 <= high
    assert 182 <= covered <= 199


def test_published_splits_stand_but_their_clips_are_known_elsewhere(corpus, monkeypatch):
    train, test = corpus.train[:4], corpus.train[3:6]
    monkeypatch.setattr(identity, "_CLOTHO_LISTS", [*map(identity._hash_of_names, (train, test))])
    learnt = LearntFrom(identity.identify(train))
    learnt.check_unseen(test, "test", LogMelInput.new(None))
    for clips in (train, test[:2]):
        with pytest.raises(AacError, match="learnt from"):
            learnt.check_unseen(clips, "test", LogMelInput.new(None))
