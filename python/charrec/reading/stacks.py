"""Joins the tables of many pages, and names the pages that do not fit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from charrec.document import Document
from charrec.document.page import Page
from charrec.document.table import Tables
from charrec.layout.tables import series
from charrec.reading.batch import Place
from charrec.reading.page_reader import Votes


def outvoted(pages: Mapping[Place, Page]) -> dict[Place, Votes]:
    """The pages whose columns differ a little from those of most, and so seem misread."""
    owners = [(place, index) for place, page in pages.items() for index in range(len(page.tables))]
    votes = defaultdict[Place, dict[int, Sequence[float]]](dict)
    tables = [table for page in pages.values() for table in page.tables]
    for number, columns in series.votes(tables).items():
        place, index = owners[number]
        votes[place][index] = columns
    return dict(votes)


def stack_pages(pages: Sequence[Page]) -> Document:
    stacks = series.stacked([table for page in pages for table in page.tables])
    numbers: dict[tuple[str, int], int] = {}
    for number, table in enumerate(stacks, 1):
        for source in table.sources:
            numbers[source.file, source.page] = number
    noted = (_noted(page, numbers.get((page.file, page.number))) for page in pages)
    return Document(tuple(noted), Tables(tuple(stacks)))


def _noted(page: Page, number: int | None) -> Page:
    """`number` is that of the last stack that has rows of this page, from 1."""
    if number in (None, 1):
        return page
    note = f"it has another layout, and is kept apart in table {number}"
    return replace(page, notes=(*page.notes, note))
