"""What is true of a generated page's tables, and so of the separators proposed on it."""

from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats, Indices
from charrec.layout.tables.geometry.glyphs import Writing
from charrec.layout.tables.geometry.separators import (
    BEFORE_GUTTER,
    BETTER,
    NONE,
    SEPARATOR,
    Separators,
)
from charrec.layout.tables.geometry.sheet import Sheet
from charrec.synth.ledgers import Ledger

# A proposal stands for a separator if it misplaces at most this share of the glyphs beside it.
_MISPLACED = 0.1
# In heights of the text: being this far from its true place is as bad as one misplaced glyph.
_OFF_PLACE = 3


class Truth(NamedTuple):
    """One table on a sheet."""

    separators: tuple[Floats, Floats]
    """The places of the vertical and the horizontal ones: on the rule, or else amid the gap."""
    middles: Floats
    """Of its glyphs."""
    bands: Indices
    """The column and the row of each glyph."""
    is_single: Flags
    """For each glyph, whether its cell is not a merged one."""
    owners: Indices
    """By row and column, the number of the cell that is there."""

    def extent(self) -> tuple[float, float]:
        return float(self.separators[1][0]), float(self.separators[1][-1])


def writing_of(page: Ledger) -> Writing:
    texts, boxes, levels, heights, after_space, probabilities, _ = page.characters
    return Writing(texts.tolist(), boxes, levels, heights, after_space, probabilities)


def truths_of(page: Ledger, sheet: Sheet) -> list[Truth]:
    places, truths = page.characters.places[~writing_of(page).is_mark()], []
    for number, table in enumerate(page.tables):
        corners = sheet.warp.flat(table.corners / sheet.text_height) - sheet.origin
        owners = np.arange(corners[1:, 1:, 0].size).reshape(len(corners) - 1, -1)
        for (row, column), (rows, columns) in table.spans.items():
            owners[row : row + rows, column : column + columns] = owners[row, column]
        is_own = places[:, 0] == number
        glyphs, bands = sheet.glyphs.take(is_own), places[is_own, :0:-1]
        is_single = np.bincount(owners.ravel())[owners[*bands.T[::-1]]] == 1
        x, y = (
            _amid_gaps(
                np.median(corners[..., axis], axis=axis),
                table.ruled[axis],
                glyphs.take(is_single).stretches(axis),
                bands[is_single, axis],
            )
            for axis in range(2)
        )
        if is_single.any():
            truths.append(Truth((x, y), glyphs.middles, bands, is_single, owners))
    return truths


def _amid_gaps(
    places: Floats, ruled: set[int], stretches: tuple[Floats, Floats], bands: Indices
) -> Floats:
    """Those that are not ruled move to the middle of their gap, or to just outside the text."""
    starts, ends = np.full((2, len(places)), np.nan)
    np.fmin.at(starts, bands, stretches[0])
    np.fmax.at(ends, bands + 1, stretches[1])
    ends[0], starts[-1] = starts[0] - 1, ends[-1] + 1
    middles = (starts + ends) / 2
    middles[list(ruled)] = np.nan
    return np.sort(np.where(np.isnan(middles), places, middles))


class Teacher:
    """Knows which true separator each proposal stands for, and how well."""

    def __init__(self, separators: Separators, truths: list[Truth]) -> None:
        self._separators = separators
        places, axis = separators.places, separators.axis
        everything = np.sort(separators.sheet.glyphs.middles[:, axis])
        costs, self._classes = [], list[int]()
        for truth in truths:
            true = truth.separators[axis]
            own, bands = truth.middles[truth.is_single, axis], truth.bands[truth.is_single, axis]
            is_before = (own < np.append(places, true)[:, None]).astype(np.float32)
            belongs_before = (bands < np.arange(len(true))[:, None]).astype(np.float32)
            misplaced = is_before @ (1 - belongs_before.T) + (1 - is_before) @ belongs_before.T
            misplaced = misplaced[: len(places)] - misplaced[len(places) :].diagonal()
            # An outer separator should not take in what lies around the table.
            taken = np.searchsorted(everything, places)[:, None] - np.searchsorted(everything, true)
            misplaced[:, 0] += (-taken[:, 0] - 1).clip(0) * (places < own.min(initial=np.inf))
            misplaced[:, -1] += (taken[:, -1] - 1).clip(0) * (places > own.max(initial=0))
            beside = np.convolve(np.bincount(bands, minlength=len(true) - 1), [1, 1])
            distances = np.abs(places[:, None] - true)
            fits = (misplaced <= _MISPLACED * beside + 0.5) & ((beside > 0) | (distances < 1))
            costs.append(np.where(fits, misplaced + distances / _OFF_PLACE, np.inf))
            closing = SEPARATOR if truth is truths[-1] else BEFORE_GUTTER
            self._classes += [SEPARATOR] * (len(true) - 1) + [closing]
        table = np.hstack(costs)
        self._stands_for, self._costs = table.argmin(axis=1), table.min(axis=1)

    def classes(self, is_kept: Flags) -> Indices:
        """Of each proposal, beside the other ones that are kept."""
        is_rival = (self._stands_for[:, None] == self._stands_for) & is_kept
        np.fill_diagonal(is_rival, False)
        rivals = np.where(is_rival, self._costs, np.inf).min(axis=1)
        own = np.where(np.isinf(rivals), np.array(self._classes)[self._stands_for], BETTER)
        return np.where(self._costs < rivals, own, NONE)

    def probabilities(self, is_kept: Flags) -> Floats:
        """As from a faultless judge."""
        classes = np.eye(BEFORE_GUTTER + 1)[self.classes(is_kept)]
        return self._separators.probabilities(classes, is_kept)
