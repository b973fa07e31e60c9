"""How a folder of your own is split."""

import shutil

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers import AacError
from aac_helpers.audio.signature import lot, matches, measure, signature
from aac_helpers.corpora import identity
from aac_helpers.corpora.corpus import SPLITS
from tests.audio_files import tone, write_audio
from tests.tiny_models import noise, write_corpus, write_noises


def splits_of(folder):
    """Each clip's split, by the number in its name."""
    corpus = aac.folder_corpus(folder)
    return {int(one.source.stem): split for split in SPLITS for one in corpus.split(split)}


def signatures(sounds):
    return [signature(measure([aac.to_mono(one)])) for one in sounds]


def test_moving_converting_and_recaptioning_clips_leaves_them_where_they_were(tmp_path):
    before = splits_of(write_noises(tmp_path / "a", range(60)))
    moved = write_noises(tmp_path / "b", range(60), "audio/{:03}.flac")
    header, *rows = (moved / "captions.csv").read_text().splitlines()
    (moved / "captions.csv").write_text("\n".join([header, *(f"{one} now" for one in rows[::-1])]))
    assert splits_of(moved) == before
    for path in moved.glob("audio/*"):
        write_audio(path, 0.5 * aac.read_audio(path, sample_rate=16_000), 16_000)
    assert splits_of(moved) == before


@pytest.mark.parametrize("clips_a_group", [0, 2])
def test_adding_clips_never_takes_one_out_of_training(tmp_path, clips_a_group):
    before = {}
    for count in range(8, 60, 3):
        groups = [f"day {n // clips_a_group}" if clips_a_group else "" for n in range(count)]
        now = splits_of(write_noises(tmp_path, range(count), group=groups))
        assert all(now[n] in ("train", split) for n, split in before.items())
        assert all(list(now.values()).count(split) >= 2 for split in SPLITS)
        before = now


def test_copies_share_a_split_in_any_format(tmp_path):
    before = splits_of(write_noises(tmp_path, range(24)))
    with (tmp_path / "captions.csv").open("a") as table:
        for n in range(24):
            name = f"{100 + n}.{('wav', 'flac', 'mp3', 'm4a')[n % 4]}"
            write_audio(tmp_path / name, aac.to_mono(noise(n)))
            table.write(f"\n{name},a copy")
    after = splits_of(tmp_path)
    assert [after[n] for n in range(24)] == [after[100 + n] for n in range(24)]
    assert all(after[n] in ("train", split) for n, split in before.items())


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Train VAL testing", "train validation test"),
        ("development validation evaluation", "train validation test"),
        ("train dev test", "train validation test"),
        ("train eval test", "train validation test"),
        ("dev dev eval", "train train test"),
        ("train train test", "train train test"),
        (" val test", "train validation test"),
    ],
)
def test_a_split_column_is_obeyed(tmp_path, written, meant):
    splits = splits_of(write_noises(tmp_path, range(12), split=written.split(" ") * 4))
    assert [splits[n] for n in range(12)] == meant.split() * 4


def test_blank_rows_follow_their_group_and_never_join_a_split_that_the_table_fills(tmp_path):
    columns = {"split": ["test"] + [""] * 39, "group": ["Park", "park"] + [""] * 38}
    splits = splits_of(write_noises(tmp_path, range(40), **columns))
    assert sorted(n for n, split in splits.items() if split == "test") == [0, 1]
    assert set(splits.values()) == set(SPLITS)


def test_a_group_stays_together(tmp_path):
    splits = splits_of(write_noises(tmp_path, range(30), group=list("abcde") * 6))
    assert all(splits[n] == splits[n % 5] for n in splits) and set(splits.values()) == set(SPLITS)


@pytest.mark.parametrize(
    ("seeds", "columns", "cause"),
    [
        ([0, 1, 0], {"split": ["train", "val", "test"]}, "line 2 in train and line 4 in test"),
        ([0, 1], {"split": ["val", "test"], "group": "aa"}, "line 2 in validation and line 3"),
        ([0, 1], {"split": ["train", "tset"]}, "line 3: 'tset' is not a split"),
        (range(4), {"split": ["train", "val", "eval", "test"]}, "line 4: a fourth split"),
        (range(8), {"group": "ab" * 4}, "too few to split"),
        ([0, 1] * 5, {}, "2 different sounds"),
    ],
)
def test_a_split_that_cannot_be_made_is_explained(tmp_path, seeds, columns, cause):
    with pytest.raises(AacError, match=cause):
        aac.folder_corpus(write_noises(tmp_path, seeds, **columns))


def test_names_may_lack_their_extension(tmp_path):
    before, table = splits_of(write_noises(tmp_path)), tmp_path / "captions.csv"
    table.write_text(table.read_text().replace(".wav", ""))
    (tmp_path / "3.txt").write_text("notes")
    assert splits_of(tmp_path) == before


def test_sounds_of_one_kind_are_told_apart_and_spread_over_the_splits():
    hums = [tone(120, 0.5) + aac.to_mono(noise(n)) / 20 for n in range(100)]
    notes = [tone(200 + 10 * n, 1) for n in range(100)]
    whistles = signatures(tone(200 + 200 * n, 0.2) for n in range(30))
    assert sum(map(len, matches(whistles, whistles))) == 30
    for sounds in (hums, notes, [aac.synthesise("rain", 0.5, seed=n) for n in range(100)]):
        own = signatures(sounds)
        assert [list(one) for one in matches(own, own)] == [[n] for n in range(100)]
        assert 65 <= sum(0.1 < lot(measure([one])) < 0.9 for one in sounds) <= 95


def test_silence_around_a_sound_and_the_size_of_its_blocks_do_not_matter():
    sound = aac.synthesise("engine", 2)
    padded = np.array_split(np.pad(sound, (12_345, 50_000)), 7)
    np.testing.assert_allclose(measure(padded), measure([sound]), atol=0.5, rtol=1e-3)


def test_a_folder_is_decoded_only_once(cache, tmp_path, monkeypatch):
    before = splits_of(write_noises(tmp_path / "a"))
    monkeypatch.setattr("aac_helpers.corpora.identity.stream_audio", None)
    assert splits_of(shutil.copytree(tmp_path / "a", tmp_path / "b")) == before


@pytest.mark.real_data
@pytest.mark.parametrize("split", SPLITS)
def test_clothos_own_splits_are_known_by_their_names(split):
    clips = [aac.Clip(name, (), None) for name in aac.clotho_captions(split)]
    assert identity._hash_of_names(clips) in identity._CLOTHO_LISTS


def test_your_own_folder_comes_before_a_corpus_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "esc10").mkdir()
    (tmp_path / "esc10/captions-test.csv").write_text("file_name,caption_predicted")
    assert aac.open_corpus("esc10").address == "esc10"
    folder = str(write_noises(tmp_path / "esc10").resolve())
    assert aac.open_corpus("esc10").address == aac.folder_corpus("~/esc10").address == folder


def test_a_workbook_gets_the_way_to_save_it_and_linked_audio_is_found(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/captions.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(aac.AacError, match="CSV UTF-8"):
        aac.folder_corpus(tmp_path / "mine")
    header, *rows = (write_corpus(tmp_path / "disk") / "captions.csv").read_text().splitlines()
    (tmp_path / "mine/audio").symlink_to(tmp_path / "disk")
    (tmp_path / "mine/captions.csv").write_text("\naudio/".join([header, *rows]))
    corpus = aac.folder_corpus(tmp_path / "mine")
    assert len(corpus.train + corpus.validation + corpus.test) == len(rows)
