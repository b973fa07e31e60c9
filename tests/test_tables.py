import zipfile

import pytest

from aac_helpers.corpora import tables
from aac_helpers.corpora.tables import read_candidates, read_references
from aac_helpers.errors import AacError

HEADER = "file_name,caption_predicted\n"
TABLE = HEADER + 'b.wav,"rain, then wind"\n café.wav,a dog barks\n'
CLIPS = ["café.wav", "b.wav"]


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("\n", "\r\n"),
        "My run\n\n" + TABLE + ",\n",
        "sep=;\nCaption Predicted;File Name\nrain, then wind;b.wav\na dog barks;./café.wav",
        TABLE.replace("rain, then", "rain,\nthen"),
    ],
)
def test_candidates_come_in_the_references_order_however_saved(save, text, encoding):
    assert read_candidates(save(text, encoding), CLIPS) == ["a dog barks", "rain, then wind"]


def test_a_name_with_macos_accents_matches(save):
    assert read_candidates(save(TABLE.replace("é", "e\u0301")), CLIPS)[0] == "a dog barks"


def test_an_empty_candidate_is_kept(save):
    assert read_candidates(save(HEADER + "b.wav,\ncafé.wav,NA\n"), CLIPS) == ["NA", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "b.wav,x\nc.wav,x\n", "no row for 'café.wav'; no references for 'c.wav'"),
        (TABLE + "b.wav,x\ncafé.wav,x\n", "line 4: 'b.wav', 'café.wav' are listed twice"),
        (HEADER + "b.wav,rain, then wind\n", "line 2: more cells than columns"),
        (HEADER + ",rain\n", "line 2: the file_name is empty"),
        (TABLE.replace("barks", "a " * 100), "line 3, column .*: a caption has over 100 words"),
        (HEADER, "no clips"),
        ("", "empty"),
        ("file_name,caption_1\nb.wav,rain\n", "columns file_name, caption_predicted"),
    ],
)
def test_bad_candidates_are_named(save, text, message):
    with pytest.raises(AacError, match=message):
        read_candidates(save(text), CLIPS)


def test_references_may_differ_in_number_but_not_be_absent(save):
    text = "file_name,caption_1,caption_2\na.wav,A dog.,A bark.\nb.wav,,Rain.\n"
    assert read_references(save(text)) == {"a.wav": ("A dog.", "A bark."), "b.wav": ("Rain.",)}
    with pytest.raises(AacError, match=r"line 4: 'c\.wav' has no caption"):
        read_references(save(text + "c.wav,,...\n"))


def test_a_row_for_each_caption_reads_like_a_column_for_each(save):
    long = "File name,Caption\na.wav,A dog.\nb.wav,Rain.\nFile name,Caption\n./a.wav,A bark.\n"
    assert read_references(save(long)) == {"a.wav": ("A dog.", "A bark."), "b.wav": ("Rain.",)}
    with pytest.raises(AacError, match="listed twice"):
        read_candidates(save(long), ["a.wav", "b.wav"])
    assert read_candidates(save("file_name,caption\nb.wav,Rain.\n"), ["b.wav"]) == ["Rain."]


def test_a_clips_rows_agree_on_its_split_and_group(save):
    text = "file_name,caption,split,group\na 1,Dog,test,\nb,Rain,,\na\xa01,Bark,Test,park\n"
    assert tables.read_clip_table(save(text)) == {
        "a 1": tables.ClipRow(("Dog", "Bark"), 2, "test", "park"),
        "b": tables.ClipRow(("Rain",), 3, "", ""),
    }
    with pytest.raises(AacError, match="line 5: the split of 'a 1' is 'train' here and 'test'"):
        tables.read_clip_table(save(text + "a 1,Yap,train,park\n"))


def test_either_table_may_leave_out_extensions(save):
    path = save(HEADER + "take.2,two\nsub\\take.WAV,one\n")
    assert read_candidates(path, ["sub/take", "take.2.wav"]) == ["one", "two"]


@pytest.mark.parametrize(
    ("names", "clips", "message"),
    [
        (["a.wav", "a.mp3"], ["a"], r"'a' could be any of 'a\.wav', 'a\.mp3'"),
        (["a"], ["a.wav", "a.mp3"], "could both be 'a'"),
        (["a.mp3"], ["a.wav"], "no row for"),
        (["take"], ["take.2"], "no row for"),
    ],
)
def test_a_name_is_never_matched_by_a_guess(save, names, clips, message):
    with pytest.raises(AacError, match=message):
        read_candidates(save(HEADER + "".join(f"{name},x\n" for name in names)), clips)


@pytest.mark.parametrize(
    "heading",
    ["caption_2 (second pass)", "Caption 2 - Ann", '"caption_2\n[new, longer]"', "Caption (2)"],
)
def test_a_note_in_a_heading_keeps_the_column(save, heading):
    path = save(f"file_name (wav),caption_1,{heading}\na.wav,Dog,Bark\n")
    assert read_references(path) == {"a.wav": ("Dog", "Bark")}


@pytest.mark.parametrize("heading", ["second caption", "caption_b", "caption_1 (revised)", ""])
def test_captions_under_an_unclear_heading_are_refused(save, heading):
    with pytest.raises(AacError, match="seems to hold captions"):
        read_references(save(f"file_name,caption_1,{heading}\na.wav,Dog,A dog yaps.\n"))


