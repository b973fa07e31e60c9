"""What lessons import: only public names now, and whatever learners' earlier copies do."""

import importlib
import re

import pytest

from tests.lessons.reading import LESSONS, code_cells

# Beyond `aac_helpers` and `aac_helpers.teaching`, the lessons of 0.2.1 use these.
RELEASED = {
    "audio.reading": "to_mono",
    "captioning.batches": "pad_inputs",
    "captioning.decoders": "for_every_word run_recurrent",
    "captioning.encoders": "centre_log_mel",
    "captioning.recipes": "make_schedule should_stop",
    "corpora.sound_classes": "named_classes",
    "events": "thresholds",
    "keras_startup": "import_keras",
    "metrics.agreement": "PAIR_KINDS Pair agreement voted_pairs",
    "metrics.corruptions": "Corrupter",
    "metrics.fluency": "fault_probabilities learnt_arrays",
    "metrics.java": "install_java_on_colab",
    "metrics.semantic": "semantic_parts semantic_scores",
    "metrics.spice": "spice_details why_no_spice",
    "progress": "progress_bar",
    "teaching.figures.lesson_00": "clear_example",
    "teaching.figures.lesson_08": "attention_maps clearest_first saved_runs summaries",
    "teaching.figures.lesson_09": "CONSTANT PUBLISHED",
    "teaching.figures.lesson_10": "inputs_for next_word_function",
    "teaching.stand_in": "stand_in_folder",
}


@pytest.mark.parametrize("place", RELEASED)
def test_earlier_copies_of_the_lessons_find_their_names(place):
    module = importlib.import_module(f"aac_helpers.{place}")
    assert [name for name in RELEASED[place].split() if not hasattr(module, name)] == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name[:2])
def test_a_lesson_imports_only_public_names_and_its_figures(path):
    code = "\n".join(cell.source for cell in code_cells(path))
    places = set(re.findall(r"(?:from|import) aac_helpers([\w.]*)", code))
    assert {one for one in places if not one.startswith(".teaching.figures")} == {"", ".teaching"}
