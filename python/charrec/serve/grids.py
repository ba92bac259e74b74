"""Changes the separators of a table, and reads its cells between the new ones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from charrec.arrays import Flags, Floats
from charrec.document.box import Box
from charrec.errors import DataError
from charrec.ocr.analysis import Analysis
from charrec.reading import Reader
from charrec.serve.carrying import SAME_BOX, overlaps
from charrec.serve.saved import Corners, SavedPage
from charrec.serve.workspace import StaleError

# OpenCV takes a tenth of a second to load, so `layout.tables` is imported where it is used.
if TYPE_CHECKING:
    from charrec.layout.tables import TableValues
    from charrec.layout.tables.geometry import CellGrid

# In pixels of the picture: no row or column is narrower.
_NARROWEST = 4


class Request(Struct):
    """What a user does to one separator."""

    action: Literal["add", "move", "delete"]
    is_vertical: bool
    index: int = 0
    """Of the one that is moved or deleted."""
    point: tuple[float, float] = (0, 0)
    """Through which it is to run, in pixels of the picture."""


class Edit(NamedTuple):
    """The same change for any table that has as many separators, however it lies."""

    is_vertical: bool
    separators: int
    """How many there are before the change."""
    places: list[float]
    """Of the new separators, as indices of the old: 0.5 lies halfway between the first two."""


def edit_for(saved: SavedPage, block: int, request: Request) -> Edit:
    from charrec.layout.tables.rectifier import Rectifier

    rectifier = Rectifier(_corners(saved, block) / saved.scale)
    old = rectifier.xs if request.is_vertical else rectifier.ys
    new = old.tolist()
    if request.action != "add":
        if not 0 <= request.index < len(new):
            raise StaleError("the table has no such separator")
        del new[request.index]
    if request.action != "delete":
        width, height = saved.size
        point = np.clip([request.point], 0, [width, height])
        new.append(place := rectifier.from_page(point)[0, 0 if request.is_vertical else 1])
        if np.abs(np.subtract(new[:-1], place)).min() < _NARROWEST:
            raise DataError("there is a separator there already")
    if len(new) < 2:
        raise DataError("a table needs at least one row and one column")
    before = np.searchsorted(old[1:-1], new := sorted(new))
    places = before + (new - old[before]) / np.diff(old)[before]
    return Edit(request.is_vertical, len(old), places.tolist())


def edited(saved: SavedPage, block: int, edit: Edit) -> tuple[Corners, ...]:
    """The grids of all the tables of a page, with the change to one."""
    axis, corners = int(edit.is_vertical), _corners(saved, block)
    if corners.shape[axis] != edit.separators:
        raise StaleError("its grid was changed meanwhile, so it stays as it is")
    old, places = corners.swapaxes(0, axis), np.array(edit.places)
    before = places.astype(int).clip(0, edit.separators - 2)
    new = old[before] + (places - before)[:, None, None] * (old[before + 1] - old[before])
    grids = [table.corners for table in saved.page.tables]
    grids[block] = new.swapaxes(0, axis).tolist()
    return tuple(grids)


def read_between(
    reader: Reader, analysis: Analysis, grids: Sequence[Corners]
) -> list["TableValues"]:
    """The tables of a page that have these grids, in pixels of its picture."""
    from charrec.layout.tables import values_of_grids
    from charrec.layout.tables.geometry import find_grids

    rows = [reader.tokens(row, 1) for row in analysis.rows]
    if analysis.turned or not (found := find_grids(analysis, rows)):
        raise DataError("no table is found on it now, so it stays as it is")
    own = [_grid(np.array(corners) / analysis.page.scale, found) for corners in grids]
    return values_of_grids(reader, analysis, rows, own)


def _corners(saved: SavedPage, block: int) -> Floats:
    if not 0 <= block < len(saved.page.tables):
        raise DataError("only a page that was read as a table has a grid to mend")
    return np.array(saved.page.tables[block].corners, float)


def _grid(corners: Floats, found: Sequence["CellGrid"]) -> "CellGrid":
    """The user vouches for the columns. A cell that was found too keeps its span, and whatever
    doubt it has beyond the rest of its column."""
    middle = corners.mean(axis=(0, 1))
    near = min(found, key=lambda grid: np.hypot(*grid.corners.mean(axis=(0, 1)) - middle))
    intact, boxes = np.ones(np.subtract(corners.shape[:2], 1)), _boxes(near.corners)
    usual, twins = np.median(near.intact, axis=0), {}
    own = np.divide(near.intact, usual, out=np.ones(near.intact.shape), where=near.intact < usual)
    for place, box in zip(np.ndindex(intact.shape), _boxes(corners), strict=True):
        shares = overlaps(Box.scaled(box, 1), boxes)[0]
        if shares.max() >= SAME_BOX:
            twin = divmod(int(shares.argmax()), near.intact.shape[1])
            twins[twin], intact[place] = place, own[twin]
    spans = {
        twins[y, x]: span
        for (y, x), span in near.spans.items()
        if all((y + down, x + across) in twins for down, across in np.ndindex(span))
    }
    horizontal, vertical = (_are_ruled(corners, near, axis) for axis in (0, 1))
    return near._replace(
        corners=corners, spans=spans, intact=intact, is_ruled=(horizontal, vertical)
    )


def _boxes(corners: Floats) -> Floats:
    """(cells, 4), row by row."""
    quads = np.array([corners[:-1, :-1], corners[:-1, 1:], corners[1:, :-1], corners[1:, 1:]])
    return np.concatenate([quads.min(axis=0), quads.max(axis=0)], axis=2).reshape(-1, 4)


def _are_ruled(corners: Floats, found: "CellGrid", axis: int) -> Flags:
    """A separator that was not found is taken to be like most of those that were."""
    own, theirs = (one[..., 1 - axis].mean(axis=1 - axis) for one in (corners, found.corners))
    distances, is_ruled = np.abs(own[:, None] - theirs), found.is_ruled[axis]
    is_found = distances.min(axis=1) < found.text_height / 2
    is_usual = is_ruled.mean() > 1 / 2
    return np.asarray(np.where(is_found, is_ruled[distances.argmin(axis=1)], is_usual))
