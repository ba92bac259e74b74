"""How well the judges of a grid place the cells of generated pages."""

from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats, Indices
from charrec.layout.tables.geometry import CellGrid, grids_in
from charrec.layout.tables.geometry.judges import Judges
from charrec.ocr.thresholds import THRESHOLDS
from charrec.synth.ledgers import Ledger, ledger
from recipes.grid_teacher import writing_of

# The pages from this seed on are never trained on.
VALIDATION_SEED = 10**9


class Scores(NamedTuple):
    """The first three are shares of a page's filled cells, averaged over the pages."""

    in_place: float
    doubtful: float
    silent: float
    """Misplaced without doubt."""
    extra_tables: float
    """The share of the pages that are given a table too many."""


def placed_cells(page: Ledger, grids: list[CellGrid]) -> list[tuple[bool, float]]:
    """For each filled cell: whether a grid has it alone and in place, and how sure that grid is.

    Each table is compared with one grid, at the offset of rows and columns that fits best.
    """
    read = page.characters.take(~writing_of(page).is_mark())
    read = read.take(read.places[:, 0] >= 0)
    middles = np.column_stack([read.boxes[:, ::2].mean(axis=1), read.levels])
    found, intact = np.full((len(middles), 3), -1), np.ones(len(middles))
    for number, grid in enumerate(grids):
        inside, cells = cells_at(grid, middles)
        found[inside] = np.column_stack([np.full(len(cells), number), cells])
        intact[inside] = grid.intact[*cells.T]
    is_right = np.zeros(len(middles), bool)
    for number in range(len(page.tables)):
        is_own = (read.places[:, 0] == number) & (found[:, 0] >= 0)
        if is_own.any():
            offsets = (found - read.places)[is_own]
            distinct, counts = np.unique(offsets, axis=0, return_counts=True)
            is_right[is_own] = (offsets == distinct[counts.argmax()]).all(axis=1)
    cell_of = np.unique(read.places, axis=0, return_inverse=True)[1]
    return [
        (bool(is_right[own].all()), float(intact[own].min()))
        for own in (cell_of == n for n in range(cell_of.max(initial=-1) + 1))
    ]


def cells_at(grid: CellGrid, points: Floats) -> tuple[Flags, Indices]:
    """Which points lie in a grid, and for those the first place of their cells."""
    (x, y), corners = points.T, grid.corners
    rows = np.sum([y > np.interp(x, *line.T) for line in corners], axis=0) - 1
    columns = np.sum([x > np.interp(y, *line.T[::-1]) for line in corners.swapaxes(0, 1)], 0) - 1
    places = np.column_stack([rows, columns])
    inside = ((places >= 0) & (places < grid.intact.shape)).all(axis=1)
    firsts = np.moveaxis(np.indices(grid.intact.shape), 0, -1)
    for (row, column), (height, width) in grid.spans.items():
        firsts[row : row + height, column : column + width] = row, column
    return np.asarray(inside), firsts[*places[inside].T]


def validate(judges: Judges, count: int) -> Scores:
    shares, false_tables = [], []
    for page in map(ledger, range(VALIDATION_SEED, VALIDATION_SEED + count)):
        grids = grids_in(page.picture, writing_of(page), judges)
        false_tables.append(len(grids) > len(page.tables))
        if cells := placed_cells(page, grids):
            is_right, intact = np.array(cells).T
            is_doubtful = intact < THRESHOLDS.doubtful_below
            shares.append(np.mean([is_right, is_doubtful, (is_right == 0) & ~is_doubtful], axis=1))
    in_place, doubtful, silent = np.mean(shares, axis=0)
    return Scores(in_place, doubtful, silent, float(np.mean(false_tables)))
