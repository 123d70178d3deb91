PYTHON ?= python3
NEWEST ?= $(PYTHON)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable
# pip compiles what it installs, but not an editable package, which would slow every start.
COMPILE := $(BIN)/python -m compileall -q src

.PHONY: demo install test test-packaging lock

demo: .venv/.hyeto
	$(BIN)/hyeto forecast src/hyeto/examples/seattle.csv --out out

install: .venv/.hyeto

test: .venv/.hyeto-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Installs a wheel, and the last commit from git, into clean environments outside the checkout.
test-packaging: .venv/.hyeto-test
	tests/packaging.sh $(PYTHON) $(NEWEST)

lock: .venv/.hyeto-test
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra test --extra benchmark \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.hyeto: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	$(COMPILE)
	touch $@

.venv/.hyeto-test: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[test]'
	$(COMPILE)
	touch $@ .venv/.hyeto
