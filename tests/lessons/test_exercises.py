"""Each exercise: the solution passes, and the stub and plausible wrong answers fail usefully.

Wrong answers live in `wrong_answers_NN.py`, as WRONG = {exercise: [(function, phrase), ...]},
where `phrase` must be in the message that the learner gets.
"""

import ast
import importlib
import re

import pytest

from aac_helpers.teaching.exercises import all_exercises
from tests.lessons.reading import LESSONS, code_cells

STUBS = {
    name: (path, cell.source)
    for path in LESSONS
    for cell in code_cells(path)
    for name in re.findall(r"^check\((\w+)\)", cell.source, re.MULTILINE)
}
each_exercise = pytest.mark.parametrize("name", STUBS, ids=lambda n: f"{STUBS[n][0].name[:2]}-{n}")


def define(name, source):
    """Define a function as a learner's cell would, with only the lesson's imports around it."""
    path, stub = STUBS[name]
    earlier = [cell.source for cell in code_cells(path)]
    earlier = ast.parse("\n".join(earlier[: earlier.index(stub) + 1])).body
    imports = [node for node in earlier if isinstance(node, ast.Import | ast.ImportFrom)]
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    namespace = {}
    module = ast.Module(imports + functions, [])
    exec(compile(module, path.name, "exec"), namespace)
    return namespace[name]


def test_every_exercise_is_in_a_lesson():
    assert set(STUBS) == set(all_exercises())


@each_exercise
def test_the_solution_as_shown_passes(name):
    task = all_exercises()[name]
    verdict = task.judge(define(name, task.solution_source))
    assert verdict.status == "right", verdict.message


@each_exercise
def test_the_stub_is_untried(name):
    assert all_exercises()[name].judge(define(name, STUBS[name][1])).status == "untried"


@each_exercise
def test_wrong_answers_are_told_what_is_wrong(name):
    module = importlib.import_module(f"tests.lessons.wrong_answers_{STUBS[name][0].name[:2]}")
    assert module.WRONG[name]
    for answer, phrase in module.WRONG[name]:
        verdict = all_exercises()[name].judge(answer)
        assert verdict.status == "wrong"
        assert phrase in verdict.message
