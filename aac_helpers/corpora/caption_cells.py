"""Which of a table's columns and cells hold captions."""

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from aac_helpers.corpora.code_pages import SAVE_AS_UTF8
from aac_helpers.errors import AacError
from aac_helpers.text.scripts import prepared
from aac_helpers.text.vocabulary import words

MAX_CAPTION_WORDS = 100

# A row's line number, and its cells by column.
Row = tuple[int, dict[str, str]]

_REFERENCE_COLUMN = re.compile(r"caption(_\d+)?")
_OWN_COLUMNS = re.compile(r"file_name|split|group|caption(_\d+|_predicted)?")
_ERROR_OR_FORMULA = re.compile(
    r"""
      \#[^a-z\s]*$ | \#[^a-z]*[!?]$    # #N/A, #NAME?, #WERT!, #####
    | \w+:\ ?5\d\d$                    # LibreOffice's Err:502
    | ['{]?= | [-+@]\$?[A-Z]+(\$?\d+$|\()   # =B2, +B2, @SUM(
    """,
    re.VERBOSE,
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LOST_LETTERS = re.compile(r"\ufffd|^[\s.,]*\?\?[\s.,?]*$")
# What people, R and pandas write for nothing, and what a formula makes of an empty cell.
_PLACEHOLDERS = {"n/a", "n.a.", "na", "<na>", "nan", "null", "none", "\\n", "0"}


def reference_columns(path: Path, rows: Sequence[Row]) -> list[str]:
    """`caption`, `caption_1` and so on. Another column that is plainly of captions is an error."""
    for column in _other_columns(rows):
        if re.search("caption|^column_", column) and _holds_sentences(rows, column):
            raise AacError(
                f"{path}: {column} seems to hold captions. To use it, head it caption_ and a free "
                "number. To leave it out, give it a heading without the word 'caption'."
            )
    columns = sorted(filter(_REFERENCE_COLUMN.fullmatch, rows[0][1]))
    mention_unread(path, rows, columns)
    return columns


def mention_unread(path: Path, rows: Sequence[Row], read: Collection[str]) -> None:
    """Log a warning for each column that is left out although it may hold captions."""
    for column in _other_columns(rows):
        if "caption" in column or _holds_sentences(rows, column):
            message = "%s: the column %s is left out. Captions are read from %s."
            logging.getLogger(__name__).warning(message, path, column, ", ".join(read))


def caption_in(path: Path, row: Row, column: str) -> str:
    """A cell's text on one line, unless it is something that no one wrote as a caption."""
    line, cell = row[0], " ".join(_TERMINAL_COLOUR.sub("", row[1][column]).split())
    if _ERROR_OR_FORMULA.match(cell):
        problem = (
            f"{cell[:40]!r} is a spreadsheet's error or formula. Put the caption's text there."
        )
    elif ("?" in cell or not cell.isascii()) and _LOST_LETTERS.search(cell):
        problem = f"{cell[:40]!r} has lost letters. Restore them. {SAVE_AS_UTF8}"
    elif len(cell) > MAX_CAPTION_WORDS and len(prepared(cell).split()) > MAX_CAPTION_WORDS:
        problem = f"a caption has over {MAX_CAPTION_WORDS} words."
    else:
        return cell
    raise AacError(f"{path}, line {line}, column {column}: {problem}")


def says_something(caption: str) -> bool:
    """Whether a cell is a reference, and not blank, mere punctuation or a placeholder."""
    return caption.lower() not in _PLACEHOLDERS and any(map(str.isalnum, caption))


def _other_columns(rows: Sequence[Row]) -> list[str]:
    others = (column for column in rows[0][1] if not _OWN_COLUMNS.fullmatch(column))
    return [column for column in others if any(cells[column] for _, cells in rows)]


def _holds_sentences(rows: Sequence[Row], column: str) -> bool:
    """Whether most of a column's first filled cells have three or more words, and are no names."""
    filled = [cells[column] for _, cells in rows if cells[column]][:50]
    lengths = [sum(map(_is_word, prepared(cell).split())) for cell in filled if not cell.istitle()]
    return 2 * sum(length >= 3 for length in lengths) >= len(filled)


def _is_word(text: str) -> bool:
    return any(not word.isdigit() for word in words(text))
