"""The borders of one table's rows and columns, and the text within them."""

from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats, Indices
from charrec.layout.tables.rules import Rule
from charrec.layout.tables.text import Text


class Grid(NamedTuple):
    """The borders of the columns and rows, the outer ones included. A gap's border has no depth."""

    upright: list[Rule]
    level: list[Rule]
    text: Text
    frame: tuple[float, float, float, float] = (-np.inf, -np.inf, np.inf, np.inf)
    """Left, top, right and bottom, without the rows and columns that lie outside the rules."""

    def corners(self) -> Floats:
        """(rows + 1, columns + 1, 2)."""
        y = np.array([rule.across.mean() for rule in self.level])
        x = np.column_stack([rule.at(y) for rule in self.upright])
        return np.stack(
            [x, np.array([rule.at(row) for rule, row in zip(self.level, x, strict=True)])], axis=-1
        )

    def sides(self) -> tuple[float, float, float, float]:
        outer = (self.upright[0], self.level[0], self.upright[-1], self.level[-1])
        left, top, right, bottom = (float(rule.across.mean()) for rule in outer)
        return left, top, right, bottom

    def is_in_frame(self, points: Floats) -> Flags:
        return np.asarray(((points > self.frame[:2]) & (points < self.frame[2:])).all(axis=-1))

    def columns_of(self, text: Text) -> Indices:
        """For each character. What lies beyond the grid counts to its outer columns."""
        x, y = text.middles.T
        return sum((x > rule.at(y) for rule in self.upright[1:-1]), np.zeros(len(text), int))


def border(across: float) -> Rule:
    """One that is not drawn."""
    return Rule(np.array([-1e9, 1e9]), np.array([across, across]), 0.0)
