"""The line along which a cell is read by itself."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from charrec.layout.tables.contents import Content, Contents, Placed, level
from charrec.layout.tables.ink import Mark
from charrec.ocr.detection import TextLine

# In heights of the text: a strip reaches this far past a rule, as in training.
_OVERHANG = 0.15
# In heights of the text: in a wide cell, a strip reaches this far past the ink.
_MARGIN = 1.5


def strip_of(cell: Content, contents: Contents) -> TextLine:
    """At the level and the height of what is written, and no longer than that needs."""
    middle, height = _band(cell, contents.grid.text_height)
    inked: list[Placed | Mark] = [*cell.characters]
    inked += [
        mark
        for mark in cell.marks
        if mark.sides.top < middle + height and mark.sides.bottom > middle - height
    ]
    start = min((one.sides.left for one in inked), default=cell.sides.left) - _MARGIN * height
    end = max((one.sides.right for one in inked), default=cell.sides.right) + _MARGIN * height
    left = min(max(start, cell.sides.left - _OVERHANG * height), cell.sides.right - height)
    right = min(end, cell.sides.right + _OVERHANG * height)
    for leader in contents.leaders if cell.characters else ():
        if abs(leader.y - middle) < height:
            if leader.left > cell.characters[-1].sides.x:
                right = min(right, leader.left)
            elif leader.right < cell.characters[0].sides.x:
                left = max(left, leader.right)
    right = max(right, left + height)
    centre = contents.rectifier.to_page(np.array([[left, middle], [right, middle]]))
    lines = [one.token.source.line for one in cell.characters]
    is_light = lines[0].light if lines else contents.grid.is_light
    return TextLine(centre.tolist(), height, is_light, strength=1.0)


def _band(cell: Content, text_height: float) -> tuple[float, float]:
    """The middle and the height of a cell's capitals, from its characters or else its ink."""
    room = cell.sides.height
    tall: Sequence[Placed | Mark] = [
        one
        for one in cell.characters
        if (one.token.text.isdecimal() or one.token.text.isupper())
        and 2 * (one.sides.height) > one.line_height
    ]
    if not tall and (letters := [one for one in cell.characters if one.token.text.isalpha()]):
        return level(letters), min(median(one.line_height for one in letters), room)
    if tall := tall or [mark for mark in cell.marks if mark.is_tall]:
        top, bottom = (
            median(one.sides.top for one in tall),
            median(one.sides.bottom for one in tall),
        )
        return (top + bottom) / 2, min(max(bottom - top, text_height / 2), room)
    free = [mark for mark in cell.marks if not mark.is_at_rule]
    signs: Sequence[Placed | Mark] = (
        cell.characters or [one for one in free if one.is_clear] or free
    )
    return median([one.sides.y for one in signs] or [cell.sides.y]), min(text_height, room)
