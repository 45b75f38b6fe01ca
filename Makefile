PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --no-compile --editable

.PHONY: demo test hosts lint reference

demo: .venv/.base
	$(BIN)/python examples/forecast.py

test: .venv/.test
	$(BIN)/python -m pytest -n auto --maxprocesses 4

# Large packages, without which the tests of dbt and Spark skip. Built from source, dbt's parser would
# download a program while installing.
hosts: $(BIN)/python
	$(INSTALL) '.[test,lint,dbt,spark]' --only-binary dbt-core-experimental-parser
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
