"""Exercises that check themselves, with a hint and a solution on request."""

import re
from html import escape

from IPython.display import display

from aac_helpers.errors import check_choice
from aac_helpers.teaching.exercises import Answer, all_exercises
from aac_helpers.teaching.notebook import Markup, code_html
from aac_helpers.teaching.style import note_html


def check(answer: Answer) -> None:
    """Check an exercise, found by the function's name. It never raises for a wrong answer."""
    name = getattr(answer, "__name__", "")
    check_choice("exercise (pass the function itself, under its given name)", name, all_exercises())
    task = all_exercises()[name]
    verdict = task.judge(answer)
    title, colour = {
        "right": ("✓ Correct.", "green"),
        "wrong": ("✗ Not yet.", "red"),
        "untried": ("Your turn.", "orange"),
    }[verdict.status]
    html = f"<b>{title}</b> {_prose(verdict.message)}"
    if verdict.status != "right":
        html += _folded("Hint", _prose(task.hint))
    html += _folded("Solution", code_html(task.solution_source))
    display(Markup(note_html(html, colour), f"{title} {verdict.message}"))


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _folded(title: str, html: str) -> str:
    return f'<details><summary style="cursor:pointer">{title}</summary>{html}</details>'
