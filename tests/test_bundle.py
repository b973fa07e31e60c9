import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

from aac_helpers import bundle, choose_profile, downloads
from aac_helpers.cli import main
from aac_helpers.events import loading
from aac_helpers.events.loading import PUBLISHED
from aac_helpers.metrics import spice
from aac_helpers.text import sbert

DATA = ["esc10/001 - Dog/1-a.ogg", "clotho/clotho_captions_validation.csv", "fense/votes.json"]


@pytest.fixture
def server(publisher, tmp_path, monkeypatch):
    """The public files, with SPICE's host not answering, and a mirror whose S-BERT is links."""
    for name in [*DATA, PUBLISHED["panns"], spice.ARCHIVE]:
        publisher.publish(name, name.encode())
    del publisher.files[spice.ARCHIVE]
    for module in (bundle, spice):
        monkeypatch.setattr(module, "sources", lambda: publisher.sources)
    (tmp_path / "blob").write_text("S-BERT")
    for name in [*sbert.FILES, "pytorch_model.bin"]:
        link = tmp_path / "mirror" / sbert.MODEL / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(tmp_path / "blob")
    monkeypatch.setenv("AAC_MIRROR", str(tmp_path / "mirror"))
    return publisher


@pytest.fixture
def stick(tmp_path):
    return tmp_path / "my stick"


def fetch_to(folder, *options):
    return main(["fetch", "--to", str(folder), *map(str, options)])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in files}


def test_with_no_name_the_cache_is_filled_for_laptop(server, cache, capsys):
    assert main(["fetch"]) == 0
    assert set(contents(cache / "downloads")) == {*DATA, PUBLISHED["panns"]}
    assert f"esc10: {cache / 'downloads/esc10'}\n" in capsys.readouterr().out


def test_a_bundle_has_plain_copies_and_does_without_spice(server, stick, capsys):
    assert fetch_to(stick) == 0
    model = {f"{sbert.MODEL}/{name}" for name in sbert.FILES}
    assert set(contents(stick)) == {*DATA, PUBLISHED["panns"], *model, downloads.BUNDLE_CREDITS}
    assert not any(path.is_symlink() for path in stick.rglob("*"))
    assert "SPICE is left out" in capsys.readouterr().err


def test_spices_parser_is_bundled_when_it_can_be_had(server, stick):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in spice.PARSER_JARS:
            archive.writestr(f"{spice.PARSER}/{name}", name)
    server.publish(spice.ARCHIVE, content.getvalue())
    assert fetch_to(stick, "--no-spice") == 0 and spice.ARCHIVE not in server.requests
    assert fetch_to(stick) == 0
    assert set(contents(stick / "corenlp" / spice.PARSER)) == set(spice.PARSER_JARS)


def test_a_second_run_adds_only_what_is_missing(server, stick, cache):
    fetch_to(stick)
    (stick / DATA[0]).unlink()
    before = contents(stick)
    litter = (stick / DATA[0]).parent / ".partial-killed"
    litter.mkdir()
    (litter / "1-a.ogg").write_text("half")
    shutil.rmtree(cache)
    server.requests.clear()
    assert fetch_to(stick) == 0
    assert server.requests == [DATA[0]]
    assert dict(contents(stick).items() - before.items()).keys() == {DATA[0]}


def test_other_peoples_files_are_never_overwritten(server, stick, capsys):
    (stick / "fense").mkdir(parents=True)
    for name in ("fense/votes.json", "holiday.jpg", downloads.BUNDLE_CREDITS):
        (stick / name).write_text("mine")
    before = contents(stick)
    assert fetch_to(stick) == 1
    assert "different or damaged 'fense/votes.json'" in capsys.readouterr().err
    assert contents(stick) == before
    (stick / "fense/votes.json").unlink()
    assert fetch_to(stick) == 0
    assert (stick / "holiday.jpg").read_text() == (stick / "AAC-CREDITS.txt").read_text() == "mine"


def test_bad_requests_write_nothing(server, stick, tmp_path, monkeypatch, capsys):
    assert fetch_to(tmp_path / "blob/inside") == fetch_to(stick, "--split", "test") == 1
    assert fetch_to(stick, "--tagger", tmp_path / "typo") == fetch_to("") == 1
    assert server.requests == []
    main(["fetch"])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert fetch_to(stick) == 1
    assert "0 GB is free" in capsys.readouterr().err and not stick.exists()


def test_a_bundle_supplies_its_tagger_and_asks_no_host(server, stick, tmp_path, monkeypatch):
    (export := tmp_path / "export").mkdir()
    for name in ("a.onnx", "a.onnx.data", "LICENSE", "._a.onnx", "private.txt"):
        (export / name).write_text(name)
    monkeypatch.setattr(loading, "load_tagger", lambda _: None)  # the real_data test loads one
    assert fetch_to(stick, "--tagger", export) == fetch_to(stick) == 0
    assert fetch_to(stick, "--tagger", "panns") == 1
    assert set(contents(stick / "tagger")) == {"a.onnx", "a.onnx.data", "LICENSE"}
    assert PUBLISHED["panns"] not in server.requests

    probes = []
    monkeypatch.setattr(downloads.requests, "head", lambda url, **_: probes.append(url))
    monkeypatch.setattr(spice, "find_java", lambda _: "java")
    monkeypatch.setenv("AAC_MIRROR", str(stick))
    monkeypatch.setenv("AAC_CACHE", str(tmp_path / "empty"))
    assert loading.chosen_tagger(None) == str(stick / "tagger")
    assert choose_profile(needs_tagger=True).name == "laptop"
    assert "aac fetch spice" in spice.why_no_spice() and probes == []
    monkeypatch.setenv("AAC_TAGGER", "builtin")
    assert loading.chosen_tagger(None) == "builtin"


def test_every_public_file_is_bundled_under_a_name_that_windows_accepts():
    names = bundle.laptop_names()
    rest = {name for name in downloads.sources().keys() - names if not name.endswith(".7z")}
    assert rest == {PUBLISHED["panns"], spice.ARCHIVE}
    assert len({name.casefold() for name in names}) == len(names)
    assert all(re.fullmatch(r"\w[\w .-]*\w", part) for name in names for part in name.split("/"))


OFFLINE = """
import json
import aac_helpers as aac
from aac_helpers.text.sbert import sentence_vectors
profile = aac.choose_profile(needs_tagger=True)
profile.tagger.predict(profile.corpus.test[0].audio(sample_rate=32_000))
dog, puppy, rain = sentence_vectors(["a dog barks", "a puppy yaps", "rain falls"])
sizes = [len(profile.captions("test")), len(aac.audiocaps("test")), len(profile.tagger.labels)]
print(json.dumps([profile.name, sizes, bool(dog @ puppy > dog @ rain)]))
"""
# Python imports this at start-up, in the worker too.
NO_NETWORK = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        open(os.environ["ATTEMPTS"], "a").write(f"{arguments}\\n")
        raise OSError("no network")
sys.addaudithook(refuse)
"""


@pytest.mark.real_data
def test_a_real_bundle_alone_serves_the_laptop_profile(stick, tmp_path):
    assert fetch_to(stick, "--no-spice") == 0
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    settings = {key: value for key, value in os.environ.items() if not key.startswith("AAC_")}
    settings |= {name: str(tmp_path / name) for name in ("AAC_CACHE", "HF_HOME", "ATTEMPTS")}
    settings |= {"AAC_MIRROR": str(stick), "PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", OFFLINE], env=settings)
    assert json.loads(printed) == ["laptop", [1045, 975, 527], True]
    assert not (tmp_path / "ATTEMPTS").exists()
