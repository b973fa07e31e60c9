# Every target sets up what it needs in .venv, and is quick the second time.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: course test demo lint lessons colab test-colab bench bench-quality site

course: .venv/.ready  ## Open JupyterLab at lesson 00
	$(BIN)/aac lab

test: .venv/.ready  ## Run the unit tests and every notebook
	AAC_PROFILE=builtin AAC_QUICK=1 $(BIN)/pytest -n 2 --dist loadfile --nbmake tests aac_helpers notebooks

demo: .venv/.ready  ## Train, caption and score
	$(BIN)/aac demo

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lessons: .venv/.ready  ## Refresh the lessons' committed outputs, on the laptop profile
	$(BIN)/python tools/refresh_lessons.py

colab: .venv/.ready  ## Stamp the badges and first cells: make colab REPO=<url>
	$(BIN)/python tools/stamp_colab.py --repo "$$REPO" --branch "$${BRANCH:-main}"

test-colab: .venv-colab/.ready  ## Run the lessons with Colab's Python and versions
	.venv-colab/bin/python tools/rehearse_colab.py

bench: .venv/.ready  ## Measure every speed in the docs
	$(BIN)/python -m benchmarks

bench-quality: .venv/.ready  ## Measure the docs' scores and training memory
	$(BIN)/python -m benchmarks quality

site: .venv/.ready  ## Build the searchable site and the slides, in build/site
	$(BIN)/python tools/site/build.py build/site

.venv/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[dev]"
	touch $@

COLAB_PYTHON ?= python3.13
.venv-colab/.ready: tools/colab_versions.txt
	$(COLAB_PYTHON) -m venv --clear .venv-colab
	.venv-colab/bin/pip install --requirement $<
	.venv-colab/bin/pip freeze > .venv-colab/preinstalled.txt
	touch $@
