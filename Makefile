PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PORT ?= 8000

.PHONY: demo test check bench

demo: .venv/installed
	TOMLAB_DATA_DIR="$${TOMLAB_DATA_DIR:-.demo}" $(BIN)/tomlab serve --demo --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("tomlab needs Python 3.11 or later. Name one: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	@echo "Installing tomlab into .venv. The first time, this takes a few minutes."
	@$(PYTHON) -m venv .venv
	@$(INSTALL) -e .
	@touch $@

.venv/installed-dev: .venv/installed
	@$(INSTALL) -e '.[dev,server]'
	@touch $@
