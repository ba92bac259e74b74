"""The border between two cells: does it part them, are they merged, or is it crossed?"""

import numpy as np

from charrec.arrays import Flags, Floats
from charrec.layout.tables.geometry.glyphs import STARTS_PHRASE, STARTS_WORD
from charrec.layout.tables.geometry.judges import squashed
from charrec.layout.tables.geometry.lanes import Lanes
from charrec.layout.tables.geometry.sheet import Sheet

PARTS, MERGED, CROSSED = range(3)
"""The classes of a border. One is crossed if the writing of one cell runs on into the other."""

Spans = dict[tuple[int, int], tuple[int, int]]


def border_features(sheet: Sheet, axis: int, places: Floats, edges: Floats) -> Floats:
    """By inner separator of an axis, and by lane. `places` includes the outer separators."""
    lanes, own = Lanes(sheet, axis, places, edges), np.arange(1, len(places) - 1)
    before, after = lanes.before(own, own - 1), lanes.after(own, own + 1)
    cover, depth, visible = sheet.rulings[axis].means(places, edges)
    both = before.is_filled & after.is_filled
    gaps = np.where(both, squashed(before.near + after.near), 0)
    joins = [both & (after.nearest[..., trait] == 0) for trait in (STARTS_WORD, STARTS_PHRASE)]
    lane, beside = np.arange(len(edges) - 1), np.pad(cover[1:-1], [(0, 0), (1, 1)], "reflect")
    local = [cover[1:-1], visible[1:-1], before.is_filled, after.is_filled, both, gaps, *joins]
    planes = [
        *local,
        *(one.mean(axis=1, keepdims=True) for one in local),
        *(one.sum(axis=0) / max(len(own), 1) for one in local),
        np.sqrt(depth[1:-1].mean(axis=1, keepdims=True)),
        cover[:-2],
        cover[2:],
        beside[:, :-2],
        beside[:, 2:],
        *(squashed(one) for side in (before, after) for one in (side.near, side.far)),
        *map(squashed, (lane, lane[::-1], own[:, None], own[::-1, None], np.diff(edges))),
        axis,
    ]
    return np.dstack([np.stack(np.broadcast_arrays(*planes), -1), before.nearest, after.nearest])


def enclosed(beside: Floats, below: Floats) -> Floats:
    """For each cell, the probability of its least sure border, given those of their classes."""
    across, down = (one[..., [PARTS, MERGED]].max(axis=2) for one in (beside, below))
    across = np.pad(across, [(0, 0), (1, 1)], constant_values=1)
    down = np.pad(down, [(1, 1), (0, 0)], constant_values=1)
    return np.asarray(np.min([across[:, :-1], across[:, 1:], down[:-1], down[1:]], axis=0))


def spans_of(joins_right: Flags, joins_below: Flags) -> Spans:
    """The merged cells. A run in a row grows downwards while the same run is joined below it."""
    spans: Spans = {}
    growing: dict[tuple[int, int], int] = {}
    for row, joins in enumerate(joins_right):
        ends = np.flatnonzero(np.diff(np.pad(joins, 1))).reshape(-1, 2) + np.array([0, 1])
        is_single = ~np.pad(joins, (0, 1)) & ~np.pad(joins, (1, 0))
        runs = [
            *map(tuple, ends.tolist()),
            *((n, n + 1) for n in np.flatnonzero(is_single).tolist()),
        ]
        growing = {
            run: growing[run] if run in growing and joins_below[row - 1, slice(*run)].all() else row
            for run in runs
        }
        for (start, end), top in growing.items():
            spans[top, start] = row - top + 1, end - start
    return {place: size for place, size in spans.items() if size != (1, 1)}
