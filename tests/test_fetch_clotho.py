import io
import shutil
import subprocess
import sys
from types import SimpleNamespace

import py7zr
import pytest

from aac_helpers import AacError, clotho
from aac_helpers.cli import main
from aac_helpers.corpora.clotho import fetch_clotho, room_needed
from aac_helpers.corpora.corpus import SPLITS
from aac_helpers.events.loading import PUBLISHED
from aac_helpers.store.downloads import cache_paths, fetch
from aac_helpers.store.unpacking import unpack
from tests.clotho_server import packed, publish_clotho, sample_clotho, synthesised_clotho

ARCHIVE = "clotho/clotho_audio_evaluation.7z"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return synthesised_clotho(tmp_path_factory.mktemp("clotho"), seconds=0.2)


@pytest.fixture
def disk(monkeypatch):
    """A disk with as much free space as a test says."""
    usage = SimpleNamespace(free=100e9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


@pytest.fixture
def server(publisher, original, disk, monkeypatch):
    monkeypatch.setattr("aac_helpers.cli.bundle.sources", lambda: publisher.sources)
    publish_clotho(publisher, original)
    return publisher


def audio_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.wav")}


def test_the_command_fetches_each_byte_once_and_keeps_no_archive(server, original, cache, capsys):
    server.cut_off = 4
    assert main(["fetch", "clotho"]) == main(["fetch", "clotho"]) == 0
    assert f"train: {cache / 'clotho/development'}\n" in capsys.readouterr().out
    assert audio_in(cache / "clotho") == audio_in(original)
    assert server.bytes_served == sum(map(len, server.files.values()))
    assert not list(cache.rglob("*.7z*"))


def test_only_the_split_that_is_used_or_named_is_fetched(server):
    for _ in range(2):
        assert [len(clip.audio()) for clip in clotho().test] == [8820] * 2
    assert main(["fetch", "clotho", "--split", "evaluation", "--split", "test"]) == 0
    assert server.requests == ["clotho/clotho_captions_evaluation.csv", ARCHIVE, PUBLISHED["mn10"]]


def test_room_for_the_whole_job_is_checked_before_anything_is_fetched(server, disk, capsys):
    disk.free = 12e9  # enough for any one split
    assert main(["fetch", "clotho"]) == 1
    assert "needs 12.4 GB" in (said := capsys.readouterr().err) and "12 GB is free" in said
    assert server.requests == []
    fetch_clotho(["train"])
    assert room_needed(SPLITS) == 5.3e9
    downloaded = fetch(ARCHIVE).stat().st_size
    assert room_needed(["test"]) == 3.3e9 - downloaded


@pytest.mark.parametrize("mirror_is_the_cache", [False, True])
def test_a_mirrors_archive_is_kept(server, tmp_path, cache, monkeypatch, mirror_is_the_cache):
    mirror = cache / "downloads" if mirror_is_the_cache else tmp_path / "mirror"
    (mirror / "clotho").mkdir(parents=True)
    (mirror / ARCHIVE).write_bytes(server.files[ARCHIVE])
    monkeypatch.setenv("AAC_MIRROR", str(mirror))
    assert len(clotho().test) == 2
    assert (mirror / ARCHIVE).exists() and ARCHIVE not in server.requests


def test_a_kill_while_unpacking_leaves_nothing_after_the_next_run(server, original, cache):
    script = f"""
import os, pathlib, py7zr
from aac_helpers.store.unpacking import unpack
def die_after_one_clip(archive, path):
    archive.extract(path, archive.getnames()[1:2])
    os._exit(9)
py7zr.SevenZipFile.extractall = die_after_one_clip
unpack(pathlib.Path({str(fetch(ARCHIVE))!r}), pathlib.Path({str(cache / "clotho/evaluation")!r}))"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert len(audio_in(cache / "clotho")) == 1 and not (cache / "clotho/evaluation").exists()
    assert audio_in(fetch_clotho(["test"])["test"]) == audio_in(original / "evaluation")
    assert [path.name for path in (cache / "clotho").iterdir()] == ["evaluation"]
    assert server.requests.count(ARCHIVE) == 1


def test_an_archive_left_beside_its_unpacked_audio_is_deleted(server):
    fetch_clotho(["test"])
    fetch(ARCHIVE)
    fetch_clotho(["test"])
    assert not cache_paths(ARCHIVE)[0].exists()


@pytest.mark.parametrize(
    "name", ["other/a.wav", "split/../../a.wav", "/split/a.wav", r"split\..\a.wav", "C:/a.wav"]
)
def test_a_member_outside_the_folder_is_refused(tmp_path, name):
    content = io.BytesIO()
    with py7zr.SevenZipFile(content, "w") as archive:
        archive.writestr(b"fine", "split/fine.wav")
        archive.writestr(b"stray", "stray")
        archive.header.files_info.files[-1]["filename"] = name  # py7zr will not write it otherwise
    (tmp_path / "a.7z").write_bytes(content.getvalue())
    with pytest.raises(AacError, match=r"only plain files in split/, but has '.*a\.wav'\."):
        unpack(tmp_path / "a.7z", tmp_path / "out/split")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.7z"]


def test_a_link_a_cut_archive_and_a_full_disk_are_refused(tmp_path, cache, disk):
    source, archive, target = tmp_path / "source", tmp_path / "a.7z", tmp_path / "out/split"
    source.mkdir()
    (source / "a.wav").write_bytes(bytes(2_000_000))
    archive.write_bytes(packed({"split": source}))
    disk.free = 1e6
    with pytest.raises(AacError, match=r"Unpacking a\.7z needs 0\.002 GB .* 0\.001 GB is free"):
        unpack(archive, target)
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(AacError, match="not a whole 7z archive"):
        unpack(archive, target)
    (source / "link.wav").symlink_to("a.wav")
    archive.write_bytes(packed({"split": source}))
    with pytest.raises(AacError, match=r"but has 'split/link\.wav'"):
        unpack(archive, target)
    assert not list(target.parent.iterdir())


def test_clotho_in_a_bundle_is_unpacked_and_needs_no_server(server, tmp_path, cache, monkeypatch):
    stick = tmp_path / "stick"
    assert main(["fetch", "clotho", "--to", str(stick)]) == 0
    (stick / "clotho/evaluation/leading space.wav").unlink()
    shutil.rmtree(cache)
    server.requests.clear()
    assert main(["fetch", "clotho", "--to", str(stick)]) == 0
    assert [name for name in server.requests if name.endswith(".7z")] == [ARCHIVE]
    assert (stick / PUBLISHED["mn10"]).read_bytes() == server.files[PUBLISHED["mn10"]]
    assert not list(stick.rglob("*.7z")) and not list(stick.rglob(" *"))
    shutil.rmtree(cache)
    server.files.clear()
    monkeypatch.setenv("AAC_MIRROR", str(stick))
    assert [len(clotho().split(split)) for split in SPLITS] == [3, 2, 2]
    assert {len(clip.audio()) for clip in clotho().test} == {8820}


def test_a_bundle_on_the_caches_disk_needs_room_for_both(server, disk, tmp_path, capsys):
    disk.free = 20e9
    assert main(["fetch", "clotho", "--to", str(tmp_path / "stick")]) == 1
    assert "needs 23.5 GB" in capsys.readouterr().err and server.requests == []


@pytest.mark.real_data
def test_real_clips_keep_their_names_and_bytes(publisher, disk, test_data, tmp_path, cache):
    original = sample_clotho(tmp_path / "sample", test_data)
    publish_clotho(publisher, original)
    publisher.cut_off = 6
    assert main(["fetch", "clotho"]) == 0
    assert audio_in(cache / "clotho") == audio_in(original)
    assert [len(clotho().split(split)) for split in SPLITS] == [19, 5, 5]
    assert publisher.bytes_served == sum(map(len, publisher.files.values()))
