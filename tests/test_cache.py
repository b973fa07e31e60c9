"""A cache that is shared, full, read-only or damaged."""

import os
import signal
import sqlite3
import sys
import tempfile
import traceback
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from aac_helpers import AacError
from aac_helpers.corpora.clotho import audio_folder
from aac_helpers.progress import notify_once
from aac_helpers.store.arrays import cached_arrays, temporary_arrays
from aac_helpers.store.cache import cache_folder
from aac_helpers.store.downloads import cache_paths, fetch
from aac_helpers.store.writing import atomic
from aac_helpers.text import sbert

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's users and limits")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.getuid(), reason="acts as two users")
LAB = 5000  # a group


def array_for(number):
    return np.full((300, 64), number, np.float32)


def arrays(numbers, compute=array_for):
    return cached_arrays(compute, numbers, str, cache_folder("arrays", "recipe"), "")


def are_right(found, numbers):
    return np.array_equal(list(found), [array_for(number) for number in numbers])


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that were encoded. Each one's vector has a 1 at the sentence's length."""
    encoded = []

    def encode(_function, _mirrored, sentences):
        encoded.extend(sentences)
        return np.eye(sbert.SIZE, dtype=np.float32)[[len(one) for one in sentences]]

    monkeypatch.setattr(sbert, "in_worker", encode)
    return encoded


def vectors_are_right(*sentences):
    right = np.eye(sbert.SIZE)[[len(one) for one in sentences]]
    return np.array_equal(sbert.sentence_vectors(sentences), right)


@pytest.fixture
def lab(publisher, monkeypatch):
    """A cache in a place that every user can reach, and a function that acts as one of them."""
    for name in ("set/a.bin", "set/b.bin", "set/c.bin", "warm.bin"):
        publisher.publish(name, name.encode())
    # Other users may be unable to read Python's own files, so all is imported first.
    assert fetch("warm.bin") and are_right(arrays([1, 2]), [1, 2])

    def as_user(user, job, umask=0o022):
        if not (child := os.fork()):
            try:
                os.environ["XDG_CACHE_HOME"] = f"{top}/homes/{user}"
                os.setgroups([LAB])
                os.setgid(user)
                os.setuid(user)
                os.umask(umask)
                job()
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0

    with tempfile.TemporaryDirectory() as top:
        for name, mode in [(".", 0o755), ("homes", 0o777), ("cache", 0o755)]:
            Path(top, name).mkdir(exist_ok=True)
            Path(top, name).chmod(mode)
        monkeypatch.setenv("AAC_CACHE", f"{top}/cache")
        yield Path(top, "cache"), as_user


def first_user():
    assert fetch("set/a.bin") and are_right(arrays([1]), [1]) and vectors_are_right("a")
    with atomic(audio_folder("test")) as draft:
        draft.mkdir()


@needs_root
@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o770, 0o2770], ids=oct)
@pytest.mark.parametrize("umask", [0o022, 0o077], ids=oct)
def test_a_second_user_reads_adds_to_and_repairs_a_shared_cache(lab, encoded, mode, umask):
    cache, as_user = lab
    os.chown(cache, -1, LAB)
    cache.chmod(mode)
    as_user(5001, first_user, umask)
    (cache / "downloads/set/a.bin").write_text("damaged")

    def second_user():
        assert are_right(arrays([1], compute=None), [1]) and are_right(arrays([1, 2]), [1, 2])
        assert vectors_are_right("a", "bb") and vectors_are_right("bb") and encoded == ["bb"]
        for name in ("set/a.bin", "set/b.bin"):
            assert fetch(name) == cache / "downloads" / name

    as_user(5002, second_user, umask)
    assert not list(cache.with_name("homes").iterdir())


@needs_root
@pytest.mark.parametrize("top_mode", [0o755, 0o777], ids=["read-only", "opened later"])
def test_a_cache_that_cannot_be_written_is_read_and_the_rest_goes_to_ones_own(
    lab, publisher, encoded, top_mode
):
    cache, as_user = lab
    os.chown(cache, 5001, 5001)
    as_user(5001, first_user)
    cache.chmod(top_mode)
    publisher.requests.clear()

    def second_user():
        assert are_right(arrays([1], compute=None), [1]) and are_right(arrays([1, 2]), [1, 2])
        assert are_right(arrays([2], compute=None), [2])
        assert are_right(temporary_arrays(array_for, [3], ""), [3])
        assert vectors_are_right("a", "bb") and vectors_are_right("bb") and encoded == ["bb"]
        assert audio_folder("test") == cache / "clotho/evaluation"
        for name in ["set/a.bin", "set/b.bin"] * 2:
            assert fetch(name).read_text() == name

    as_user(5002, second_user)
    assert publisher.requests == ["set/b.bin"]


@needs_root
def test_with_nowhere_to_write_only_a_download_fails(lab, encoded):
    cache, as_user = lab
    cache.with_name("homes").chmod(0o755)

    def user():
        assert are_right(arrays([1, 2]), [1, 2]) and vectors_are_right("a")
        assert are_right(temporary_arrays(array_for, [3, 4], ""), [3, 4])
        with pytest.raises(AacError, match="cannot be written"):
            fetch("set/a.bin")

    as_user(5002, user)


def test_a_private_cache_stays_private(cache):
    cache.mkdir(mode=0o755)
    arrays([1])
    usual = cache.with_name("usual")
    usual.mkdir()
    assert {path.stat().st_mode & ~usual.stat().st_mode & 0o777 for path in cache.rglob("*")} == {0}


def test_a_draft_is_made_in_an_ordinary_folder(tmp_path):
    """On Windows, all that is made in a folder of mode 0o700 is closed to other users for good."""
    (tmp_path / "usual").mkdir()
    with atomic(tmp_path / "file") as draft:
        assert draft.parent.stat().st_mode == (tmp_path / "usual").stat().st_mode
        draft.touch()


@contextmanager
def full_disk(room):
    """No file can grow past `room` bytes."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("room", [0, 1000, 100_000])
