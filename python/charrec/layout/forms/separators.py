"""The points, commas, colons, dashes and slashes that a form prints between the boxes of a comb.

The recogniser takes them for parts of the frame, so they are found on the reference by their shape.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from charrec.arrays import Singles
from charrec.layout.forms.ink import Ink, Stencil
from charrec.layout.forms.patch import Area
from charrec.ocr.decoding import BLANK, Decoded

# Lengths are in units of the field. A point is no larger than this, and a dash no thicker.
_POINT = 0.22
# A comma is no taller than this, and a slash is taller.
_COMMA = 0.36
# A dash or a colon is no longer than this.
_DASH = 0.6
# A comma or a dash is at least this many times as long as it is thick.
_ELONGATED = 1.5
# A slash leans at least this much: the correlation of its pixels' distance right with their height.
_SLASH_SLANT = 0.85
# A comma leans at least this much, and a point not at all.
_COMMA_SLANT = 0.35
# Other ink keeps this far from a separator, unlike from a part of a letter or of a dotted line.
_CLEARANCE = 0.1
# A point that touches a rule is at least this thick. Thinner things there are corners and teeth.
_BOLD = 0.08
# More separators than this in one field are a dotted line.
_MAX_SEPARATORS = 5
# It keeps a divisor above 0.
_TINY = 1e-9


class Separator(NamedTuple):
    text: str
    area: Area
    is_printed: bool
    """If not, it may be a part of what was filled in on the reference."""


def find_separators(stencil: Stencil, box: Area, unit: float) -> list[Separator]:
    """From left to right."""
    pieces = [piece for piece in stencil.loose.pieces() if box.holds(*piece.middle)]
    found, others = [], []
    for piece in pieces:
        stack = [one for one in pieces if piece.gaps(one)[0] < _CLEARANCE * unit]
        area = Area.around(stack)
        text = _shape(stack, stencil, box, unit)
        if text and not _is_part_of_frame(text, area, stencil, unit):
            found.append((area, text))
        else:
            others.append(piece)
    is_blank = not any(stencil.core.holds(*piece.middle) for piece in others)
    separators = [
        Separator(text, area, is_blank or _is_in_gap(area, stencil, box))
        for area, text in sorted(set(found))
    ]
    separators = [one for one in separators if one.is_printed or one.text in ".,"]
    return separators if len(separators) <= _MAX_SEPARATORS else []


def present(separators: Sequence[Separator], ink: Ink, unit: float) -> list[Separator]:
    """Those that a page has too. Writing may touch one that is known to be printed."""
    return [
        one
        for one in separators
        if ink.loose.within(one.area).any()
        and (
            one.is_printed
            or any(
                np.abs(np.subtract(piece, one.area)).max() < _CLEARANCE * unit
                for piece in ink.loose.pieces()
            )
        )
    ]


def without(
    row: Sequence[Decoded], separators: Sequence[Separator], classes: Sequence[str]
) -> list[Decoded]:
    """A row without what the recogniser made of the printed separators: any mark beside one, and
    any character in the place of a slash or a colon, which may be read as a 1."""
    kept = []
    for text in row:
        is_mark = np.array([not classes[n].isalnum() for n in text.labels])
        is_separator = np.zeros(len(text), bool)
        for mark, area, _ in (one for one in separators if one.is_printed):
            distances = np.abs(_middles(text) - area.middle[0])
            is_separator |= is_mark & (distances < area.width + area.height)
            if mark in "/:":
                is_separator |= distances < max(area.width, area.height / 2) / 2
        if not is_separator.all():
            kept.append(text.take(np.flatnonzero(~is_separator), parts_words=False))
    return kept


def inserted(
    row: Sequence[Decoded], separators: Sequence[Separator], classes: Sequence[str]
) -> list[Decoded]:
    """A row with the separators between its characters, and any decimal mark before them."""
    row = list(row)
    for separator in separators:
        x = separator.area.middle[0]
        is_read = not separator.is_printed and any(
            ((text.boxes[:, 0] < x) & (x < text.boxes[:, 2])).any()
            or any(classes[n] in ".," for n in text.labels)
            for text in row
        )
        may_lead = separator is separators[-1] and separator.text in ".,"
        after = [n for n, text in enumerate(row) if _middles(text).max() > x]
        if (
            after
            and not is_read
            and separator.text in classes
            and (may_lead or _middles(row[0]).min() < x)
        ):
            text, label = row[after[0]], classes.index(separator.text)
            place = int((_middles(text) < x).sum())
            if separator.is_printed:
                marks = [n for n, one in enumerate(classes) if one in (separator.text, ".", ",")]
                text = _without_traces(text, place, marks)
            row[after[0]] = text.with_character(place, label, separator.area)
    return row


def _without_traces(text: Decoded, place: int, marks: list[int]) -> Decoded:
    """A separator that the recogniser half saw casts no doubt on the characters beside it."""
    columns, probabilities = text.columns.copy(), text.probabilities.copy()
    for index in range(max(0, place - 1), min(place + 1, len(text))):
        own = columns[slice(*text.spans[index])]
        if text.labels[index] in marks:
            continue
        p_marks = own[:, marks].sum(axis=1)
        own[:, BLANK] += p_marks
        own[:, marks] = 0
        probabilities[index] /= max(np.prod(1 - p_marks), probabilities[index].sum(), _TINY)
    return replace(text, columns=columns, probabilities=probabilities)


def _middles(text: Decoded) -> Singles:
    return np.asarray(text.boxes[:, ::2].mean(axis=1))


def _shape(stack: list[Area], stencil: Stencil, box: Area, unit: float) -> str | None:
    """The separator that some pieces of ink above each other form, if any."""
    area = Area.around(stack)
    width, height = area.width / unit, area.height / unit
    if len(stack) > 1:
        are_points = all(max(one.width, one.height) < _POINT * unit for one in stack)
        return ":" if len(stack) == 2 and are_points and width < _POINT < height < _DASH else None
    ys, xs = np.nonzero(stencil.loose.within(area))
    slant = -np.corrcoef(xs, ys)[0, 1]
    if height > _COMMA:
        return "/" if width < height and slant > _SLASH_SLANT else None
    if width > _ELONGATED * height:
        return (
            "-" if width < _DASH and height < _POINT and stencil.core.holds(*area.middle) else None
        )
    if width < _POINT and area.middle[1] > box.middle[1]:
        if height > _ELONGATED * width or slant > _COMMA_SLANT:
            return ","
        return "." if height < _POINT else None
    return None


def _is_part_of_frame(text: str, area: Area, stencil: Stencil, unit: float) -> bool:
    is_bold_point = text == "." and min(area.width, area.height) >= _BOLD * unit
    touches_rule = stencil.rules.within(area.grown(0, _BOLD * unit / 2)).any()
    return bool(touches_rule) and text != "/" and not is_bold_point


def _is_in_gap(area: Area, stencil: Stencil, box: Area) -> bool:
    """Whether the comb's rules break off there."""
    x = area.middle[0]
    left, here, right = (
        stencil.rules.within(box._replace(left=start, right=end)).any()
        for start, end in ((box.left, x), (area.left, area.right), (x, box.right))
    )
    return bool(left and right and not here)
