"""Users' text, kept as text wherever it is shown."""

import csv
import io
import re
from collections.abc import Callable, Iterable

RowWriter = Callable[[Iterable[Iterable[object]]], object]
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r]|\s*(=|@.|[+-](?![$€£]?[\d.,]*(e[+-]?\d+)?\Z))", re.DOTALL)


def printable(text: object) -> str:
    """With control characters spelled out, so that a label cannot steer a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return buffer.getvalue()
