"""An xlsx file, with typed columns under a frozen header. Doubtful cells are coloured."""

import io
import logging
import re
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import xlsxwriter

from charrec.document.cell import Cell
from charrec.document.columns import Column, type_column, type_columns
from charrec.document.columns.numbers import Number
from charrec.document.export.sheets import Sheet, Value
from charrec.errors import LimitError, listing
from charrec.outputs import MAKER
from charrec.text import printable

_DOUBTFUL = {"bg_color": "#FFE0B2", "italic": True}
# In digits: the room beside a column's longest text. Excel shows ### for a number that lacks room.
_PADDING = 3
# In digits: a column is no wider, so that its neighbours stay on the screen.
_MAX_WIDTH = 100
# Excel allows 31 characters in the name of a sheet, which also has a number.
_NAME_LENGTH = 24
# Excel has no dates before 1900, and counts a 29 February in that year.
_FIRST_DATE = date(1900, 3, 1)
# The same in every workbook, so that the same work gives the same bytes.
_CREATED = datetime(2000, 1, 1)
_TEXT = Column("text", {})

log = logging.getLogger("charrec")


def workbook(contents: Sequence[Sheet]) -> bytes:
    typed = type_columns([_cells_by_column(sheet) for sheet in contents])
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        # By these, `outputs.WORKBOOK` knows a workbook that nobody has saved since.
        book.set_properties({"author": MAKER, "created": _CREATED})
        writer = _Writer(book)
        for number, (sheet, columns) in enumerate(zip(contents, typed, strict=True), 1):
            writer.add_sheet(_name(sheet, number), sheet, list(map(_within_excel, columns)))
    if unsettled := [text for columns in typed for one in columns for text in one.unsettled]:
        log.warning(
            "kept as text in the workbook, as their columns do not show which values they are: %s",
            listing(map(repr, dict.fromkeys(unsettled)), 5),
        )
    return content.getvalue()


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book, self._styles = book, dict[tuple[str, bool], Any]()

    def add_sheet(self, name: str, sheet: Sheet, columns: Sequence[Column]) -> None:
        worksheet = self._book.add_worksheet(name)
        if sheet.header:
            worksheet.freeze_panes(len(sheet.header), 0)
        for x, values in enumerate(zip(*sheet.header, *sheet.body, strict=True)):
            for y, value in enumerate(values):
                column = _alone(value) if y < len(sheet.header) else columns[x]
                self._write(worksheet, y, x, value, column)
            # A date may be shown longer than it was written.
            shown = [*values, *(one.value for one in columns[x].values.values())]
            longest = max(len(str(one)) for one in shown)
            worksheet.set_column(x, x, min(longest + _PADDING, _MAX_WIDTH))

    def _write(self, worksheet: Any, y: int, x: int, value: Value, column: Column) -> None:
        stored, number_format = _stored(value, column)
        is_doubtful = isinstance(value, Cell) and value.doubtful
        if stored in ("", None) and not is_doubtful:
            return
        # `write` would make a formula or a link of some texts.
        write = worksheet.write_string if isinstance(stored, str) and stored else worksheet.write
        if write(y, x, stored, self._style(number_format, is_doubtful)):
            raise LimitError("there is more than the limit of a workbook; write CSV instead")
        if isinstance(value, Cell) and is_doubtful and value.alternatives:
            worksheet.write_comment(y, x, _note(value), {"author": MAKER, "y_scale": 1.5})

    def _style(self, number_format: str, is_doubtful: bool) -> Any:
        if (number_format, is_doubtful) not in self._styles:
            settings = {"num_format": number_format} | (_DOUBTFUL if is_doubtful else {})
            self._styles[number_format, is_doubtful] = self._book.add_format(settings)
        return self._styles[number_format, is_doubtful]


def _cells_by_column(sheet: Sheet) -> list[list[Cell]]:
    width = len([*sheet.header, *sheet.body][0])
    return [[one for row in sheet.body if isinstance(one := row[x], Cell)] for x in range(width)]


def _name(sheet: Sheet, number: int) -> str:
    if sheet.runs_on and number == 1:
        return sheet.name
    return f"{number} " + re.sub(r"[^\w .,-]", "_", Path(sheet.name).name)[-_NAME_LENGTH:]


def _within_excel(column: Column) -> Column:
    dates = (one.value for one in column.values.values() if isinstance(one.value, date))
    return _TEXT if any(day < _FIRST_DATE for day in dates) else column


def _alone(value: Value) -> Column:
    """A cell of a header has its own type, such as a year."""
    return _within_excel(type_column([value])) if isinstance(value, Cell) else _TEXT


def _stored(value: Value, column: Column) -> tuple[object, str]:
    """With Excel's format for it."""
    if isinstance(value, Cell) and (typed := column.values.get(value.text)):
        return float(typed.value) if isinstance(typed, Number) else typed.value, typed.format
    if isinstance(value, Cell | str):
        return str(value).encode(errors="backslashreplace").decode(), "General"
    return value, "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime) else "General"


def _note(cell: Cell) -> str:
    lines = ["It may be:"]
    for text, probability in cell.alternatives:
        shown = printable(text) or "(empty)"
        lines.append(f"{shown} ({probability:.1%})" if probability else shown)
    return "\n".join(lines)
