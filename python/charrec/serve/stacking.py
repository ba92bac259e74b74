"""Layouts are compared as they were read, so that correcting a header never parts a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from charrec.document import Document
from charrec.document.cell import Cell
from charrec.document.page import Page
from charrec.document.table import Table, Tables


def as_read(table: Table) -> Table:
    return _with_cells(table, lambda cell: cell.corrected(None) if cell.checked else cell)


def stacked_document(pages: Sequence[Page]) -> Document:
    """Of pages that were read as tables, with their corrections."""
    # OpenCV takes a tenth of a second to load, so only tables and forms pay for it.
    from charrec.reading.stacks import stack_pages

    read = [replace(page, content=Tables(tuple(map(as_read, page.tables)))) for page in pages]
    # A stack holds the very cells that it was given.
    corrected = {
        id(old): new
        for before, page in zip(read, pages, strict=True)
        for old, new in zip(before.elements, Tables(page.tables).elements, strict=True)
    }
    stacked = stack_pages(read)
    noted = (replace(page, notes=one.notes) for page, one in zip(pages, stacked.pages, strict=True))
    tables = (_with_cells(table, lambda cell: corrected[id(cell)]) for table in stacked.tables)
    return Document(tuple(noted), Tables(tuple(tables)))


def _with_cells(table: Table, change: Callable[[Cell], Cell]) -> Table:
    return replace(table, rows=[list(map(change, row)) for row in table.rows])
