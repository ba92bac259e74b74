"""Scores a reader by `read`, on real and generated samples that never teach it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from charrec.data.images.transcripts import Transcribed, Transcripts
from charrec.evaluation.scores import Outcome, Score
from charrec.evaluation.transcripts import score_reader
from charrec.model.reader import UNKNOWN, ReaderModel
from charrec.reading import Reader
from charrec.synth.generator import Layout, generate
from charrec.synth.layouts import devices, documents, tables
from charrec.synth.materials import Materials
from charrec.synth.sampler import Sampler
from recipes.manifest import outside_sets
from recipes.reader.crops import load_crops

Kinds = Mapping[str, Sequence[Transcribed]]

# The samples taken of a real set. A line takes about seven times as long to read as a cell.
_COUNTS = {"cells": 200, "lines": 30}
# The layout of each generated kind, and its number of pages.
_GENERATED: dict[str, tuple[Layout, int]] = {
    "generated values": (documents.single_line, 200),
    "generated prose": (documents.prose, 25),
    "generated tables": (tables.table, 20),
    "generated displays": (devices.display, 40),
}
# The seed of the first generated page, far from those that a run with a small seed trains on.
_FIRST_SEED = 10**9
# A reader that learns mostly whole numbers drops these first, so they are scored by themselves.
_APART = {
    "decimals": re.compile(r"\d*[.,]\d+"),
    "signs": re.compile(r"[-+±(].*\d.*|\d.*-"),
}


def validation_sets(folder: Path, held_back: Materials, factor: float = 1) -> Kinds:
    """`factor` multiplies the number of samples."""
    kinds: dict[str, list[Transcribed]] = {}
    for listed in outside_sets():
        if listed.kind:
            crops = load_crops(folder, listed, held_back=True)
            some = Sampler(0).sample(crops, min(len(crops), round(factor * _COUNTS[listed.kind])))
            name = listed.name + ("" if listed.split == "train" else " (not trained on)")
            kinds[name] = [Transcribed(name, crop.as_shown(), crop.text) for crop in some]
    return kinds | generated_sets(held_back, factor)


def generated_sets(held_back: Materials, factor: float) -> dict[str, list[Transcribed]]:
    kinds = {}
    for name, (layout, count) in _GENERATED.items():
        pages = (generate(held_back, _FIRST_SEED + n, layout) for n in range(round(factor * count)))
        samples = (
            Transcribed(name, page.pixels, "\n".join(line.text for line in page.lines))
            for page in pages
        )
        kinds[name] = [one for one in samples if UNKNOWN not in one.text]
    return kinds


def scores(model: ReaderModel, kinds: Kinds) -> dict[str, Score]:
    reader = Reader(model)
    outcomes: dict[str, Sequence[Outcome]] = {
        name: score_reader(reader, Transcripts(samples, ())).outcomes
        for name, samples in kinds.items()
    }
    pooled = [one for own in outcomes.values() for one in own]
    for name, pattern in _APART.items():
        outcomes[name] = [one for one in pooled if pattern.fullmatch(one.truth)]
    return {name: Score.of(own) for name, own in outcomes.items()}


def overall_error(by_kind: Mapping[str, Score]) -> float:
    """The mean character error, in which each kind counts the same."""
    return fmean(score.character_error for score in by_kind.values())


def report(by_kind: Mapping[str, Score]) -> str:
    width = max(map(len, by_kind))
    return "\n".join(f"  {name:<{width}}  {score}" for name, score in by_kind.items())
