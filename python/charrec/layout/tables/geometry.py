"""Where the tables of a page lie, and the borders of their cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats
from charrec.layout.tables import grids
from charrec.layout.tables.rules import find_ruling
from charrec.layout.tables.text import Placed, Text
from charrec.ocr.analysis import Analysis
from charrec.ocr.tokens import Token, in_words


class CellGrid(NamedTuple):
    corners: Floats
    """(rows + 1, columns + 1, 2), in pixels of the page's picture."""
    spans: Mapping[tuple[int, int], tuple[int, int]]
    """For the first place of each merged cell, its rows and columns."""
    intact: Floats
    """(rows, columns): the probability that a cell has its right borders, row and column."""
    is_ruled: tuple[Flags, Flags]
    """For each horizontal and each vertical separator, whether a rule is drawn there."""
    text_height: float
    is_light: bool
    """Whether the ink is lighter than its ground."""


def find_grids(
    analysis: Analysis, rows: Sequence[Sequence[Token]], columns: Sequence[float] | None = None
) -> list[CellGrid]:
    """From the top of the page. `rows` holds the tokens of `analysis.rows`, at a scale of 1.

    `columns` is a series' vote: where the vertical separators lie, the outer two included, from
    0 to 1 across the table.
    """
    characters = [
        Placed(token.text, line, group, token)
        for line, row in enumerate(rows)
        for group, word in enumerate(in_words(row))
        for token in word
    ]
    if not characters:
        return []
    texts = [text for row in analysis.rows for text in row]
    boxes = np.array([token.box for row in rows for token in row], float)
    lengths = [len(text) for text in texts]
    height = float(np.median(np.repeat([text.line.height for text in texts], lengths)))
    runs = np.array([np.subtract(text.line.centre[-1], text.line.centre[0]) for text in texts])
    slope = float(np.median(np.repeat(runs[:, 1] / runs[:, 0], np.square(np.minimum(lengths, 12)))))
    is_light = bool(np.average([text.line.light for text in texts], weights=lengths) > 0.5)
    grey = np.asarray(analysis.page.picture.convert("L"))
    ruling = find_ruling(~grey if is_light else grey, boxes, height, slope)
    text = Text.levelled(characters, boxes, ruling.levelling, height)
    return [
        CellGrid(
            ruling.levelling.on_page(grid.corners()),
            {},
            np.ones((len(grid.level) - 1, len(grid.upright) - 1)),
            (
                np.array([rule.depth > 0 for rule in grid.level]),
                np.array([rule.depth > 0 for rule in grid.upright]),
            ),
            height,
            is_light,
        )
        for grid in grids.find_grids(ruling.level, ruling.upright, text)
    ]
