"""What a training run reports."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from charrec.arrays import Floats


class Epoch(NamedTuple):
    """How things stand while training runs. What a solver does not have is None."""

    epoch: int
    performance: float
    gradient: float | None
    mu: float | None
    lr: float | None
    validation: float | None
    objective: float | None
    effective_weights: float | None


@dataclass(frozen=True, eq=False)
class Record:
    """One value an epoch, from epoch 0. A series that the run does not have is empty."""

    performance: Floats
    """The error on the training samples, without the weight decay."""
    gradient: Floats
    mu: Floats
    lr: Floats
    validation: Floats
    stop: str
    """Why it ended: "goal", "epochs", "time", "gradient", "mu" or "validation"."""
    best_epoch: int
    """The epoch whose weights the network kept."""
    left_out: int
    """The rows that were not used because an input or a target was NaN."""
    objective: Floats = field(default_factory=lambda: np.zeros(0))
    """What the solver lowered: the performance plus the weight decay."""
    effective_weights: Floats = field(default_factory=lambda: np.zeros(0))
    """How many weights the data determines, by the estimate of `trainbr`."""

    @property
    def epochs(self) -> int:
        return len(self.performance) - 1

    def __repr__(self) -> str:
        error = self.performance[self.best_epoch]
        return f"<Record: {self.epochs} epochs, performance {error:.3g}, stop {self.stop!r}>"
