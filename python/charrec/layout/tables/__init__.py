"""Finds the tables on a page, and puts each character in its cell."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from charrec.arrays import Floats
from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.table import Table
from charrec.layout.tables.grid import Grid
from charrec.layout.tables.grids import find_grids
from charrec.layout.tables.margins import left_out
from charrec.layout.tables.rules import Rule, Ruling, find_ruling
from charrec.layout.tables.signs import (
    find_dashes,
    with_gap_signs_moved,
    with_minus_joined,
    with_minus_signs,
)
from charrec.layout.tables.text import Placed, Text
from charrec.ocr.analysis import Analysis
from charrec.ocr.detection import TextLine
from charrec.ocr.reader import Reader
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.tokens import Token, in_words
from charrec.ocr.values import MAYBE_CUT, Value

__all__ = ["Table", "find_tables", "tables_in"]

# A rule parts two cells if it has ink along this share of their border.
_PARTS = 0.12
# In heights of the text: how far a cell's ink keeps from its borders, and the shortest stroke.
_INSET, _MIN_STROKE = 0.3, 0.28
_NUMBER = re.compile(r"[-+]?[\d.,:/ ]+")


def find_tables(reader: Reader, page: PageImage) -> list[Table]:
    return tables_in(reader, reader.analyse(page))


def tables_in(reader: Reader, analysis: Analysis) -> list[Table]:
    # The boxes of a fine scan are coarser than its pixels, so the grid is found in pixels.
    rows = [reader.tokens(row, 1) for row in analysis.rows]
    characters = [
        Placed(token.text, line, group, token)
        for line, row in enumerate(rows)
        for group, word in enumerate(in_words(row))
        for token in word
    ]
    texts = [text for row in analysis.rows for text in row]
    if not characters:
        return []
    boxes = np.array([token.box for row in rows for token in row], float)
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
    dashes = find_dashes(ruling, height)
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
    first, filled = _first_places(grid, placed), defaultdict[tuple[int, int], list[Placed]](list)
    for place, character in placed:
        filled[first[place]].append(character)
    values = dict(zip(filled, _values(reader, list(filled.values()), scale), strict=True))
    empty = [place for place in np.ndindex(quads.shape[:2]) if first[place] not in filled]
    inked = {
        place: line
        for place in empty
        if (line := _ink_line(ruling, quads[place], grid.text.height, is_light))
    }
    second_looks = reader.read_whole(analysis.pyramid, list(inked.values()), scale)
    for place, value in zip(inked, second_looks, strict=True):
        values[place] = value if value.text else Value.unread()
    columns = [
        _as_numbers([values.get((y, x), Value.empty(1)) for y in range(len(quads))])
        for x in range(quads.shape[1])
    ]
    rows = [
        [
            reader.calibrator.cell(columns[x][y], Box.scaled([*quad.min(0), *quad.max(0)], scale))
            for x, quad in enumerate(row)
        ]
        for y, row in enumerate(quads)
    ]
    return Table(
        rows,
        [[(x, y) for x, y in row] for row in (corners * scale).round(1).tolist()],
        analysis.turned,
    )


def _values(reader: Reader, cells: list[list[Placed]], scale: float) -> list[Value]:
    """What lies outside the alphabet is left out, and the value is then not intact."""
    runs = [_tokens(cell, reader.minus, scale) for cell in cells]
    read = iter(reader.values([run for run in runs if run]))
    values = []
    for cell, run in zip(cells, runs, strict=True):
        is_intact = len(run) == len(cell) and not any(one.is_misplaced for one in cell)
        value = next(read) if run else Value.unread()
        values.append(value if is_intact else value.if_intact(MAYBE_CUT))
    return values


def _tokens(cell: list[Placed], minus: int, scale: float) -> list[Token]:
    tokens: list[Token] = []
    joined = with_minus_joined(cell)
    for before, one in pairwise([joined[0], *joined]):
        if one.token and not one.token.is_left_out:
            is_spaced = before is one or (before.line, before.group) != (one.line, one.group)
            box = Box.scaled(one.token.box, scale)
            tokens.append(one.token._replace(box=box, after_space=is_spaced))
    if tokens and cell[0].token is None:
        tokens.insert(0, tokens[0].as_known("-", minus))
    return tokens


def _placed(grid: Grid) -> list[tuple[tuple[int, int], Placed]]:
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
    grid: Grid, placed: list[tuple[tuple[int, int], Placed]]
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


def _ink_line(ruling: Ruling, quad: Floats, height: float, is_light: bool) -> TextLine | None:
    """Where to read a cell in which the detector saw nothing, if it holds ink all the same."""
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
    return TextLine(
        [[start[0] - 0.6 * height, middle], [end[0] + 0.6 * height, middle]],
        height,
        is_light,
        strength=1.0,
    )


def _as_numbers(column: list[Value]) -> list[Value]:
    """In a column of numbers, other texts are less likely."""
    filled = [value for value in column if value.text]
    if sum(bool(_NUMBER.fullmatch(value.text)) for value in filled) < 0.6 * len(filled):
        return column

    def weight(text: str) -> float:
        return 1 if _NUMBER.fullmatch(text) else THRESHOLDS.misfit

    return [value.weighed(weight, 1) if value.tokens else value for value in column]
