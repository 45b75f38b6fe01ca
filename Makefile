PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint reference

demo: .venv/.base
	$(BIN)/python examples/forecast.py

test: .venv/.test
	$(BIN)/python -m pytest -n auto --maxprocesses 4

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.base
	$(BIN)/python docs/make_reference.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.test: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@ .venv/.base
