"""Data frames of polars, with the rows of a workbook and the same types."""

import logging
from collections.abc import Sequence
from typing import Any

import polars as pl

from charrec.data.tables.table import distinct
from charrec.document.cell import Cell
from charrec.document.columns import Column, type_columns
from charrec.document.columns.numbers import Number
from charrec.document.export import sheets
from charrec.document.export.sheets import Sheet, Value
from charrec.document.forms import joined
from charrec.document.page import Page
from charrec.document.table import Table, Tables
from charrec.errors import counted

log = logging.getLogger("charrec")


def of_document(pages: Sequence[Page], stacks: Tables | None) -> pl.DataFrame:
    if stacks is not None and stacks.tables:
        if others := len(stacks.tables) - 1:
            log.warning("left out %s of another layout; see `table`", counted(others, "table"))
        return of_table(stacks.tables[0])
    return _frame([sheet for page in joined(pages) for sheet in _sheets(page)])


def of_table(table: Table) -> pl.DataFrame:
    return _frame([sheets.with_sources(table)])


def _sheets(page: Page) -> list[Sheet]:
    if isinstance(page.content, Tables):
        return list(map(sheets.with_sources, page.tables))
    return sheets.of_page(page, is_batch=True)


def _frame(parts: Sequence[Sheet]) -> pl.DataFrame:
    """Their columns are matched by name."""
    headers = [list(map(str, sheet.header[0])) for sheet in parts]
    rows = [
        dict(zip(names, row, strict=True))
        for names, sheet in zip(headers, parts, strict=True)
        for row in sheet.body
    ]
    columns = {
        name: [row.get(name) for row in rows]
        for name in dict.fromkeys(name for names in headers for name in names)
    }
    [types] = type_columns(
        [[[one for one in values if isinstance(one, Cell)] for values in columns.values()]]
    )
    series = [
        one
        for (name, values), column in zip(columns.items(), types, strict=True)
        for one in _series(name, values, column)
    ]
    names = distinct([one.name for one in series])
    return pl.DataFrame(dict(zip(names, series, strict=True)))


def _series(name: str, values: Sequence[Value], column: Column) -> list[pl.Series]:
    """A text that is not of its column's type is null there, and stands in NAME_text beside it."""
    if not any(isinstance(one, Cell) for one in values):
        return [pl.Series(name, values)]
    texts = [str(one) if one is not None and str(one) else None for one in values]
    if column.kind == "text":
        return [pl.Series(name, texts, pl.String)]
    meanings = _meanings(column)
    typed = pl.Series(name, [meanings.get(text or "") for text in texts])
    odd = [None if text in meanings else text for text in texts]
    return [typed, pl.Series(f"{name}_text", odd, pl.String)] if any(odd) else [typed]


def _meanings(column: Column) -> dict[str, Any]:
    """Numbers are integers if all of them are written so."""
    numbers = {text: one for text, one in column.values.items() if isinstance(one, Number)}
    if not numbers:
        return {text: one.value for text, one in column.values.items()}
    convert = float if any(one.decimals for one in numbers.values()) else int
    return {text: convert(one.value) for text, one in numbers.items()}
