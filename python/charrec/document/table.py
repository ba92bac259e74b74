"""A table that was read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec

from charrec.document.box import Box
from charrec.document.cell import Cell

if TYPE_CHECKING:
    import polars as pl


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
    """How many of the first rows name the columns, where stacking has shown that."""

    @property
    def box(self) -> Box:
        return Box.around(cell.box for row in self.rows for cell in row)

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]

    def to_frame(self, header: bool = False) -> "pl.DataFrame":
        """Columns of text, named column_1 and so on or, with `header`, by the first row."""
        # polars takes a tenth of a second to load.
        import polars as pl

        from charrec.data.tables.table import distinct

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
