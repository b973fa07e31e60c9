import csv
import io
import random
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from tqdm import tqdm

from aac_helpers import AacError, choose_profile
from aac_helpers.events.loading import PUBLISHED
from aac_helpers.store import downloads, transfer
from aac_helpers.store.downloads import fetch, fetch_all

CONTENT = bytes(range(256)) * 1000
PAGE = (200, {"Content-Type": "text/html; charset=utf-8"}, b"<html>Sign in</html>" * 500)
CLIPS = {f"001 - Dog bark/1-{number}-A.ogg": b"%d" % number * 999 for number in range(40)}


@pytest.fixture
def waits(monkeypatch, publisher):
    """The pauses that a download asks for, which take no time."""
    waits = []
    monkeypatch.setattr(transfer, "PAUSE_SECONDS", 2.0)
    clock = SimpleNamespace(sleep=waits.append, monotonic=time.monotonic)
    monkeypatch.setattr(transfer, "time", clock)
    return waits


def first(answers):
    """For `publisher.instead`: these answers, and then the true ones."""
    rest = iter(answers)
    return lambda _: next(rest, None)


@pytest.fixture
def mirror(tmp_path, monkeypatch, publisher):
    (tmp_path / "mirror/set").mkdir(parents=True)
    monkeypatch.setenv("AAC_MIRROR", str(tmp_path / "mirror"))
    publisher.publish("set/a.bin", CONTENT)
    return tmp_path / "mirror"


def test_files_are_downloaded_once(publisher, cache):
    names = [f"set/{number}.bin" for number in range(20)]
    for name in names:
        publisher.publish(name, name.encode())
    for _ in range(2):
        assert [path.read_text() for path in fetch_all(names)] == names
    assert sorted(publisher.requests) == sorted(names)
    assert fetch(names[0]).is_relative_to(cache)


def test_a_connection_is_tried_again_for_as_long_as_it_brings_more(publisher):
    publisher.publish("a.bin", CONTENT)
    publisher.cut_off = 12
    assert fetch("a.bin").read_bytes() == CONTENT
    assert (len(publisher.requests), publisher.bytes_served) == (13, len(CONTENT))


def test_a_killed_download_goes_on_in_the_next_run(publisher):
    publisher.publish("a.bin", CONTENT)
    publisher.cut_off, publisher.stall = 1, True
    script = f"""
from aac_helpers.store.downloads import Source, fetch, sources
sources()["a.bin"] = {publisher.sources["a.bin"]!r}
fetch("a.bin")"""
    whole, part = downloads.cache_paths("a.bin")
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while downloads.size(part) < len(CONTENT) // 2 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert part.exists() and not whole.exists()
    assert fetch("a.bin").read_bytes() == CONTENT
    assert publisher.bytes_served == len(CONTENT) and not part.exists()


@pytest.mark.parametrize(
    ("left", "honours_range", "served"),
    [
        pytest.param(CONTENT[:1000], True, len(CONTENT) - 1000, id="a start"),
        pytest.param(CONTENT[:1000], False, len(CONTENT), id="Range ignored"),
        pytest.param(CONTENT, True, 0, id="whole"),
        pytest.param(b"", True, len(CONTENT), id="empty"),
        pytest.param(bytes(1000), True, 2 * len(CONTENT) - 1000, id="damaged"),
        pytest.param(CONTENT + b"more", True, len(CONTENT), id="too long"),
    ],
)
def test_whatever_an_earlier_run_left_ends_as_the_file(publisher, left, honours_range, served):
    publisher.publish("a.bin", CONTENT)
    publisher.honours_range = honours_range
    downloads.cache_paths("a.bin")[1].write_bytes(left)
    assert fetch("a.bin").read_bytes() == CONTENT
    assert publisher.bytes_served == served


def test_a_server_that_never_gets_further_is_given_up_and_its_bytes_kept(publisher):
    publisher.publish("a.bin", CONTENT)
    publisher.cut_off, publisher.honours_range = 1000, False
    with pytest.raises(AacError, match="go on from where it stopped"):
        fetch("a.bin")
    assert len(publisher.requests) == 2 + transfer.RETRIES
    publisher.cut_off, publisher.honours_range, publisher.bytes_served = 0, True, 0
    assert fetch("a.bin").read_bytes() == CONTENT
    assert publisher.bytes_served == len(CONTENT) // 2


