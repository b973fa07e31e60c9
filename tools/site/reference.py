"""The site's API reference: every public name, with its docstring as reStructuredText."""

import importlib
import inspect
import re
import sys

from sphinx.pycode import ModuleAnalyzer

PACKAGES = ("aac_helpers", "aac_helpers.teaching")

_ARGUMENT = re.compile(r"(\w+(?:, \w+)*): (.*)")


def reference_page() -> str:
    sections = ["# API reference\n"]
    for package in map(importlib.import_module, PACKAGES):
        entries = [_entry(package, name) for name in sorted(package.__all__, key=str.lower)]
        sections.append(f"## `{package.__name__}`\n\n```{{eval-rst}}\n{''.join(entries)}```\n")
    return "\n".join(sections)


def _entry(package, name: str) -> str:
    thing, full_name = getattr(package, name), f"{package.__name__}.{name}"
    if inspect.ismodule(thing):
        heading = f".. rubric:: {full_name}\n\n"
        return f"{heading}.. automodule:: {thing.__name__}\n   :members:\n\n"
    if inspect.isclass(thing):
        return f".. autoclass:: {full_name}\n   :members:\n\n"
    if callable(thing):
        return f".. autofunction:: {full_name}\n\n"
    text = _comment_above(name, thing)
    if isinstance(thing, dict | tuple):
        text += " It holds " + ", ".join(f"`{one}`" for one in thing) + "."
    value = f"\n   :value: {thing}" if isinstance(thing, int) else ""
    return f".. py:data:: {full_name}{value}\n\n   {text}\n\n"


def _comment_above(name: str, constant: object) -> str:
    """A constant has no docstring, but a `#:` comment in the module that makes it."""
    for place, module in list(sys.modules.items()):
        if place.startswith("aac_helpers.") and vars(module).get(name) is constant:
            comments = ModuleAnalyzer.for_module(place).find_attr_docs()
            if lines := comments.get(("", name)):
                return " ".join(lines).strip()
    raise SystemExit(f"{name} is public, so it needs a `#:` comment.")


def as_rst(lines: list[str]) -> list[str]:
    """Our docstrings are plain text, in which `name: text` explains an argument or a field."""
    converted, in_example = [], False
    for line in lines:
        in_example = line.startswith(">>>") or (in_example and bool(line))
        if in_example:
            converted.append(line)
            continue
        line = re.sub(r"`[^`]*`|[*|]", lambda found: found[0].rjust(2, "\\"), line)
        if argument := _ARGUMENT.fullmatch(line):
            converted += ["", f"`{argument[1]}`", f"    {argument[2]}"]
        else:
            converted.append(line)
    return converted
