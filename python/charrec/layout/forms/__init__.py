"""Reads the same fields from many pages of one form."""

from collections.abc import Mapping, Sequence
from functools import partial

from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.fields import Fields
from charrec.layout.forms.alignment import Alignment, Reference, Sketch, align, is_turn_open
from charrec.layout.forms.field import FieldReader
from charrec.layout.forms.form import Field, Form, TableField, load_form
from charrec.layout.forms.ink import other_cells
from charrec.layout.forms.patch import Area
from charrec.layout.forms.placement import Landmarks, Placer
from charrec.layout.forms.table import BoxedTableReader, TableReader
from charrec.layout.forms.wording import Wording, printed_phrases
from charrec.layout.tables import TableValues
from charrec.ocr.analysis import Analyser
from charrec.ocr.reader import Reader

__all__ = ["Form", "FormReader", "load_form"]

# A page has this form's frame if it shares this much of its ink with the reference.
_SAME_FRAME = 0.4


class FormReader:
    def __init__(self, reader: Reader, form: Form) -> None:
        self._reader, self.form = reader, form
        self._boxes = None
        if form.reference and any(field.box for field in form.fields.values()):
            self._boxes = _BoxReader(reader, form.reference, form.fields)
        self._unboxed = {
            name: TableReader(reader, field.columns)
            for name, field in form.fields.items()
            if isinstance(field, TableField) and field.box is None
        }

    def read(self, page: PageImage, found: Sequence[TableValues] | None = None) -> Fields:
        """`found` holds the page's tables if they are known, for a table that has no box."""
        page = self._reader.analyse.with_verified_text(page)
        fields = self._boxes.read(page) if self._boxes else Fields()
        for name, table in self._unboxed.items():
            read = table.on_page if found is None else partial(table.of_tables, found)
            fields[name] = read(page, fields.is_this_form)
        return Fields(((name, fields[name]) for name in self.form.fields), fields.is_this_form)


class _BoxReader:
    """Lays each page over the reference, and reads the fields that have a box."""

    def __init__(
        self, reader: Reader, reference: PageImage, fields: Mapping[str, Field | TableField]
    ) -> None:
        self._reader = reader
        areas = {
            name: Area(*field.box).scaled(1 / reference.scale)
            for name, field in fields.items()
            if field.box
        }
        boxes = list(areas.values())
        self._reference = Reference(reference, boxes)
        # The printed words are read freely, whatever alphabet the fields have, and in the pixels,
        # as they are on each page.
        analyse = Analyser(reader.model, pixels=True)
        phrases = printed_phrases(analyse, reference, self._reference)
        self._wording = Wording(analyse, phrases, boxes)
        cells = [*boxes, *other_cells(self._reference)]
        self._landmarks = Landmarks(self._reference, cells, [one.area for one in phrases])
        self._fields: dict[str, FieldReader | BoxedTableReader] = {}
        for name, box in areas.items():
            if isinstance(field := fields[name], Field):
                self._fields[name] = FieldReader(reader, field, self._reference, box, cells)
            else:
                self._fields[name] = BoxedTableReader(reader, field.columns, self._reference, box)

    def read(self, page: PageImage) -> Fields:
        sketch, fields = Sketch(page), Fields()
        alignment = self._upright(align(self._reference, sketch), page)
        placer = Placer(self._reference, self._landmarks, sketch, alignment.matrix)
        fields.is_this_form = alignment.agreement > _SAME_FRAME and self._wording.is_on(
            sketch.grey, placer
        )
        for (name, field), place in zip(self._fields.items(), placer.fields(), strict=True):
            if isinstance(field, BoxedTableReader):
                fields[name] = field.read(
                    sketch.grey, place, page.scale, fields.is_this_form, page.text
                )
                continue
            value = field.read(sketch.grey, place, page.scale, page.text)
            box = Box.scaled(field.box.moved(place.to_page), page.scale)
            fields[name] = self._reader.calibrator.cell(value.if_intact(fields.is_this_form), box)
        return fields

    def _upright(self, candidates: list[Alignment], page: PageImage) -> Alignment:
        """A grid may fit either way up. Then the page's text tells which."""
        if not is_turn_open(candidates):
            return candidates[0]
        turn = self._reader.analyse(page).turned
        return next((one for one in candidates if one.turn == turn), candidates[0])
