"""The ink in a table's cells, without its rules. It tells where to read, and what was not read."""

from typing import NamedTuple

import cv2
import numpy as np

from charrec.arrays import Flags, Floats, Grey
from charrec.layout.tables.geometry import CellGrid
from charrec.layout.tables.rectifier import Rectifier

# The table is shrunk by a whole factor, until its text is between this and twice this in pixels.
_WORKING_HEIGHT = 12
# In heights of the text: ink is no wider. A wider patch is a shade of the paper.
_WIDEST_STROKE = 1.3
# In heights of the text: a straight line of this length is a rule, or a line of the paper.
_RULE_LENGTH = 2.5
# In heights of the text: ink this near to a ruled separator may be a piece of the rule.
_RULE_REACH = 0.15
# Ink is darker than the paper by this share, beyond the paper's own grain.
_MIN_DEPTH = 0.03
# In heights of the text: a smaller patch is a speck, or a dot of a leader.
_SPECK = 0.25
# In heights of the text: a mark of this height may be a character.
_TALL = 0.55
# In heights of the text: the longest dash.
_DASH_LENGTH = 1.6


class Mark(NamedTuple):
    """A connected patch of ink, in rectified coordinates."""

    left: float
    top: float
    right: float
    bottom: float
    is_tall: bool
    is_dash: bool
    is_clear: bool
    """Whether it is at least half as dark as the table's writing."""
    is_at_rule: bool
    """Whether it touches a rule, and so may reach in from a neighbour."""

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


def find_marks(grey: Grey, grid: CellGrid, rectifier: Rectifier) -> list[Mark]:
    shrink = max(1, int(grid.text_height / _WORKING_HEIGHT))
    height, pixels = grid.text_height / shrink, rectifier.cut(grey, shrink)
    row_height = float(np.median(np.diff(rectifier.ys))) / shrink
    depth, grain = _depth(~pixels if grid.is_light else pixels, height, row_height)
    reach = _RULE_REACH * height + 0.5
    in_row_rule, in_column_rule = (
        _is_near(length, separators[is_ruled] / shrink, reach)
        for length, separators, is_ruled in zip(
            depth.shape, (rectifier.ys, rectifier.xs), grid.is_ruled, strict=True
        )
    )
    is_ink = depth > 255 * _MIN_DEPTH + grain
    is_ink[in_row_rule], is_ink[:, in_column_rule] = False, False
    if not is_ink.any():
        return []
    count, labels, stats, _ = cv2.connectedComponentsWithStats(is_ink.view(np.uint8))
    depths, owners = depth[is_ink], labels[is_ink]
    peaks = np.zeros(count, np.uint8)
    np.maximum.at(peaks, owners, depths)
    is_clear = peaks > np.quantile(depths, 0.9) / 2
    in_row_rule, in_column_rule = np.pad(in_row_rule, 1), np.pad(in_column_rule, 1)
    marks = []
    for label in (np.flatnonzero(stats[1:, 2:4].max(axis=1) > _SPECK * height) + 1).tolist():
        x, y, width, rows, area = stats[label].tolist()
        is_at_rule = (
            in_row_rule[y]
            or in_row_rule[y + rows + 1]
            or in_column_rule[x]
            or in_column_rule[x + width + 1]
        )
        is_dash = rows < width < _DASH_LENGTH * height and rows < _TALL * height
        marks.append(
            Mark(
                x * shrink,
                y * shrink,
                (x + width) * shrink,
                (y + rows) * shrink,
                is_tall=rows > _TALL * height,
                is_dash=is_dash and 2 * area > width * rows,
                is_clear=bool(is_clear[label]),
                is_at_rule=bool(is_at_rule),
            )
        )
    return marks


def _depth(grey: Grey, height: float, row_height: float) -> tuple[Grey, float]:
    """How much darker than the paper each pixel is, from 0 to 255, and the paper's own grain.

    Long straight lines count as paper. A vertical one must be longer than a row, unlike a 1.
    """
    side, length = _odd(_WIDEST_STROKE * height), _odd(_RULE_LENGTH * height)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    depth = cv2.divide(cv2.subtract(paper, grey), paper, scale=255)
    grain = float(np.median(depth[::3, ::3]))
    lines = np.zeros_like(depth)
    for shape in ((1, length), (max(length, _odd(1.2 * row_height)), 1)):
        # A line may drift by a pixel.
        wider = cv2.dilate(depth, np.ones(np.minimum(shape[::-1], 3), np.uint8))
        lines = np.maximum(lines, cv2.morphologyEx(wider, cv2.MORPH_OPEN, np.ones(shape, np.uint8)))
    return np.asarray(cv2.subtract(depth, lines)), grain


def _odd(length: float) -> int:
    return int(length) // 2 * 2 + 1


def _is_near(length: int, separators: Floats, reach: float) -> Flags:
    return np.asarray((np.abs(np.arange(length)[:, None] + 0.5 - separators) < reach).any(axis=1))