def test_callers_at_the_same_time_share_one_download(publisher):
    publisher.publish("a.bin", CONTENT)
    assert len(set(ThreadPoolExecutor(8).map(fetch, ["a.bin"] * 8))) == 1
    assert publisher.bytes_served == len(CONTENT)


def test_a_download_that_cannot_fit_is_refused(publisher, monkeypatch):
    publisher.publish("a.bin", CONTENT)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=200_000))
    with pytest.raises(AacError, match=r"needs 0\.000256 GB .* 0\.0002 GB is free.*AAC_CACHE"):
        fetch("a.bin")
    downloads.cache_paths("a.bin")[1].write_bytes(CONTENT[:100_000])
    assert fetch("a.bin").read_bytes() == CONTENT


@pytest.mark.parametrize(("served", "cause"), [(b"other", "checksum"), (None, "HTTP 404")])
def test_a_failed_download_is_explained_and_leaves_no_file(publisher, cache, served, cause):
    publisher.publish("a.bin", CONTENT)
    publisher.files["a.bin"] = served
    with pytest.raises(AacError, match=rf"a\.bin: could not be downloaded .*{cause}.* AAC_MIRROR"):
        fetch("a.bin")
    assert not list((cache / "downloads").iterdir())


def test_a_truncated_file_in_the_cache_is_replaced(publisher):
    publisher.publish("a.bin", CONTENT)
    fetch("a.bin").write_bytes(CONTENT[:10])
    assert fetch("a.bin").read_bytes() == CONTENT


def test_the_mirror_comes_first(publisher, mirror):
    (mirror / "set/a.bin").write_bytes(CONTENT)
    assert fetch("set/a.bin") == mirror / "set/a.bin"
    assert publisher.requests == []


def test_a_damaged_mirror_is_passed_over_and_never_written_to(mirror):
    (mirror / "set/a.bin").write_bytes(b"damaged")
    assert fetch("set/a.bin").read_bytes() == CONTENT
    assert [path.read_bytes() for path in mirror.rglob("*.*")] == [b"damaged"]


def test_a_mirror_that_is_not_there_is_an_error(mirror, monkeypatch):
    monkeypatch.setenv("AAC_MIRROR", str(mirror / "typo"))
    with pytest.raises(AacError, match=r"AAC_MIRROR is .*typo"):
        fetch("set/a.bin")


def test_the_default_profile_is_laptop_only_if_its_files_can_be_had(publisher):
    publisher.publish("esc10/001/1-a.ogg", CONTENT)
    publisher.publish(PUBLISHED["mn04"], CONTENT)
    assert choose_profile().name == choose_profile(needs_tagger=True).name == "laptop"
    del publisher.files[PUBLISHED["mn04"]]
    assert (choose_profile().name, choose_profile(needs_tagger=True).name) == ("laptop", "builtin")
    publisher.files.clear()
    assert "builtin" in choose_profile().banner and "127.0.0.1" in choose_profile().banner


def test_a_profile_that_was_asked_for_never_falls_back(publisher, monkeypatch):
    monkeypatch.setattr(transfer, "RETRIES", 0)
    publisher.publish("esc10/001/5-a.ogg", CONTENT)
    publisher.files.clear()
    monkeypatch.setenv("AAC_PROFILE", "laptop")
    with pytest.raises(AacError, match="could not be downloaded"):
        assert choose_profile().corpus.test
    with pytest.raises(AacError, match="builtin, laptop, full"):
        choose_profile("laptpo")


