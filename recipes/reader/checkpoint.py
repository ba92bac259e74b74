"""All that an interrupted run needs to go on: the weights, Adam's state, and the best so far."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from charrec import files
from charrec.model.reader import ReaderModel
from charrec.network.conv import ConvNetwork, Moments


@dataclass
class Checkpoint:
    model: ReaderModel
    rounds: int = 0
    """How many rounds of this run are done."""
    best_error: float = math.inf
    """The lowest validation error of any of them."""

    @classmethod
    def open(cls, path: Path, start: ReaderModel) -> Self:
        """`start` has the networks' shapes, and is where a run begins if there is no file yet."""
        state = cls(start)
        if path.exists():
            with np.load(path) as saved:
                for name, network in state._networks().items():
                    network.weights = saved[name]
                    means, steps = saved[f"{name}_moments"], int(saved[f"{name}_steps"])
                    network.moments = Moments(means[0], means[1], steps)
                state.rounds, state.best_error = int(saved["rounds"]), float(saved["best_error"])
        return state

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"rounds": self.rounds, "best_error": self.best_error}
        for name, network in self._networks().items():
            *means, steps = network.moments
            arrays |= {name: network.weights, f"{name}_moments": means, f"{name}_steps": steps}
        with files.replacing(path) as file:
            np.savez(file, **arrays)

    def halved(self) -> ReaderModel:
        """In half precision, which halves the file and changes no answer that matters."""
        detector, recogniser = (
            ConvNetwork(network.layers, network.weights.astype(np.float16).astype(np.float32))
            for network in self._networks().values()
        )
        return replace(self.model, detector=detector, recogniser=recogniser)

    def _networks(self) -> dict[str, ConvNetwork]:
        return {"detector": self.model.detector, "recogniser": self.model.recogniser}
