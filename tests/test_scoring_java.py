"""METEOR, SPICE and finding Java. SPICE is tested up to the Java call, which a script answers."""

import hashlib
import json
import os
import shutil
import sys
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest

from aac_helpers.errors import AacError
from aac_helpers.metrics import java, meteor, spice
from aac_helpers.metrics.scoring import score
from aac_helpers.metrics.tokens import scoring_tokens
from aac_helpers.store.downloads import Source, sources
from tests import coco

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in programs are Unix scripts")
needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java on the PATH")

CLIPS = ["A dog\nbarks.", ""], [["A dog barks loudly."], ["Rain ||| falls."]]
ANSWER_AS_SPICE = """
import json
items = json.load(open("in.json"))
json.dump({"arguments": sys.argv, "items": items}, open(sys.argv[0] + ".call", "w"))
tuples = [{"tuple": ["dog", "bark"], "truth_value": True}]
results = [
    {"image_id": n, "test_tuples": tuples, "ref_tuples": [],
     "scores": {"All": {"f": 0.5 if items[n]["test"] else 0, "pr": 1, "re": 0.25}}}
    for n in reversed(range(len(items)))
]
json.dump(results, open("out.json", "w"))
"""


def program(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\nimport sys, time\n{code}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A machine with no Java, and a function that installs a stand-in on it."""
    for name in ("AAC_JAVA", "JAVA_HOME", "AAC_MIRROR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("AAC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "environment"))
    monkeypatch.setattr(java, "INSTALL_FOLDERS", {str(tmp_path / "jvm"): "*/bin/java"})

    def install(version, code=ANSWER_AS_SPICE, home="."):
        banner = f"print('openjdk version \"{version}\"', file=sys.stderr)"
        script = f"if '-version' in sys.argv: sys.exit({banner})\n{code}"
        return program(tmp_path / home / "bin/java", script)

    meteor.stop_meteor()
    yield install
    meteor.stop_meteor()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a made-up parser on loopback in place of the real one, and note each download."""
    archive = tmp_path / "site" / spice.ARCHIVE
    archive.parent.mkdir(parents=True)
    with zipfile.ZipFile(archive, "w") as file:
        for name in (*spice.PARSER_JARS, "unwanted.jar"):
            file.writestr(f"{spice.PARSER}/{name}", name)
    downloads = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path / "site")

        def do_GET(self):
            downloads.append(self.path)
            super().do_GET()

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}/{spice.ARCHIVE}"
        checksum = f"sha1:{hashlib.sha1(archive.read_bytes()).hexdigest()}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setitem(sources(), spice.ARCHIVE, Source(checksum, url))
        yield SimpleNamespace(downloads=downloads, archive=archive)
        http.shutdown()


def test_spice_passes_over_a_java_that_is_too_new(install):
    with pytest.raises(AacError, match=r"Needs Java, and none was found.*AAC_JAVA"):
        java.find_java()
    new, old = install("21.0.4"), install("1.8.0_472", home="jvm/8")
    assert (java.find_java(), java.find_java(java.SPICE_VERSIONS)) == (new, old)


def test_aac_java_is_a_program_or_a_home_and_never_falls_back(install, monkeypatch, tmp_path):
    install("11.0.2")
    chosen = install("17", home="mine")
    for setting in (chosen, tmp_path / "mine"):
        monkeypatch.setenv("AAC_JAVA", str(setting))
        assert java.find_java() == chosen
    with pytest.raises(AacError, match="is Java 17"):
        java.find_java(java.SPICE_VERSIONS)


@pytest.mark.parametrize(
    ("home", "setting"),
    [
        ("Program Files/jdk", "JAVA_HOME"),
        ("Program Files/jdk", "AAC_JAVA"),
        ("environment/Library", None),
        ("environment/Library/lib/jvm", None),
    ],
)
def test_java_exe_is_found_where_windows_has_it(install, monkeypatch, tmp_path, home, setting):
    plain = Path(install("1.8.0", home=home))
    exe = plain.rename(plain.with_suffix(".exe"))
    for given in (tmp_path / home, f'"{tmp_path / home}"', plain.parent, plain):
        if setting:
            monkeypatch.setenv(setting, str(given))
        assert java.find_java() == str(exe)


