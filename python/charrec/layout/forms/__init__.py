"""Reads the same fields from many copies of one form."""

from collections.abc import Sequence
from functools import partial

from charrec.data.images.pages import PageImage
from charrec.document.fields import Fields, Part, Slot
from charrec.layout.forms.alignment import Sketch
from charrec.layout.forms.boxed import BoxReader, Fit
from charrec.layout.forms.form import AnyField, Form, TableField, boxes_of, load_form
from charrec.layout.forms.table import TableReader
from charrec.layout.tables import TableValues
from charrec.ocr.reader import Reader

__all__ = ["Form", "FormReader", "load_form"]

# Of two like references, a page is the one whose own words it fits better by this much, of 100.
_LEAD = 1


class FormReader:
    def __init__(self, reader: Reader, form: Form) -> None:
        self._reader, self.form = reader, form
        needs_reference = len(form.references) > 1 or any(map(boxes_of, form.fields.values()))
        self._boxed = [
            BoxReader(reader, reference, form.fields_on(number))
            for number, reference in enumerate(form.references if needs_reference else ())
        ]
        self._unboxed = {
            name: TableReader(reader, field.columns)
            for name, field in form.fields.items()
            if isinstance(field, TableField) and field.box is None
        }
        self._slots = tuple(
            Slot(name, form.pages[name], _columns(field)) for name, field in form.fields.items()
        )

    def read(self, page: PageImage, found: Sequence[TableValues] | None = None) -> Fields:
        """Of a form of several pages, those of the page that it is.

        `found` holds the page's tables if they are known, for a table that has no box.
        """
        page = self._reader.analyse.with_verified_text(page)
        number, fields = 0, Fields()
        if self._boxed:
            sketch = Sketch(page)
            number, fit = self._identify(page, sketch)
            fields = self._boxed[number].read(page, sketch, fit)
        names = self.form.fields_on(number)
        for name in self._unboxed.keys() & names:
            table = self._unboxed[name]
            read = table.on_page if found is None else partial(table.of_tables, found)
            fields[name] = read(page, fields.is_this_form)
        part = None
        if len(self._boxed) > 1:
            part = Part(number if fields.is_this_form else None, len(self._boxed), self._slots)
        return Fields(((name, fields[name]) for name in names), fields.is_this_form, part=part)

    def _identify(self, page: PageImage, sketch: Sketch) -> tuple[int, Fit]:
        """The reference that a page is a copy of, or else the nearest."""
        fits = [one.fit(page, sketch) for one in self._boxed]
        alike = {n: self._boxed[n].wording for n, fit in enumerate(fits) if fit.is_alike}
        if len(alike) < 2:
            return max(enumerate(fits), key=lambda pair: (pair[1].is_alike, pair[1].agreement))
        scores = {
            n: wording.distinction(list(alike.values()), sketch.grey, fits[n].placer)
            for n, wording in alike.items()
        }
        best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
        return best, fits[best]._replace(is_alike=scores[best] > scores[second] + _LEAD)


def _columns(field: AnyField) -> tuple[str, ...]:
    columns = field.columns if isinstance(field, TableField) else ()
    return tuple(column.name for column in columns if not column.is_skipped)
