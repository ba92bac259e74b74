"""Pages and stacks as rows and columns, which CSV, workbooks and data frames share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from charrec.document.cell import Cell
from charrec.document.fields import Fields
from charrec.document.page import Page
from charrec.document.table import NO_TABLE, Source, Table, Tables
from charrec.document.text import Line, Reading

Value = Cell | str | int | float | bool | datetime | None
Row = Sequence[Value]
_LINE_COLUMNS = ("line", "text", "confidence", "doubtful", "left", "top", "right", "bottom")


class Sheet(NamedTuple):
    header: Sequence[Row]
    body: Sequence[Row]
    name: str
    caption: str | None = None
    """What stands above it in CSV and text."""
    runs_on: bool = False
    """Whether the next page adds its rows to these, if it has the same header."""

    def continues(self, earlier: "Sheet | None") -> bool:
        return earlier is not None and self.runs_on and self.header == earlier.header

    def text_rows(self, with_header: bool = True) -> Iterator[list[object]]:
        for row in [*self.header, *self.body] if with_header else self.body:
            yield [one.text if isinstance(one, Cell) else one for one in row]


def caption_of(page: Page, is_batch: bool) -> str | None:
    return page.title if is_batch or page.page_count > 1 else None


def of_page(page: Page, is_batch: bool) -> list[Sheet]:
    """Even a page on which nothing was found has a row."""
    if isinstance(page.content, Reading):
        return [_of_lines(page, page.content)]
    if isinstance(page.content, Fields):
        return [_of_fields(page, page.content)]
    caption = caption_of(page, is_batch)
    name, sheets = caption or "table", []
    for table in page.tables:
        header = table.header()
        sheets.append(Sheet(header, table.rows[len(header) :], name, caption))
    return sheets or [Sheet([], [[NO_TABLE]], name, caption)]


def of_stacks(pages: Sequence[Page], stacks: Tables) -> list[Sheet]:
    """The pages that have no table are listed last."""
    sheets = [with_sources(table) for table in stacks.tables]
    if bare := [(page.file, page.number, NO_TABLE) for page in pages if not page.tables]:
        sheets.append(Sheet([("file", "page", "note")], bare, "no table"))
    return sheets


def with_sources(table: Table) -> Sheet:
    """Under one row of names. Each row begins with its source, and ends with its doubts."""
    # This loads polars, which takes a tenth of a second.
    from charrec.data.tables.table import distinct

    header, own = table.header(), (*Source._fields, "doubtful")
    labels = [label or f"column_{x}" for x, label in enumerate(table.labels(), 1)]
    names = distinct([*own, *labels])[len(own) :]
    sources = table.sources or [Source(table.file, table.page, y) for y in range(len(table.rows))]
    body: list[Row] = [
        (*source, *row, _doubtful_names(dict(zip(names, row, strict=True))))
        for source, row in zip(sources[len(header) :], table.rows[len(header) :], strict=True)
    ]
    heads = [_head(name, [row[x] for row in header]) for x, name in enumerate(names)]
    return Sheet([(*Source._fields, *heads, "doubtful")], body, "stack")


def _head(name: str, cells: Sequence[Cell]) -> Value:
    """The name of a column, with the doubt of the cells that it was made from."""
    return next((replace(cell, text=name) for cell in cells if cell.doubtful), name)


def _of_lines(page: Page, reading: Reading) -> Sheet:
    rows: list[Row] = [
        (number, _as_cell(line), line.confidence, line.doubtful, *line.box)
        for number, line in enumerate(reading.by_line())
    ]
    if not page.is_largest_only:
        # Writing that could not be read has a row too, so that it is not lost in silence.
        rows += [(None, Cell("", 0, True, box), 0.0, True, *box) for box in reading.unread_boxes]
    taken = {"taken": page.taken} if page.is_largest_only else {}
    body = [
        (page.file, page.number, *row, *taken.values())
        for row in rows or [[None] * len(_LINE_COLUMNS)]
    ]
    return Sheet([("file", "page", *_LINE_COLUMNS, *taken)], body, "read", runs_on=True)


def _as_cell(line: Line) -> Cell:
    """Each of its alternatives is the whole line, with another text for one doubtful word."""
    texts = [word.text for word in line.words]
    alternatives = tuple(
        (" ".join([*texts[:n], other, *texts[n + 1 :]]), probability)
        for n, word in enumerate(line.words)
        if word.doubtful
        for other, probability in word.alternatives
    )
    return Cell(line.text, line.confidence, line.doubtful, line.box, (), alternatives)


def _of_fields(page: Page, fields: Fields) -> Sheet:
    """One row or, if the form has tables, one for each of their rows, with the other fields."""
    plain = {name: one for name, one in fields.items() if isinstance(one, Cell)}
    names = [
        column
        for name, one in fields.items()
        for column in (one.names if isinstance(one, Table) else [name])
    ]
    numbered: list[tuple[Row, dict[str, Cell]]] = [
        ((y,), plain | dict(zip(table.names, row, strict=True)))
        for table in fields.tables.values()
        for y, row in enumerate(table.rows)
    ]
    counter = ["table_row" if "row" in names else "row"] if fields.tables else []
    sources = {"sources": "; ".join(fields.sources)} if fields.sources else {}
    start: Row = (page.file, page.number, *sources.values())
    body: list[Row] = [
        (*start, *number, *map(cells.get, names), _doubtful_names(cells))
        for number, cells in numbered or [([None] * len(counter), plain)]
    ]
    header = ("file", "page", *sources, *counter, *names, "doubtful")
    return Sheet([header], body, "read", runs_on=True)


def _doubtful_names(cells: Mapping[str, Cell]) -> str:
    return ", ".join(name for name, cell in cells.items() if cell.doubtful)
