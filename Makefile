# Each target first makes a virtual environment with the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test

demo: $(VENV)/ready
	$(BIN)/sortal label examples/text.txt --kb examples/names.csv -o build/demo/train.jsonl
	$(BIN)/sortal train build/demo/train.jsonl -o build/demo/model
	$(BIN)/python examples/show.py build/demo/model examples/gold.csv

test: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

$(VENV)/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
