# Every target sets up what it needs in .venv, and is quick the second time.
BIN := .venv/bin

.PHONY: install course test demo lint lessons colab test-colab bench bench-quality site

course: install  ## Open JupyterLab at lesson 00
	$(BIN)/aac lab

test: install  ## Run the unit tests and every notebook
	AAC_PROFILE=builtin AAC_QUICK=1 $(BIN)/pytest -n 2 --dist loadfile --nbmake tests aac_helpers notebooks

demo: install  ## Train, caption and score
	$(BIN)/aac demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lessons: install  ## Refresh the lessons' committed outputs, on the laptop profile
	$(BIN)/python tools/refresh_lessons.py

colab: install  ## Stamp the badges and first cells: make colab REPO=<url>
	$(BIN)/python tools/stamp_colab.py --repo "$$REPO" --branch "$${BRANCH:-main}"

test-colab: .venv-colab/.ready  ## Run the lessons with Colab's Python and versions
	.venv-colab/bin/python tools/rehearse_colab.py

bench: install  ## Measure every speed in the docs
	$(BIN)/python -m benchmarks

bench-quality: install  ## Measure the docs' scores and training memory
	$(BIN)/python -m benchmarks quality

site: install  ## Build the searchable site and the slides, in build/site
	$(BIN)/python tools/site/build.py build/site

# Any Python 3 can run the script, which reads PYTHON and finds the one that the course needs.
install:  ## Set up .venv. PYTHON=python3.13 names its Python, and GPU=1 adds TensorFlow's CUDA
	@for python in python3 "$$PYTHON" python python3.14 python3.13 /usr/bin/python3; do \
	  "$$python" -c 'import sys; sys.exit(sys.version_info < (3, 6))' 2>/dev/null || continue; \
	  exec "$$python" tools/install.py $(if $(filter-out 0,$(GPU)),--gpu); \
	done; \
	echo "The course needs Python 3.14 or 3.13: see docs/install.md." >&2; exit 1

COLAB_PYTHON ?= python3.13
.venv-colab/.ready: tools/colab_versions.txt
	$(COLAB_PYTHON) -m venv --clear .venv-colab
	.venv-colab/bin/pip install --requirement $<
	.venv-colab/bin/pip freeze > .venv-colab/preinstalled.txt
	touch $@
