# Needs Python 3.15 (or 3.14), git and make. Each target installs what it needs into .venv.
PYTHON ?= $(shell for name in python3.15 python3.14; do $$name -c '' 2>/dev/null && echo $$name && exit; done; echo python3)
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test test-postgresql lint install bench-tools

run: .venv/.run
	$(BIN)/rulewright serve --port $(PORT)

test: .venv/.test
	$(BIN)/python -m pytest $(TESTS)

test-postgresql: .venv/.test
	$(BIN)/python -m tests.postgresql $(TESTS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.run

bench-tools: .venv/.bench

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Rulewright needs Python 3.14 or later. Name one with make PYTHON=…")'
	$(PYTHON) -m venv .venv

# One stamp for each file of pins.
.venv/.%: requirements/%.txt $(wildcard requirements/*.txt) pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement $< --editable .
	@touch $@
