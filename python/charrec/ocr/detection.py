"""The first stage: where the lines of text lie, how high they are, and which way is up."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from charrec import _core
from charrec.arrays import Singles
from charrec.network.conv import Forward

Part = tuple[int, int, int, int]

# From this level up, everything is looked at: text 8 pixels high is still a smudge there.
_FIRST_WHOLE_LEVEL = 2
# So is a level of up to this many pixels, which takes a few milliseconds.
_SMALL_LEVEL = 100_000
# A part is cut into tiles of at most this side, in pixels.
_TILE = 768
# The detector sees this many pixels around a tile too.
_MARGIN = 32
# More tiles at once would only take more memory.
_TILES_AT_ONCE = 8


class TextLine(NamedTuple):
    """In pixels of the page."""

    centre: Sequence[Sequence[float]]
    """Points from left to right, half way up the capitals."""
    height: float
    """Of capitals and digits."""
    light: bool = False
    """Whether the ink is lighter than its ground."""
    stretch: float = 1.0
    """Widens the strip that is cut along it."""
    strength: float = 0.0
    """The detector's logit that this is text."""

    def for_core(self) -> dict[str, Any]:
        return self._asdict()

    def bounds(self) -> Singles:
        """Left, top, right and bottom of the band that the capitals fill."""
        centre, reach = np.array(self.centre), np.array([0, self.height / 2])
        return np.hstack([centre.min(axis=0) - reach, centre.max(axis=0) + reach], dtype=np.float32)


class Region(NamedTuple):
    maps: Singles
    """The detector's outputs for each cell of 4 by 4 pixels."""
    corner: tuple[int, int]
    """In pixels of the level."""
    level: int
    """The page is halved so many times; -1 is twice its size."""


def detect(detector: Forward, pyramid: _core.Pyramid) -> list[Region]:
    """From coarse to fine. A fine level is looked at only where the last one saw smaller text."""
    sizes = _sizes(pyramid)
    regions: list[Region] = []
    coarser: list[Region] = []
    for level in sorted(sizes, reverse=True):
        width, height = sizes[level]
        is_whole = (
            level >= _FIRST_WHOLE_LEVEL
            or (level >= 0 and width * height <= _SMALL_LEVEL)
            or not regions
        )
        parts = [(0, 0, width, height)] if is_whole else _core.finer_parts(coarser)
        coarser = scan(detector, pyramid, level, parts)
        regions += coarser
    return regions


def find_lines(regions: list[Region]) -> list[TextLine]:
    return [TextLine(**found) for found in _core.find_lines(regions)]


def turn_votes(regions: list[Region]) -> Singles:
    """For 0, 90, 180 and 270 degrees anticlockwise, how much text that turn would set upright."""
    return np.asarray(np.array(_core.turn_votes(regions), np.float32).reshape(-1, 4).sum(axis=0))


def scan(detector: Forward, pyramid: _core.Pyramid, level: int, parts: list[Part]) -> list[Region]:
    """The maps of some parts of one level, as far as they lie within it."""
    width, height = _sizes(pyramid)[level]
    parts = [(x, y, min(right, width), min(bottom, height)) for x, y, right, bottom in parts]
    parts = [part for part in parts if part[0] < part[2] and part[1] < part[3]]
    tiles = [(number, *tile) for number, part in enumerate(parts) for tile in _tiles(part)]
    maps: dict[int, Singles] = {}
    for start in range(0, len(tiles), _TILES_AT_ONCE):
        some = tiles[start : start + _TILES_AT_ONCE]
        outputs = detector([pyramid.tile(level, seen) for _, seen, _ in some])
        for (number, seen, kept), output in zip(some, outputs, strict=True):
            if number not in maps:
                rows, columns = _cells(parts[number], parts[number])
                maps[number] = np.empty((rows.stop, columns.stop, output.shape[2]), np.float32)
            maps[number][_cells(kept, parts[number])] = output[_cells(kept, seen)]
    return [Region(maps[number], part[:2], level) for number, part in enumerate(parts)]


def _sizes(pyramid: _core.Pyramid) -> dict[int, tuple[int, int]]:
    sizes = dict(enumerate(pyramid.sizes()))
    return sizes | {-1: (2 * sizes[0][0], 2 * sizes[0][1])}


def _tiles(part: Part) -> list[tuple[Part, Part]]:
    """What the detector sees, and the middle of that, whose outputs are kept."""
    left, top, right, bottom = part
    corners = product(range(left, right, _TILE), range(top, bottom, _TILE))
    kept = [(x, y, min(x + _TILE, right), min(y + _TILE, bottom)) for x, y in corners]
    seen = [
        (
            max(a - _MARGIN, left),
            max(b - _MARGIN, top),
            min(c + _MARGIN, right),
            min(d + _MARGIN, bottom),
        )
        for a, b, c, d in kept
    ]
    return list(zip(seen, kept, strict=True))


def _cells(inner: Part, outer: Part) -> tuple[slice, slice]:
    left, top, right, bottom = (-((outer[n % 2] - inner[n]) // _core.CELL) for n in range(4))
    return slice(top, bottom), slice(left, right)
