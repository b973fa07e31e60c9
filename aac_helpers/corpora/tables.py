"""CSV files of captions, read the way people and spreadsheets save them."""

import csv
import io
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import charset_normalizer

from aac_helpers.errors import AacError, list_some
from aac_helpers.storage import as_path, check_file
from aac_helpers.text.vocabulary import words

MAX_BYTES = 50_000_000
MAX_CAPTION_WORDS = 100

# Left to choose among all code pages, the detector reads one "é" as Baltic or Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 20
_EXTENSION = re.compile(r"\.\d?[A-Za-z][A-Za-z\d]{1,3}$")

Row = tuple[int, dict[str, str]]


@dataclass(frozen=True)
class ClipRow:
    """What a table says of one clip. `line` is its first row; `split` and `group` may be empty."""

    captions: tuple[str, ...]
    line: int
    split: str = ""
    group: str = ""


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Yield the line number and cells of each row under the header that has all of `columns`.

    Title rows and blank rows are skipped. Column names are lower-cased, with `_` for spaces.
    """
    check_file(path)
    if path.stat().st_size > MAX_BYTES:
        raise AacError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB for a CSV file.")
    text = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1.0).best()
    lines = io.StringIO(str(text or ""), newline="").readlines()
    found = _find_header(lines, columns)
    if found is None:
        raise AacError(f"{path}: not a CSV file with the columns {', '.join(columns)}.")
    skipped, delimiter, header = found
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise AacError(f"{path}: more than one column is named {', '.join(sorted(repeated))}.")

    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            cells = [unicodedata.normalize("NFC", cell.strip()) for cell in cells]
            if any(cells[len(header) :]):
                raise csv.Error(f"more cells than columns. Quote any cell with {delimiter!r} in it")
            if any(cells):
                yield skipped + reader.line_num, dict(zip_longest(header, cells, fillvalue=""))
    except csv.Error as error:
        raise AacError(f"{path}, line {skipped + reader.line_num}: {error}.") from None


def read_clip_table(path: str | os.PathLike[str]) -> dict[str, ClipRow]:
    """Read what a table of references says of each clip, by its file name.

    The columns are Clotho's, `file_name,caption_1,...`, or `file_name,caption` with a row for each
    caption. `split` and `group` are optional.
    """
    path = as_path(path)
    clips = {}
    for name, rows in _rows_by_clip(path, list(read_table(path, ["file_name"]))).items():
        first_line, first_row = rows[0]
        columns = sorted(key for key in first_row if re.fullmatch(r"caption(_\d+)?", key))
        captions = [_caption(path, n, row[c]) for n, row in rows for c in columns if words(row[c])]
        if not captions:
            raise AacError(f"{path}, line {first_line}: {name!r} has no caption.")
        split, group = (_agreed(path, name, rows, column) for column in ("split", "group"))
        clips[name] = ClipRow(tuple(captions), first_line, split, group)
    return clips


def read_references(path: str | os.PathLike[str]) -> dict[str, tuple[str, ...]]:
    """Read each clip's captions from `file_name,caption_1,...` or `file_name,caption`."""
    return {name: clip.captions for name, clip in read_clip_table(path).items()}


def read_candidates(path: str | os.PathLike[str], clips: Collection[str]) -> list[str]:
    """Read DCASE's columns, `file_name,caption_predicted`, in the order of the names in `clips`.

    The file must list exactly those clips. An empty caption is kept: a model may say nothing.
    """
    path = as_path(path)
    rows = _rows_by_clip(path, list(read_table(path, ["file_name", "caption_predicted"])))
    matches = match_names(clips, rows)
    problems = []
    if missing := [name for name in clips if name not in matches]:
        problems.append(f"no row for {list_some(missing)}")
    if extra := sorted(rows.keys() - matches.values()):
        problems.append(f"no references for {list_some(extra)}")
    if problems:
        raise AacError(f"{path}: {'; '.join(problems)}. Both files must list the same clips.")
    in_order = (rows[matches[name]][0] for name in clips)
    return [_caption(path, line, row["caption_predicted"]) for line, row in in_order]