def test_apt_brings_a_java_once_and_only_on_colab(install, monkeypatch, tmp_path):
    install("21.0.4")
    install("11.0.2", home="repository/11")
    log = tmp_path / "apt.log"
    script = f"""
import os
print(sys.argv[-1], file=open({str(log)!r}, "a"), flush=True)
if "-8-" in sys.argv[-1]: sys.exit("E: Unable to locate package")
if "-11-" in sys.argv[-1]: os.rename({str(tmp_path / "repository")!r}, {str(tmp_path / "jvm")!r})
"""
    program(tmp_path / "bin/apt-get", script)
    with pytest.raises(AacError, match="none was found"):
        java.install_java_on_colab()
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    for _ in range(2):
        assert java.install_java_on_colab() == str(tmp_path / "jvm/11/bin/java")
    assert log.read_text() == "update\nopenjdk-8-jre-headless\nopenjdk-11-jre-headless\n"


def test_a_failing_apt_says_why(install, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    program(tmp_path / "bin/apt-get", "sys.exit('E: Could not get lock')")
    with pytest.raises(AacError, match="Could not get lock"):
        java.install_java_on_colab()


def test_spice_downloads_nothing_without_its_java_or_for_a_check(install, server):
    install("17.0.1")
    with pytest.raises(AacError, match="Needs Java 8 to 13"):
        spice.spice_details(*CLIPS)
    assert "Needs Java 8 to 13" in spice.why_no_spice()
    install("1.8.0")
    assert spice.why_no_spice() is None
    assert server.downloads == []


def test_spice_downloads_once_into_the_cache_and_spider_is_the_mean(install, server, tmp_path):
    call = Path(install("1.8.0") + ".call")
    installed = set(spice.JAR.parent.rglob("*"))
    scores = score(*CLIPS, metrics=["cider_d", "spice", "spider"])
    assert scores.per_clip["spice"].tolist() == [0.5, 0]
    assert scores.corpus["spider"] == pytest.approx((scores.corpus["cider_d"] + 0.25) / 2)
    assert spice.spice_details(*CLIPS)[0].candidate_tuples == {("dog", "bark"): True}
    assert len(server.downloads) == 1

    arguments, items = json.loads(call.read_text()).values()
    assert items[0] == {"image_id": 0, "test": "a dog barks", "refs": ["a dog barks loudly"]}
    jar, *parser = map(Path, arguments[arguments.index("-cp") + 1].split(os.pathsep))
    assert jar == spice.JAR and "-detailed" in arguments
    assert set(parser) == set((tmp_path / "cache/corenlp" / spice.PARSER).iterdir())
    assert set(spice.JAR.parent.rglob("*")) == installed


@pytest.mark.parametrize("unpacked", [False, True])
def test_spice_takes_its_parser_from_the_mirror(install, server, monkeypatch, tmp_path, unpacked):
    install("1.8.0")
    monkeypatch.setenv("AAC_MIRROR", str(tmp_path / "site"))
    if unpacked:
        shutil.unpack_archive(server.archive, server.archive.parent)
        server.archive.unlink()
    assert spice.spice_details(*CLIPS)[0].score == 0.5
    assert server.downloads == []


def test_a_damaged_or_absent_parser_is_explained(install, server, monkeypatch):
    install("1.8.0")
    monkeypatch.setattr("aac_helpers.store.transfer.RETRIES", 0)
    server.archive.write_bytes(b"half a file")
    with pytest.raises(AacError, match="checksum is wrong"):
        spice.spice_details(*CLIPS)
    server.archive.unlink()
    assert "AAC_MIRROR/corenlp" in spice.why_no_spice()


FAILURES = [
    ("sys.exit('java.lang.OutOfMemoryError\\n at Scorer')", "OutOfMemoryError"),
    ("pass", "no message|results are missing"),
    ("time.sleep(60)", "silent for|unfinished after"),
]


@pytest.mark.parametrize("metric", ["meteor", "spice"])
@pytest.mark.parametrize(("code", "message"), FAILURES)
def test_a_failing_java_never_hangs_the_caller(install, server, monkeypatch, metric, code, message):
    install("1.8.0", code)
    if "sleep" in code:
        monkeypatch.setattr(meteor, "SILENCE_SECONDS", 0.3)
        monkeypatch.setattr(spice, "START_SECONDS", 0.3)
        monkeypatch.setattr(spice, "SECONDS_PER_CAPTION", 0)
    # More text than a pipe holds, and twice, since a failure must not keep the lock.
    for _ in range(2):
        with pytest.raises(AacError, match=message):
            score(["a dog barks " * 30] * 300, [["rain"]] * 300, metrics=[metric])


@needs_java
def test_the_real_meteor_under_a_comma_decimal_locale(monkeypatch):
    meteor.stop_meteor()
    monkeypatch.setenv("_JAVA_OPTIONS", "-Duser.language=de -Duser.country=DE")
    monkeypatch.setenv("LC_ALL", "C")
    candidates = ["Café\r\nnoise.", "", "cafè", "rain ||| falls", "the dog is barking"]
    references = [["café noise"], ["rain"], ["café"], ["rain ||| falls"], ["a dog barks\nloudly"]]
    scores = score(candidates, references, metrics=["meteor"])
    assert scores.per_clip["meteor"][:4].tolist() == [1, 0, 0, 1]
    assert 0 < scores.per_clip["meteor"][4] < 1

    # The jar's own sum over clips, which treats the perfect matches specially.
    counts = scores.tallies["meteor"].counts.copy()
    counts[[0, 3], meteor._CHUNKS] = 1
    question = " ||| ".join(["EVAL", *(" ".join(map(str, row)) for row in counts)])
    assert scores.corpus["meteor"] == pytest.approx(meteor._ask([question], 6)[-1, 0])

    warm = meteor._running[0]
    assert score(candidates, references, metrics=["meteor"]).corpus == scores.corpus
    assert meteor._running == [warm]


@needs_java
def test_tokens_equal_the_java_tokenizers():
    captions = [
        "A man's dog (big) can't bark!",
        'A "naïve" café ||| at 10:30',
        "On/off, 3.5 hours...",
    ]
    assert [" ".join(scoring_tokens(one)) for one in captions] == coco.java_tokens(captions)


@needs_java
@pytest.mark.real_data
def test_tokens_equal_the_java_tokenizers_on_all_of_clotho():
    captions = coco.all_clotho_captions(Path(os.environ["AAC_TEST_DATA"]))
    assert len(captions) == 29_645
    assert [" ".join(scoring_tokens(one)) for one in captions] == coco.java_tokens(captions)


@needs_java
@pytest.mark.real_data
def test_conette_gets_its_published_scores_and_pycocoevalcaps():
    candidates, references, published = coco.conette(Path(os.environ["AAC_TEST_DATA"]))
    scores = score(candidates, references, metrics=coco.NAMES)
    theirs = coco.coco_scores(*coco.coco_inputs(candidates, references))
    for name, (corpus, per_clip) in theirs.items():
        assert scores.corpus[name] == pytest.approx(published[name], abs=1e-4)
        assert scores.corpus[name] == pytest.approx(corpus, abs=1e-6)
        assert scores.per_clip[name] == pytest.approx(np.array(per_clip), abs=1e-6)


@pytest.mark.real_data
def test_spice_reads_what_the_real_jar_wrote(install, server):
    folder = Path(os.environ["AAC_TEST_DATA"], "reference").absolute()
    items = json.loads((folder / "spice_sample_input.json").read_text())
    code = f"""
import json, shutil
assert json.load(open("in.json")) == {items!r}
shutil.copy({str(folder / "spice_sample_output.json")!r}, "out.json")
"""
    install("1.8.0", code)
    clips = spice.spice_details([one["test"] for one in items], [one["refs"] for one in items])
    assert [clip.score for clip in clips] == pytest.approx([1 / 4, 6 / 17, 1 / 6])
    for clip in clips:
        assert np.mean(list(clip.candidate_tuples.values())) == pytest.approx(clip.precision)
        assert np.mean(list(clip.reference_tuples.values())) == pytest.approx(clip.recall)
