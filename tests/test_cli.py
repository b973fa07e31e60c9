import json
import subprocess
import sys

import pytest

import aac_helpers as aac
from aac_helpers.cli import main

HEAVY = {"numpy", "keras", "tensorflow", "torch", "librosa", "requests", "pooch", "ssl"}


def modules_after(code):
    script = f"import sys\ntry: {code}\nexcept SystemExit: pass\nprint('|', *sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.rpartition("|")[2].split())


@pytest.mark.parametrize(
    "code", ["import aac_helpers", "from aac_helpers.cli import main; main(['--help'])"]
)
def test_importing_and_help_load_nothing_heavy_and_nothing_for_the_network(code):
    assert not modules_after(code) & HEAVY


def test_captioning_loads_neither_sbert_nor_the_teaching_kit():
    loaded = modules_after(
        "import aac_helpers as aac; aac.caption(aac.synthesise('bell'), tagger='builtin')"
    )
    assert "aac_helpers.ready.writer" in loaded
    assert not loaded & {"torch", "aac_helpers.text.sbert", "aac_helpers.teaching", "gensim"}


def test_every_public_name_can_be_imported():
    assert all(getattr(aac, name) is not None for name in aac.__all__)


def test_the_demo_prints_captions_and_scores_or_one_json_object(capsys, monkeypatch):
    monkeypatch.setenv("AAC_QUICK", "1")
    models, train = [], aac.train
    monkeypatch.setattr(aac, "train", lambda *a, **k: models.append(train(*a, **k)) or models[0])
    assert main(["demo", "--profile", "builtin", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert list(summary) == ["profile", "cider_d", "constant_cider_d", "event_f1", "seconds"]
    assert summary["profile"] == "builtin" and 0 < summary["constant_cider_d"] < 1

    monkeypatch.setattr(aac, "train", lambda *a, **k: models[0])
    assert main(["demo", "--profile", "builtin"]) == 0
    text = capsys.readouterr().out
    clip = aac.choose_profile("builtin").corpus.test[0]
    assert models[0].caption_clips([clip])[0] in text and clip.captions[0] in text
    assert f"{summary['cider_d']:.3f}" in text and "generated captions" in text


def test_a_bad_profile_is_one_line_and_no_traceback(capsys):
    assert main(["demo", "--profile", "huge"]) == 1
    assert (
        capsys.readouterr().err
        == "aac: Unknown profile 'huge'. Choose one of: builtin, laptop, full.\n"
    )


@pytest.mark.parametrize(
    "command",
    [
        "score c.csv r.csv --floor a.csv --floor b.csv",
        "score c.csv r.csv --metrics bleu_1 --metr=cider_d",
        "caption a.wav --model one --model two",
        "train --corpus c --out o --preset attention --preset events",
        "evaluate m --split test --split validation",
    ],
)
def test_a_second_value_never_replaces_the_first(command, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert "given more than once" in capsys.readouterr().err
