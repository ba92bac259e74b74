"""The tables of a page, or of a stack of pages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.notes import MOST_QUOTED, doubt_in, doubt_notes, turn_note, unread_note
from charrec.errors import counted, listing

if TYPE_CHECKING:
    import polars as pl

NO_TABLE = "no table found"
# A note quotes no more than this many characters of a line.
_QUOTED_LENGTH = 60


class Source(NamedTuple):
    """Where a row was read."""

    file: str
    page: int
    """From 0, within the file."""
    row: int
    """From 0, within the table on that page, its header included."""


@dataclass(frozen=True)
class Table:
    rows: list[list[Cell]]
    """Of equal length. The text of a merged cell stands in its first place."""
    corners: list[list[tuple[float, float]]]
    """Where the borders cross, by row and column."""
    turned: int = 0
    left_out: tuple[str, ...] = ()
    """The lines of text that are in no table and nearest to this one, the nearest first."""
    file: str = ""
    page: int = 0
    """From 0. A stacked table has the file and page of its first part."""
    sources: tuple[Source, ...] = ()
    """For each row of a stacked table, its header included. Other tables have none."""
    header_rows: int = 0
    """How many of the first rows of a stacked table name the columns."""
    names: tuple[str, ...] = ()
    """Of the columns, where a form file gives them. It then has no header and no corners."""
    misfit: str = ""
    """Why the page does not fit those columns, if it does not. Every cell is then doubtful."""

    @property
    def box(self) -> Box:
        return Box.around(cell.box for row in self.rows for cell in row)

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    def header(self) -> list[list[Cell]]:
        """The first rows, if stacking or the types of the columns show that they are labels."""
        # A plain read should not pay for compiling its patterns.
        from charrec.document.columns import count_header_rows

        is_known = self.sources or self.names
        return self.rows[: self.header_rows if is_known else count_header_rows(self.texts)]

    def labels(self) -> list[str]:
        """What the header says above each column, which may be nothing."""
        if self.names:
            return list(self.names)
        parts: list[list[str]] = [[] for _ in self.rows[0]]
        for row in self.header():
            for x, cell in enumerate(row):
                for covered in parts[x : x + cell.span[1]]:
                    covered += cell.text.split()
        return list(map(" ".join, parts))

    def doubts_by_column(self) -> str:
        counts = [sum(cell.doubtful for cell in cells) for cells in zip(*self.rows, strict=True)]
        parts = [
            f"{count:,} in column {x}" + (f" {label!r}" if label else "")
            for x, (count, label) in enumerate(zip(counts, self.labels(), strict=True), 1)
            if count
        ]
        return f"{sum(counts):,} of {counted(len(self.rows) * len(counts), 'cell')}: " + ", ".join(
            parts
        )

    def left_out_note(self, name: str) -> str:
        lines = (shorten(one, _QUOTED_LENGTH, placeholder="...") for one in self.left_out)
        return f"left out, as outside {name}: {listing(map(repr, lines))}"

    def to_frame(self, header: bool = False) -> "pl.DataFrame":
        """Columns of text, named by `names`, by the first row with `header`, or else by number."""
        # polars takes a tenth of a second to load.
        import polars as pl

        from charrec.data.tables.table import distinct

        if self.names:
            return pl.DataFrame(self.texts, dict.fromkeys(self.names, pl.String), orient="row")
        names = [
            text if header and text else f"column_{n}" for n, text in enumerate(self.texts[0], 1)
        ]
        return pl.DataFrame(
            self.texts[header:], dict.fromkeys(distinct(names), pl.String), orient="row"
        )

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        return msgspec.convert(plain, cls)

    def __str__(self) -> str:
        return "\n".join("\t".join(row) for row in self.texts)


@dataclass(frozen=True)
class Tables:
    """All that were found on one page, from the top; or one for each layout of a stack."""

    tables: tuple[Table, ...]
    unread: int = 0
    """Places that look like text, but in which nothing could be read."""

    @property
    def turned(self) -> int:
        return self.tables[0].turned if self.tables else 0

    @property
    def elements(self) -> list[Cell]:
        return [cell for table in self.tables for row in table.rows for cell in row]

    @property
    def lines(self) -> list[str]:
        return "\n\n".join(map(str, self.tables)).split("\n") if self.tables else []

    def located(self, file: str, page: int) -> Self:
        return replace(
            self, tables=tuple(replace(one, file=file, page=page) for one in self.tables)
        )

    def without_characters(self) -> Self:
        """They take most of its memory."""
        return self.with_elements(replace(cell, characters=()) for cell in self.elements)

    def with_elements(self, cells: Iterable[Cell]) -> Self:
        """In the order of `elements`."""
        remaining = iter(cells)
        tables = (
            replace(table, rows=[[next(remaining) for _ in row] for row in table.rows])
            for table in self.tables
        )
        return replace(self, tables=tuple(tables))

    def page_notes(self) -> list[str]:
        if not self.tables:
            return [NO_TABLE]
        notes = [turn_note(self.turned)] if self.turned else []
        for number, table in enumerate(self.tables, 1):
            if table.left_out:
                name = f"table {number}" if len(self.tables) > 1 else "the table"
                notes.append(table.left_out_note(name))
        return [*notes, unread_note(self.unread)] if self.unread else notes

    def doubt_notes(self) -> list[str]:
        """They quote each doubt or, where there are too many for that, count them by column."""
        doubtful = {
            f"table {number}, " if len(self.tables) > 1 else "": table
            for number, table in enumerate(self.tables, 1)
            if any(cell.doubtful for row in table.rows for cell in row)
        }
        if sum(cell.doubtful for cell in self.elements) > MOST_QUOTED:
            return [f"doubtful: {name}{one.doubts_by_column()}" for name, one in doubtful.items()]
        return doubt_notes(
            [
                doubt_in(f"{name}{_row_name(table, y)}, column {x}", cell)
                for name, table in doubtful.items()
                for y, row in enumerate(table.rows)
                for x, cell in enumerate(row, 1)
                if cell.doubtful
            ]
        )

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        return msgspec.convert(plain, cls)


def _row_name(table: Table, index: int) -> str:
    if not table.sources:
        return f"row {index + 1}"
    file, page, row = table.sources[index]
    return f"{file}, page {page + 1}, row {row + 1}"