def match_names(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Map each wanted file name to the available one that it means, leaving out those with none.

    Either name may lack its extension. Spaces around a name, the kind of slash and the way that
    accents are stored make no difference. A match that is not one to one raises `AacError`.

    >>> match_names(["dog", "rain.wav", "wind"], ["dog.flac", "rain.wav", "rain.mp3"])
    {'dog': 'dog.flac', 'rain.wav': 'rain.wav'}
    """
    whole, bare = defaultdict(list), defaultdict(list)
    for name in available:
        spelling = _spelling(name)
        whole[spelling].append(name)
        bare[_EXTENSION.sub("", spelling)].append(name)
    meant_by: dict[str, str] = {}
    for name in wanted:
        spelling = _spelling(name)
        found = whole.get(spelling) or bare.get(spelling) or whole.get(_EXTENSION.sub("", spelling))
        if not found:
            continue
        if len(found) > 1:
            raise AacError(f"{name!r} could be any of {list_some(found)}. Write the name in full.")
        if meant_by.setdefault(found[0], name) != name:
            both = f"{meant_by[found[0]]!r} and {name!r}"
            raise AacError(f"{both} could both be {found[0]!r}. Write each name in full.")
    return {name: match for match, name in meant_by.items()}


def _spelling(name: str) -> str:
    # Three of Clotho's names start with a space, which spreadsheets trim.
    return posixpath.normpath(unicodedata.normalize("NFC", name).strip().replace("\\", "/"))


def _rows_by_clip(path: Path, rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Each clip's rows, by its file name. Only a table with a `caption` column may have several."""
    clips: dict[str, list[Row]] = {}
    for line, row in rows:
        name = row["file_name"].removeprefix("./").strip()
        if not name:
            raise AacError(f"{path}, line {line}: the file_name is empty.")
        clips.setdefault(name, []).append((line, row))
    if not clips:
        raise AacError(f"{path}: has a header but no clips.")
    repeated = {name: own[1][0] for name, own in clips.items() if len(own) > 1}
    if repeated and "caption" not in rows[0][1]:
        raise AacError(
            f"{path}, line {min(repeated.values())}: {list_some(repeated)} "
            f"{'is' if len(repeated) == 1 else 'are'} listed twice. Keep one row per clip."
        )
    return clips


def _agreed(path: Path, name: str, rows: Sequence[Row], column: str) -> str:
    """What a clip's rows say in an optional column. A blank cell says nothing."""
    said = ""
    for line, row in rows:
        cell = row.get(column, "")
        if said and cell and cell != said:
            raise AacError(
                f"{path}, line {line}: the {column} of {name!r} is {cell!r} here and {said!r} "
                f"above. Give each clip one {column}."
            )
        said = said or cell
    return said


def _caption(path: str | os.PathLike[str], line: int, cell: str) -> str:
    if len(cell.split()) > MAX_CAPTION_WORDS:
        raise AacError(f"{path}, line {line}: a caption has over {MAX_CAPTION_WORDS} words.")
    return " ".join(cell.split())


def _find_header(lines: Sequence[str], columns: Sequence[str]) -> tuple[int, str, list[str]] | None:
    for number, line in enumerate(lines[:_MOST_TITLE_ROWS], start=1):
        for delimiter in _DELIMITERS:
            header = [_column_name(cell) for cell in line.split(delimiter)]
            if set(columns) <= set(header):
                return number, delimiter, header
    return None


def _column_name(cell: str) -> str:
    """`"Caption 1"` and `caption1` are both `caption_1`; `FileName` is `file_name`."""
    name = "_".join(re.findall(r"[^\W\d_]+|\d+", cell.lower()))
    return "file_name" if name == "filename" else name
