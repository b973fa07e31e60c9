"""`aac caption` on folders, and over files that it wrote before."""

import shutil
from pathlib import Path

import pytest

import aac_helpers as aac
from aac_helpers.cli import main
from aac_helpers.cli.caption_files import find_audio, write_captions
from tests.audio_files import write_audio


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "sounds").mkdir()
    write_audio(tmp_path / "sounds/a.wav", aac.synthesise("siren", 2))
    return tmp_path


def caption(*arguments):
    return main(["caption", "--tagger=builtin", *arguments])


@pytest.mark.parametrize("suffix", [".csv", ".vtt"])
def test_every_corrected_file_is_kept_and_named(home, capsys, suffix):
    output, command = home / f"said{suffix}", ["~/sounds/a.wav", f"--output=~/said{suffix}"]
    assert caption(*command) == caption(*command) == 0
    assert "earlier" not in capsys.readouterr().err  # nothing differed
    fresh = output.read_bytes()
    for number in (1, 2):
        output.write_bytes(fresh + b"correction %d\n" % number)
        assert caption(*command) == 0
        assert f"said.earlier-{number}{suffix}" in capsys.readouterr().err
    kept = [one.read_bytes() for one in sorted(home.glob("said*"))]
    assert sorted(kept) == [fresh, fresh + b"correction 1\n", fresh + b"correction 2\n"]


@pytest.mark.parametrize("problem", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_write_that_stops_harms_nothing(tmp_path, monkeypatch, problem):
    def stop(_, copy):
        copy.write_text("half")
        raise problem

    path = tmp_path / "said.csv"
    assert write_captions(path, {"a.wav": "Corrected."}) is None
    monkeypatch.setattr(shutil, "copyfile", stop)
    with pytest.raises((aac.AacError, KeyboardInterrupt)):
        write_captions(path, {"a.wav": "New."})
    assert list(tmp_path.iterdir()) == [path] and "Corrected." in path.read_text()


def test_a_run_that_captions_nothing_leaves_the_file_alone(home):
    write_captions(home / "said.csv", {"a.wav": "Corrected."})
    assert caption("~/gone.wav", "--output=~/said.csv") == 1
    assert ["Corrected." in one.read_text() for one in home.glob("said*")] == [True]


def test_a_scan_follows_links_once_and_knows_more_suffixes(tmp_path):
    sounds = ["a.m4v", "a.M4B", "a.mka", "a.3gpp", "a.w64", "a.au", "a.avi", "real/b.wav"]
    for name in [*(f"top/{one}" for one in sounds), "elsewhere/c.wav"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"top/linked": "elsewhere", "top/alias": "top/real", "elsewhere/loop": "top"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    names, errors, skipped = find_audio([tmp_path / "top"])
    assert set(names.values()) == {*sounds, "linked/c.wav"}
    assert (errors, [one.name for one in skipped]) == ([], ["alias", "loop"])


def test_whatever_could_be_a_recording_is_named_when_skipped(home, capsys):
    for name in ("song.ape", "no suffix", ".hidden.wav", "notes.txt", "._a.wav"):
        (home / "sounds" / name).write_text("?")
    assert caption("~/sounds") == 0
    told = capsys.readouterr().err
    assert all(name in told for name in ("song.ape", "no suffix", ".hidden.wav"))
    assert "notes.txt" not in told and "._a" not in told


def test_a_folder_that_cannot_be_read_is_an_error(home, monkeypatch):
    def listing(folder, real=Path.iterdir):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    (home / "sounds/locked").mkdir()
    monkeypatch.setattr(Path, "iterdir", listing)
    names, (error,), _ = find_audio([home / "sounds"])
    assert list(names.values()) == ["a.wav"] and "locked: cannot be read" in str(error)
