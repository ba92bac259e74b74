"""What was read, as the rows of a CSV file or of a workbook."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from charrec.errors import LimitError
from charrec.reading.cell import Cell
from charrec.text import RowWriter

Value = Cell | str | int | float | bool | datetime | None
# A leading zero makes it a code, and a plus before many digits a telephone number. A spreadsheet
# keeps only 15 digits.
_NUMBER = re.compile(
    r"(?!\+\d{7,}$)[-+]?(?=[.\d]{1,12}$|(?=.*\.)[.\d]{1,16}$)((0|[1-9]\d*)(\.\d+)?|\.\d+)"
)
# With three digits after it, a lone comma may be either mark, so such a text stays as it is.
_DECIMAL_COMMA = re.compile(r"[-+]?(0|[1-9]\d{0,11}),(\d{1,2}|\d{4})")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3}){2,3}(\.\d{1,3})?|,\d{3}\.\d{1,6})")
_DOUBTFUL = {"bg_color": "#FFE0B2", "italic": True}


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
        write_csv([header] * bool(header))

    def add(self, blocks: Iterable[Sequence[Sequence[Value]]], caption: str | None) -> None:
        """In CSV, grids are parted by an empty row, and follow their `caption`."""
        for rows in blocks:
            if self._has_header:
                self._sheets["read"] += rows if self._keep else []
            else:
                self._write_csv([[]] * bool(self._sheets) + [[caption]] * bool(caption))
                # Excel allows 31 characters in a name, and not all signs.
                name = re.sub(r"[^\w .,-]", "_", Path(caption or "table").name)[-24:]
                self._sheets[f"{len(self._sheets) + 1} {name}"] = list(rows) if self._keep else []
            self._write_csv(
                [one.text if isinstance(one, Cell) else one for one in row] for row in rows
            )

    def workbook(self) -> bytes:
        return workbook(self._sheets)


def workbook(sheets: Mapping[str, Iterable[Sequence[Value]]]) -> bytes:
    """An xlsx file. Numbers that were read are numbers, and doubtful cells are coloured."""
    import xlsxwriter

    content = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(content, options) as book:
        formats: dict[tuple[bool, int], object] = {}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for y, row in enumerate(rows):
                for x, value in enumerate(row):
                    written, decimals = _typed(value)
                    key = (isinstance(value, Cell) and value.doubtful, decimals)
                    if key not in formats:
                        # So that 7.10 is still shown with its 0.
                        shown = {"num_format": "0." + "0" * decimals} if decimals else {}
                        formats[key] = book.add_format(shown | (_DOUBTFUL if key[0] else {}))
                    write = (
                        sheet.write_string if isinstance(written, str) and written else sheet.write
                    )
                    if write(
                        y, x, written, None if isinstance(written, datetime) else formats[key]
                    ):
                        raise LimitError(
                            "there is more than the limit of a workbook; write CSV instead"
                        )
            sheet.autofit()
    return content.getvalue()


def _typed(value: Value) -> tuple[Value, int]:
    """With the number of its decimals."""
    if not isinstance(value, Cell):
        return value.encode(errors="backslashreplace").decode() if isinstance(
            value, str
        ) else value, 0
    text = value.text
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    elif _GROUPED.fullmatch(text):
        text = text.replace(",", "")
    elif not _NUMBER.fullmatch(text):
        return text, 0
    return float(text), len(text.partition(".")[2])
