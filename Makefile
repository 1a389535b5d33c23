PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.py $(wildcard kernels/*)

# The tests start hundreds of processes, and each would compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint pytest schemas

run: .venv/installed
	rm -rf example-corpus
	$(BIN)/annotator run annotator/example.txt --output example-corpus
	$(BIN)/annotator show "Zgubiliśmy wczoraj klucze do starej piwnicy."

# Side by side, as many tests only wait for Ray.
test: .venv/installed-for-tests
	$(MAKE) --jobs 2 lint pytest

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: .venv/installed-for-tests
	$(BIN)/pytest --numprocesses 3 --dist loadfile

schemas: .venv/installed
	$(BIN)/python -m annotator.schemas schemas

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: $(BUILD_INPUTS) tests/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint tests/constraints.txt --editable '.[test]'
	touch .venv/installed $@
