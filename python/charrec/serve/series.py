"""The pages of one layout as one table, so that a column can be followed through all of them."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from charrec.document.page import Page
from charrec.document.table import Source, Table
from charrec.serve.stacking import as_read
from charrec.serve.view import Block, blocks_of, value_of
from charrec.serve.workspace import Entry, StaleError, Workspace


class Part(NamedTuple):
    """What one block of one page adds to a series."""

    page: int
    block: int
    rows: list[list[int]]
    """The indices of its elements, without the header."""


class Series(NamedTuple):
    parts: list[Part]
    header: Part | None
    """The rows that name its columns, if it has such."""
    names: tuple[str, ...] = ()
    """Of its columns, if a form gives them."""


class SeriesIndex:
    """Comparing layouts is slow, so it is repeated only once a page has been read."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._key: list[tuple[int, int]] = []
        self._series: list[Series] = []

    def view(self) -> list[dict[str, Any]]:
        entries, series = self._current()
        return [
            {
                "names": _names(one, entries),
                "parts": [
                    {"page": page, "block": block, "rows": len(rows)}
                    for page, block, rows in one.parts
                ],
            }
            for one in series
        ]

    def column(self, index: int, x: int) -> list[dict[str, Any]]:
        entries, series = self._current()
        if index >= len(series) or x >= len(_names(series[index], entries)):
            raise StaleError("the pages were read again meanwhile; choose the column anew")
        cells = []
        for number, _, rows in series[index].parts:
            saved = entries[number].cells
            assert saved
            elements = saved.page.elements
            cells += [
                value_of(saved, elements[row[x]]) | {"page": number, "index": row[x], "row": y}
                for y, row in enumerate(rows)
            ]
        return cells

    def parts_with(self, page: int, block: int) -> list[Part]:
        """Those of the series to which a block belongs."""
        return next(
            (
                one.parts
                for one in self._current()[1]
                if any((part.page, part.block) == (page, block) for part in one.parts)
            ),
            [],
        )

    def _current(self) -> tuple[dict[int, Entry], list[Series]]:
        with self._lock:
            entries = self._workspace.entries()
            cells = {number: one.cells for number, one in entries.items() if one.cells}
            if (key := [(number, one.read_at) for number, one in cells.items()]) != self._key:
                pages = {number: one.page for number, one in cells.items()}
                self._key, self._series = key, [*_of_tables(pages), *_of_forms(pages)]
            return entries, self._series


def _of_tables(pages: Mapping[int, Page]) -> Iterator[Series]:
    # A stack names the source of each row by file and page, which here are page and block.
    tables = [
        replace(as_read(table), file=str(number), page=block)
        for number, page in pages.items()
        for block, table in enumerate(page.tables)
    ]
    if not tables:
        return
    # OpenCV takes a tenth of a second to load, so only tables and forms pay for it.
    from charrec.layout.tables.series import stacked

    blocks = {number: blocks_of(page) for number, page in pages.items()}
    for stack in stacked(tables):
        headers = _parts(stack, slice(stack.header_rows), blocks)
        if parts := _parts(stack, slice(stack.header_rows, None), blocks):
            yield Series(parts, next(iter(headers), None))


def _parts(stack: Table, rows: slice, blocks: Mapping[int, list[Block]]) -> list[Part]:
    by_block = groupby(stack.sources[rows], lambda source: (int(source.file), source.page))
    return [
        Part(number, block, [blocks[number][block].rows[source.row] for source in sources])
        for (number, block), sources in by_block
    ]


def _of_forms(pages: Mapping[int, Page]) -> list[Series]:
    """The plain fields of a page are one row."""
    by_names = defaultdict[tuple[str, ...], list[Part]](list)
    for number, page in pages.items():
        for index, block in enumerate(blocks_of(page) if page.fields else ()):
            rows = block.rows if block.table else [[row[0] for row in block.rows]]
            by_names[block.names].append(Part(number, index, rows))
    return [Series(parts, None, names) for names, parts in by_names.items()]


def _names(series: Series, entries: Mapping[int, Entry]) -> list[str]:
    """They follow the corrections of the header. A column that it leaves blank has no name."""
    if series.header is None:
        return list(series.names) or [""] * len(series.parts[0].rows[0])
    saved = entries[series.header.page].cells
    assert saved
    table, count = saved.page.tables[series.header.block], len(series.header.rows)
    return replace(table, sources=(Source("", 0, 0),), header_rows=count).labels()
