"""A page as the browser's script lays it out: a flat list of its words, cells or fields."""

from itertools import count
from typing import Any, NamedTuple

from charrec.document.element import Element
from charrec.document.fields import Fields
from charrec.document.page import Page
from charrec.document.table import Table
from charrec.document.text import Reading
from charrec.model.reader import UNKNOWN
from charrec.serve.saved import Kind, SavedPage


class Block(NamedTuple):
    """One table, the plain fields of a form, or all the lines of a text."""

    rows: list[list[int]]
    """The indices of its elements."""
    names: tuple[str, ...] = ()
    """What a form calls the columns of its table, or else its fields, of which each is a row."""
    table: Table | None = None


def view_of(saved: SavedPage) -> dict[str, Any]:
    return {
        "origin": saved.origin,
        "kind": kind_of(saved.page),
        "size": saved.size,
        "notes": [*saved.unplaced_notes(), *saved.page.notes],
        "revision": saved.revision,
        "items": [value_of(saved, element) for element in saved.page.elements],
        "blocks": [
            {
                "rows": rows,
                "names": names,
                "is_table": table is not None,
                "corners": [
                    [(x / saved.scale, y / saved.scale) for x, y in row]
                    for row in (table.corners if table else ())
                ],
            }
            for rows, names, table in blocks_of(saved.page)
        ],
    }


def kind_of(page: Page) -> Kind:
    if isinstance(page.content, Reading):
        return "lines"
    return "form" if isinstance(page.content, Fields) else "table"


def value_of(saved: SavedPage, element: Element) -> dict[str, Any]:
    """Its doubt is as it was read, so that undoing a check shows that again."""
    read, choices = element.as_read or element, saved.choices_of(element)
    others = dict.fromkeys(
        [*dict(element.alternatives), *(one for one in choices if one != read.text)]
    )
    return {
        "text": element.text,
        "checked": element.checked,
        "confidence": read.confidence,
        "doubtful": read.doubtful,
        "alternatives": [text for text in others if UNKNOWN not in text],
        "choices": choices,
        "box": saved.pixel_box(element),
    }


def blocks_of(page: Page) -> list[Block]:
    if isinstance(page.content, Reading):
        words, lines = page.content.elements, dict[int, list[int]]()
        for index in sorted(range(len(words)), key=lambda n: (words[n].line, words[n].box.left)):
            lines.setdefault(words[index].line, []).append(index)
        return [Block(list(lines.values()))]
    indices, plain, blocks = count(), dict[str, list[int]](), []
    for name, one in page.fields.items() or [("", table) for table in page.tables]:
        if not isinstance(one, Table):
            plain[name] = [next(indices)]
        elif one.rows:
            blocks.append(Block([[next(indices) for _ in row] for row in one.rows], one.names, one))
    return [Block(list(plain.values()), tuple(plain)), *blocks] if plain else blocks
