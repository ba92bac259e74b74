"""A sign that stands apart from its number, as at the left edge of a cell in an account."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from charrec.layout.tables.contents import Contents, Place, Placed, level
from charrec.layout.tables.geometry import CellGrid
from charrec.layout.tables.ink import Mark
from charrec.layout.tables.spelling import rewritten
from charrec.ocr.values import MAYBE_CUT, Value

# In heights of the text: a minus lies this near to the middle of its number's line.
_OFF_MIDDLE = 0.3
# In heights of the text: a stroke that lies nearer to a number is a part of that number.
_CLEARANCE = 0.25
_SIGNS = "-$€£¥"
_AMOUNT = re.compile(r"[$€£]?[\d.,']*\d[$€£%]?")


def without_sign_columns(contents: Contents) -> CellGrid | None:
    """A column of nothing but signs joins the amounts to its right, unless a rule parts them.

    None if there is no such column.
    """
    grid = contents.grid
    for column in reversed(range(grid.intact.shape[1] - 1)):
        if not grid.is_ruled[1][column + 1] and _holds_only_signs(contents, column):
            grid = _joined(grid, column)
    return None if grid is contents.grid else grid


def _holds_only_signs(contents: Contents, column: int) -> bool:
    cells, texts = contents.cells, {}
    for row in range(len(contents.grid.intact)):
        if (row, column) in cells and (row, column + 1) in cells:
            own = cells[row, column]
            if own.characters or any(mark.is_dash and mark.is_clear for mark in own.marks):
                texts[row] = own.text or "-"
    return bool(texts) and all(
        not text.strip(_SIGNS) and any(map(str.isdecimal, cells[row, column + 1].text))
        for row, text in texts.items()
    )


def _joined(grid: CellGrid, column: int) -> CellGrid:
    """With one column for this and the next."""
    spans = {}
    for (y, x), (down, across) in grid.spans.items():
        first, last = (one - 1 if one > column else one for one in (x, x + across - 1))
        spans[y, first] = down, last - first + 1
    return grid._replace(
        corners=np.delete(grid.corners, column + 1, axis=1),
        spans=spans,
        intact=np.delete(grid.intact, column, axis=1),
        is_ruled=(grid.is_ruled[0], np.delete(grid.is_ruled[1], column + 1)),
    )


def with_minus_signs(
    values: Mapping[Place, Value],
    answers: Mapping[Place, list[Placed]],
    unread: Mapping[Place, list[Mark]],
    contents: Contents,
    minus: int,
) -> dict[Place, Value]:
    """An amount gets a minus, with doubt, if one dash lies before it. Several are a leader.

    Where no rule parts two cells, the dash may lie anywhere between their texts. `answers` are the
    characters of `values`, `unread` the marks that they leave, and `minus` is the sign's class.
    """
    signed, height = dict(values), contents.grid.text_height
    for (row, column), value in values.items():
        if not (value.tokens and _AMOUNT.fullmatch(value.text)):
            continue
        own, left = answers[row, column], (row, column - 1)
        marks, before = unread[row, column], []
        if not contents.grid.is_ruled[1][column] and answers.get(left):
            before = answers[left]
            marks = marks + [
                mark for mark in unread[left] if mark.sides.left > before[-1].sides.right
            ]
        dashes = [
            mark
            for mark in marks
            if mark.is_dash
            and mark.is_clear
            and mark.sides.right < own[0].sides.left - _CLEARANCE * height
            and abs(mark.sides.y - level(own)) < _OFF_MIDDLE * height
        ]
        is_read_before = _ends_in_a_lone_dash(before, height)
        if is_read_before:
            unsigned = rewritten(signed[left], lambda text: text.rstrip("- "))
            signed[left] = unsigned.if_intact(MAYBE_CUT)
        if is_read_before or len(dashes) == 1:
            signed[row, column] = _negative(value, minus).if_intact(MAYBE_CUT)
    return signed


def _ends_in_a_lone_dash(characters: Sequence[Placed], height: float) -> bool:
    """It may have been read twice, at the ends of two lines."""
    length = len("".join(one.token.text for one in characters).rstrip("-"))
    if not 0 < length < len(characters):
        return False
    last, first_dash = characters[length - 1 : length + 1]
    is_one = characters[-1].sides.left < first_dash.sides.right
    return is_one and first_dash.sides.left - last.sides.right > _CLEARANCE * height


def _negative(value: Value, minus: int) -> Value:
    first, *others = value.tokens
    return replace(
        value,
        text=f"-{value.text}",
        tokens=[first.as_known("-", minus), first._replace(after_space=False), *others],
        candidates={f"-{text}": own for text, own in value.candidates.items()},
    )
