"""A part of a page, cut out upright in the frame of the reference."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from charrec.arrays import Floats, Grey


class Area(NamedTuple):
    """A rectangle whose sides need not be whole pixels."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def window(self) -> tuple[slice, slice]:
        """Its rows and columns in a picture."""
        left, top, right, bottom = (max(0, round(side)) for side in self)
        return slice(top, bottom), slice(left, right)

    def scaled(self, factor: float) -> "Area":
        return Area(*(side * factor for side in self))

    def grown(self, x: float, y: float) -> "Area":
        return Area(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def gaps(self, other: "Area") -> tuple[float, float]:
        """Across and down. Each is negative where the two overlap in that direction."""
        return (
            max(self.left - other.right, other.left - self.right),
            max(self.top - other.bottom, other.top - self.bottom),
        )

    def corners(self, matrix: Floats) -> Floats:
        """After a perspective transform, clockwise from the top left."""
        left, top, right, bottom = self
        corners = np.array([[[left, top], [right, top], [right, bottom], [left, bottom]]], float)
        moved = np.nan_to_num(cv2.perspectiveTransform(corners, matrix)[0])
        return np.asarray(moved.clip(-1e6, 1e6))

    def moved(self, matrix: Floats) -> "Area":
        corners = self.corners(matrix)
        return Area(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    @classmethod
    def around(cls, areas: Sequence[Sequence[float]]) -> Self:
        lefts, tops, rights, bottoms = zip(*areas, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


class Patch(NamedTuple):
    area: Area
    """In pixels of the reference."""
    zoom: float
    """Its pixels to one of the reference's."""

    @property
    def to_reference(self) -> Floats:
        step = 1 / self.zoom
        return np.array([[step, 0, self.area.left], [0, step, self.area.top], [0, 0, 1]])

    def inward(self, area: Area) -> Area:
        """From the reference's pixels to its own."""
        x, y = self.area[:2]
        return Area(area.left - x, area.top - y, area.right - x, area.bottom - y).scaled(self.zoom)

    def outward(self, area: Area) -> Area:
        x, y = self.area[:2]
        left, top, right, bottom = area.scaled(1 / self.zoom)
        return Area(left + x, top + y, right + x, bottom + y)

    def cut(self, grey: Grey, to_picture: Floats, interpolation: int = cv2.INTER_CUBIC) -> Grey:
        """`to_picture` leads from pixels of the reference to those of `grey`."""
        size = [max(1, round(side * self.zoom)) for side in (self.area.width, self.area.height)]
        flags = interpolation | cv2.WARP_INVERSE_MAP
        matrix = to_picture @ self.to_reference
        return np.asarray(
            cv2.warpPerspective(grey, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        )


def zoom_at(area: Area, to_page: Floats) -> float:
    """The page's pixels to one of the reference's."""
    corners = area.corners(to_page)
    return float(np.linalg.norm(corners[3] - corners[0])) / area.height


def overhang(area: Area, to_page: Floats, grey: Grey) -> Floats:
    """How far each corner lies off the picture, across and down, in its pixels."""
    corners = area.corners(to_page)
    return np.asarray(np.maximum(-corners, corners - grey.shape[::-1]))
