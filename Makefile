PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test lint lock

run: .venv/runtime
	@exec $(BIN)/lastexam serve --demo $(if $(PORT),--port $(PORT))

setup: .venv/development

test: setup
	@scripts/system-packages bubblewrap chromium
	$(BIN)/pytest -n 2 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# Pins what pyproject.toml asks for, keeping the versions already pinned.
lock:
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile $(LOCK) pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile $(LOCK) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt
LOCK := --quiet --universal --python-version 3.11 --no-header --no-annotate

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Last Exam needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/runtime: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-deps -r requirements.txt -e .
	@touch $@

.venv/development: requirements-dev.txt .venv/runtime
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.txt
	@touch $@
