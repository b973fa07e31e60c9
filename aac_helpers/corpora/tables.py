"""CSV files of captions, read the way people and spreadsheets save them."""

import csv
import io
import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product, zip_longest
from pathlib import Path

from aac_helpers.corpora.caption_cells import (
    Row,
    caption_in,
    mention_unread,
    reference_columns,
    says_something,
)
from aac_helpers.corpora.code_pages import SAVE_AS_UTF8, read_text
from aac_helpers.errors import AacError, list_some
from aac_helpers.store.paths import as_path, check_file

MAX_BYTES = 50_000_000

# How .xlsx, .ods and .numbers files begin, and how .xls files do.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 20
_ODD_SPACE = re.compile(r"[^\S ]|[\0\u200b]")
_EXTENSION = re.compile(r"\.\d?[A-Za-z][A-Za-z\d]{1,3}$")
_HEADING_NOTE = re.compile(r"(?<=.)(?:[(\[（]|[-–:] )(?!\d+\W*$).*", re.DOTALL)  # noqa: RUF001


@dataclass(frozen=True)
class ClipRow:
    """What a table says of one clip. `line` is its first row; `split` and `group` may be empty."""

    captions: tuple[str, ...]
    line: int
    split: str = ""
    group: str = ""


def read_table(path: str | os.PathLike[str], columns: Sequence[str]) -> Iterator[Row]:
    """Yield the line number and cells of each row under the header that has all of `columns`.

    One of them may be a choice, as in `"caption_1 or caption"`. Title rows, blank rows and repeats
    of the header are skipped. Column names are lower-cased, with `_` for spaces.
    """
    path = as_path(path)
    _check_is_table(path)
    lines = io.StringIO(read_text(path), newline="").readlines()
    found = _find_header(lines, columns)
    if found is None:
        raise AacError(f"{path}: not a CSV file with the columns {', '.join(columns)}.")
    skipped, delimiter, headings = found
    header = _column_names(headings)
    if repeated := {name for name in header if header.count(name) > 1}:
        raise AacError(f"{path}: more than one column is named {', '.join(sorted(repeated))}.")

    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            cells = [unicodedata.normalize("NFC", cell.strip()) for cell in cells]
            if any(cells[len(header) :]):
                raise csv.Error(f"more cells than columns. Quote any cell with {delimiter!r} in it")
            if any(cells) and cells != headings:
                yield skipped + reader.line_num, dict(zip_longest(header, cells, fillvalue=""))
    except csv.Error as error:
        raise AacError(f"{path}, line {skipped + reader.line_num}: {error}.") from None


def read_clip_table(path: str | os.PathLike[str]) -> dict[str, ClipRow]:
    """Read what a table of references says of each clip, by its file name.

    The columns are Clotho's, `file_name,caption_1,...`, or `file_name,caption` with a row for each
    caption. `split` and `group` are optional.
    """
    path = as_path(path)
    table = list(read_table(path, ["file_name", "caption_1 or caption"]))
    by_clip = _rows_by_clip(path, table, may_repeat=all("caption" in cells for _, cells in table))
    columns = reference_columns(path, table)
    clips = {}
    for name, rows in by_clip.items():
        first_line = rows[0][0]
        cells = (caption_in(path, row, column) for row in rows for column in columns)
        captions = tuple(filter(says_something, cells))
        if not captions:
            raise AacError(f"{path}, line {first_line}: {name!r} has no caption.")
        split, group = (_agreed(path, name, rows, column) for column in ("split", "group"))
        clips[name] = ClipRow(captions, first_line, split, group)
    return clips


def read_references(path: str | os.PathLike[str]) -> dict[str, tuple[str, ...]]:
    """Read each clip's captions from `file_name,caption_1,...` or `file_name,caption`."""
    return {name: clip.captions for name, clip in read_clip_table(path).items()}


