# uv finds or fetches a Python that python-rtmidi has wheels for, whichever one `python3` is.
PYTHON ?= >=3.11,<3.13
OWN_UV := .uv/bin/uv
UV := $(if $(shell command -v uv),uv,$(OWN_UV))
BIN := .venv/bin
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --editable
CORPORA ?= ../shared/corpora
SHEETS := $(CORPORA)/lead-sheets/train

.PHONY: demo test lint benchmark config models

demo: .venv/installed
	$(BIN)/accompanist demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.commands

config: .venv/installed
	$(BIN)/python -m tools.config_reference > config.toml

models: .venv/installed-dev
	$(BIN)/accompanist train chords $(SHEETS)/* --from-scratch -o models/chords.npz
	$(BIN)/accompanist train rhythm $(SHEETS)/* -o models/rhythm.npz
	$(BIN)/accompanist train voicing $(SHEETS)/pop909 -o models/voicing.npz
	$(BIN)/accompanist train drums $(CORPORA)/groove $(CORPORA)/band -o models/drums.npz
	$(BIN)/accompanist train chorale --hold-out -o models/chorale.npz
	$(BIN)/accompanist train quartet $(CORPORA)/haydn --hold-out -o models/quartet.npz

$(OWN_UV):
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv

$(BIN)/python: | $(filter $(OWN_UV),$(UV))
	$(UV) venv --quiet --clear --seed --python "$(PYTHON)" .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[dev]"
	touch $@ .venv/installed
