"""What the commands share: printing, and reading a list of metrics."""

import sys
from typing import Any

_JOINERS = "\u200c\u200d"  # Persian and Indian words are spelt with them


def tell(message: str) -> None:
    """Print what is not a result, so that it stays out of pipes."""
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Escape what a file's name could do to a terminal: new lines, control codes, bad bytes."""
    return "".join(
        one if one.isprintable() or one in _JOINERS else ascii(one)[1:-1] for one in text
    )


def text_table(rows: dict[str, dict[str, Any]]) -> str:
    """Align scores, given as {row: {column: score, interval or paired test}}."""
    lines = [["", *next(iter(rows.values()))]]
    lines += [[printable(name), *map(_cell, row.values())] for name, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['difference']:+.4f} {_cell(value['interval'])} p={value['p_value']:.3f}"
    if isinstance(value, tuple):
        return f"[{value[0]:.4f}, {value[1]:.4f}]"
    return "missing" if value is None else f"{value:.4f}"


def metric_names(option: str | None) -> list[str] | None:
    """The names in a `--metrics` option, however they are spelt."""
    return None if option is None else option.lower().replace("-", "_").replace(",", " ").split()
