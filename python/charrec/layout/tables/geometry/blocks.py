"""The stretches of a page that hold tables, each with its columns."""

from typing import NamedTuple

import numpy as np

from charrec.layout.tables.geometry.extents import INSIDE, Slices
from charrec.layout.tables.geometry.judges import Judges
from charrec.layout.tables.geometry.selection import Choice
from charrec.layout.tables.geometry.separators import Separators
from charrec.layout.tables.geometry.sheet import Sheet

ROW_REACH = 4
"""In heights of the text: once its columns are known, a table may gain rows this far away."""


class Block(NamedTuple):
    """One table, or several side by side."""

    top: float
    bottom: float
    separators: Separators
    columns: Choice


def blocks_of(sheet: Sheet, judges: Judges) -> list[Block]:
    """From the top. The judge of slices knows no columns, so they may join its runs or part one."""

    def block(top: float, bottom: float) -> Block:
        separators = Separators.of_columns(sheet.within(1, top, bottom))
        return Block(top, bottom, separators, separators.chosen(judges.columns))

    slices, blocks = Slices(sheet), list[Block]()
    for run in slices.runs(judges.slices.predict(slices.features())[:, INSIDE].astype(float)):
        own = block(*run)
        if blocks and _continues(sheet, blocks[-1], own):
            own = block(blocks.pop().top, own.bottom)
        frames = _frames(sheet, own)
        parts = [block(*frame) for frame in frames] if len(frames) > 1 else [own]
        blocks += [part for part in parts if len(part.columns.kept) > 1]
    return blocks


def _continues(sheet: Sheet, above: Block, below: Block) -> bool:
    """Whether the same columns go on, as after the heading of a section, with no rule between."""
    old, new = above.columns.kept, below.columns.kept
    if below.top - above.bottom > ROW_REACH or len(old) != len(new):
        return False
    between = np.arange(above.bottom, below.top + 1 / 2, 1 / 2)
    is_closed = sheet.rulings[1].is_drawn(between, old[0], old[-1]).any()
    return bool((old[:-1] < new[1:]).all() and (new[:-1] < old[1:]).all() and not is_closed)


def _frames(sheet: Sheet, block: Block) -> list[tuple[float, float]]:
    """If all its columns are ruled and framed: the stretches with text between which all stop."""
    ruling, places = sheet.rulings[0], block.columns.kept
    if len(places) <= 2 or not ruling.is_drawn(places, block.top, block.bottom).all():
        return []
    edges = np.append(np.arange(block.top, block.bottom), block.bottom)
    is_ruled = ruling.means(places, edges)[0].any(axis=0)
    ends = edges[np.flatnonzero(np.diff(np.pad(is_ruled, 1)))].reshape(-1, 2)
    return [(top, bottom) for top, bottom in ends if sheet.contains(1, top, bottom).any()]
