"""Finds the tables on a page, and puts each character in its cell."""

import re
from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from charrec.arrays import Floats
from charrec.reading.analysis import Analysis
from charrec.reading.cell import Cell
from charrec.reading.finder import Line
from charrec.reading.pages import Page
from charrec.reading.reader import Reader
from charrec.reading.results import Box, Character
from charrec.reading.tables.grid import Grid
from charrec.reading.tables.grids import find_grids
from charrec.reading.tables.margins import left_out
from charrec.reading.tables.rules import Rule, Ruling, find_ruling
from charrec.reading.tables.signs import (
    find_dashes,
    with_gap_signs_moved,
    with_minus_joined,
    with_minus_signs,
)
from charrec.reading.tables.table import Table
from charrec.reading.tables.text import Text

__all__ = ["Table", "find_tables", "tables_in"]

# A rule parts two cells if it has ink along this share of their border.
_PARTS = 0.12
# In heights of the text: how far a cell's ink keeps from its borders, and the shortest stroke.
_INSET, _MIN_STROKE = 0.3, 0.28
_NUMBER = re.compile(r"[-+]?[\d.,:/ ]+")


def find_tables(reader: Reader, page: Page) -> list[Table]:
    return tables_in(reader, reader.analyse(page))


def tables_in(reader: Reader, analysis: Analysis) -> list[Table]:
    # The boxes of a fine scan are coarser than its pixels, so the grid is found in pixels.
    scale, in_pixels = analysis.page.scale, analysis._replace(page=Page(analysis.page.picture))
    characters = reader.all_characters(in_pixels)
    texts = [text for row in analysis.rows for text in row]
    if not characters:
        return []
    boxes = np.array([one.box for one in characters], float)
    characters = tuple(replace(one, box=Box.scaled(one.box, scale)) for one in characters)
    lengths = [len(text) for text in texts]
    height = float(np.median(np.repeat([text.line.height for text in texts], lengths)))
    runs = np.array([np.subtract(text.line.centre[-1], text.line.centre[0]) for text in texts])
    slope = float(np.median(np.repeat(runs[:, 1] / runs[:, 0], np.square(np.minimum(lengths, 12)))))
    is_light = np.average([text.line.light for text in texts], weights=lengths) > 0.5
    grey = np.asarray(analysis.page.picture.convert("L"))
    ruling = find_ruling(~grey if is_light else grey, boxes, height, slope)
    text = Text.levelled(characters, boxes, ruling.levelling, height)
    grids = find_grids(ruling.level, ruling.upright, text)
    if moved := with_gap_signs_moved(text, grids):
        text, grids = moved, find_grids(ruling.level, ruling.upright, moved)
    dashes = find_dashes(ruling, height, scale)
    tables = (
        _table(reader, analysis, ruling, with_minus_signs(grid, dashes), bool(is_light))
        for grid in grids
    )
    return [
        replace(table, left_out=lines)
        for table, lines in zip(tables, left_out(grids, text), strict=True)
    ]


def _table(reader: Reader, analysis: Analysis, ruling: Ruling, grid: Grid, is_light: bool) -> Table:
    corners, scale = ruling.levelling.on_page(grid.corners()), analysis.page.scale
    quads = np.stack(
        [corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]], axis=2
    )
    placed = _placed(grid)
    first, filled = _first_places(grid, placed), defaultdict[tuple[int, int], list[Character]](list)
    for place, character in placed:
        filled[first[place]].append(character)
    rows = [
        [
            _cell(filled.get((y, x), []), Box.scaled([*quad.min(axis=0), *quad.max(axis=0)], scale))
            for x, quad in enumerate(row)
        ]
        for y, row in enumerate(quads)
    ]
    empty = [place for place in np.ndindex(quads.shape[:2]) if first[place] not in filled]
    inked = {
        place: line
        for place in empty
        if (line := _ink_line(ruling, quads[place], grid.text.height, is_light))
    }
    for (y, x), text in zip(
        inked, reader.analyse.read_at(analysis.pyramid, list(inked.values())), strict=True
    ):
        values = reader.values([[text]], scale, reader.pattern) if len(text) else []
        rows[y][x] = (
            Cell.of(values[0].characters, rows[y][x].box).with_doubt(values[0].left_out)
            if values
            else Cell.unread(rows[y][x].box)
        )
    rows = [list(row) for row in zip(*map(_as_numbers, zip(*rows, strict=True)), strict=True)]
    return Table(
        rows,
        [[(x, y) for x, y in row] for row in (corners * scale).round(1).tolist()],
        analysis.turned,
    )


def _cell(characters: list[Character], box: Box) -> Cell:
    kept = [one for one in characters if one.alternatives]
    return Cell.of(with_minus_joined(kept), box).with_doubt(len(kept) < len(characters))


