"""Trains the detector and the recogniser in rounds, each on fresh samples."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from charrec.arrays import Singles
from charrec.model.reader import ReaderModel
from charrec.network.conv import MapTargets
from charrec.synth.generator import generate
from charrec.synth.materials import Materials
from charrec.synth.sampler import Sampler
from charrec.synth.samples import Sample, count_columns, up_to_columns
from charrec.synth.scene import Page
from charrec.synth.strips import strips
from recipes.manifest import OutsideSet
from recipes.reader import crops, maps, validation
from recipes.reader.checkpoint import Checkpoint
from recipes.reader.crops import Crop

# The columns of real strips for each generated column.
_REAL_COLUMNS = 0.75
# The detector's pages of real lines for each generated page.
_REAL_PAGES = 0.08
# For both networks.
_WEIGHT_DECAY = 0.05
# The learning rates fall linearly to zero over this last share of the rounds.
_COOLING = 0.8


@dataclass(frozen=True)
class Run:
    rounds: int
    seed: int
    """Runs with other seeds see other pages."""
    pages: int = 6000
    """Generated for each round. A page is used in two rounds, cut and scaled afresh."""
    detector_rate: float = 3e-4
    recogniser_rate: float = 4e-4


class Data(NamedTuple):
    materials: Materials
    real: Mapping[OutsideSet, list[Crop]]
    validation: validation.Kinds


class _Samples(NamedTuple):
    tiles: list[tuple[Singles, Singles]]
    strips: list[Sample]


def train(state: Checkpoint, run: Run, data: Data, checkpoint: Path, best: Path) -> None:
    """After each round, the reader is scored, and is saved as `best` if it is the best so far."""
    if state.rounds >= run.rounds:
        print(f"All {run.rounds} rounds of {checkpoint} are done. Give another seed to train on.")
        return
    supply = _supply(data, run, state.rounds)
    # The core releases the GIL, so the next round's pages are made meanwhile.
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, supply)
        while state.rounds < run.rounds:
            started, samples = time.monotonic(), coming.result()
            if state.rounds + 1 < run.rounds:
                coming = maker.submit(next, supply)
            losses = _train_round(state.model, samples, run, state.rounds)
            scores = validation.scores(model := state.halved(), data.validation)
            error = validation.overall_error(scores)
            if error < state.best_error:
                model.save(best)
            state.rounds, state.best_error = state.rounds + 1, min(error, state.best_error)
            state.save(checkpoint)
            print(
                f"Round {state.rounds} of {run.rounds}, {time.monotonic() - started:.0f} s. "
                f"Loss: {losses[0]:.2f} a tile, {losses[1]:.3f} a strip. "
                f"Validation error: {error:.2%}; best {state.best_error:.2%}",
                validation.report(scores),
                sep="\n",
                flush=True,
            )


def _supply(data: Data, run: Run, first_round: int) -> Iterator[_Samples]:
    """The samples of each round: generated ones, and real ones in proportion to their weights."""
    random, characters = Sampler(run.seed * 1000 + first_round), data.materials.characters
    queues = {listed: crops.drawn(own, random) for listed, own in data.real.items()}
    long_lines = [
        crop
        for listed, own in data.real.items()
        for crop in own
        if listed.kind == "lines" and crop.middle and len(crop.text) > 12
    ]
    lines, total_weight = crops.drawn(long_lines, random), sum(one.weight for one in queues)
    earlier: list[Page] = []
    for number in count(run.seed * 1000 + first_round):
        fresh = [generate(data.materials, number * run.pages + n) for n in range(run.pages)]
        pages, earlier = earlier + fresh, fresh
        samples = [sample for page in pages for sample in strips(page, characters, random)]
        budget = _REAL_COLUMNS * count_columns(samples) / max(total_weight, 1)
        for listed, queue in queues.items():
            real = (crops.strip_of(crop, characters, random) for crop in queue)
            samples += up_to_columns(budget * listed.weight, filter(None, real))
        if long_lines:
            pages += [crops.page_of(lines, random) for _ in range(round(_REAL_PAGES * len(pages)))]
        yield _Samples([maps.sample(page, random) for page in pages], samples)


def _train_round(model: ReaderModel, samples: _Samples, run: Run, done: int) -> tuple[float, float]:
    """The mean loss of a tile and of a strip."""
    first, last = (min(1, (1 - rounds / run.rounds) / _COOLING) for rounds in (done, done + 1))

    def settings(peak: float) -> dict[str, Any]:
        rates = {"lr": peak * first, "lr_final": peak * last}
        return rates | {"muon": True, "epochs": 1, "weight_decay": _WEIGHT_DECAY, "seed": done}

    tiles, targets = zip(*samples.tiles, strict=True)
    detected = model.detector.train(
        tiles,
        MapTargets(targets, maps.LOSSES),
        None,
        batch_size=32,
        **settings(run.detector_rate),
    )
    images, texts = zip(*samples.strips, strict=True)
    recognised = model.recogniser.train(
        images,
        texts,
        None,
        batch_size=96,
        **settings(run.recogniser_rate),
    )
    return detected.performance[-1], recognised.performance[-1]
