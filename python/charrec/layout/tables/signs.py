"""A minus that stands apart from its number, as at the left edge of a cell in an account."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from charrec.layout.tables.grid import Grid
from charrec.layout.tables.rules import Ruling
from charrec.layout.tables.text import Placed, Text

# In heights of the text: the length of the shortest hyphen and of the longest dash.
_DASH_LENGTHS = (0.2, 1.6)
# In heights of the text: a dash is no thicker.
_DASH_THICKNESS = 0.3
# In heights of the text: a minus lies this near to the middle of its number's line.
_OFF_MIDDLE = 0.3
# In heights of the text: a stroke that lies nearer to a number is a piece of its first digit.
_CLEARANCE = 0.25
_AMOUNT = re.compile(r"[$€£]?[\d.,']*\d[$€£%]?")


def find_dashes(ruling: Ruling, height: float) -> Text:
    """The short level strokes that were not read."""
    patches = cv2.connectedComponentsWithStats(ruling.other_ink.astype(np.uint8))[2][1:, :4]
    starts, sizes = patches[:, :2] / ruling.scale, patches[:, 2:] / ruling.scale
    (lengths, thicknesses), (shortest, longest) = sizes.T / height, _DASH_LENGTHS
    is_dash = (lengths > shortest) & (lengths < longest)
    is_dash &= thicknesses < np.minimum(lengths, _DASH_THICKNESS)
    boxes = np.hstack([starts, starts + sizes])[is_dash]
    characters = [Placed("-", 0, 0, None, is_misplaced=True) for _ in boxes]
    return Text.levelled(characters, boxes, ruling.levelling, height)


def with_gap_signs_moved(text: Text, grids: list[Grid]) -> Text | None:
    """A dash that was read between two unruled columns moves to the amount after it, with doubt.

    It may also be the trailing minus of a number just before it, so that gets doubt too.
    None if there is no such dash.
    """
    characters, sides = list(text.characters), text.sides.copy()
    index_of = {id(one): index for index, one in enumerate(characters)}
    signs = [pair for grid in grids for pair in _signs_in_gaps(grid)]
    for before, amount in signs:
        dash, first = index_of[id(before.characters[-1])], index_of[id(amount.characters[0])]
        for index in (index_of[id(one)] for one in before.characters[-2:]):
            characters[index] = replace(characters[index], is_misplaced=True)
        characters[dash] = replace(characters[dash], group=characters[first].group)
        sides[dash] = sides[first]
    return Text(characters, sides, text.height) if signs else None


def _signs_in_gaps(grid: Grid) -> Iterator[tuple[Text, Text]]:
    """Each phrase that ends in such a dash, and the amount after it.

    A dash that stands for nothing has its own column's text above or below it, or to its right.
    """
    if any(rule.depth for rule in grid.upright[1:-1]):
        return
    rows = [line.phrases() for line in grid.text.rows()]
    trimmed = (
        phrase.take(np.array([one.text != "-" for one in phrase.characters]))
        for row in rows
        for phrase in row
    )
    ends = np.array([phrase.right for phrase in trimmed if len(phrase)])
    for row in rows:
        for before, amount in pairwise(row):
            is_in_gap = not ((ends > before.middles[-1, 0]) & (ends < amount.left)).any()
            if is_in_gap and before.words()[-1] == "-" and _AMOUNT.fullmatch(amount.spelt()):
                yield before, amount


def with_minus_signs(grid: Grid, dashes: Text) -> Grid:
    """An amount gets a minus if one dash lies before it in its cell. Several are a leader."""
    (x, y), parts = dashes.middles.T, []
    for line in grid.text.rows():
        columns = grid.columns_of(line)
        cells = {column: line.take(columns == column) for column in sorted(set(columns.tolist()))}
        for column, cell in cells.items():
            rule, level = grid.upright[column], cell.level()
            # Where no rule parts two cells, the minus may lie anywhere between their texts.
            is_open = not rule.depth and column - 1 in cells
            start = cells[column - 1].right if is_open else rule.at(level)
            is_before = (x > start) & (dashes.sides[:, 2] < cell.left - _CLEARANCE * cell.height)
            signs = dashes.take(is_before & (np.abs(y - level) < _OFF_MIDDLE * cell.height))
            if len(signs) == 1 and _AMOUNT.fullmatch(cell.spelt()):
                first = cell.characters[0]
                minus = replace(signs.characters[0], line=first.line, group=first.group)
                parts.append(Text([minus], cell.sides[:1], cell.height))
            parts.append(cell)
    return grid._replace(text=parts[0].joined(*parts[1:])) if parts else grid


def with_minus_joined(characters: list[Placed]) -> list[Placed]:
    """The characters of a cell, with no space between a minus and the amount after it."""
    text = "".join(one.text for one in characters)
    if not (text.startswith("-") and _AMOUNT.fullmatch(text[1:])):
        return characters
    minus, *amount = characters
    if minus.line != amount[0].line:
        return characters
    return [replace(minus, group=amount[0].group), *amount]
