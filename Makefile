PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test hosts lint reference

demo: .venv/.base
	$(BIN)/python examples/forecast.py

test: .venv/.test
	$(BIN)/python -m pytest -n auto --maxprocesses 4

# Large packages, without which the tests of dbt and Spark skip.
# dbt-core 1.12 downloads a program of its own while installing.
hosts: .venv/.test
	$(BIN)/pip install --quiet --editable '.[dbt,spark]' 'dbt-core<1.12'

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
