"""Parts of a Document, made without reading anything."""

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.element import Character
from charrec.document.fields import Fields
from charrec.document.page import Page
from charrec.document.table import Table, Tables
from charrec.document.text import Reading, Word

WIDTH, HEIGHT = 100, 40


def box_at(row, column):
    return Box(WIDTH * column, HEIGHT * row, WIDTH * (column + 1), HEIGHT * (row + 1))


def cell(text, row=0, column=0):
    """A question mark at its end makes it doubtful; it may then be its reverse. _ is empty."""
    plain, box = text.removesuffix("?").replace("_", ""), box_at(row, column)
    if text.endswith("?"):
        return Cell(plain, 0.5, True, box, (), ((plain[::-1], 0.25),))
    return Cell(plain, 0.99, False, box)


def table(text):
    """| parts its rows, and a space its cells."""
    rows = [
        [cell(one, y, x) for x, one in enumerate(row.split())]
        for y, row in enumerate(text.split("|"))
    ]
    corners = [
        [(float(WIDTH * x), float(HEIGHT * y)) for x in range(len(rows[0]) + 1)]
        for y in range(len(rows) + 1)
    ]
    return Table(rows, corners)


def table_page(file, *texts):
    tables = Tables(tuple(map(table, texts)))
    return Page(file, 0, tables, tuple(tables.page_notes()))


def form_page(file, **texts):
    return Page(file, 0, Fields((name, cell(text)) for name, text in texts.items()))


def text_page(file, text):
    words = (
        Word.of(
            [Character(c, one.confidence, one.doubtful, one.box, y, x) for c in one.text],
            one.confidence,
            one.doubtful,
            one.alternatives,
        )
        for y, line in enumerate(text.split("|"))
        for x, one in enumerate(cell(word, y, x) for x, word in enumerate(line.split()))
    )
    return Page(file, 0, Reading(tuple(words)))