@pytest.mark.real_data
def test_our_addresses_and_checksums_are_the_published_ones(test_data):
    with (test_data / "mirror/SOURCES.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            url = row["url"].replace("zenodo.org/record/", "zenodo.org/records/")
            if url.endswith(".ogg"):
                *_, owner, repository, commit, path = url.split("/", 6)
                url = f"https://codeload.github.com/{owner}/{repository}/zip/{commit}#{path}"
            assert downloads.sources()[row["path"]] == downloads.Source(
                f"sha256:{row['sha256']}", url
            )


def test_every_public_file_comes_over_https():
    assert all(source.url.startswith("https://") for source in downloads.sources().values())


def test_a_download_shows_its_progress(publisher, monkeypatch):
    shown = io.StringIO()
    monkeypatch.setattr(
        transfer, "progress_bar", lambda _, name, **o: tqdm(desc=name, file=shown, **o)
    )
    publisher.publish("a.bin", CONTENT)
    fetch("a.bin")
    assert "a.bin: 100%" in shown.getvalue()


def test_downloads_and_probes_say_who_they_are(publisher):
    publisher.publish("esc10/001/1-a.ogg", CONTENT)
    agents = []
    publisher.instead = lambda request: agents.append(request.headers["User-Agent"])
    choose_profile()
    fetch("esc10/001/1-a.ogg")
    assert len(agents) == 2 and all(one.startswith("aac-helpers/") for one in agents)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_a_busy_host_is_waited_for_as_long_as_it_asks(publisher, waits, capsys, status, as_date):
    publisher.publish("a.bin", CONTENT)
    asked = formatdate(time.time() + 70, usegmt=True) if as_date else "60"
    publisher.instead = first([(status, {"Retry-After": asked}, b"")] * 4)
    assert fetch("a.bin").read_bytes() == CONTENT
    assert len(waits) == 4 and min(waits) >= 60
    assert f"is busy (HTTP {status}). Waiting {waits[0]:.0f} s" in capsys.readouterr().err


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "0"}, {"Retry-After": "soon"}])
def test_a_host_that_stays_busy_is_asked_ever_less_and_then_given_up(publisher, waits, headers):
    publisher.publish("a.bin", CONTENT)
    publisher.instead = lambda _: (429, headers, b"")
    with pytest.raises(AacError, match=r"busy \(HTTP 429\).*over 15 minutes"):
        fetch("a.bin")
    assert waits[:4] == sorted(waits[:4]) and len(waits) < 12


def test_a_wait_of_hours_is_refused_at_once(publisher, waits):
    publisher.publish("a.bin", CONTENT)
    publisher.instead = lambda _: (429, {"Retry-After": "7200"}, b"")
    with pytest.raises(AacError, match="over 15 minutes"):
        fetch("a.bin")
    assert waits == []


def test_students_with_one_seed_who_are_told_the_same_come_back_apart(publisher, waits):
    for name in ("a.bin", "b.bin"):
        random.seed(0)
        publisher.publish(name, CONTENT)
        publisher.instead = first([(429, {"Retry-After": "60"}, b"")])
        fetch(name)
    assert waits[0] != waits[1]


@pytest.mark.parametrize(
    "answers",
    [
        pytest.param([PAGE], id="a page"),
        pytest.param([(302, {"Location": "/login"}, b""), PAGE], id="a redirect"),
        pytest.param([(302, {"Location": "/login"}, b"")], id="endless redirects"),
        pytest.param([(200, {}, b"Sign in")], id="plain text"),
        pytest.param([(200, {}, PAGE[2])], id="an unlabelled page"),
        pytest.param([(511, *PAGE[1:])], id="HTTP 511"),
    ],
)
def test_a_login_page_is_named_and_costs_nothing_that_has_arrived(publisher, answers):
    publisher.publish("a.bin", CONTENT)
    part = downloads.cache_paths("a.bin")[1]
    part.write_bytes(CONTENT[:1000])
    publisher.instead = first(answers * 100)
    with pytest.raises(AacError, match=r"wants a login.*go on from where it stopped"):
        fetch("a.bin")
    assert part.read_bytes() == CONTENT[:1000]
    asked = []
    publisher.instead = lambda request: asked.append(request.headers["Range"])
    assert fetch("a.bin").read_bytes() == CONTENT and asked == ["bytes=1000-"]


