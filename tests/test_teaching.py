import io
import os
import re
import subprocess
import sys

import ipywidgets as widgets
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
import soundfile
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from aac_helpers import AacError
from aac_helpers.teaching import Player, explore, table
from aac_helpers.teaching.exercises import Exercise, expect
from tests.audio_files import tone
from tests.lessons.reading import LESSONS, ROOT

plt.switch_backend("agg")


def played(audio, **options):
    return soundfile.read(io.BytesIO(Player(audio, **options).encoded))[0]


def test_a_player_turns_loud_sound_down_and_leaves_quiet_sound_alone():
    assert played(100 * tone()).std() < 0.16
    assert played(tone(amplitude=0.01)).std() == pytest.approx(0.01 / 2**0.5, rel=0.1)
    assert len(played(tone(rate=2000), sample_rate=2000, lossless=True)) == 88_200
    assert "autoplay" not in Player(tone())._repr_html_()


def test_text_stays_text():
    hostile = "<img src=x onerror=alert(1)>"
    shown = [table([[hostile]], [hostile]), Player(tone(), hostile)]
    typed = explore(lambda text: text, text=widgets.Text(hostile))
    for html in [typed.html, *(one._repr_html_() for one in shown)]:
        assert "<img" not in html and "&lt;img" in html


def test_a_widget_redraws_leaks_no_figure_and_shows_errors_in_place():
    def draw(slope):
        if slope == 9:
            raise AacError("Too steep.")
        plt.plot([0, slope])
        plt.ylim(0, 9)

    explorer = explore(draw, slope=widgets.IntSlider(1, 0, 9))
    first = explorer.picture
    explorer.controls["slope"].value = 5
    assert explorer.picture.startswith(b"\x89PNG") and explorer.picture != first
    explorer.controls["slope"].value = 9
    assert "Too steep." in explorer.html and plt.get_fignums() == []


def test_a_check_reports_crashes_and_a_missing_return_without_raising():
    task = Exercise(abs, lambda answer: expect(answer(-2) == 2, "It is not 2."), "hint", "")
    assert task.judge(abs).status == "right"
    assert "ZeroDivisionError" in task.judge(lambda x: x / 0).message
    assert "`return`" in task.judge(lambda x: None).message
    assert task.judge(np.negative).status == "right" and task.judge(str).message == "It is not 2."


def test_lessons_fail_when_a_widget_breaks_at_the_end_of_its_range():
    sources = [
        "import ipywidgets; from aac_helpers.teaching import explore",
        "explore(lambda n: 1 / (9 - n), n=ipywidgets.IntSlider(1, 0, 9))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        NotebookClient(notebook).execute()


def stamp(path, repo):
    command = [sys.executable, ROOT / "tools/stamp_colab.py", path, "--repo", repo]
    return subprocess.run(command, capture_output=True, check=False).returncode


def test_stamping_adds_the_address_and_badge_once_and_can_be_undone(tmp_path):
    path = tmp_path / LESSONS[0].name
    path.write_bytes(LESSONS[0].read_bytes())
    stamp(path, "")
    unstamped = [cell.source for cell in nbformat.read(path, 4).cells]
    for owner in ("first", "second"):
        assert stamp(path, f"https://github.com/{owner}/course.git") == 0
    first_cell, title, *_ = nbformat.read(path, 4).cells
    assert 'REPO = "https://github.com/second/course.git"' in first_cell.source
    assert title.source.count("Open in Colab") == 1
    assert f"/github/second/course/blob/main/notebooks/{path.name})" in title.source
    assert stamp(path, "https://name:password@example.invalid/course") != 0
    stamp(path, "")
    assert [cell.source for cell in nbformat.read(path, 4).cells] == unstamped


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name[:2])
def test_the_first_cell_does_nothing_locally_and_says_what_colab_needs(path, tmp_path, monkeypatch):
    source = nbformat.read(path, 4).cells[0].source
    assert source == nbformat.read(LESSONS[0], 4).cells[0].source
    source = re.sub('REPO = ".*"', 'REPO = ""', source)
    monkeypatch.chdir(tmp_path)
    exec(source, {})
    monkeypatch.setitem(sys.modules, "google.colab", os)
    with pytest.raises(RuntimeError, match=r"aac-course\.zip"):
        exec(source, {})
    assert list(tmp_path.iterdir()) == []
