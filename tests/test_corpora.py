import csv
import shutil
import unicodedata

import pytest

from aac_helpers import AacError, audiocaps, clotho_captions, folder_corpus, log_mels
from aac_helpers.corpora.corpus import SPLITS
from aac_helpers.corpora.folders import listed_clips
from aac_helpers.store.downloads import fetch
from tests.audio_files import tone, write_audio

NAMES = [" leading space.wav", "a, (b); #c&d+[e]@%!~.1.2.wav", "café.flac"]
NAMES += [f"clip {number}.wav" for number in range(7)]


def make_clips(folder, table, names=NAMES, hertz=440):
    folder.mkdir(parents=True, exist_ok=True)
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file_name", *(f"caption_{number}" for number in range(1, 6))])
        for name in names:
            sound = tone(hertz + 100 * NAMES.index(name), 0.2)
            write_audio(folder / unicodedata.normalize("NFD", name), sound)
            writer.writerow([name, f"A tone of {hertz}, briefly.", "It hums.", "", "", ""])


def split_names(corpus):
    return [sorted(clip.name for clip in corpus.split(split)) for split in SPLITS]


def test_a_folder_of_your_own_is_split_the_same_in_any_row_order(cache, tmp_path):
    make_clips(tmp_path / "a", tmp_path / "a/captions.csv")
    make_clips(tmp_path / "b", tmp_path / "b/My List.CSV", NAMES[::-1])
    corpus = folder_corpus(tmp_path / "a")
    assert split_names(corpus) == split_names(folder_corpus(tmp_path / "b"))
    assert min(len(names) for names in split_names(corpus)) >= 2
    assert len({name for names in split_names(corpus) for name in names}) == 10
    assert corpus.train[0].captions == ("A tone of 440, briefly.", "It hums.")
    assert {one.shape for one in log_mels(corpus.train)} == {(18, 64)}


def test_a_wrong_folder_is_an_error_and_not_an_empty_corpus(tmp_path):
    with pytest.raises(AacError, match="no such folder"):
        folder_corpus(tmp_path / "typo")
    with pytest.raises(AacError, match=r"needs a captions\.csv"):
        folder_corpus(tmp_path)
    make_clips(tmp_path, tmp_path / "captions.csv")
    (tmp_path / "clip 3.wav").unlink()
    with pytest.raises(AacError, match=r"1 of the 10 files .* 'clip 3\.wav'"):
        folder_corpus(tmp_path)


def test_clothos_layout_tells_clips_of_one_name_apart_by_split(tmp_path):
    for split, hertz in [("development", 200), ("validation", 400), ("evaluation", 800)]:
        make_clips(tmp_path / split, tmp_path / f"clotho_captions_{split}.csv", NAMES[:2], hertz)
    corpus = folder_corpus(tmp_path)
    assert corpus.train[0].name == corpus.test[0].name
    assert (corpus.train[0].audio() != corpus.test[0].audio()).any()
    assert "800" in corpus.test[0].captions[0]


@pytest.mark.real_data
def test_the_real_captions():
    splits = [clotho_captions(split) for split in SPLITS]
    assert [len(split) for split in splits] == [3839, 1045, 1045]
    assert {len(five) for split in splits for five in split.values()} == {5}
    labelled = [sum(bool(clip.labels) for clip in audiocaps(split)) for split in SPLITS]
    assert labelled == [16_634, 495, 975]


@pytest.mark.real_data
def test_real_clotho_clips_meet_their_captions(test_data, tmp_path):
    audio = test_data / "clotho-sample/validation"
    table = shutil.copyfile(fetch("clotho/clotho_captions_validation.csv"), tmp_path / "all.csv")
    with pytest.raises(AacError, match="1017 of the 1045 files"):
        listed_clips(table, audio)
    with table.open(encoding="utf-8", newline="") as file:
        rows = [
            row for row in csv.reader(file) if row[0] == "file_name" or (audio / row[0]).exists()
        ]
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    lengths = [len(one) for one in log_mels(listed_clips(table, audio))]
    assert len(lengths) == 28 and min(lengths) >= 1292 and max(lengths) <= 2584
