"""The usual look of each class, to tell a taught character from a shape that is none."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from charrec.arrays import Floats, Indices, Rows

# The share of the distorted training samples that lie within the radius.
_WITHIN = 0.95
# A shape is as likely untaught as taught at this distance from its class, in radii; and how fast
# the log of the odds changes with that distance.
_STRANGE, _STEEPNESS = 1.25, 12.0


@dataclass(frozen=True, eq=False)
class Prototypes:
    means: Floats
    """The mean features of each class."""
    radius: float
    """How far a character usually lies from its class's mean, at most."""

    @classmethod
    def fit(cls, rows: Rows, classes: Indices, count: int) -> Self:
        means = np.zeros((count, rows.shape[1]))
        np.add.at(means, classes, rows)
        means = (
            (means / np.bincount(classes, minlength=count).clip(1)[:, None])
            .astype(np.float16)
            .astype(float)
        )
        distances = np.linalg.norm(rows - means[classes], axis=1)
        return cls(means, max(float(np.quantile(distances, _WITHIN)), 1e-6))

    def novelty_score(self, rows: Rows, classes: Indices) -> Floats:
        """The log of the odds that each row is not of the class that it is taken for."""
        distances = np.linalg.norm(rows - self.means[classes], axis=1) / self.radius
        return np.asarray(_STEEPNESS * (distances - _STRANGE))
