"""Reads a page in the way that was asked for: as lines, as tables, or as the fields of a form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from charrec.data.images.pages import PageImage
from charrec.document.page import Content, Page
from charrec.document.table import Table, Tables
from charrec.errors import OptionError
from charrec.files import PathLike
from charrec.layout.reading_order import text_in
from charrec.ocr.analysis import Analysis
from charrec.ocr.reader import Reader
from charrec.reading.batch import Place

if TYPE_CHECKING:
    from charrec.layout.tables import TableValues

Votes = Mapping[int, Sequence[float]]
"""For the index of a table on a page, the separators that most pages of its stack have."""


class PageReader:
    def __init__(
        self, reader: Reader, table: bool = False, form: PathLike | None = None, stack: bool = False
    ) -> None:
        # The pages of a form make one table anyway.
        self.is_stacking = stack and not form
        table = table or self.is_stacking
        if table and form:
            raise OptionError("`table` and `form` do not go together; choose one")
        if (table or form) and (reader.pattern or reader.keeps_largest):
            raise OptionError(
                "`pattern` and `largest` pick from a whole page, so they do not go with `table` or "
                "`form`; a form file gives each field its own pattern"
            )
        self._reader, self._reads_tables, self._form_reader = reader, table, None
        if form:
            # OpenCV takes a tenth of a second to load, so only tables and forms pay for it.
            from charrec.layout.forms import FormReader, load_form

            self._form_reader = FormReader(reader, load_form(form))

    @property
    def files(self) -> tuple[Path, ...]:
        """What it reads beside the pages."""
        return self._form_reader.form.files if self._form_reader else ()

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """As `Form.choices`."""
        return self._form_reader.form.choices if self._form_reader else {}

    def __call__(self, place: Place, image: PageImage) -> Page:
        content, is_largest_only = self._content(image), self._reader.keeps_largest
        width, height = (round(side * image.scale) for side in image.picture.size)
        return Page(
            place.name,
            place.page,
            content,
            tuple(content.page_notes()),
            place.pages,
            (height, width) if content.turned % 180 else (width, height),
            is_largest_only,
            image.taken if is_largest_only else None,
        )

    def mended(self, page: Page, image: PageImage, votes: Votes) -> Page:
        """With some of its tables read again."""
        from charrec.layout.tables import mended

        analysis, tables = self._reader.analyse(image), list(page.tables)
        for index, columns in votes.items():
            tables[index] = mended(self._reader, analysis, tables[index], columns)
        content = self._tables(tables, analysis)
        return replace(page, content=content, notes=tuple(content.page_notes()))

    def with_tables(self, page: Page, analysis: Analysis, found: Sequence["TableValues"]) -> Page:
        """With tables that were read between a user's separators, in pixels of the picture."""
        content: Content
        if self._form_reader:
            content = self._form_reader.read(analysis.page, found)
        else:
            scale, calibrator = analysis.page.scale, self._reader.calibrator
            tables = [one.scaled(scale).calibrated(calibrator) for one in found]
            content = self._tables(tables, analysis)
        return replace(page, content=content, notes=tuple(content.page_notes()))

    def _content(self, image: PageImage) -> Content:
        if self._form_reader:
            return self._form_reader.read(image)
        analysis = self._reader.analyse(image)
        if not self._reads_tables:
            return text_in(self._reader, analysis)
        from charrec.layout.tables import tables_in

        return self._tables(tables_in(self._reader, analysis), analysis)

    def _tables(self, found: Sequence[Table], analysis: Analysis) -> Tables:
        tables = Tables(tuple(found), len(analysis.unread))
        # All the pages of a stack stay in memory.
        return tables.without_characters() if self.is_stacking else tables
