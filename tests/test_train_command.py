"""`aac train` and `aac evaluate`."""

import json
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers.cli import main
from aac_helpers.metrics.tally import Tally
from tests.tiny_models import write_corpus

TRAIN = ["train", "--preset", "events", "--tagger", "builtin", "--epochs", "6", "--batch-size", "4"]


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    return str(write_corpus(tmp_path_factory.mktemp("command") / "my sounds"))


@pytest.fixture(scope="module")
def runs(sounds, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")
    assert main([*TRAIN, "--corpus", sounds, "--out", str(out), "--seeds", "2"]) == 0
    return out


def test_one_model_is_scored_on_its_own_corpus_and_writes_the_dcase_csv(runs, sounds, capsys):
    assert main(["evaluate", str(runs / "seed-0"), "--metrics", "cider_d,bleu_1", "--floor"]) == 0
    printed = capsys.readouterr().out
    clips = aac.folder_corpus(sounds).test
    assert f"{len(clips)} test clips (my sounds)" in printed and "floor" in printed

    written = runs / "seed-0/captions-test.csv"
    assert written.read_text("utf-8-sig").startswith("file_name,caption_predicted")
    references = {clip.name: clip.captions[0] for clip in clips}
    sentences = [f"{one.capitalize()}." for one in references.values()]
    assert aac.read_candidates(written, references) == sentences


def test_seeds_give_a_mean_and_an_interval(runs, capsys):
    assert main(["evaluate", str(runs), "--metrics", "cider_d", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    by_seed = [scores["cider_d"] for scores in report["runs"].values()]
    assert len(by_seed) == 2 and report["cider_d"] == pytest.approx(sum(by_seed) / 2)
    first, second = (aac.load_captioner(runs / f"seed-{seed}").history["loss"] for seed in (0, 1))
    assert first != second

    assert main(["evaluate", str(runs), "--metrics", "cider_d"]) == 0
    assert "95% interval (seeds and clips)" in capsys.readouterr().out


def test_the_seeds_interval_is_student_s_when_all_clips_score_alike(runs, monkeypatch, capsys):
    evaluate, by_seed = aac.evaluate, iter([2.0, 2.1])

    def scoring_alike(*arguments, **options):
        result, value = evaluate(*arguments, **options), next(by_seed)
        tally = Tally.of_scores(np.full(len(result.clips), value))
        return replace(result, scores={"cider_d": value}, tallies={"cider_d": tally})

    monkeypatch.setattr(aac, "evaluate", scoring_alike)
    assert main(["evaluate", str(runs), "--metrics", "cider_d", "--json"]) == 0
    margin = 12.706 * 0.05  # t for two runs, from a table, times their standard error
    interval = json.loads(capsys.readouterr().out)["intervals"]["cider_d"]
    assert interval == pytest.approx([2.05 - margin, 2.05 + margin], abs=1e-3)


def test_the_classic_recipe_is_selectable(sounds, tmp_path, capsys):
    options = ["--recipe", "classic", "--metric", "cider_d", "--out", str(tmp_path)]
    assert main([*TRAIN, "--corpus", sounds, *options]) == 0
    assert "Epoch 1/6" in capsys.readouterr().err
    settings = json.loads((tmp_path / "run.json").read_text())["settings"]
    assert (settings["schedule"], settings["accumulation"]) == ("stairs", 4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--corpus", "nowhere"], "not a folder, nor one of"),
        (["--preset", "huge"], "Unknown preset"),
        (["--preset", "attention"], "takes no tagger"),
        (["--epochs", "0"], "epochs must be above 0"),
        (["--seeds", "0"], "at least 1"),
        (["--epochs", "7"], "other settings (epochs)"),
    ],
)
def test_a_bad_option_is_named(runs, sounds, capsys, options, cause):
    given = [*TRAIN[1:], "--corpus", sounds, "--out", str(runs / "seed-0"), *options]
    last_of_each = dict(zip(given[::2], given[1::2], strict=True))
    assert main(["train", *chain(*last_of_each.items())]) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]


def test_evaluating_a_folder_with_no_model_says_so(tmp_path, capsys):
    assert main(["evaluate", str(tmp_path)]) == 1
    assert "model.json: no such file" in capsys.readouterr().err
