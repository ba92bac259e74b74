"""One sheet of an Excel or OpenDocument workbook."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from charrec.data.dataset import TableUse
from charrec.data.tables.headers import HEAD, find_body
from charrec.data.tables.table import Table, loose
from charrec.errors import DataError, OptionError, parsing, suggestion

log = logging.getLogger("charrec")


def read_workbook(path: Path, use: TableUse, wanted: Sequence[str]) -> Table:
    with parsing("a workbook", fastexcel.FastExcelError):
        # From bytes, the format is told by the content and not by the name.
        book = fastexcel.read_excel(path.read_bytes())
        if use.sheet is None:
            name, texts = _main_sheet(book, wanted)
        else:
            name = _named_sheet(book.sheet_names, use.sheet)
            texts = pl.DataFrame(_load(book, name, "string"))
        numbers = pl.DataFrame(_load(book, name, "float"))
    if texts.is_empty():
        raise DataError("it is empty")
    # As text, a number is rounded to nine places; as a number, the label 007 is 7.
    cells = (
        pl.when(texts[name].cast(pl.Float64, strict=False) != numbers[name])
        .then(numbers[name].cast(pl.String))
        .otherwise(texts[name])
        .alias(name)
        for name in texts.columns
    )
    return find_body(pl.select(cells), np.arange(len(texts)) + 1, use.header)


def _load(book: Any, name: str, kind: str) -> Any:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)


def _main_sheet(book: Any, wanted: Sequence[str]) -> tuple[str, pl.DataFrame]:
    """The visible one with the most of the wanted columns, and then with the most filled cells."""
    sheets = (_load(book, name, "string") for name in book.sheet_names)
    visible = {sheet.name: pl.DataFrame(sheet) for sheet in sheets if sheet.visible == "visible"}
    if not visible:
        raise DataError("all its sheets are hidden; name one with `sheet`")

    def merit(name: str) -> tuple[int, int]:
        cells = visible[name]
        texts = {loose(cell) for row in cells.head(HEAD).rows() for cell in row if cell}
        return len(texts & set(map(loose, wanted))), sum(column.count() for column in cells)

    name = max(visible, key=merit)
    if sum(not cells.is_empty() for cells in visible.values()) > 1:
        log.info("Reading the sheet %r; `sheet` names another.", name)
    return name, visible[name]


def _named_sheet(names: list[str], wanted: str) -> str:
    """By its name, or else by its number, from 1."""
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {loose(name): name for name in names}
    if wanted not in names and loose(wanted) not in choices:
        raise OptionError(f"it has no sheet {wanted!r}; {suggestion(wanted, names)}")
    return wanted if wanted in names else choices[loose(wanted)]
