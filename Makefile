# Needs Python 3.11 or later, Rust and make. Each target sets up what it uses.
PYTHON ?= python3
VENV ?= .venv
# Chooses the reader's training pages, and names its checkpoint. Give each new run another.
SEED ?= 100
BIN := $(VENV)/bin
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(wildcard datasets/*.txt) $(shell find rust -type f)

.PHONY: demo test lint bench bundled pictures notices

demo: $(VENV)/with-default
	$(BIN)/charrec train --task letters --noise 0.1,0.2
	$(BIN)/charrec eval --misrate-curve

# With the profile and the features of the install, so that its compiled crates serve here too.
test: $(VENV)/with-dev
	cargo test --release --locked --quiet --workspace
	$(BIN)/pytest

lint: $(VENV)/with-dev
	cargo fmt --check
	cargo clippy --release --locked --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest charrec._core

bench: $(VENV)/with-bench
	$(BIN)/pytest benches --benchmark-quiet

# The character model and the encoder start from random weights, and the reader from the bundled
# ones. To start it afresh too, run `python -m recipes.reader --from-scratch --seed 1`.
bundled: $(VENV)/with-dev
	$(BIN)/python -m recipes.characters
	$(BIN)/python -m recipes.encoder
	$(BIN)/python -m recipes.language
	$(BIN)/python -m recipes.grid
	$(BIN)/python -m recipes.reader --seed $(SEED)
	$(BIN)/python -m recipes.reader.calibration models/reader-$(SEED).charrec

pictures: $(VENV)/with-dev
	$(BIN)/python -m docs.pictures

notices: | $(BIN)/python
	$(BIN)/python -m docs.notices

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: $(SOURCES) | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".$(if $(filter default,$*),,[$*])"
	touch $@
