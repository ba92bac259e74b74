"""Coordinates in which a table's separators are straight, however it is turned or curled."""

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Indices, Singles

# Each step towards a point's rectified place leaves under a third of the error.
_STEPS = 8


class Rectifier:
    """Rectified points start at the table's top left corner. Their unit is about a pixel."""

    def __init__(self, corners: Floats) -> None:
        self._corners = corners
        self.xs = _distances(corners)
        """Of the vertical separators."""
        self.ys = _distances(corners.swapaxes(0, 1))
        """Of the horizontal separators."""
        self._size = np.array([self.xs[-1], self.ys[-1]])
        sides = [(corners[:, -1] - corners[:, 0]).mean(0), (corners[-1] - corners[0]).mean(0)]
        self._axes = np.array(sides) / self._size[:, None]

    def to_page(self, points: Floats) -> Floats:
        """For (n, 2) points, which may lie outside the table."""
        inside = points.clip(0, self._size)
        (x, right), (y, down) = _between(inside[:, 0], self.xs), _between(inside[:, 1], self.ys)
        upper, lower = (
            self._corners[row, x] * (1 - right) + self._corners[row, x + 1] * right
            for row in (y, y + 1)
        )
        return np.asarray(upper * (1 - down) + lower * down + (points - inside) @ self._axes)

    def from_page(self, points: Floats) -> Floats:
        inverse, found = np.linalg.pinv(self._axes), np.zeros(points.shape)
        for _ in range(_STEPS):
            found += (points - self.to_page(found)) @ inverse
        return found

    def boxes(self, boxes: Floats) -> Floats:
        """Small boxes of the page keep their size."""
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        return np.asarray(boxes + np.tile(self.from_page(middles) - middles, 2))

    def cut(self, grey: Grey, shrink: int) -> Grey:
        """The table, with one pixel for so many of the page along each side."""
        start = self._corners.min(axis=(0, 1)).astype(int).clip(0, np.array(grey.shape[::-1]) - 1)
        end = np.maximum(self._corners.max(axis=(0, 1)).astype(int), start) + 2 * shrink
        part = grey[start[1] : end[1], start[0] : end[0]]
        size = np.maximum(np.array(part.shape[::-1]) // shrink, 1)
        part = part[: size[1] * shrink, : size[0] * shrink]
        small = cv2.resize(part, size.tolist(), interpolation=cv2.INTER_AREA)
        down, across = (_weights(one, shrink) for one in (self.ys, self.xs))
        corners = ((self._corners - start) / shrink - 0.5).astype(np.float32)
        x, y = (down @ corners[..., axis] @ across.T for axis in (0, 1))
        return np.asarray(cv2.remap(small, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _distances(corners: Floats) -> Floats:
    """From the first corner of a row to each of the others, averaged over the rows."""
    widths = np.linalg.norm(np.diff(corners, axis=1), axis=2).mean(axis=0)
    return np.concatenate([[0], np.maximum(widths, 1).cumsum()])


def _between(values: Floats, separators: Floats) -> tuple[Indices, Floats]:
    """The separator before each value and, as a column, how far it is on the way to the next."""
    index = np.searchsorted(separators[1:-1], values)
    return index, ((values - separators[index]) / np.diff(separators)[index])[:, None]


def _weights(separators: Floats, shrink: int) -> Singles:
    """(pixels, separators): interpolates linearly."""
    pixels = (np.arange(max(1, separators[-1] // shrink)) + 0.5) * shrink
    hats = [np.interp(pixels, separators, one) for one in np.eye(len(separators))]
    return np.array(hats, np.float32).T
