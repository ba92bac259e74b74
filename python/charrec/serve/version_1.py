"""Converts the pages that charrec 0.2 saved. It kept no characters, and no corners of tables."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, groupby
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from charrec import files
from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.element import E
from charrec.document.fields import NOT_THIS_FORM, Fields
from charrec.document.page import Content, Page
from charrec.document.table import Table, Tables
from charrec.document.text import Reading, Word, insert_word, numbered
from charrec.errors import naming, parsing
from charrec.serve.saved import NAMED_FINGERPRINT, Kind, Origin, SavedPage


class _Item(Struct):
    read: str
    text: str
    confidence: float
    doubtful: bool
    box: Box
    block: int
    row: float
    """A word that was added between two lines has a fraction."""
    name: str
    alternatives: list[str]
    checked: bool
    is_added: bool

    def element(self, kind: type[E], **others: Any) -> E:
        """Its alternatives had no probabilities, and get 0."""
        alternatives = tuple((text, 0.0) for text in self.alternatives)
        read = self.read if self.checked else self.text
        element = kind(read, self.confidence, self.doubtful, self.box, (), alternatives, **others)
        return element.corrected(self.text) if self.checked else element


class _Page(Struct):
    name: str
    page: int
    pages: int
    fingerprint: str
    kind: Kind
    size: tuple[int, int]
    notes: tuple[str, ...]
    items: list[_Item]


def upgrade_page(number: int, path: Path) -> None:
    """Each element keeps its index, which names its image among the corrections."""
    with naming(path), parsing("a saved page", msgspec.DecodeError):
        plain = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if "origin" in plain:
            return
        old = msgspec.convert(plain, _Page)
    origin = Origin(old.name, old.page, old.pages, NAMED_FINGERPRINT + old.fingerprint, number)
    page = Page(old.name, old.page, _content(old), old.notes, old.pages, old.size)
    files.write(path, SavedPage(origin, page, old.size).encode())


def _content(old: _Page) -> Content:
    if old.kind == "form":
        cells = ((item.name, item.element(Cell)) for item in old.items)
        return Fields(cells, NOT_THIS_FORM not in old.notes)
    if old.kind == "table":
        blocks = groupby(old.items, lambda item: item.block)
        return Tables(tuple(_table(list(items)) for _, items in blocks))
    lines, numbers = defaultdict[float, list[Word]](list), count(1)
    for item in old.items:
        if item.is_added:
            insert_word(lines[item.row], item.element(Word, added=next(numbers)))
        else:
            lines[item.row].append(item.element(Word))
    return Reading(numbered(lines[row] for row in sorted(lines)))


def _table(items: Sequence[_Item]) -> Table:
    """Its corners are taken from the boxes of its cells."""
    by_row = groupby(items, lambda item: item.row)
    rows = [[item.element(Cell) for item in row] for _, row in by_row]

    def border(row: Sequence[Cell], side: str) -> list[tuple[float, float]]:
        points = [(cell.box.left, getattr(cell.box, side)) for cell in row]
        return [*points, (row[-1].box.right, points[-1][1])]

    return Table(rows, [*(border(row, "top") for row in rows), border(rows[-1], "bottom")])
