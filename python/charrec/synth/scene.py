"""A page in the making, and the truth about what is written on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Singles
from charrec.synth.lettering import Lettering

# Indices into (left, top, right, bottom) that give the corners, clockwise from the top left.
_CORNERS = [[0, 1], [2, 1], [2, 3], [0, 3]]


def projected(matrix: Floats, points: Singles) -> Singles:
    """The points after the homography `matrix`."""
    homogeneous = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(homogeneous[..., :2] / homogeneous[..., 2:], np.float32)


@dataclass(frozen=True)
class TrueLine:
    """The ground truth of one line of text, in the pixels of its page."""

    text: str
    corners: Singles
    """(characters, 4, 2), clockwise from the top left; NaN for a space, or if not known."""
    ends: Singles
    """The left and right end of the ink, half way up the capitals."""
    height: float
    """Of the capitals."""
    light: bool
    """Whether the ink is lighter than its background."""

    def transformed(self, matrix: Floats) -> Self:
        """The line after the homography `matrix`."""
        moved = partial(projected, matrix)
        middle, ends = self.ends.mean(axis=0), moved(self.ends)
        (right, down), rise = (
            ends[1] - ends[0],
            np.diff(moved(middle + np.outer([0, 1], self.axes[1])), axis=0)[0],
        )
        scale = abs(right * rise[1] - down * rise[0]) / math.hypot(right, down)
        return replace(self, corners=moved(self.corners), ends=ends, height=self.height * scale)

    @property
    def axes(self) -> Floats:
        """Unit vectors along the line and down across it."""
        right, down = (self.ends[1] - self.ends[0]).tolist()
        return np.array([[right, down], [-down, right]], np.float64) / math.hypot(right, down)

    def boxes(self) -> Floats:
        """Left, top, right and bottom of each character, along the axes from the left end."""
        local = (self.corners - self.ends[0]) @ self.axes.T
        return np.hstack([local.min(axis=1), local.max(axis=1)])


def joined(parts: Sequence[TrueLine], separator: str = " ") -> TrueLine:
    """The pieces of one row, from left to right."""
    gap = np.full((len(separator), 4, 2), np.nan, np.float32)
    corners = np.concatenate([one for part in parts for one in (gap, part.corners)][1:])
    ends = np.array([parts[0].ends[0], parts[-1].ends[1]], np.float32)
    ends[:, 1] = np.mean([part.ends[:, 1] for part in parts])
    height = float(np.mean([part.height for part in parts]))
    return TrueLine(
        separator.join(part.text for part in parts), corners, ends, height, parts[0].light
    )


class TrueCell(NamedTuple):
    """A cell of a table, or the box of a field."""

    corners: Singles
    """(4, 2), clockwise from the top left."""
    line: TrueLine | None
    """None if it is empty."""

    def transformed(self, matrix: Floats) -> "TrueCell":
        return TrueCell(
            projected(matrix, self.corners), self.line and self.line.transformed(matrix)
        )


class Page(NamedTuple):
    """A finished image with its ground truth."""

    pixels: Grey
    lines: list[TrueLine]
    cells: Sequence[TrueCell] = ()


class Scene:
    """Grey levels from 0 to 1, before any camera."""

    def __init__(self, width: float, height: float, paper: float, ink: float) -> None:
        self.width, self.height = max(8, round(width)), max(8, round(height))
        self.pixels: Singles = np.full((self.height, self.width), paper, np.float32)
        self.paper, self.ink = paper, ink
        self.lines: list[TrueLine] = []
        self.cells: list[TrueCell] = []
        self.cover: Singles = np.zeros(self.pixels.shape, np.float32)
        """The ink of the text alone, from 0 to 1."""

    def seen_as(self, pixels: Grey) -> Page:
        return Page(pixels, self.lines, self.cells)

    def shade(self, strength: float) -> float:
        """A level between the paper, at 0, and the ink, at 1."""
        return self.paper + strength * (self.ink - self.paper)

    def paint(self, cover: Grey, left: int, top: int, level: float) -> None:
        _blend(self.pixels, cover, left, top, level)

    def fill(self, left: float, top: float, right: float, bottom: float, level: float) -> None:
        self.pixels[
            max(0, round(top)) : max(0, round(bottom)), max(0, round(left)) : max(0, round(right))
        ] = level

    def write(
        self, line: Lettering, left: float, middle: float, height: float, level: float | None = None
    ) -> TrueLine:
        """Paints a lettering. The caller adds the result to `lines`, alone or joined to others."""
        level, (rows, columns) = self.ink if level is None else level, line.ink.shape
        size = [max(1, round(side * height / line.height)) for side in (columns, rows)]
        scale = np.array([size[0] / columns, size[1] / rows], np.float32)
        corner = round(left), round(middle - line.middle * scale[1])
        behind = self.pixels[
            int(np.clip(middle, 0, self.height - 1)), int(np.clip(left, 0, self.width - 1)) :
        ][: size[0]]
        is_light = bool(level > np.median(behind))
        method = cv2.INTER_AREA if scale[1] < 1 else cv2.INTER_LINEAR
        cover = cv2.resize(line.ink, size, interpolation=method)
        # A stroke thinner than a pixel would otherwise fade away.
        cover = cv2.convertScaleAbs(cover, alpha=max(1, 230 / max(1, int(cover.max()))))
        self.paint(cover, *corner, level)
        _blend(self.cover, cover, *corner, 1)
        ends = np.array([[0, line.middle], [columns, line.middle]], np.float32) * scale + corner
        corners = (line.boxes[:, _CORNERS] * scale + corner).astype(np.float32)
        return TrueLine(line.text, corners, ends.astype(np.float32), height, is_light)


def _blend(pixels: Singles, cover: Grey, left: int, top: int, level: float) -> None:
    rows, columns = cover.shape
    part = pixels[max(top, 0) : max(top + rows, 0), max(left, 0) : max(left + columns, 0)]
    cover = cover[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]]
    part += cover * ((level - part) * np.float32(1 / 255))
