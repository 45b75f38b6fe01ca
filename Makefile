PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --no-compile --editable

.PHONY: demo test hosts lint reference

demo: .venv/.base
	$(BIN)/python examples/forecast.py

test: .venv/.test
	$(BIN)/python -m pytest -n auto --maxprocesses 4

# Large packages, without which the tests of dbt and Spark skip. dbt-core 1.12 downloads a program of its own
# while installing, and earlier ones need a pathspec too old for mypy 1.20.
hosts: $(BIN)/python
	$(INSTALL) '.[test,lint,dbt,spark]' 'dbt-core<1.12' 'mypy<1.20'
	touch .venv/.test .venv/.base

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
	$(INSTALL) .
	touch $@

.venv/.test: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[test,lint]'
	touch $@ .venv/.base
