"""Trains the finder and the recogniser in rounds, each on fresh pages, with a checkpoint after."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np

from charrec import files
from charrec.arrays import Singles
from charrec.network.conv import ConvNetwork, MapTargets
from datasets.pages.generator import generate
from datasets.pages.sampler import Sampler
from datasets.pages.scene import Page
from datasets.pages.sources import Sources
from datasets.reader import maps, strips
from datasets.reader.networks import finder_layers, recogniser_layers

PAGES = 12_000
"""Made for each round. A page is used in two rounds, cut and scaled afresh."""
_PEAK_RATE, _WEIGHT_DECAY = 1.5e-3, 0.05
# The last share of the rounds, in which the rate falls to nothing.
_COOLING = 0.75


@dataclass
class Checkpoint:
    finder: ConvNetwork
    recogniser: ConvNetwork
    rounds: int = 0
    """Those that are done."""

    @classmethod
    def open(cls, path: Path) -> Self:
        """Random networks, if there is no file yet."""
        state = cls(
            ConvNetwork.initial(finder_layers(len(maps.LOSSES))),
            ConvNetwork.initial(recogniser_layers(1 + len(strips.CHARACTERS) + 4)),
        )
        if path.exists():
            with np.load(path) as saved:
                state.finder.weights, state.recogniser.weights = (
                    saved["finder"],
                    saved["recogniser"],
                )
                state.rounds = int(saved["rounds"])
        return state

    def save(self, path: Path) -> None:
        with files.replacing(path) as file:
            np.savez(
                file,
                finder=self.finder.weights,
                recogniser=self.recogniser.weights,
                rounds=self.rounds,
            )


class _Samples(NamedTuple):
    tiles: list[tuple[Singles, Singles]]
    strips: list[strips.Sample]


def train(state: Checkpoint, sources: Sources, rounds: int, path: Path) -> None:
    cv2.setNumThreads(1)
    supply = _supply(sources, state.rounds)
    # The core releases the interpreter, so the next round's pages are made meanwhile.
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, supply)
        while state.rounds < rounds:
            started, samples = time.monotonic(), coming.result()
            if state.rounds + 1 < rounds:
                coming = maker.submit(next, supply)
            losses = _train_round(state, samples, rounds)
            state.rounds += 1
            state.save(path)
            print(
                f"Round {state.rounds} of {rounds}, {time.monotonic() - started:.0f} s. Loss: "
                f"{losses[0]:.2f} a tile, {losses[1]:.3f} a strip",
                flush=True,
            )


def _supply(sources: Sources, number: int) -> Iterator[_Samples]:
    earlier: list[Page] = []
    while True:
        random = Sampler(number)
        fresh = [generate(sources, number * PAGES + page) for page in range(PAGES)]
        pages, earlier, number = earlier + fresh, fresh, number + 1
        yield _Samples(
            [maps.sample(page, random) for page in pages + fresh],
            [sample for page in pages for sample in strips.strips(page, random)],
        )


def _train_round(state: Checkpoint, samples: _Samples, rounds: int) -> tuple[float, float]:
    first, last = (
        _PEAK_RATE * min(1, (1 - done / rounds) / _COOLING)
        for done in (state.rounds, state.rounds + 1)
    )
    settings = {
        "epochs": 1,
        "lr": first,
        "lr_final": last,
        "weight_decay": _WEIGHT_DECAY,
        "seed": state.rounds,
    }
    tiles, targets = zip(*samples.tiles, strict=True)
    found = state.finder.train(tiles, MapTargets(targets, maps.LOSSES), batch_size=24, **settings)
    images, texts = zip(*samples.strips, strict=True)
    read = state.recogniser.train(images, texts, batch_size=48, **settings)
    return found.performance[-1], read.performance[-1]
