"""What was read, as the rows of a CSV file or of a workbook."""

import io
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from charrec.document.cell import Cell
from charrec.errors import LimitError, listing
from charrec.outputs import MAKER
from charrec.reading.columns import Number, parse_column
from charrec.text import RowWriter

Value = Cell | str | int | float | bool | datetime | None
NO_TABLE = "no table found"
_DOUBTFUL = {"bg_color": "#FFE0B2", "italic": True}
_DATE_FORMAT = "yyyy-mm-dd hh:mm:ss"
# In digits: the room beside a column's longest text. Excel shows ### for a number that lacks room.
_PADDING = 3
# In digits: a column is no wider, so that its neighbours stay on the screen.
_MAX_WIDTH = 100

log = logging.getLogger("charrec")


class Sheets:
    """Takes the pages in turn. CSV is written as they come, and a workbook at the end."""

    def __init__(
        self,
        header: Sequence[str],
        write_csv: RowWriter,
        keep: bool,
    ) -> None:
        """Without a header, each block is a grid, which gets a worksheet of its own.

        The rows stay in memory only if they are to `keep` for a workbook.
        """
        self._write_csv, self._has_header, self._keep = write_csv, bool(header), keep
        self._sheets: dict[str, list[Sequence[Value]]] = {"read": [header]} if header else {}
        if header:
            write_csv([header])

    def add(self, blocks: Iterable[Sequence[Sequence[Value]]], caption: str | None) -> None:
        """The blocks of one page. A page that has none gets a row that says so."""
        for rows in list(blocks) or [[[NO_TABLE]]]:
            sheet = self._sheets["read"] if self._has_header else self._begin_grid(caption)
            if self._keep:
                sheet += rows
            self._write_csv(
                [one.text if isinstance(one, Cell) else one for one in row] for row in rows
            )

    def workbook(self) -> bytes:
        return workbook(self._sheets)

    def _begin_grid(self, caption: str | None) -> list[Sequence[Value]]:
        """In CSV, grids are parted by an empty row, and follow their caption."""
        if self._sheets:
            self._write_csv([[]])
        if caption:
            self._write_csv([[caption]])
        # Excel allows 31 characters in a name, and not all signs.
        name = re.sub(r"[^\w .,-]", "_", Path(caption or "table").name)[-24:]
        return self._sheets.setdefault(f"{len(self._sheets) + 1} {name}", [])


def workbook(sheets: Mapping[str, Iterable[Sequence[Value]]]) -> bytes:
    """An xlsx file. Numbers that were read are numbers, and doubtful cells are coloured."""
    import xlsxwriter

    content, ambiguous = io.BytesIO(), []
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        # By these, `outputs.WORKBOOK` knows a workbook that nobody has saved since.
        book.set_properties({"author": MAKER, "created": datetime.now(UTC)})

        @cache
        def style(number_format: str, is_doubtful: bool) -> Any:
            return book.add_format(
                {"num_format": number_format} | (_DOUBTFUL if is_doubtful else {})
            )

        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for x, values in enumerate(zip_longest(*rows)):
                texts = [one.text if isinstance(one, Cell) else "" for one in values]
                doubtful = [isinstance(one, Cell) and one.doubtful for one in values]
                column = parse_column(texts, doubtful)
                ambiguous += column.ambiguous
                for y, (value, number) in enumerate(zip(values, column.numbers, strict=True)):
                    stored, number_format = _stored(value, number)
                    _write(sheet, y, x, stored, style(number_format, doubtful[y]))
                longest = max(len(str(value)) for value in values)
                sheet.set_column(x, x, min(longest + _PADDING, _MAX_WIDTH))
    if ambiguous:
        log.warning(
            "kept as text in the workbook, as their columns do not show which numbers they are: %s",
            listing(map(repr, dict.fromkeys(ambiguous)), 5),
        )
    return content.getvalue()


def _stored(value: Value, number: Number | None) -> tuple[Value, str]:
    """With Excel's format for it."""
    if number:
        return float(number.value), _number_format(number)
    if isinstance(value, Cell | str):
        return str(value).encode(errors="backslashreplace").decode(), "General"
    return value, _DATE_FORMAT if isinstance(value, datetime) else "General"


def _number_format(number: Number) -> str:
    """Shows it as it was written. Excel's own format would give 7.1 for 7.10, and 7.25E+11."""
    digits = "#,##0" if number.is_grouped else "0"
    if number.decimals:
        digits += "." + "0" * number.decimals
    if number.is_bracketed:
        return f"{digits};({digits})"
    return f"{digits};{digits}-" if number.has_trailing_minus else digits


def _write(sheet: Any, y: int, x: int, value: Value, style: Any) -> None:
    # `write` would make a formula or a link of some texts.
    write = sheet.write_string if isinstance(value, str) and value else sheet.write
    if write(y, x, value, style):
        raise LimitError("there is more than the limit of a workbook; write CSV instead")
