"""The tables of many pages as one, for each layout.

First `votes(tables)` names the tables whose columns differ a little from those of the other pages.
Each is read again with `layout.tables.mended(reader, analysis, table, columns)`, and replaced. Then
`stacked(tables)` joins them. Both take tables with their `file` and `page`, in order, and need no
characters. Their time is linear in the number of tables.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from charrec.document.table import Source, Table
from charrec.layout.tables.formats import format_of
from charrec.layout.tables.layouts import Layout, agree_by_cell, are_alike

# A table is compared with no more layouts than this, which keeps the time linear.
_MOST_LAYOUTS = 32


class _Part(NamedTuple):
    number: int
    """Among all the tables."""
    table: Table
    layout: Layout


def votes(tables: Sequence[Table]) -> dict[int, list[float]]:
    """For the index of each table that seems misread, the separators that most pages have."""
    voted, winners = dict[int, list[float]](), list[Layout]()
    for parts in sorted(_by_layout(tables), key=_support, reverse=True):
        separators = np.median([part.layout.separators for part in parts], axis=0)
        own = parts[0].layout._replace(separators=separators)
        if winner := next((one for one in winners if one.is_misread_as(own)), None):
            voted |= {part.number: winner.separators.tolist() for part in parts}
        elif len(winners) < _MOST_LAYOUTS:
            winners.append(own)
    return voted


def stacked(tables: Sequence[Table]) -> list[Table]:
    """One table for each layout, the longest first. Only a header that repeats is left out."""
    return sorted(map(_joined, _by_layout(tables)), key=lambda table: -len(table.rows))


def _by_layout(tables: Sequence[Table]) -> list[list[_Part]]:
    """A table that fits two layouts, as one without a header may, continues the later."""
    groups, recent = list[list[_Part]](), list[list[_Part]]()
    for number, table in enumerate(tables):
        layout = Layout.of(table)
        group = next((parts for parts in recent if parts[0].layout.is_same(layout)), None)
        if group is None:
            groups.append(group := [])
        group.append(_Part(number, table, layout))
        recent = [group, *(parts for parts in recent if parts is not group)][:_MOST_LAYOUTS]
    return groups


def _support(parts: Sequence[_Part]) -> tuple[int, float]:
    """The number of tables or, in a tie, how sure the first is."""
    return len(parts), fmean(cell.confidence for row in parts[0].table.rows for cell in row)


def _joined(parts: Sequence[_Part]) -> Table:
    source, count = _header(parts)
    header, places = source.table.texts[:count], [(source.table, y) for y in range(count)]
    for part in parts:
        repeated = range(count) if part is source else _repeated(part, header)
        places += [(part.table, y) for y in range(len(part.table.rows)) if y not in repeated]
    return Table(
        [table.rows[y] for table, y in places],
        [],
        file=parts[0].table.file,
        page=parts[0].table.page,
        sources=tuple(Source(table.file, table.page, y) for table, y in places),
        header_rows=count,
    )


def _header(parts: Sequence[_Part]) -> tuple[_Part, int]:
    """The part whose first rows are the header, and how many they are.

    Words above numbers are a header on the first page. On a later page they must also repeat. So
    must a first row that is merely unlike the rows below it.
    """
    first, headed = parts[0], [part for part in parts if part.layout.header]
    if first.layout.header:
        return first, len(first.layout.header)
    if any(_repeated(part, headed[0].layout.header) for part in headed[1:]):
        return headed[0], len(headed[0].layout.header)
    top = first.table.texts[:1]
    repeats = sum(0 in _repeated(part, top) for part in parts[1:])
    return first, int(_is_top_unlike(first.table) and 2 * (repeats + 1) > len(parts) > 1)


def _repeated(part: _Part, header: Sequence[Sequence[str]]) -> list[int]:
    """The first rows of a part that are rows of the header.

    A row that does not look like a header must agree with one cell by cell.
    """
    repeated = []
    for y, cells in enumerate(part.table.rows[: max(len(header), len(part.layout.header))]):
        row = [cell.text for cell in cells]
        is_label = y < len(part.layout.header)
        if any(are_alike(row, one) if is_label else agree_by_cell(row, one) for one in header):
            repeated.append(y)
        elif not is_label:
            break
    return repeated


def _is_top_unlike(table: Table) -> bool:
    """Whether most texts of the first row are written as no other in their column is."""
    are_unlike = [
        format_of(top) not in map(format_of, below)
        for top, *below in zip(*table.texts, strict=True)
        if top and any(below)
    ]
    return 2 * sum(are_unlike) > len(table.rows[0])
