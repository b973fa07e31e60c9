"""The studio's controls, without a browser. test_browser.py has a visit to its page."""

from html import escape

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers import AacError, synthesise
from aac_helpers.cli import main
from aac_helpers.teaching import explorer, studio
from aac_helpers.teaching.studio import listening
from aac_helpers.teaching.studio.app import UPLOADS_KEPT
from tests.audio_files import write_audio

PROFILE = aac.choose_profile("builtin")


@pytest.fixture(scope="module")
def untrained():
    """A model that reads log-Mels."""
    captions = [["a dog barks"], ["rain falls"]]
    vocabulary = aac.Vocabulary.from_captions(one[0] for one in captions)
    return aac.Captioner(aac.PRESETS["cnn-rnn"], vocabulary, aac.DocumentFrequencies.of(captions))


@pytest.fixture(scope="module")
def app(untrained):
    """The studio on `builtin`, on a machine where no real tagger can be had."""

    def out_of_reach(choice):
        if choice is None:
            raise AacError("No tagger: PANNs is out of reach.")
        return aac.load_tagger(choice)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(listening, "load_tagger", out_of_reach)
        yield studio(PROFILE, models={"<b>Mine</b>": untrained})


def wav(folder, audio, rate=44_100):
    return write_audio(folder / "a.wav", audio, rate).read_bytes()


def test_a_clip_gets_the_commands_caption_and_its_share_of_the_splits_cider(app):
    clips = PROFILE.corpus.validation
    app.menu.value = clips[4].name
    caption = aac.caption(clips[4].audio(), tagger=PROFILE.tagger)
    scores = aac.score([caption] * len(clips), [one.captions for one in clips], metrics=["cider_d"])
    shown = app.cards[0].text.value
    assert escape(caption) in shown and f"CIDEr-D\xa0{scores.per_clip['cider_d'][4]:.2f}" in shown


def test_the_threshold_and_the_decoding_reach_the_caption(app):
    app.menu.value = PROFILE.corpus.validation[2].name
    card, shown = app.cards[0], set()
    for decoding in reversed(card.decoding.options):
        card.decoding.value = decoding
        shown.add(card.text.value)
    assert len(shown) >= 4

    def events():
        return app.sound.describe(card.model.value, card.decoding.value, app.threshold.value).events

    before = events()
    app.threshold.value = 1
    assert len(events()) == app.labels.value.count("aac-kept") == 1 < len(before)
    assert card.text.value not in shown and "ignores the threshold" in app.cards[1].text.value
    app.threshold.value = app.threshold.min


def test_the_built_in_tagger_never_hears_an_upload_unasked(app, tmp_path):
    app.open_upload("phone.wav", wav(tmp_path, synthesise("siren", 1)))
    assert app.sound.tagger is None and "out of reach" in app.notice.value
    assert "needs a tagger" in app.cards[0].text.value and not app.labels.value
    assert "ignores the threshold" in app.cards[1].text.value  # the log-Mel model still answers


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (lambda folder: b"", "empty"),
        (lambda folder: wav(folder, np.zeros(44_100))[:5000], "cut off"),
        (lambda folder: wav(folder, np.zeros(601_000), 1000), "limit of 10 minutes"),
    ],
)
def test_a_bad_upload_is_named_and_leaves_the_open_sound(app, tmp_path, content, phrase):
    before = app.sound, app.menu.value, app.playback.sound
    app.open_upload("../x.wav", content(tmp_path))
    status = app.intake.status
    assert status["kind"] == "problem" and status["text"].startswith("../x.wav: ")
    assert phrase in status["text"] and (app.sound, app.menu.value, app.playback.sound) == before


def test_own_clips_silence_typed_references_and_the_still(tmp_path, monkeypatch):
    files = [write_audio(tmp_path / name, np.zeros(4410)) for name in ("a.wav", "b.wav")]
    clips = [aac.Clip(f"<b>{file.name}", (), file) for file in files]
    app = studio(PROFILE, clips=clips, tagger=PROFILE.tagger)
    assert "silence" in app.cards[0].text.value and "CIDEr-D" not in app.cards[0].text.value
    app.references.value = "\n<b>Only</b> silence\n...\n"
    for number in range(UPLOADS_KEPT + 1):
        app.open_upload(f"{number}.wav", files[0].read_bytes())
    assert len(app.menu.options) == UPLOADS_KEPT + 2 and "Yours: 0.wav" not in app.menu.options

    files[1].unlink()
    app.menu.value = "<b>b.wav"
    assert "no such file" in app.intake.status["text"] and app.menu.value == "Yours: 5.wav"
    app.menu.value = "<b>a.wav"
    assert app.references.value == "<b>Only</b> silence" and "CIDEr-D" in app.cards[0].text.value

    shown = []
    monkeypatch.setattr(explorer, "display", lambda *_, metadata, raw: shown.append(metadata))
    app._ipython_display_()
    still = shown[0][explorer.STILL_KEY]
    assert still["png"] and "&lt;b&gt;Only" in still["html"]
    assert "<b>" not in still["html"] and "data:audio" not in still["html"]


@pytest.mark.parametrize("option", ["--model=nowhere", "--tagger=nowhere", "--port=0"])
def test_the_command_refuses_a_bad_option_before_it_serves(option, capsys):
    assert main(["studio", "--profile=builtin", option]) == 1
    assert option.partition("=")[2] in capsys.readouterr().err.splitlines()[-1]
