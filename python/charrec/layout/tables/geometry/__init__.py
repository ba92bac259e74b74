"""Where the tables of a page lie, and the borders of their cells.

The page is flattened, rules and gaps propose separators, and small networks judge them.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats, Grey
from charrec.layout.tables.geometry.blocks import ROW_REACH, blocks_of
from charrec.layout.tables.geometry.borders import MERGED, border_features, enclosed, spans_of
from charrec.layout.tables.geometry.glyphs import Writing
from charrec.layout.tables.geometry.judges import Judges, bundled_judges
from charrec.layout.tables.geometry.selection import Choice, intact, with_vote
from charrec.layout.tables.geometry.separators import BEFORE_GUTTER, Separators
from charrec.layout.tables.geometry.sheet import Sheet, flattened
from charrec.network import Network
from charrec.ocr.analysis import Analysis
from charrec.ocr.tokens import Token


class CellGrid(NamedTuple):
    corners: Floats
    """(rows + 1, columns + 1, 2), in pixels of the page's picture."""
    spans: Mapping[tuple[int, int], tuple[int, int]]
    """For the first place of each merged cell, its rows and columns."""
    intact: Floats
    """(rows, columns): the probability that a cell has its right borders, row and column."""
    is_ruled: tuple[Flags, Flags]
    """For each horizontal and each vertical separator, whether a rule is drawn there."""
    text_height: float
    is_light: bool
    """Whether the ink is lighter than its ground."""


def find_grids(
    analysis: Analysis, rows: Sequence[Sequence[Token]], columns: Sequence[float] | None = None
) -> list[CellGrid]:
    """From the top of the page. `rows` holds the tokens of `analysis.rows`, at a scale of 1.

    `columns` is a series' vote: where the vertical separators lie, the outer two included, from
    0 to 1 across the table.
    """
    tokens = [token for row in rows for token in row]
    if not tokens:
        return []
    is_light = 2 * sum(token.source.line.light for token in tokens) > len(tokens)
    grey = np.asarray(analysis.page.picture.convert("L"))
    grids = grids_in(~grey if is_light else grey, Writing.of(tokens), bundled_judges(), columns)
    return [grid._replace(is_light=is_light) for grid in grids]


def grids_in(
    grey: Grey, writing: Writing, judges: Judges, columns: Sequence[float] | None = None
) -> list[CellGrid]:
    """The same for a picture with dark ink."""
    if writing.is_mark().all():
        return []
    return _grids(flattened(grey, writing), judges, None if columns is None else np.array(columns))


def _grids(sheet: Sheet, judges: Judges, vote: Floats | None) -> list[CellGrid]:
    if not len(sheet.glyphs.middles):
        return []
    blocks, grids, free = blocks_of(sheet, judges), list[CellGrid](), -np.inf
    limits = [*(block.top for block in blocks[1:]), np.inf]
    for (top, bottom, separators, columns), below in zip(blocks, limits, strict=False):
        around = sheet.within(1, max(top - ROW_REACH, free), min(bottom + ROW_REACH, below))
        if gutters := _gutters(separators, columns, judges.columns):
            for left, right in pairwise([-np.inf, *gutters, np.inf]):
                grids += _grids(around.within(0, left, right), judges, vote)
            free = bottom
            continue
        columns = columns if vote is None else with_vote(columns, vote)
        around = around.within(0, *columns.kept[[0, -1]])
        if len(around.glyphs.middles):
            rows = Separators(around, 1, columns.kept).chosen(judges.rows)
            if grid := _grid(around, columns, rows, judges.borders):
                grids.append(grid)
                free = min(rows.kept[-1], below)
    return grids


def _gutters(separators: Separators, columns: Choice, judge: Network) -> list[float]:
    """The middles of the bands that lie between two tables."""
    closes = judge.predict(separators.features(columns.is_kept))[columns.is_kept, BEFORE_GUTTER]
    middles = (columns.kept[:-1] + columns.kept[1:]) / 2
    return list(middles[1:-1][closes[1:-2] > 1 / 2])


def _grid(sheet: Sheet, columns: Choice, rows: Choice, judge: Network) -> CellGrid | None:
    """None if it is no table: one has several cells, and rules if it is one row or column."""
    x, y = columns.kept, rows.kept
    if len(y) < 2 or max(len(x), len(y)) == 2:
        return None
    vertical, horizontal = sheet.rulings
    is_ruled = horizontal.is_drawn(y, *x[[0, -1]]), vertical.is_drawn(x, *y[[0, -1]])
    if (len(x) == 2 and not is_ruled[0][1:-1].any()) or (len(y) == 2 and not is_ruled[1].any()):
        return None
    is_filled = np.histogramdd(sheet.glyphs.middles, [x, y])[0].T > 0
    if not is_filled.any():
        return None
    beside = _borders(border_features(sheet, 0, x, y), judge).swapaxes(0, 1)
    below = _borders(border_features(sheet, 1, y, x), judge)
    placed = np.outer(
        intact(rows, is_filled.sum(1), False), intact(columns, is_filled.sum(0), True)
    )
    corners = np.dstack(
        [
            x + np.where(is_ruled[1], vertical.offsets(x, y).T, 0),
            (y + np.where(is_ruled[0], horizontal.offsets(y, x).T, 0)).T,
        ]
    )
    return CellGrid(
        sheet.on_page(corners),
        spans_of(*(one[..., MERGED] > 1 / 2 for one in (beside, below))),
        placed * np.where(is_filled, enclosed(beside, below), 1),
        is_ruled,
        sheet.text_height,
        is_light=False,
    )


def _borders(features: Floats, judge: Network) -> Floats:
    rows = features.reshape(-1, features.shape[-1])
    probabilities = judge.predict(rows) if len(rows) else np.empty(0)
    return np.asarray(probabilities, float).reshape(*features.shape[:2], judge.outputs)
