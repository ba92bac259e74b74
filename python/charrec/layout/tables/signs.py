"""A minus that stands apart from its number, as at the left edge of a cell in an account."""

import re
from collections.abc import Mapping
from dataclasses import replace

from charrec.layout.tables.contents import Contents, Place, Placed, level
from charrec.layout.tables.ink import Mark
from charrec.layout.tables.spelling import rewritten
from charrec.ocr.values import MAYBE_CUT, Value

# In heights of the text: a minus lies this near to the middle of its number's line.
_OFF_MIDDLE = 0.3
# In heights of the text: a stroke that lies nearer to a number is a part of that number.
_CLEARANCE = 0.25
_AMOUNT = re.compile(r"[$€£]?[\d.,']*\d[$€£%]?")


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
        is_read_before = (
            len(before) > 1
            and before[-1].token.text == "-" != before[-2].token.text
            and before[-1].sides.left - before[-2].sides.right > _CLEARANCE * height
        )
        if is_read_before:
            unsigned = rewritten(signed[left], lambda text: text.removesuffix("-").rstrip())
            signed[left] = unsigned.if_intact(MAYBE_CUT)
        if is_read_before or len(dashes) == 1:
            signed[row, column] = _negative(value, minus).if_intact(MAYBE_CUT)
    return signed


def _negative(value: Value, minus: int) -> Value:
    first, *others = value.tokens
    return replace(
        value,
        text=f"-{value.text}",
        tokens=[first.as_known("-", minus), first._replace(after_space=False), *others],
        candidates={f"-{text}": own for text, own in value.candidates.items()},
    )
