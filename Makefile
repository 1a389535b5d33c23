PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.py $(wildcard kernels/* kernels/*/*)
UV_INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

# The tests start hundreds of processes, and each would compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE
# uv fetches and unpacks the test tools side by side. It reads none of pip's settings.
ifdef PIP_FIND_LINKS
export UV_FIND_LINKS ?= $(PIP_FIND_LINKS)
endif
ifdef PIP_INDEX_URL
export UV_DEFAULT_INDEX ?= $(PIP_INDEX_URL)
endif

.PHONY: run test lint pytest schemas

run: .venv/installed
	rm -rf example-corpus
	$(BIN)/annotator run annotator/example.txt --output example-corpus
	$(BIN)/annotator show "Zgubiliśmy wczoraj klucze do starej piwnicy."

# Side by side: the checks run while the kernels compile, and many tests only wait for Ray.
test: .venv/test-tools
	$(MAKE) --jobs 2 pytest lint

lint: .venv/test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: .venv/installed-for-tests
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

schemas: .venv/installed
	$(BIN)/python -m annotator.schemas schemas

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test-tools: pyproject.toml tests/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(UV_INSTALL) --constraints tests/constraints.txt --requirements pyproject.toml --extra test
	touch $@

.venv/installed-for-tests: $(BUILD_INPUTS) .venv/test-tools
	$(UV_INSTALL) --no-deps --no-build-isolation --reinstall --editable .
	touch .venv/installed $@
