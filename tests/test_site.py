"""`make site`: the pages, the slides and the search, in a browser with no network."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

import aac_helpers
from aac_helpers import teaching
from tests.lessons.reading import LESSONS, ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, ROOT / "tools/site/build.py", folder], check=True)
    return folder


def test_every_lesson_has_a_page_and_slides_with_its_figures(site):
    for lesson in LESSONS:
        page, slides = (site / kind / f"{lesson.stem}.html" for kind in ("notebooks", "slides"))
        assert f"slides/{slides.name}" in page.read_text("utf-8")
        assert slides.read_text("utf-8").count("<img") >= 5


def test_the_reference_has_every_public_name_and_formats_its_docstring(site):
    page = (site / "reference.html").read_text("utf-8")
    for package in (aac_helpers, teaching):
        for name in package.__all__:
            assert re.search(rf'id="[a-z_.-]*\.{name}"|>{package.__name__}\.{name}<', page), name
    assert "`" not in page and "highlight-text" not in page
    assert re.search(r"<dt><code[^>]*><span class=\"pre\">start_from</span></code></dt><dd>", page)


def test_the_site_says_how_to_install_and_carries_its_licences(site):
    home = (site / "index.html").read_text("utf-8")
    assert "docs/install.html" in home and "NOTICE.html" in home
    assert "CC BY 4.0" in (site / "notebooks" / f"{LESSONS[1].stem}.html").read_text("utf-8")
    assert (site / "LICENSES/CC-BY-4.0.txt").is_file()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_search_and_slides_work_from_a_folder_and_ask_no_host(site):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_context(offline=True).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{(site / 'search.html').as_uri()}?q=aliasing")
        expect(page.locator("#search-results")).to_contain_text("Sound and digital audio")
        page.goto((site / "notebooks" / f"{LESSONS[6].stem}.html").as_uri())
        assert page.locator("math").count() > 10
        page.goto((site / "slides" / f"{LESSONS[6].stem}.html").as_uri())
        page.keyboard.press("Space")
        expect(page.locator(".slide-number-a")).to_have_text("2")
    assert [url for url in requests if url.startswith("http")] == []
