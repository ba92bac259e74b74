"""Finds the tables on a page, and reads their cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from charrec.arrays import Floats
from charrec.data.images.pages import PageImage
from charrec.document.table import Table
from charrec.layout.tables.cells import read_cells
from charrec.layout.tables.contents import Contents
from charrec.layout.tables.formats import weighed_by_columns
from charrec.layout.tables.geometry import CellGrid, find_grids
from charrec.layout.tables.layouts import laid_over, shared
from charrec.layout.tables.rectifier import Rectifier
from charrec.layout.tables.signs import without_sign_columns
from charrec.layout.tables.values import TableValues
from charrec.ocr.analysis import Analysis
from charrec.ocr.reader import Reader
from charrec.ocr.tokens import Token, spaced
from charrec.ocr.values import MAYBE_CUT, Value

__all__ = [
    "Table",
    "TableValues",
    "find_tables",
    "mended",
    "tables_in",
    "values_in",
    "values_of_grids",
]


def find_tables(reader: Reader, page: PageImage) -> list[Table]:
    return tables_in(reader, reader.analyse(page))


def tables_in(
    reader: Reader, analysis: Analysis, columns: Sequence[float] | None = None
) -> list[Table]:
    """From the top of the page. `columns` is a series' vote, as for `find_grids`."""
    return [
        one.scaled(analysis.page.scale).calibrated(reader.calibrator, analysis.turned)
        for one in values_in(reader, analysis, columns)
    ]


def mended(reader: Reader, analysis: Analysis, table: Table, columns: Sequence[float]) -> Table:
    """One of a page's tables, found again with the separators that `series.votes` gave it.

    If its grid does not bear them out, it takes them all the same, and every cell is doubtful.
    """
    rows, scale = [reader.tokens(row, 1) for row in analysis.rows], analysis.page.scale
    grids = find_grids(analysis, rows, columns) or find_grids(analysis, rows)
    middle = np.mean(table.corners, axis=(0, 1)) / scale
    index = int(np.argmin([np.hypot(*one.corners.mean(axis=(0, 1)) - middle) for one in grids]))
    grids[index] = _with_columns(grids[index], np.array(columns))
    values = values_of_grids(reader, analysis, rows, grids)[index].scaled(scale)
    found = values.calibrated(reader.calibrator, analysis.turned)
    return replace(found, file=table.file, page=table.page)


def _with_columns(grid: CellGrid, voted: Floats) -> CellGrid:
    rectifier = Rectifier(grid.corners)
    own = rectifier.xs / rectifier.xs[-1]
    if len(own) == len(voted) and shared(own, voted).all():
        return grid
    laid = laid_over(own, voted)
    nearest, is_shared = np.abs(voted[:, None] - laid).argmin(axis=1), shared(laid, voted)
    xs = (voted - laid[0]) / np.ptp(laid) * rectifier.xs[-1]
    points = np.stack(np.meshgrid(np.where(is_shared, rectifier.xs[nearest], xs), rectifier.ys), -1)
    return grid._replace(
        corners=rectifier.to_page(points.reshape(-1, 2)).reshape(points.shape),
        spans={},
        intact=np.full((len(grid.intact), len(voted) - 1), MAYBE_CUT),
        is_ruled=(grid.is_ruled[0], grid.is_ruled[1][nearest] & is_shared),
    )


def values_in(
    reader: Reader, analysis: Analysis, columns: Sequence[float] | None = None
) -> list[TableValues]:
    """The tables before calibration, in pixels of the page's picture."""
    rows = [reader.tokens(row, 1) for row in analysis.rows]
    return values_of_grids(reader, analysis, rows, find_grids(analysis, rows, columns))


def values_of_grids(
    reader: Reader, analysis: Analysis, rows: Sequence[Sequence[Token]], grids: Sequence[CellGrid]
) -> list[TableValues]:
    """For grids that are known. `rows` holds the tokens of `analysis.rows`, at a scale of 1."""
    if not grids:
        return []
    grey, tables = np.asarray(analysis.page.picture.convert("L")), []
    for found in grids:
        contents = Contents(grey, found, rows)
        if joined := without_sign_columns(contents):
            contents = Contents(grey, joined, rows)
        grid, rows, read = contents.grid, contents.outside, read_cells(reader, analysis, contents)
        # The other places of a merged cell are empty.
        values = [
            [read.get((y, x), Value.empty(1)).if_intact(own) for x, own in enumerate(intact)]
            for y, intact in enumerate(grid.intact.tolist())
        ]
        tables.append(TableValues(weighed_by_columns(values), grid.corners, grid.spans))
    return [
        table._replace(left_out=lines)
        for table, lines in zip(tables, _left_out(rows, grids), strict=True)
    ]


def _left_out(rows: Sequence[Sequence[Token]], grids: Sequence[CellGrid]) -> list[tuple[str, ...]]:
    """For each grid, the lines outside all grids that lie nearest to it, the nearest first."""
    starts = np.array([grid.corners.min(axis=(0, 1)) for grid in grids])
    ends = np.array([grid.corners.max(axis=(0, 1)) for grid in grids])
    lines = []
    for row in filter(None, rows):
        boxes = np.array([one.box for one in row])[:, None]
        gaps = np.maximum(starts - boxes[..., 2:], boxes[..., :2] - ends).clip(0)
        distances = np.linalg.norm(gaps, axis=2).min(axis=0)
        lines.append((distances.min(), distances.argmin(), spaced(row)))
    lines.sort()
    return [tuple(text for _, own, text in lines if own == index) for index in range(len(grids))]
