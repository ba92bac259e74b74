"""Reads the same fields from many pages of one form."""

from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.fields import Fields
from charrec.layout.forms.alignment import Alignment, Reference, Sketch, align, is_turn_open
from charrec.layout.forms.field import FieldReader
from charrec.layout.forms.form import Form, load_form
from charrec.layout.forms.ink import other_cells
from charrec.layout.forms.patch import Area
from charrec.layout.forms.placement import Landmarks, Placer
from charrec.layout.forms.wording import Wording, printed_phrases
from charrec.ocr.analysis import Analyser
from charrec.ocr.reader import Reader

__all__ = ["Form", "FormReader", "load_form"]

# A page has this form's frame if it shares this much of its ink with the reference.
_SAME_FRAME = 0.4


class FormReader:
    def __init__(self, reader: Reader, form: Form) -> None:
        self._reader, self.form = reader, form
        boxes = [Area(*one.box).scaled(1 / form.reference.scale) for one in form.fields.values()]
        self._reference = Reference(form.reference, boxes)
        # The printed words are read freely, whatever alphabet the fields have.
        analyse = Analyser(reader.model)
        phrases = printed_phrases(analyse, form.reference, self._reference)
        self._wording = Wording(analyse, phrases, boxes)
        cells = [*boxes, *other_cells(self._reference)]
        self._landmarks = Landmarks(self._reference, cells, [one.area for one in phrases])
        self._fields = {
            name: FieldReader(reader, field, self._reference, box, cells)
            for (name, field), box in zip(form.fields.items(), boxes, strict=True)
        }

    def read(self, page: PageImage) -> Fields:
        sketch, fields = Sketch(page), Fields()
        alignment = self._upright(align(self._reference, sketch), page)
        placer = Placer(self._reference, self._landmarks, sketch, alignment.matrix)
        fields.is_this_form = alignment.agreement > _SAME_FRAME and self._wording.is_on(
            sketch.grey, placer
        )
        for (name, field), place in zip(self._fields.items(), placer.fields(), strict=True):
            value = field.read(sketch.grey, place, page.scale).if_intact(fields.is_this_form)
            box = Box.scaled(field.box.moved(place.to_page), page.scale)
            fields[name] = self._reader.calibrator.cell(value, box)
        return fields

    def _upright(self, candidates: list[Alignment], page: PageImage) -> Alignment:
        """A grid may fit either way up. Then the page's text tells which."""
        if not is_turn_open(candidates):
            return candidates[0]
        turn = self._reader.analyse(page).turned
        return next((one for one in candidates if one.turn == turn), candidates[0])
