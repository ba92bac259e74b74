"""Lays a page over one reference, and reads the fields that have a box there."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.fields import Fields
from charrec.layout.forms.alignment import Alignment, Reference, Sketch, align, is_turn_open
from charrec.layout.forms.field import FieldReader
from charrec.layout.forms.form import AnyField, Field, MarkField, boxes_of
from charrec.layout.forms.ink import other_cells
from charrec.layout.forms.marks import MarkReader
from charrec.layout.forms.patch import Area
from charrec.layout.forms.placement import Landmarks, Placer
from charrec.layout.forms.table import BoxedTableReader
from charrec.layout.forms.wording import Wording, printed_phrases
from charrec.ocr.analysis import Analyser
from charrec.ocr.reader import Reader

# A page has this form's frame if it shares this much of its ink with the reference.
_SAME_FRAME = 0.4


class Fit(NamedTuple):
    """How a page lies over a reference."""

    placer: Placer
    agreement: float
    is_alike: bool
    """Whether it has the reference's frame and wording."""


class BoxReader:
    def __init__(
        self, reader: Reader, reference: PageImage, fields: Mapping[str, AnyField]
    ) -> None:
        self._reader = reader
        self._areas = {
            name: [Area(*box).scaled(1 / reference.scale) for box in boxes_of(field)]
            for name, field in fields.items()
            if boxes_of(field)
        }
        boxes = list(chain(*self._areas.values()))
        self._reference = Reference(reference, boxes)
        # The printed words are read freely, whatever alphabet the fields have, and in the pixels,
        # as they are on each page.
        analyse = Analyser(reader.model, pixels=True)
        phrases = printed_phrases(analyse, reference, self._reference)
        self.wording = Wording(analyse, phrases, boxes)
        cells = [*boxes, *other_cells(self._reference)]
        self._landmarks = Landmarks(self._reference, cells, [one.area for one in phrases])
        self._fields: dict[str, FieldReader | MarkReader | BoxedTableReader] = {}
        for name, own in self._areas.items():
            field, box = fields[name], own[0]
            if isinstance(field, MarkField):
                self._fields[name] = MarkReader(field, self._reference, own, cells)
            elif isinstance(field, Field):
                self._fields[name] = FieldReader(reader, field, self._reference, box, cells)
            else:
                self._fields[name] = BoxedTableReader(reader, field.columns, self._reference, box)

    def fit(self, page: PageImage, sketch: Sketch) -> Fit:
        alignment = self._upright(align(self._reference, sketch), page)
        placer = Placer(self._reference, self._landmarks, sketch, alignment.matrix)
        is_alike = alignment.agreement > _SAME_FRAME and self.wording.is_on(sketch.grey, placer)
        return Fit(placer, alignment.agreement, is_alike)

    def read(self, page: PageImage, sketch: Sketch, fit: Fit) -> Fields:
        fields, scale = Fields(is_this_form=fit.is_alike), page.scale
        remaining = iter(fit.placer.fields() if self._fields else ())
        for name, field in self._fields.items():
            place, *others = (next(remaining) for _ in self._areas[name])
            if isinstance(field, BoxedTableReader):
                fields[name] = field.read(sketch.grey, place, scale, fit.is_alike, page.text)
                continue
            if isinstance(field, MarkReader):
                value, box = field.read(sketch.grey, [place, *others], scale)
            else:
                value = field.read(sketch.grey, place, scale, page.text)
                box = Box.scaled(field.box.moved(place.to_page), scale)
            fields[name] = self._reader.calibrator.cell(value.if_intact(fit.is_alike), box)
        return fields

    def _upright(self, candidates: list[Alignment], page: PageImage) -> Alignment:
        """A grid may fit either way up. Then the page's text tells which."""
        if not is_turn_open(candidates):
            return candidates[0]
        turn = self._reader.analyse(page).turned
        return next((one for one in candidates if one.turn == turn), candidates[0])
