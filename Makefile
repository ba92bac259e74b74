# Needs Python 3.11 or later, Rust and make. Each target sets up what it uses.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(wildcard datasets/*.txt) $(shell find rust -type f)

.PHONY: demo test lint bench bundled pictures

demo: $(VENV)/with-default
	$(BIN)/charrec train --task letters --noise 0.1,0.2
	$(BIN)/charrec eval --misrate-curve

test: $(VENV)/with-dev
	cargo test --release --locked --quiet --package charrec-core
	$(BIN)/pytest

lint: $(VENV)/with-dev
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest charrec._core

bench: $(VENV)/with-bench
	$(BIN)/pytest benches --benchmark-quiet

bundled: $(VENV)/with-default
	$(BIN)/python -m datasets.characters
	$(BIN)/python -m datasets.reader

pictures: $(VENV)/with-dev
	$(BIN)/python -m docs.pictures

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: $(SOURCES) | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".$(if $(filter default,$*),,[$*])"
	touch $@