def test_a_full_disk_is_bypassed(cache, encoded, capsys, room):
    notify_once.cache_clear()
    with full_disk(room):
        kept, temporary = arrays([1, 2, 3]), temporary_arrays(array_for, [1, 2, 3], "")
        assert vectors_are_right(*("a" * length for length in range(300)))
    assert are_right(kept, [1, 2, 3]) and are_right(temporary, [1, 2, 3])
    assert "kept in memory" in capsys.readouterr().err
    assert are_right(arrays([1, 2, 3]), [1, 2, 3]) and vectors_are_right("a")


def test_a_download_that_fills_the_disk_says_so_and_goes_on_later(publisher):
    publisher.publish("a.bin", bytes(50_000))
    with full_disk(1000), pytest.raises(AacError, match="free space"):
        fetch("a.bin")
    assert cache_paths("a.bin")[1].stat().st_size == 1000
    assert fetch("a.bin").read_bytes() == bytes(50_000)


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "header": lambda content: content[:20] + b"\xff" * 100 + content[120:],
    "values": lambda content: content[:-900] + b"\x7f" * 8 + content[-892:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_array_is_computed_again(cache, damage):
    arrays([1, 2])
    entry = cache / "arrays/recipe/2.npy"
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert are_right(arrays([1, 2]), [1, 2])
    assert are_right(arrays([1, 2], compute=None), [1, 2])


def test_the_cache_can_be_deleted_while_it_is_in_use(cache):
    found = arrays([1, 2])
    (cache / "arrays/recipe/2.npy").unlink()
    assert are_right(found, [1, 2])


@pytest.mark.parametrize("damage", [*DAMAGE, "x'00'", "zeroblob(1536)", "NULL", "'text'"])
def test_damaged_sentence_vectors_are_computed_again(cache, encoded, damage):
    sentences = ["a" * length for length in range(1, 30)]
    assert vectors_are_right(*sentences)
    (store,) = cache.glob("sbert/*.db")
    if damage in DAMAGE:
        store.write_bytes(DAMAGE[damage](store.read_bytes()))
    else:
        with closing(sqlite3.connect(store)) as db, db:
            db.execute(f"UPDATE vectors SET vector = {damage}")
    assert vectors_are_right(*sentences)
    encoded.clear()
    assert vectors_are_right(*sentences) and encoded == []