@pytest.mark.parametrize(
    ("heading", "cell", "mentioned"),
    [
        ("caption_1_author", "Ann Marie Lee", True),
        ("caption (author)", "Ann", True),
        ("description", "A dog yaps.", True),
        ("描述", "一只狗在叫", True),
        ("recorded", "2024-05-01 10:30", False),
        ("caption_predicted", "a dog yaps", False),
    ],
)
def test_other_columns_are_left_out_but_not_in_silence(save, caplog, heading, cell, mentioned):
    path = save(f"file_name,caption_1,{heading}\na.wav,Dog,{cell}\n")
    assert read_references(path) == {"a.wav": ("Dog",)}
    assert ("is left out" in caplog.text) == mentioned


@pytest.mark.parametrize(
    "cell",
    [
        *("#N/A", "#NAME?", "#DIV/0!", "#NV", "#¡VALOR!", "#ИМЯ?", "#ÉPARS !", "####", "Err:502"),
        *("=B2", "{=B2}", "+B2", "@SUM(B2)", "???? ???", "caf\ufffd"),
    ],
)
def test_errors_formulas_and_lost_letters_are_no_captions(save, cell):
    with pytest.raises(AacError, match="line 2, column caption_2"):
        read_references(save(f"file_name,caption_1,caption_2\na.wav,Dog,{cell}\n"))
    with pytest.raises(AacError, match="line 2, column caption_predicted"):
        read_candidates(save(f"{HEADER}a.wav,{cell}\n"), ["a.wav"])


@pytest.mark.parametrize("cell", ["#1 hit plays", "- a dog barks", "+5 dB of hiss", "A dog??"])
def test_captions_that_start_like_formulas_are_kept(save, cell):
    assert read_references(save(f"file_name,caption\na.wav,{cell}\n")) == {"a.wav": (cell,)}


@pytest.mark.parametrize("cell", ["N/A", "nan", "NULL", "-", "0"])
def test_a_placeholder_is_no_reference(save, cell):
    path = save(f"file_name,caption_1,caption_2\na.wav,{cell},Dog\n")
    assert read_references(path) == {"a.wav": ("Dog",)}


@pytest.mark.parametrize(
    ("caption", "encoding"),
    [
        ("Dışarıda yağmur yağıyor", "cp1254"),  # noqa: RUF001
        ("Pies głośno szczeka", "cp1250"),
        ("Kočka mňouká", "cp1250"),
        ("Egy nő beszél", "cp1250"),
        ("Un câine latră", "cp1250"),
        ("Lietus barbena į stogą", "cp1257"),
        ("Βρέχει δυνατά", "cp1253"),
        ("лай", "cp1251"),
        ("ฝนตกหนัก", "cp874"),
        ("犬が吠える", "cp932"),
        ("一只狗在叫", "gbk"),
        ("Un café animé", "mac_roman"),
    ],
)
def test_other_code_pages_are_refused_and_unicode_is_read(save, caption, encoding):
    text = f"file_name,caption\na.wav,Rain\nb.wav,{caption}\n"
    with pytest.raises(AacError, match=r'line 3: .* "CSV UTF-8"'):
        read_references(save(text, encoding))
    for unicode in ("utf-8", "utf-16"):
        assert read_references(save(text, unicode))["b.wav"] == (caption,)


@pytest.mark.parametrize(
    "caption",
    [
        "Un café très animé",
        "Vögel zwitschern draußen",
        "Un niño está gritando",
        "Um cão late",
        "En hund skäller på gården",
        "A man’s “naïve” song",
        "Recorded by Ana de Ávila",
    ],
)
def test_western_windows_text_is_read(save, caption):
    path = save(f"file_name,caption\na.wav,{caption}\n", "cp1252")
    assert read_references(path) == {"a.wav": (caption,)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_stray_byte_among_utf8_is_found(save, encoding):
    path = save("file_name,caption\na.wav,A man’s voice\n", encoding)
    path.write_bytes(path.read_bytes() + b"b.wav,caf\xe9\n")
    with pytest.raises(AacError, match=r'line 3: .* "CSV UTF-8"'):
        read_references(path)


def test_a_workbook_is_to_be_saved_as_csv(tmp_path):
    for name in ("a.xlsx", "a.ods", "renamed.csv"):
        with zipfile.ZipFile(tmp_path / name, "w") as workbook:
            workbook.writestr("content.xml", "<sheet/>")
    (tmp_path / "a.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    (tmp_path / "a.numbers").mkdir()
    for path in tmp_path.iterdir():
        with pytest.raises(AacError, match=r'a workbook.* "CSV UTF-8"'):
            read_references(path)


def test_a_tilde_is_the_home_folder(save, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    save("file_name,caption_1,caption_predicted\na.wav,Dog,Cat\n")
    assert read_candidates("~/table.csv", read_references("~/table.csv")) == ["Cat"]


def test_a_terminals_colours_are_no_words(save):
    assert read_candidates(save(f"{HEADER}a.wav,\x1b[1;32mrain\x1b[0m\n"), ["a.wav"]) == ["rain"]
