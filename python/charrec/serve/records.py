"""A page as it is checked and saved: its words, cells or fields, each with its correction."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from charrec.reading import Box, Cell
from charrec.reading.jobs import Report

Kind = Literal["lines", "table", "form"]
_ALTERNATIVES = 4
# Marks a fingerprint from version 1 of the folder, which hashed a file's name after its content.
NAMED_FINGERPRINT = "named:"


class Settings(Struct, frozen=True):
    """How to read. What is empty has its default."""

    kind: Kind = "lines"
    model: str = ""
    alphabet: str = ""
    pattern: str = ""
    form: str = ""


class Origin(Struct, frozen=True):
    """Where a page came from."""

    name: str
    page: int
    pages: int
    """Of its file."""
    fingerprint: str
    """The SHA-256 of its file."""
    position: int
    """Of its file in the batch."""
    path: str = ""
    """Of its file, with links followed. An upload has none."""
    pixels: str = ""
    """The SHA-256 of the page as it was decoded."""

    @property
    def title(self) -> str:
        return f"{self.name}, page {self.page + 1}" if self.pages > 1 else self.name

    @property
    def order(self) -> tuple[int, int]:
        return self.position, self.page


class Item(Struct):
    read: str
    text: str
    """As corrected."""
    confidence: float
    doubtful: bool
    box: Box
    """In pixels of the saved picture."""
    block: int
    row: float
    name: str = ""
    """Of a field."""
    alternatives: Sequence[str] = ()
    checked: bool = False
    is_added: bool = False

    @property
    def is_open(self) -> bool:
        return self.doubtful and not self.checked

    def as_cell(self) -> Cell:
        return Cell(self.text, 1.0 if self.checked else self.confidence, self.is_open, self.box)


class Record(Struct):
    origin: Origin
    kind: Kind
    size: tuple[int, int]
    notes: list[str]
    items: list[Item]
    revision: int = 0
    """Rises with each change to the items, so that a tab can tell that it is behind."""

    def blocks(self) -> list[list[list[Item]]]:
        """By table and row. A word that was added stands where its box lies."""
        ordered = sorted(
            self.items, key=lambda one: (one.block, one.row, one.box.left * (self.kind == "lines"))
        )
        return [
            [list(row) for _, row in groupby(block, lambda one: one.row)]
            for _, block in groupby(ordered, lambda one: one.block)
        ]

    def row_for(self, box: Box) -> float:
        """The line that a new box lies on, or a place between two."""
        middle = (box.top + box.bottom) / 2
        beside = [one for one in self.items if one.box.top < middle < one.box.bottom]
        if beside:
            return min(beside, key=lambda one: abs(one.box.left - box.left)).row
        above = max((one.row for one in self.items if one.box.bottom <= middle), default=-1)
        return (
            above + min((one.row for one in self.items if one.row > above), default=above + 2)
        ) / 2


def items_of(report: Report, kind: Kind, names: Sequence[str], scale: float) -> list[Item]:
    """`names` are those of a form's fields, and `scale` the units of a box to one pixel."""
    return [
        item_of(cell, block, row, scale, names[row] if kind == "form" else "")
        for block, row, cell in _cells(report, kind)
    ]


def item_of(cell: Cell, block: int, row: float, scale: float = 1, name: str = "") -> Item:
    others = [text for text, _ in cell.alternatives]
    box = Box.scaled(cell.box, 1 / scale)
    return Item(
        cell.text,
        cell.text,
        cell.confidence,
        cell.doubtful,
        box,
        block,
        row,
        name,
        others[:_ALTERNATIVES],
    )


def _cells(report: Report, kind: Kind) -> Iterator[tuple[int, int, Cell]]:
    if kind == "table":
        for block, rows in enumerate(report.blocks):
            for row, cells in enumerate(rows):
                yield from ((block, row, cell) for cell in cells if isinstance(cell, Cell))
        return
    for row, cell in enumerate(report.cells):
        yield 0, row if kind == "form" else cell.characters[0].line, cell
