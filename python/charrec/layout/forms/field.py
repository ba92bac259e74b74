"""Reads one field, on any page that has been laid over the reference."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from charrec.arrays import Floats, Grey, Singles
from charrec.data.images.text_layer import TextLayer
from charrec.document.box import Box
from charrec.layout.forms import separators
from charrec.layout.forms.alignment import Reference
from charrec.layout.forms.boxes import empty_boxes, lie_within
from charrec.layout.forms.comb import Comb
from charrec.layout.forms.form import Field
from charrec.layout.forms.ink import Ink, Stencil
from charrec.layout.forms.overflow import is_crossed, run_on
from charrec.layout.forms.own_text import cut_with_text
from charrec.layout.forms.patch import Area, Patch, overhang, zoom_at
from charrec.layout.forms.placement import Place
from charrec.layout.forms.separators import Separator
from charrec.model.reader import UNKNOWN
from charrec.ocr.decoding import Decoded
from charrec.ocr.reader import Found, Reader
from charrec.ocr.values import MAYBE_CUT, Value

# A field's unit is the shorter side of its box, up to this share of the root of the page's area.
_MAX_UNIT = 0.09
# The recogniser sees this much around a box, in its shorter sides.
_MARGIN = 0.35
# A box that runs further off the picture than this, in its heights, may have lost characters.
_OVERHANG = 0.2
# Writing whose middle is within this many units of a box may be meant for it.
_NEAR = 0.5
# Such writing is at least this many units high.
_STRAY_HEIGHT = 0.25
# A value is followed this many units beyond the sides of its box.
_RUN_ON = 12
# A line lies astride the top or bottom of its box if its middle is within so many of its heights.
_ASTRIDE = 0.2
# Beyond this ratio of the page's resolution to the reference's, either way, alignment has failed.
_MAX_ZOOM = 20
# What the lines of a box may be read as. Any other text beside a value may change its meaning.
_FRAME_MARKS = "|_[]'`:;" + UNKNOWN


class _Crop(NamedTuple):
    """What was read in one area."""

    patch: Patch
    rows: list[list[Decoded]]
    """In pixels of the patch."""
    has_unread: bool

    def lines(self) -> list[Area]:
        """Around each row, in pixels of the reference."""
        return [
            self.patch.outward(Area.around([box for one in row for box in one.boxes.tolist()]))
            for row in self.rows
        ]


class FieldReader:
    def __init__(
        self, reader: Reader, field: Field, reference: Reference, box: Area, cells: Sequence[Area]
    ) -> None:
        """`cells` are all the boxes of the form: writing in another of them is not this field's."""
        self._reader, self._field, self._reference, self.box = reader, field, reference, box
        self._classes = reader.model.classes
        self._unit = min(box.width, box.height, _MAX_UNIT * reference.grey.size**0.5)
        # What lies astride the edge of a neighbour may be meant for either.
        self._others = [
            cell.grown(0, -_ASTRIDE * min(cell.height, self._unit))
            for cell in cells
            if cell is not box
        ]
        self._stencil = Stencil(reference, box, self._unit, cells)
        self._separators = separators.find_separators(self._stencil, box, self._unit)
        self._comb = Comb(self._stencil.rules, box, self._unit)
        self._is_filled_in = any(
            piece.height > _STRAY_HEIGHT * self._unit and self._stencil.core.holds(*piece.middle)
            for piece in self._stencil.loose.pieces()
        )

    def read(self, grey: Grey, place: Place, scale: float, text: TextLayer | None) -> Value:
        """`text` is what a PDF's page holds as text."""
        box, to_page = self.box, place.to_page
        zoom, beyond = zoom_at(box, to_page), overhang(box, to_page, grey)
        if not 1 / _MAX_ZOOM < zoom < _MAX_ZOOM or beyond.mean(axis=0).max() > 0:
            return Value.unread()
        ink, crop = self._stencil.ink(grey, to_page), self._crop(grey, to_page, box, text)
        printed = separators.present(self._separators, ink, self._unit)
        strays = self._strays(ink, crop.lines())
        is_unsure = (
            place.is_ambiguous
            or beyond.max() > _OVERHANG * zoom * box.height
            or bool(strays)
            or any(self._is_astride(line, ink) for line in crop.lines())
        )
        # A value that was written beside an empty box is read there.
        lines = crop.lines() or ([Area.around(strays)] if strays else [])
        if (area := self._extent(lines, ink)) != box:
            area = self._extent(lines, self._wide_stencil.ink(grey, to_page))
            crop, is_unsure = self._crop(grey, to_page, area, text), True
        marks = [
            one._replace(area=crop.patch.inward(one.area)) for one in printed or self._implied(crop)
        ]
        rows = [
            kept for row in crop.rows if (kept := separators.without(row, marks, self._classes))
        ]
        found, lacks_point = self._find(rows, marks)
        has_ink = self._has_ink(ink, printed)
        if not found.values:
            is_written = rows or crop.has_unread or has_ink
            return Value.unread() if is_written or is_unsure else Value.empty(1)
        best = max(found.values, key=lambda value: sum(one.probability for one in value.tokens))
        from_crop = to_page @ crop.patch.to_reference
        tokens = [
            one._replace(box=Box.scaled(Area(*one.box).moved(from_crop), scale))
            for one in best.tokens
        ]
        value = self._field.constraints.applied(replace(best, tokens=tokens))
        # An empty ring to be ticked may be read as a nought.
        is_frame = len(tokens) == 1 and not has_ink
        lacks_something = lacks_point or not _is_whole(found)
        may_be_cut = is_unsure or is_frame or lacks_something
        return value.if_intact(MAYBE_CUT) if may_be_cut else value

    @cached_property
    def _wide_stencil(self) -> Stencil:
        return Stencil(self._reference, self.box, self._unit, self._others, _RUN_ON * self._unit)

    def _crop(self, grey: Grey, to_page: Floats, area: Area, layer: TextLayer | None) -> _Crop:
        """It is cut out upright, at about the page's own resolution."""
        margin = _MARGIN * min(area.width, area.height)
        patch = Patch(area.grown(margin, margin), zoom_at(area, to_page))
        page, inner = cut_with_text(patch, grey, to_page, layer), patch.inward(area)
        analysis = self._reader.analyse(page, may_turn=False, is_part=True)
        # The letters of a PDF's own text are no boxes, whatever they look like.
        rest = page.text.background if page.text else page.picture
        empty = empty_boxes(np.asarray(rest), self.box.height * patch.zoom)
        rows = [
            kept
            for row in analysis.rows
            if (kept := [text for one in row if len(text := self._inside(one, inner, empty))])
        ]
        has_unread = not len(empty) and any(_is_level(one, inner) for one in analysis.unread)
        return _Crop(patch, rows, has_unread)

    def _inside(self, text: Decoded, area: Area, empty: Singles) -> Decoded:
        lefts, rights = text.boxes[:, 0], text.boxes[:, 2]
        is_inside = np.abs((lefts + rights) / 2 - area.middle[0]) < area.width / 2
        # The frame hides most of a minus that lies across it.
        is_minus = np.array(self._classes)[text.labels] == "-"
        is_inside |= is_minus & (lefts < area.left) & (area.left < rights)
        is_inside &= _is_level(text, area) & ~lie_within(text.boxes, empty)
        return text.take(np.flatnonzero(is_inside))

    def _implied(self, crop: _Crop) -> list[Separator]:
        pattern = self._field.constraints.pattern
        text = self._reader.analyse.spelt(list(chain(*crop.rows)))
        return self._comb.separators(pattern, text) if pattern and text else []

    def _unclaimed(self, ink: Ink) -> list[Area]:
        """The writing outside every box."""
        return [
            piece
            for piece in ink.written
            if not any(cell.holds(*piece.middle) for cell in (self.box, *self._others))
        ]

    def _strays(self, ink: Ink, lines: Sequence[Area]) -> list[Area]:
        """The writing close to the box that is no part of the lines read in it."""
        near = self.box.grown(_NEAR * self._unit, _NEAR * self._unit)
        return [
            piece
            for piece in self._unclaimed(ink)
            if near.holds(*piece.middle)
            and piece.height > _STRAY_HEIGHT * self._unit
            and not any(max(line.gaps(piece)) < 0 for line in lines)
        ]

    def _extent(self, lines: Sequence[Area], ink: Ink) -> Area:
        """The box, enlarged to hold the lines that run out of it."""
        pieces = self._unclaimed(ink)
        beyond = [
            longer
            for line in lines
            if (longer := run_on(line, [one for one in pieces if not line.holds(*one.middle)]))
            != line
            or not self.box.holds(*line.middle)
        ]
        return Area.around([self.box, *beyond])

    def _is_astride(self, line: Area, ink: Ink) -> bool:
        """Whether a line lies across an edge of the box, and so may be a neighbour's."""
        # What lies beside a filled-in box of the reference may be its own overflow, and no print.
        pieces = ink.loose.pieces() if self._is_filled_in else ink.written
        inner = self.box.grown(0, -_ASTRIDE * min(line.height, self.box.height))
        return not inner.holds(*line.middle) or is_crossed(self.box, line, pieces)

    def _has_ink(self, ink: Ink, printed: Sequence[Separator]) -> bool:
        return any(
            self.box.holds(*piece.middle)
            and not any(one.area.holds(*piece.middle) for one in printed)
            for piece in ink.written
        )

    def _find(self, rows: list[list[Decoded]], marks: Sequence[Separator]) -> tuple[Found, bool]:
        """With the separators, unless only the bare characters fit the pattern. Also whether that
        has cost a decimal mark."""
        reader, pattern = self._reader, self._field.constraints.pattern
        marked = [separators.inserted(row, marks, self._classes) for row in rows]
        found = reader.find(marked, 1, pattern)
        is_marked = sum(map(len, chain(*marked))) > sum(map(len, chain(*rows)))
        are_kept = _is_whole(found) and any(one.text in found.values[0].text for one in marks)
        if is_marked and not are_kept and _is_whole(bare := reader.find(rows, 1, pattern)):
            return bare, sum(one.text in ".," for one in marks) == 1
        return found, False


def _is_whole(found: Found) -> bool:
    """Whether there is one value, with nothing beside it."""
    return len(found.values) == 1 and not any(text.strip(_FRAME_MARKS) for text in found.left_out)


def _is_level(text: Decoded, area: Area) -> bool:
    xs, ys = zip(*text.line.centre, strict=True)
    return bool(area.top < np.interp(area.middle[0], xs, ys) < area.bottom)
