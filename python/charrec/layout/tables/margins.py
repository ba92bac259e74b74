"""The text around a table: a header, labels and totals join its grid, and the rest is named."""

from statistics import median

import numpy as np

from charrec.layout.tables.grid import Grid, border
from charrec.layout.tables.text import Text
from charrec.ocr.thresholds import THRESHOLDS

# A row beside a table has its middle within this many of the table's rows from its edge.
_ROW_REACH = 1.5
# Text beside a table is prose, and not labels, if its lines mostly have more words than this.
_LABEL_WORDS = 4


def with_margins(grids: list[Grid], text: Text) -> tuple[list[Grid], Text]:
    """Each grid with the rows and columns that fit it, and the text that is then in none."""
    free, grown = text.without(*(grid.text for grid in grids)), []
    for found in grids:
        grid = found._replace(frame=found.sides())
        for is_before in (True, False):
            grid = _with_column(grid, free, is_before) or grid
        others = [other for other in grids if other is not found]
        for is_before in (True, False):
            while larger := _with_row(grid, free.without(grid.text), is_before, others):
                grid = larger
        free = free.without(grid.text)
        grown.append(grid)
    return grown, free


def left_out(grids: list[Grid], text: Text) -> list[tuple[str, ...]]:
    """For each grid, the lines outside all grids that lie nearest to it, the nearest first."""
    if not grids:
        return []
    lines = text.without(*(grid.text for grid in grids)).rows()
    distances = np.array([[_distance(line, grid) for grid in grids] for line in lines])
    named: list[list[str]] = [[] for _ in grids]
    for index in sorted(range(len(lines)), key=lambda index: distances[index].min()):
        named[distances[index].argmin()].append(" ".join(lines[index].words()))
    return list(map(tuple, named))


def _distance(line: Text, grid: Grid) -> float:
    sides = np.array(grid.sides())
    gaps = np.maximum(sides[:2] - line.middles, line.middles - sides[2:]).clip(0)
    return float(np.hypot(*gaps.T).min())


def _with_column(grid: Grid, free: Text, is_left: bool) -> Grid | None:
    """Most rows must have one short phrase beside them, and none may have more."""
    left, top, right, bottom = grid.sides()
    x, y = free.middles.T
    gaps = left - x if is_left else x - right
    reach = np.diff([rule.across.mean() for rule in grid.upright]).max()
    beside = free.take((gaps > 0) & (y > top) & (y < bottom))
    # A column of labels is about as wide as the others, so a short label may lie that far off.
    labels = [
        phrase
        for line in beside.rows()
        for phrase in line.phrases()
        if max(left - phrase.right, phrase.left - right) < 2 * reach
    ]
    rows = np.searchsorted(
        [rule.across.mean() for rule in grid.level], [label.level() for label in labels]
    )
    legible = [label for label in labels if _is_legible(label)]
    if len(set(rows)) < len(labels) or 2 * len(legible) < max(len(grid.level) - 1, 3):
        return None
    if median(len(label.words()) for label in labels) > _LABEL_WORDS:
        return None
    text, margin = grid.text.joined(*labels), free.height / 2
    if is_left:
        return grid._replace(upright=[border(text.left - margin), *grid.upright], text=text)
    return grid._replace(upright=[*grid.upright, border(text.right + margin)], text=text)


def _with_row(grid: Grid, free: Text, is_above: bool, others: list[Grid]) -> Grid | None:
    """With the next line above or below it, if that is a header, a total or one more row."""
    left, top, right, bottom = grid.sides()
    edge, outward = (top, -1) if is_above else (bottom, 1)
    lines = (
        [phrase for phrase in line.phrases() if phrase.left < right and phrase.right > left]
        for line in free.take(outward * (free.middles[:, 1] - edge) > 0).rows()
    )
    phrases = min(filter(None, lines), key=lambda line: abs(line[0].level() - edge), default=None)
    if phrases is None or not (cells := _cells(grid, phrases)):
        return None
    row = phrases[0].joined(*phrases[1:])
    if not _is_legible(row) or any(_distance(row, one) < _distance(row, grid) for one in others):
        return None
    pitch = np.median(np.diff([rule.across.mean() for rule in grid.level]))
    if abs(row.level() - edge) > _ROW_REACH * pitch:
        fits = _continues(grid, cells, is_above)
    elif is_above:
        fits = len(cells) >= max(2, (len(grid.upright) - 1) / 2)
    else:
        fits = any(cell.is_number() for cell in cells.values()) or _continues(grid, cells, False)
    if not fits:
        return None
    outer = border(row.level() + outward * row.height)
    level = [outer, *grid.level] if is_above else [*grid.level, outer]
    return grid._replace(level=level, text=grid.text.joined(row))


def _cells(grid: Grid, phrases: list[Text]) -> dict[int, Text] | None:
    """By column, if each phrase keeps to a column of its own."""
    cells = {}
    for phrase in phrases:
        column, *others = set(grid.columns_of(phrase).tolist())
        if others or column in cells:
            return None
        cells[column] = phrase
    return cells


def _continues(grid: Grid, cells: dict[int, Text], is_above: bool) -> bool:
    """Whether a row fills the same columns as the table's outer one, with numbers in the same."""
    outer = (min if is_above else max)(grid.text.rows(), key=Text.level)
    columns = grid.columns_of(outer)
    expected = {column: outer.take(columns == column).is_number() for column in columns.tolist()}
    found = {column: cell.is_number() for column, cell in cells.items()}
    return len(found) > 1 and any(found.values()) and found == expected


def _is_legible(text: Text) -> bool:
    """Unlike the shapes that a binding or the edge of the paper gives."""
    return any(
        one.text.isalnum() and not one.probability < THRESHOLDS.doubtful_below
        for one in text.characters
    )
