"""Reads the same fields from many pages of one form."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import cv2
import msgspec
import numpy as np
from PIL import Image

from charrec.arrays import Floats, Singles
from charrec.model.reader import UNKNOWN
from charrec.reading.cell import Cell
from charrec.reading.decoder import Decoded
from charrec.reading.forms import alignment
from charrec.reading.forms.boxes import empty_boxes, lie_within
from charrec.reading.forms.checks import checked
from charrec.reading.forms.form import Field, Form, load_form
from charrec.reading.pages import Page
from charrec.reading.reader import Reader
from charrec.reading.results import Box

__all__ = ["Fields", "Form", "FormReader", "load_form"]

# A page is this form if it shares this much of its ink with the reference.
_SAME_FORM = 0.4
# Writing may stray this far out of its box, in heights of the box.
_MARGIN = 0.35
# A box that runs further off the picture than this, in its heights, may have lost characters.
_OVERHANG = 0.2
# What the lines of a box may be read as. Any other text beside a value may change its meaning.
_FRAME_MARKS = "|_[]'`:;" + UNKNOWN


class Fields(dict[str, Cell]):
    """The value of each field, by name."""

    is_this_form: bool = True
    """If not, every field is doubtful."""

    def to_dict(self) -> dict[str, Any]:
        return {"is_this_form": self.is_this_form, "fields": msgspec.to_builtins(dict(self))}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        fields = cls(msgspec.convert(plain["fields"], dict[str, Cell]))
        fields.is_this_form = plain["is_this_form"]
        return fields


class FormReader:
    def __init__(self, reader: Reader, form: Form) -> None:
        self._reader, self.form, self._reference = reader, form, alignment.Sketch(form.reference)

    def read(self, page: Page) -> Fields:
        reference, sketch, fields = self._reference, alignment.Sketch(page), Fields()
        matrix, agreement, _ = alignment.align(
            reference, sketch, lambda: self._reader.analyse(page).turned
        )
        fields.is_this_form = agreement > _SAME_FORM
        laid_over = alignment.laid_over(reference, sketch, matrix)
        for name, field in self.form.fields.items():
            box = Box.scaled(field.box, 1 / self.form.reference.scale)
            shift = np.eye(3)
            shift[:2, 2] = alignment.field_shift(reference, laid_over, box)
            to_page = sketch.to_page @ matrix @ shift @ np.linalg.inv(reference.to_page)
            cell = self._read_field(sketch, page.scale, field, box, to_page)
            fields[name] = (
                cell if fields.is_this_form else replace(cell, confidence=0.0, doubtful=True)
            )
        return fields

    def _read_field(
        self, sketch: alignment.Sketch, scale: float, field: Field, box: Box, to_page: Floats
    ) -> Cell:
        """It is cut out upright, at about the page's own resolution."""
        corners = _moved(to_page, box)
        whole = _around(corners, scale)
        width, height = box.right - box.left, box.bottom - box.top
        zoom = float(np.linalg.norm(corners[3] - corners[0])) / height
        beyond = np.maximum(-corners, corners - sketch.grey.shape[::-1])
        is_cut = beyond.max() > _OVERHANG * zoom * height
        if not 0.05 < zoom < 20 or beyond.mean(axis=0).max() > 0:
            return Cell.unread(whole)
        margin = _MARGIN * min(width, height)
        from_crop = to_page @ np.array(
            [[1 / zoom, 0, box.left - margin], [0, 1 / zoom, box.top - margin], [0, 0, 1]]
        )
        size = [round((side + 2 * margin) * zoom) for side in (width, height)]
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        crop = cv2.warpPerspective(
            sketch.grey, from_crop, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        analysis = self._reader.analyse(Page(Image.fromarray(crop)), may_turn=False)
        inner = np.array([margin, margin, margin + width, margin + height]) * zoom
        empty = empty_boxes(crop, height * zoom)
        rows = [
            kept
            for row in analysis.rows
            if (kept := [text for one in row if len(text := _inside(one, inner, empty))])
        ]
        values = self._reader.values(rows, 1, field.pattern)
        if not values:
            is_unread = not len(empty) and any(_is_inside(one, inner) for one in analysis.unread)
            is_written = rows or is_unread or is_cut
            return Cell.unread(whole) if is_written else Cell.of((), whole)
        characters = max(
            values, key=lambda value: sum(one.confidence for one in value.characters)
        ).characters
        cell = Cell.of(
            [replace(one, box=_around(_moved(from_crop, one.box), scale)) for one in characters],
            whole,
        )
        if field.is_valid:
            fits = field.pattern.fits if field.pattern else bool
            cell = checked(
                cell,
                lambda text: fits(text) and bool(field.is_valid and field.is_valid(text)),
                self._reader.doubtful_below,
            )
        return cell.with_doubt(
            is_cut
            or len(values) > 1
            or any(text.strip(_FRAME_MARKS) for text in values[0].left_out)
        )


def _moved(matrix: Floats, box: Box) -> Floats:
    left, top, right, bottom = box
    corners = np.array([[[left, top], [right, top], [right, bottom], [left, bottom]]], float)
    return np.asarray(np.nan_to_num(cv2.perspectiveTransform(corners, matrix)[0]).clip(-1e6, 1e6))


def _around(corners: Floats, scale: float) -> Box:
    return Box.scaled([*corners.min(axis=0), *corners.max(axis=0)], scale)


def _inside(text: Decoded, box: Floats, empty: Singles) -> Decoded:
    middles = (text.boxes[:, :2] + text.boxes[:, 2:]) / 2
    is_beside = (middles[:, 0] > box[0]) & (middles[:, 0] < box[2])
    return text.take(
        np.flatnonzero(is_beside & _is_inside(text, box) & ~lie_within(text.boxes, empty))
    )


def _is_inside(text: Decoded, box: Floats) -> bool:
    xs, ys = zip(*text.line.centre, strict=True)
    return bool(box[1] < np.interp((box[0] + box[2]) / 2, xs, ys) < box[3])
