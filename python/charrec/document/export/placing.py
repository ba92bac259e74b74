"""The words of a page with their places, whether it was read as text, as tables or as a form."""

from collections.abc import Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from charrec.document.box import Box
from charrec.document.element import Character, Element
from charrec.document.page import Page
from charrec.document.table import Table
from charrec.document.text import Reading
from charrec.errors import DataError
from charrec.text import printable

# Letters that reach below the baseline.
_DESCENDERS = "gjpqyQJçşąęýÿµþ"


class PlacedWord(NamedTuple):
    text: str
    """Control characters are spelled out."""
    box: Box
    confidence: float
    baseline: float | None
    """If its letters or digits show where that is."""


def placed_lines(page: Page) -> list[list[PlacedWord]]:
    """Corrections included. Each row of a table is a line, and so is each field."""
    rows: list[Sequence[Element]]
    if isinstance(page.content, Reading):
        rows = [line.words for line in page.content.by_line()]
    else:
        rows = [row for table in page.tables for row in table.rows]
        for field in page.fields.values():
            rows += field.rows if isinstance(field, Table) else [[field]]
    return [line for row in rows if (line := [word for one in row for word in _words(one)])]


def size_of(page: Page) -> tuple[int, int]:
    if page.size is None:
        raise DataError(f"charrec 0.2 did not save the size of {page.title}; read it again")
    return page.size


def _words(element: Element) -> list[PlacedWord]:
    texts = list(map(printable, element.text.split()))
    groups = [list(own) for _, own in groupby(element.characters, lambda one: one.group)]
    if len(groups) == len(texts):
        places = [(Box.around(one.box for one in own), _baseline(own)) for own in groups]
    else:
        whole = Box.around([one.box for one in element.characters] or [element.box])
        places = [(box, _baseline(element.characters)) for box in _shared_out(whole, texts)]
    return [
        PlacedWord(text, box, element.confidence, baseline)
        for text, (box, baseline) in zip(texts, places, strict=True)
    ]


def _baseline(characters: Sequence[Character]) -> float | None:
    standing = [one for one in characters if one.text.isalnum() and one.text not in _DESCENDERS]
    return median(one.box.bottom for one in standing) if standing else None


def _shared_out(box: Box, texts: Sequence[str]) -> list[Box]:
    """By the number of their characters."""
    pitch, start, boxes = (box.right - box.left) / max(1, len(" ".join(texts))), 0, []
    for text in texts:
        left, right = (box.left + round(pitch * place) for place in (start, start + len(text)))
        boxes.append(box._replace(left=left, right=right))
        start += len(text) + 1
    return boxes
