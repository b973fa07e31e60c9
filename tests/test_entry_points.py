"""Files as people really have them, given to everything that takes a recording."""

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers.cli import main
from aac_helpers.teaching import studio
from tests.audio_files import write_audio

SIREN = aac.synthesise("siren", 3)
# A file's name, its samples, and how they are stored. Each is a WAV, whatever its name says.
GOOD = {
    "8-bit.wav": (SIREN, "PCM_U8"),
    "24-bit.wav": (SIREN, "PCM_24"),
    "float.wav": (SIREN, "FLOAT"),
    "six channels.wav": (np.column_stack([SIREN] * 6), None),
    "opposite phase.wav": (np.column_stack([SIREN, -SIREN]), None),
    "sirène du café.WAV": (SIREN, None),
    "not an.mp3": (SIREN, None),
}
BAD = {"nan.wav": "NaN", "cut.wav": "cut off", "._siren.wav": "not an audio file"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sounds")
    for name, (samples, subtype) in GOOD.items():
        write_audio(folder / "draft.wav", samples, subtype=subtype).rename(folder / name)
    write_audio(folder / "blink.wav", SIREN[:4410])
    write_audio(folder / "nan.wav", np.r_[SIREN, np.nan], subtype="FLOAT")
    (folder / "cut.wav").write_bytes((folder / "float.wav").read_bytes()[:100_000])
    (folder / "._siren.wav").write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X".ljust(4096, b"\0"))
    return folder


@pytest.fixture(scope="module")
def app():
    clips = [aac.synthesised_scenes().validation[0]]
    return studio(aac.choose_profile("builtin"), clips=clips, tagger="builtin")


@pytest.fixture(params=["caption", "stream", "subtitles", "studio"])
def caption_of(request, app, tmp_path, capsys):
    """A function from a path to text with its caption. A refusal is an `AacError`."""

    def subtitles(path):
        output = tmp_path / "said.vtt"
        if main(["caption", str(path), "--tagger=builtin", f"--output={output}"]):
            raise aac.AacError(capsys.readouterr().err)
        return output.read_text("utf-8").splitlines()[-1]

    def in_studio(path):
        app.open_upload(path.name, path.read_bytes())
        if app.intake.status["kind"] == "problem":
            raise aac.AacError(app.intake.status["text"])
        return app.playback.subtitles.splitlines()[-1]

    def stream(path):
        (only,) = aac.stream_captions(aac.stream_audio(path), tagger="builtin")
        return only.caption

    ways = {"stream": stream, "subtitles": subtitles, "studio": in_studio}
    return ways.get(request.param, lambda path: aac.caption(path, tagger="builtin"))


def test_each_good_file_is_heard_as_the_clean_one_is(folder, caption_of):
    assert {name for name in GOOD if "siren" not in caption_of(folder / name)} == set()


def test_a_tenth_of_a_second_gets_a_sentence(folder, caption_of):
    assert len(aac.words(caption_of(folder / "blink.wav"))) >= 3


def test_each_bad_file_is_refused_by_name_and_cause(folder, caption_of):
    for name, cause in BAD.items():
        with pytest.raises(aac.AacError, match=f"{name}: .*{cause}"):
            caption_of(folder / name)