def _placed(grid: Grid) -> list[tuple[tuple[int, int], Character]]:
    """A word stays in one row, though its marks may lie on a rule. A rule is no 1."""
    text = grid.text
    x, y = text.middles.T
    borders = np.array([rule.at(y) for rule in grid.upright])
    columns = (x > borders[1:-1]).sum(axis=0)
    words = np.unique(
        [
            (one.line, one.group, column)
            for one, column in zip(text.characters, columns, strict=True)
        ],
        axis=0,
        return_inverse=True,
    )[1]
    weights = (text.sides[:, 3] - text.sides[:, 1] + 1) ** 2
    levels = (np.bincount(words, weights * y) / np.bincount(words, weights))[words]
    rows = sum((levels > rule.at(x) for rule in grid.level[1:-1]), np.zeros(len(x), int))
    is_drawn = np.array([rule.depth > 0 for rule in grid.upright])
    on_rule = (np.abs(borders[is_drawn] - x) < 0.15 * text.height).any(axis=0)
    on_rule &= grid.is_in_frame(text.middles)
    return [
        (place, one)
        for place, one, is_on in zip(
            zip(rows.tolist(), columns.tolist(), strict=True), text.characters, on_rule, strict=True
        )
        if not (is_on and one.text in "|1Il![]")
    ]


def _first_places(
    grid: Grid, placed: list[tuple[tuple[int, int], Character]]
) -> dict[tuple[int, int], tuple[int, int]]:
    """For each place, the first of the merged cell that it lies in.

    Cells are merged where a rule that is whole elsewhere has no ink, and no text of its own lies
    on each side.
    """
    corners, first = grid.corners(), dict[tuple[int, int], tuple[int, int]]()
    margin, taken = 0.25 * grid.text.height, defaultdict[tuple[int, int], set[tuple[int, int]]](set)
    for place, one in placed:
        taken[place].add((one.line, one.group))
    is_in_frame = grid.is_in_frame((corners[:-1, :-1] + corners[1:, 1:]) / 2)
    for y, x in np.ndindex(len(grid.level) - 1, len(grid.upright) - 1):
        first[y, x] = y, x
        neighbours = (
            ((y, x - 1), grid.upright[x], corners[y, x, 1], corners[y + 1, x, 1]),
            ((y - 1, x), grid.level[y], corners[y, x, 0], corners[y, x + 1, 0]),
        )
        for other, rule, start, end in neighbours:
            is_whole = rule.depth and rule.cover(rule.along[0], rule.along[-1]) > 0.6
            may_merge = other in first and is_in_frame[other] and is_in_frame[y, x]
            if may_merge and is_whole and rule.cover(start + margin, end - margin) < _PARTS:
                own, theirs = taken[y, x], taken[first[other]] | taken[other]
                is_one_phrase = (
                    other[0] == y
                    and any(
                        (line, group + step) in own for line, group in theirs for step in (0, 1)
                    )
                    and _is_close(grid, rule, start, end)
                )
                if not (own and theirs) or is_one_phrase:
                    first[y, x] = first[other]
                    taken[first[other]] |= own
                    break
    return first


def _is_close(grid: Grid, rule: Rule, top: float, bottom: float) -> bool:
    """Whether the text of a row runs across the place of an upright rule with no wide gap."""
    text = grid.text
    row = text.take((text.middles[:, 1] > top) & (text.middles[:, 1] < bottom))
    place = float(rule.at((top + bottom) / 2))
    letters = sum(map(str.isalpha, row.spelt())) > len(row) / 2
    return letters and any(
        one.sides[:, 0].min() < place < one.sides[:, 2].max()
        for line in row.rows()
        for one in line.phrases()
    )


def _ink_line(ruling: Ruling, quad: Floats, height: float, is_light: bool) -> Line | None:
    """Where to read a cell in which the finder saw nothing, if it holds ink all the same."""
    inner = (quad + _INSET * height * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])) * ruling.scale
    left, top = np.maximum(inner[[3, 1]].diagonal(), inner[0]).clip(0).astype(int)
    right, bottom = np.minimum(inner[[1, 3]].diagonal(), inner[2]).clip(0).astype(int)
    ink = ruling.other_ink[top:bottom, left:right].astype(np.uint8)
    if not ink.any():
        return None
    sizes = cv2.connectedComponentsWithStats(ink)[2][1:]
    strokes = sizes[sizes[:, 2:4].max(axis=1) > _MIN_STROKE * height * ruling.scale]
    if not len(strokes):
        return None
    start, end = (
        (strokes[:, :2].min(axis=0) + np.array([left, top])) / ruling.scale,
        ((strokes[:, :2] + strokes[:, 2:4]).max(axis=0) + np.array([left, top])) / ruling.scale,
    )
    middle = (start[1] + end[1]) / 2
    return Line(
        [[start[0] - 0.6 * height, middle], [end[0] + 0.6 * height, middle]],
        height,
        is_light,
        strength=1.0,
    )


def _as_numbers(column: tuple[Cell, ...]) -> list[Cell]:
    """In a column of numbers, a doubtful letter becomes its likeliest digit, still doubtful."""
    filled = [cell for cell in column if cell.text]
    if sum(bool(_NUMBER.fullmatch(cell.text)) for cell in filled) < 0.6 * len(filled):
        return list(column)

    def as_digit(one: Character) -> Character:
        digit = next((pair for pair in one.alternatives if pair[0].isdecimal()), None)
        is_unsure = one.doubtful and not _NUMBER.fullmatch(one.text)
        return replace(one, text=digit[0], confidence=digit[1]) if digit and is_unsure else one

    mended = (Cell.of(list(map(as_digit, cell.characters)), cell.box) for cell in column)
    return [
        new.with_doubt(old.doubtful)
        if new.text != old.text and _NUMBER.fullmatch(new.text)
        else old
        for old, new in zip(column, mended, strict=True)
    ]
