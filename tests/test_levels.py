"""Padding, backgrounds and scraps: what a recording's caption must not be about."""

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers import AacError, synthesise
from aac_helpers.cli import main
from aac_helpers.ready.hearing import Blank
from tests.audio_files import write_audio
from tests.tiny_models import TINY

RATE = aac.SAMPLE_RATE
FAINT = Blank.BACKGROUND.caption("detailed")


@pytest.fixture(scope="module", params=["builtin", pytest.param(None, marks=pytest.mark.real_data)])
def describer(request):
    return aac.Describer(request.param)


def room(seconds, sounds, dbfs=-62):
    """Room tone, with {second: sound} in it."""
    audio = np.random.default_rng(0).normal(0, 10 ** (dbfs / 20), seconds * RATE).astype("f")
    for second, sound in sounds.items():
        audio[second * RATE :][: len(sound)] += sound
    return audio


@pytest.mark.parametrize("padding", [(0, 5), (3, 0), (2, 20), (0, 100)])
def test_padding_with_zeros_changes_no_label(describer, padding):
    siren = synthesise("siren", 5)[RATE : 4 * RATE]
    padded = np.pad(siren, np.multiply(padding, RATE))
    alone, heard = describer.describe(siren), describer.describe(padded)
    assert heard.events == pytest.approx(alone.events, abs=0.03)
    tags = describer.tagger.tag(padded)
    assert tags.top(3) == pytest.approx(describer.tagger.tag(siren).top(3), abs=0.03)
    assert tags.edges[[0, -1]] == pytest.approx([padding[0], padding[0] + 3], abs=0.05)


@pytest.mark.parametrize("gain", [1, 0.03])
@pytest.mark.parametrize(("seconds", "starts"), [(120, [70]), (120, [28]), (30, [1, 24])])
def test_the_caption_follows_what_stands_out_of_room_tone(describer, seconds, starts, gain):
    siren = synthesise("siren", 5)
    heard = describer.describe(gain * room(seconds, dict.fromkeys(starts, siren)))
    assert "siren" in heard.caption.lower()
    assert not {"White noise", "Static", "Rain"} & set(heard.events)
    for one in heard.segments:
        if one.end <= starts[0] or one.start >= starts[0] + 5:
            assert FAINT in one.caption.lower() or "silence" in one.caption


def test_a_quiet_sound_beside_a_loud_one_is_still_described(describer):
    audio = room(60, {5: synthesise("siren", 5), 40: synthesise("birdsong", 5) / 100}, dbfs=-80)
    heard = describer.describe(audio)
    assert "siren" in heard.caption.lower() and "bird" in heard.segments[1].caption.lower()


def test_pauses_keep_their_place_in_the_timeline(describer):
    audio = room(30, {2: synthesise("siren", 5), 22: synthesise("birdsong", 5)})
    tags = describer.listen(audio)[0].heard
    step = tags.timeline[:, tags.labels.index(aac.KINDS["birdsong"])].argmax()
    assert tags.edges[0] == pytest.approx(1.5, abs=0.2) and 22 < tags.edges[step + 1] < 28


def test_live_room_tone_is_a_background_before_and_after_a_sound(describer):
    cues = describer.stream([room(30, {12: synthesise("siren", 5)})])
    before, during, after = (one.caption.lower() for one in cues)
    assert FAINT in before and "siren" in during and FAINT in after


@pytest.mark.parametrize("style", ["detailed", "brief"])
def test_a_scrap_is_called_too_short(describer, style):
    scrap = synthesise("siren")[RATE : RATE + RATE // 10]
    for audio in (scrap, np.pad(scrap, RATE)):
        heard = describer.describe(audio, style=style)
        assert "too short" in heard.caption.lower() and not heard.events


def test_a_subtitle_starts_and_ends_with_its_sound(describer):
    late = np.pad(synthesise("siren", 4)[RATE : 3 * RATE], (round(4.9 * RATE), RATE))
    start, _, end = aac.webvtt([describer.describe(late)]).splitlines()[-2].split()
    assert (float(start[-6:]), float(end[-6:])) == pytest.approx((4.9, 6.9), abs=0.02)


def test_what_cannot_apply_to_a_model_is_refused(tmp_path, capsys):
    captions = [["a bell rings"], ["rain falls"]]
    vocabulary = aac.Vocabulary.from_captions(one for (one,) in captions)
    model = aac.Captioner(TINY, vocabulary, aac.DocumentFrequencies.of(captions))
    with pytest.raises(AacError, match="takes no tagger"):
        aac.Describer("builtin", model)
    with pytest.raises(AacError, match="one style"):
        aac.Describer(None, model).describe(synthesise("bell"), style="brief")
    folder = aac.save_captioner(model, tmp_path / "model")
    command = ["caption", str(write_audio(tmp_path / "a.wav", synthesise("bell"))), "--model"]
    for option in (["--style", "detailed"], ["--tagger", "builtin"]):
        assert main([*command, str(folder), *option]) == 1
        assert "Leave" in capsys.readouterr().err
