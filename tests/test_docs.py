"""The docs' examples run, and their links lead somewhere."""

import re

import pytest

import aac_helpers
from tests.lessons.reading import ROOT

PAGES = [
    *ROOT.glob("*.md"),
    *(p for top in ("docs", "data", "aac_helpers") for p in (ROOT / top).rglob("*.md")),
]
each_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda p: str(p.relative_to(ROOT)))
EXAMPLES = {
    page.name: blocks
    for page in sorted(PAGES)
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_architecture_page_names_files_that_exist():
    files = [path.as_posix() for path in (ROOT / "aac_helpers").rglob("*.*")]
    named = re.findall(
        r"`([\w/]+\.(?:py|txt))`", (ROOT / "docs/architecture.md").read_text("utf-8")
    )
    assert [name for name in named if not any(one.endswith(f"/{name}") for one in files)] == []


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text("utf-8"))
    assert set(aac_helpers.__all__) - set(listed) == set()


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_run_and_print(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(EXAMPLES[name]), {})
    assert capsys.readouterr().out
