"""Reads a field that is a table, with named columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from charrec.arrays import Floats, Grey
from charrec.data.images.pages import PageImage
from charrec.data.images.text_layer import TextLayer
from charrec.document.box import Box
from charrec.document.columns import count_header_rows
from charrec.document.table import NO_TABLE, Table
from charrec.errors import counted
from charrec.layout.forms.alignment import Reference
from charrec.layout.forms.form import Column
from charrec.layout.forms.own_text import cut_with_text
from charrec.layout.forms.patch import Area, Patch, overhang, zoom_at
from charrec.layout.forms.placement import Place
from charrec.layout.tables import TableValues, values_in
from charrec.layout.tables.layouts import agree_by_cell
from charrec.layout.tables.rectifier import Rectifier
from charrec.ocr.reader import Reader
from charrec.ocr.values import MAYBE_CUT, Value

# The table is looked for this far around its box, as a share of the box's shorter side.
_MARGIN = 0.05
# A header, with any title inside the table, has no more rows than this.
_MOST_HEADER_ROWS = 4
# A column shows that it is another one in no fewer cells than this.
_FEWEST_CELLS = 3


class TableReader:
    def __init__(self, reader: Reader, columns: Sequence[Column]) -> None:
        self._reader, self._columns = reader, columns

    def on_page(self, page: PageImage, is_this_form: bool = True) -> Table:
        """Wherever it lies. If several tables fit the columns, it is all of them."""
        analysis = self._reader.analyse(page)
        unturned = partial(_unturned, analysis.turned, analysis.page.picture.size)
        found = [one.moved(unturned) for one in values_in(self._reader, analysis)]
        return self.of_tables(found, page, is_this_form)

    def of_tables(self, found: Sequence[TableValues], page: PageImage, is_this_form: bool) -> Table:
        """For tables that have been read, in pixels of the page's picture."""
        whole = Box.scaled((0, 0, *page.picture.size), page.scale)
        return self._table([one.scaled(page.scale) for one in found], whole, is_this_form)

    def _table(self, found: Sequence[TableValues], box: Box, intact: float) -> Table:
        """Without its header and its skipped columns. Where none was found it has an unread row."""
        calibrator = self._reader.calibrator
        kept = [x for x, column in enumerate(self._columns) if not column.is_skipped]
        names = tuple(self._columns[x].name for x in kept)
        if not found:
            row = [calibrator.cell(Value.unread(), box) for _ in kept]
            return Table([row], [], names=names, misfit=NO_TABLE)
        parts = [(one, *self._body(one)) for one in found]
        fitting = [part for part in parts if not part[2]]
        chosen = fitting or [max(parts, key=lambda part: part[0].corners.size)]
        rows = []
        for table, body, misfit in chosen:
            start = len(table.rows) - len(body)
            body = [[value.if_intact(0 if misfit else intact) for value in row] for row in body]
            # A column that the page lacks is given no width.
            xs = np.arange(len(self._columns) + 1).clip(max=len(table.rows[0]))
            # A merged cell keeps its box, but no span, since a column of it may be skipped.
            spans = {} if misfit else {(y - start, x): one for (y, x), one in table.spans.items()}
            cells = TableValues(body, table.corners[start:, xs], spans).calibrated(calibrator).rows
            rows += [[replace(row[x], span=(1, 1)) for x in kept] for row in cells]
        others = (one for one in found if not any(one is part[0] for part in chosen))
        left_out = [line for one in found for line in one.left_out]
        left_out += [" ".join(filter(None, row)) for one in others for row in one.texts if any(row)]
        return Table(rows, [], left_out=tuple(left_out), names=names, misfit=chosen[0][2])

    def _body(self, table: TableValues) -> tuple[list[list[Value]], str]:
        """The rows below the header, under the columns' constraints; and why they do not fit."""
        count, width = len(self._columns), len(table.rows[0])
        rows = [[*row, *[Value.unread()] * count][:count] for row in table.rows]
        if width != count:
            misfit = f"its table has {counted(width, 'column')}, and the form names {count}"
            return rows[count_header_rows(table.texts) :], misfit
        body = [
            [
                column.constraints.applied(value)
                for column, value in zip(self._columns, row, strict=True)
            ]
            for row in rows[self._header_rows(table.texts) :]
        ]
        for x, column in enumerate(self._columns):
            fits = [column.constraints.fits(row[x].text) for row in body if row[x].text]
            if len(fits) >= _FEWEST_CELLS and 2 * sum(fits) < len(fits):
                return body, f"most of its column {x + 1} does not fit {column.name!r}"
        return body, ""

    def _header_rows(self, texts: Sequence[Sequence[str]]) -> int:
        """The header ends with a row of the columns' names, or of words where values belong.

        One word among numbers is a remark in a row of values.
        """
        names = [column.name for column in self._columns]
        typed = [x for x, column in enumerate(self._columns) if column.constraints.has_format]
        for number, row in enumerate(texts[:_MOST_HEADER_ROWS], 1):
            fitting = [x for x in typed if row[x] and self._columns[x].constraints.fits(row[x])]
            words = sum(any(map(str.isalpha, row[x])) for x in typed if x not in fitting)
            is_remark = words == 1 and any(map(str.isdecimal, row))
            if agree_by_cell(row, names) or (2 * words > len(typed) and not is_remark):
                return number
            if len(fitting) > words:
                break
        return 0 if typed else count_header_rows(texts)


class BoxedTableReader(TableReader):
    """The table lies in a box of the reference, whose own table shows where the columns are."""

    def __init__(
        self, reader: Reader, columns: Sequence[Column], reference: Reference, box: Area
    ) -> None:
        super().__init__(reader, columns)
        self._box = box
        self._vote: list[float] | None = None
        for table in self._find(reference.grey, np.eye(3)):
            if len(table.rows[0]) == len(columns):
                xs = Rectifier(table.corners).xs
                self._vote = (xs / xs[-1]).tolist()

    def read(
        self, grey: Grey, place: Place, scale: float, is_this_form: bool, text: TextLayer | None
    ) -> Table:
        box, to_page = self._box, place.to_page
        found = [one.scaled(scale) for one in self._find(grey, to_page, text)]
        is_cut = overhang(box, to_page, grey).max() > _MARGIN * box.height * zoom_at(box, to_page)
        intact = MAYBE_CUT if is_cut or place.is_ambiguous else 1
        on_page = Box.scaled(box.moved(to_page), scale)
        return self._table(found, on_page, intact if is_this_form else 0)

    def _find(
        self, grey: Grey, to_page: Floats, text: TextLayer | None = None
    ) -> list[TableValues]:
        box = self._box
        margin = _MARGIN * min(box.width, box.height)
        patch = Patch(box.grown(margin, margin), zoom_at(box, to_page))
        # An alignment that has failed may make the box far larger than the page.
        if not 0 < patch.zoom**2 * box.width * box.height < 4 * grey.size:
            return []
        page = cut_with_text(patch, grey, to_page, text)
        analysis = self._reader.analyse(page, may_turn=False, is_part=True)
        move = partial(_projected, to_page @ patch.to_reference)
        return [one.moved(move) for one in values_in(self._reader, analysis, self._vote)]


def _projected(matrix: Floats, points: Floats) -> Floats:
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:])


def _unturned(degrees: int, size: tuple[int, int], points: Floats) -> Floats:
    """From a page of this size that was turned anticlockwise, to the page as it lies."""
    width, height = size
    for _ in range(degrees // 90):
        points = np.stack([height - points[..., 1], points[..., 0]], axis=-1)
        width, height = height, width
    return points
