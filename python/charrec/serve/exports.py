"""Every page, with its corrections, as text, CSV or a workbook."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from charrec.reading import Cell
from charrec.reading.sheets import Sheets, Value
from charrec.serve.records import Item, Record
from charrec.text import RowWriter, csv_text


def as_text(records: Sequence[Record]) -> bytes:
    def text_of(record: Record) -> str:
        between = " " if record.kind == "lines" else "\t"
        blocks = (
            "\n".join(between.join(_texts(row, record)) for row in block)
            for block in record.blocks()
        )
        return f"==> {record.origin.title} <==\n" * (len(records) > 1) + "\n\n".join(blocks) + "\n"

    return "".join(map(text_of, records)).encode()


def as_csv(records: Sequence[Record]) -> bytes:
    """With a byte-order mark, without which Excel garbles € and °."""
    parts: list[str] = []
    _fill(records, lambda rows: parts.append(csv_text(rows)))
    return "".join(parts).encode("utf-8-sig")


def as_workbook(records: Sequence[Record]) -> bytes:
    return _fill(records, lambda _: None).workbook()


def _texts(row: list[Item], record: Record) -> Iterable[str]:
    if record.kind == "form":
        return row[0].name, row[0].text
    return (one.text for one in row if one.text or record.kind == "table")


def _fill(records: Sequence[Record], write_csv: RowWriter) -> Sheets:
    """Pages that follow one another with the same columns share a sheet."""
    sheets = Sheets((), write_csv, keep=True)
    for header, run in groupby(records, _header):
        if header:
            sheets.add([[header, *(row for record in run for row in _rows(record))]], None)
            continue
        for record in run:
            grids = [[[one.as_cell() for one in row] for row in block] for block in record.blocks()]
            sheets.add(grids, record.origin.title if len(records) > 1 else None)
    return sheets


def _header(record: Record) -> tuple[str, ...]:
    if record.kind == "table":
        return ()
    columns = [one.name for one in record.items] if record.kind == "form" else ["line", "text"]
    return "file", "page", *columns, "doubtful"


def _rows(record: Record) -> list[Sequence[Value]]:
    place = record.origin.name, record.origin.page
    if record.kind == "form":
        doubtful = ", ".join(one.name for one in record.items if one.is_open)
        return [(*place, *(one.as_cell() for one in record.items), doubtful)]
    lines = [
        Cell(text, 1, any(one.is_open for one in row), row[0].box)
        for block in record.blocks()
        for row in block
        if (text := " ".join(_texts(row, record)))
    ]
    return [(*place, n, line, line.doubtful) for n, line in enumerate(lines)] or [
        (*place, None, None, None)
    ]