def read_candidates(path: str | os.PathLike[str], clips: Collection[str]) -> list[str]:
    """Read DCASE's columns, `file_name,caption_predicted`, in the order of the names in `clips`.

    The second may be headed `caption`. The file must list exactly those clips. An empty caption is
    kept: a model may say nothing.
    """
    path = as_path(path)
    table = list(read_table(path, ["file_name", "caption_predicted or caption"]))
    rows = _rows_by_clip(path, table, may_repeat=False)
    column = "caption_predicted" if "caption_predicted" in table[0][1] else "caption"
    mention_unread(path, table, [column])
    try:
        matches = match_names(clips, rows)
    except AacError as error:
        raise AacError(f"{path}: {error}") from None
    problems = []
    if missing := [name for name in clips if name not in matches]:
        problems.append(f"no row for {list_some(missing)}")
    if extra := sorted(rows.keys() - matches.values()):
        problems.append(f"no references for {list_some(extra)}")
    if problems:
        raise AacError(f"{path}: {'; '.join(problems)}. Both files must list the same clips.")
    return [caption_in(path, rows[matches[name]][0], column) for name in clips]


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
    name = _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", name)).strip()
    return posixpath.normpath(name.replace("\\", "/"))


def _rows_by_clip(path: Path, rows: Sequence[Row], *, may_repeat: bool) -> dict[str, list[Row]]:
    """Each clip's rows, by its file name."""
    clips: dict[str, list[Row]] = {}
    as_first_written: dict[str, str] = {}
    for line, row in rows:
        name = row["file_name"].removeprefix("./").strip()
        if not name:
            raise AacError(f"{path}, line {line}: the file_name is empty.")
        name = as_first_written.setdefault(_spelling(name), name)
        clips.setdefault(name, []).append((line, row))
    if not clips:
        raise AacError(f"{path}: has a header but no clips.")
    repeated = {name: own[1][0] for name, own in clips.items() if len(own) > 1}
    if repeated and not may_repeat:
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
        if said and cell and cell.lower() != said.lower():
            raise AacError(
                f"{path}, line {line}: the {column} of {name!r} is {cell!r} here and {said!r} "
                f"above. Give each clip one {column}."
            )
        said = said or cell
    return said


def _check_is_table(path: Path) -> None:
    is_workbook = path.suffix == ".numbers" and path.is_dir()
    if not is_workbook:
        check_file(path)
        with path.open("rb") as file:
            is_workbook = file.read(4) in _WORKBOOKS
    if is_workbook:
        raise AacError(f"{path}: a workbook or an archive, not a CSV file. {SAVE_AS_UTF8}")
    if path.stat().st_size > MAX_BYTES:
        raise AacError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB for a CSV file.")


def _find_header(lines: Sequence[str], columns: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """The header's last line, its delimiter and its cells. A heading may hold a line break."""
    for start, delimiter in product(range(_MOST_TITLE_ROWS), _DELIMITERS):
        reader = csv.reader(
            lines[start : start + _MOST_TITLE_ROWS], delimiter=delimiter, skipinitialspace=True
        )
        with suppress(csv.Error):
            headings = [cell.strip() for cell in next(reader, [])]
            names = set(_column_names(headings))
            if all(names.intersection(column.split(" or ")) for column in columns):
                return start + reader.line_num, delimiter, headings
    return None


def _column_names(headings: Sequence[str]) -> list[str]:
    """`caption_2 (second pass)` is `caption_2`, unless the note tells it from another column."""
    names = [_column_name(one) or f"column_{n}" for n, one in enumerate(headings, start=1)]
    short = [_column_name(_HEADING_NOTE.sub("", one)) for one in headings]
    uses = Counter(short + [name.rpartition("_")[0] for name in short])
    return [one if one and uses[one] == 1 else name for one, name in zip(short, names, strict=True)]


def _column_name(cell: str) -> str:
    """`"Caption 1"` and `caption1` are both `caption_1`; `FileName` is `file_name`."""
    name = "_".join(re.findall(r"[^\W\d_]+|\d+", cell.lower()))
    return "file_name" if name == "filename" else name
