"""What lies on each side of some places, lane by lane.

A lane runs across the separators: it is a line or a row for vertical ones, and a column for
horizontal ones. So one description serves both axes.
"""

from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats, Indices
from charrec.layout.tables.geometry.glyphs import STARTS_PHRASE
from charrec.layout.tables.geometry.judges import squashed
from charrec.layout.tables.geometry.sheet import Sheet


class Side(NamedTuple):
    """The text from each place to another. Each field is by place and lane; 0 if none is there."""

    is_filled: Flags
    near: Floats
    """From the place to the text; negative if the place cuts a character."""
    far: Floats
    """From the place to the text's other end."""
    nearest: Floats
    """The traits of the nearest character, and the width of its phrase."""
    sums: Floats
    """The count of the characters, and the sums of their traits."""


class Lanes:
    def __init__(self, sheet: Sheet, axis: int, places: Floats, edges: Floats) -> None:
        """`places` lie along the axis, and the `edges` of the lanes across it."""
        glyphs = sheet.glyphs
        first, last = glyphs.runs(STARTS_PHRASE)
        widths = np.repeat(glyphs.middles[last, 0] - glyphs.middles[first, 0], last - first + 1)
        lanes = np.searchsorted(edges, glyphs.middles[:, 1 - axis]) - 1
        # The lanes are laid end to end, so that one search serves them all.
        length = 2 * sheet.window[1, axis] + 1
        keys = lanes * length + glyphs.middles[:, axis]
        order = keys.argsort()
        self.places = places
        self._after = np.searchsorted(
            keys[order], places[:, None] + np.arange(len(edges) - 1) * length
        )
        self._starts, self._ends = (np.append(one[order], 0) for one in glyphs.stretches(axis))
        room = np.diff(edges)[lanes.clip(0, len(edges) - 2)] if axis else np.inf
        traits = np.column_stack([glyphs.traits, squashed(widths), (widths / room).clip(0, 1)])
        self._traits = np.pad(traits[order], [(0, 1), (0, 0)])
        counted = np.column_stack([np.ones(len(order)), glyphs.traits[order, : STARTS_PHRASE + 1]])
        self._sums = np.pad(counted, [(1, 0), (0, 0)]).cumsum(axis=0)

    def before(self, own: Indices, others: Indices) -> Side:
        """Both are indices of places."""
        first, after, places = self._after[others], self._after[own], self.places[own, None]
        near, far = places - self._ends[after - 1], places - self._starts[first]
        return self._side(first, after, near, far, after - 1)

    def after(self, own: Indices, others: Indices) -> Side:
        first, after, places = self._after[own], self._after[others], self.places[own, None]
        near, far = self._starts[first] - places, self._ends[after - 1] - places
        return self._side(first, after, near, far, first)

    def filled_share(self, own: Indices, others: Indices) -> Floats:
        """The share of the lanes that have text between two places."""
        return np.asarray((self._after[own] != self._after[others]).mean(axis=-1))

    def _side(
        self, first: Indices, after: Indices, near: Floats, far: Floats, nearest: Indices
    ) -> Side:
        is_filled = after > first
        return Side(
            is_filled,
            np.where(is_filled, near, 0),
            np.where(is_filled, far, 0),
            self._traits[np.where(is_filled, nearest, -1)],
            self._sums[after] - self._sums[first],
        )
