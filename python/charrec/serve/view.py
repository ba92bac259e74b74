"""A page as the browser's script lays it out: a flat list of its words, cells or fields."""

from typing import Any

from charrec.document.element import Element
from charrec.document.fields import Fields
from charrec.document.page import Content
from charrec.document.text import Reading
from charrec.serve.saved import Kind, SavedPage


def view_of(saved: SavedPage) -> dict[str, Any]:
    kind, places = _layout(saved.page.content)
    return {
        "origin": saved.origin,
        "kind": kind,
        "size": saved.size,
        "notes": saved.page.notes,
        "revision": saved.revision,
        "items": [
            {**_value(element), "box": saved.pixel_box(element), **place}
            for element, place in zip(saved.page.elements, places, strict=True)
        ],
    }


def _value(element: Element) -> dict[str, Any]:
    """Its doubt is as it was read, so that undoing a check shows that again."""
    read = element.as_read or element
    return {
        "text": element.text,
        "checked": element.checked,
        "confidence": read.confidence,
        "doubtful": read.doubtful,
        "alternatives": [text for text, _ in element.alternatives],
    }


def _layout(content: Content) -> tuple[Kind, list[dict[str, Any]]]:
    """Where each element is shown. A block is one table, or else the whole page."""
    if isinstance(content, Reading):
        return "lines", [{"block": 0, "row": word.line} for word in content.elements]
    if isinstance(content, Fields):
        rows = enumerate(content.rows)
        return "form", [
            {"block": 0, "row": y, "name": name} for y, (name, row) in rows for _ in row
        ]
    return "table", [
        {"block": block, "row": y}
        for block, table in enumerate(content.tables)
        for y, row in enumerate(table.rows)
        for _ in row
    ]