def test_with_no_connection_a_download_soon_gives_up_and_says_so(publisher, waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/a"
        publisher.sources["esc10/001/1-a.ogg"] = downloads.Source("sha256:0", url)
        with pytest.raises(AacError, match="could not be connected to"):
            fetch("esc10/001/1-a.ogg")
        assert sum(waits) <= 6
        assert "could not be connected to" in choose_profile().banner


@pytest.mark.parametrize(
    ("answer", "profile", "told"),
    [
        ((429, {}, b""), "laptop", "is busy (HTTP 429)"),
        ((405, {}, b""), "laptop", "can be downloaded"),
        ((403, {"Retry-After": "60"}, b""), "builtin", "answered HTTP 403"),
        ((500, {}, b""), "builtin", "answered HTTP 500"),
        (PAGE, "builtin", "wants a login"),
    ],
)
def test_the_banner_says_what_the_host_did(publisher, answer, profile, told):
    publisher.publish("esc10/001/1-a.ogg", CONTENT)
    publisher.instead = lambda _: answer
    chosen = choose_profile()
    assert chosen.name == profile and told in chosen.banner


def test_a_slow_host_does_not_take_the_laptop_profile_away(publisher, monkeypatch):
    publisher.publish("esc10/001/1-a.ogg", CONTENT)
    monkeypatch.setattr(transfer, "PROBE_TIMEOUTS", (4.0, 0.05))
    publisher.instead = lambda request: request.rfile.read() and None  # until the client leaves
    chosen = choose_profile()
    assert chosen.name == "laptop" and "is slow to reply" in chosen.banner


def test_esc10_is_one_archive():
    addresses = {downloads.sources()[name].url for name in downloads.names_under("esc10/0")}
    assert len(addresses) == 400 and len({url.split("#")[0] for url in addresses}) == 1


def test_an_archive_is_one_request_and_only_its_listed_files_are_kept(publisher, cache):
    publisher.publish_archive("esc10", CLIPS | {"picture.png": b"x", "../outside": b"x"})
    del publisher.sources["esc10/picture.png"], publisher.sources["esc10/../outside"]
    paths = fetch_all(list(publisher.sources))
    assert [path.read_bytes() for path in paths] == list(CLIPS.values())
    assert publisher.requests == ["esc10.zip"]
    assert {path for path in (cache / "downloads").rglob("*") if path.is_file()} == set(paths)
    paths[7].write_bytes(b"damaged")
    assert [path.read_bytes() for path in fetch_all(list(publisher.sources))] == [*CLIPS.values()]


@pytest.mark.parametrize("fault", ["changed", "missing", "no archive"])
def test_each_file_in_an_archive_is_checked(publisher, cache, fault):
    publisher.publish_archive("esc10", CLIPS)
    listed, (*others, last) = dict(publisher.sources), CLIPS
    served = CLIPS | {last: b"other"} if fault == "changed" else {one: CLIPS[one] for one in others}
    publisher.publish_archive("esc10", served)
    publisher.sources |= listed
    if fault == "no archive":
        publisher.files["esc10.zip"] = CONTENT
    with pytest.raises(AacError, match="checksum is wrong"):
        fetch_all(list(listed))
    assert not [path for path in (cache / "downloads").rglob("*") if path.is_file()]


def test_an_archive_that_was_packed_anew_since_it_was_cut_off_is_fetched_again(publisher):
    publisher.publish_archive("esc10", CLIPS)
    publisher.honours_range = False
    downloads.cache_paths("esc10.zip")[1].write_bytes(CONTENT[:500])
    assert [path.read_bytes() for path in fetch_all(list(publisher.sources))] == [*CLIPS.values()]


def test_clips_that_were_downloaded_one_by_one_need_no_archive(publisher, cache):
    publisher.publish_archive("esc10", CLIPS)
    (cache / "downloads/esc10/001 - Dog bark").mkdir(parents=True)
    for name, content in CLIPS.items():
        (cache / "downloads/esc10" / name).write_bytes(content)
    assert len(fetch_all(list(publisher.sources))) == 40 and publisher.requests == []
