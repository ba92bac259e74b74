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
# A leader has at least this many evenly spaced dots.
_LEADER_DOTS = 5
# A line that strikes a value out is all along at least this dark, beside the darkest of its ink.
# A thin line that falls between two rows of pixels has half its depth in each.
_STRIKE_DEPTH = 0.4
# Through a single character it must be this dark, since a fainter bar is often that of a 7.
_LONE_STRIKE_DEPTH = 0.6
# The characters whose own bar stands out a little at both sides.
_BARRED = "4ft"


class Sides(NamedTuple):
    """In rectified coordinates."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, other: "Sides", margin: float) -> bool:
        """Whether the middle of another lies within it, or that near."""
        is_across = self.left - margin < other.x < self.right + margin
        return is_across and self.top - margin < other.y < self.bottom + margin


class Mark(NamedTuple):
    """A connected patch of ink."""

    sides: Sides
    is_tall: bool
    is_dash: bool
    is_clear: bool
    """Whether it is at least half as dark as the table's writing."""
    is_at_rule: bool
    """Whether it touches a rule, and so may reach in from a neighbour."""


class Ink:
    def __init__(self, grey: Grey, grid: CellGrid, rectifier: Rectifier) -> None:
        self._shrink = shrink = max(1, int(grid.text_height / _WORKING_HEIGHT))
        self._height = height = grid.text_height / shrink
        pixels = rectifier.cut(grey, shrink)
        self._depth = _depth(~pixels if grid.is_light else pixels, height)
        row_height = float(np.median(np.diff(rectifier.ys))) / shrink
        strokes = _without_lines(self._depth, height, row_height)
        in_row_rule, in_column_rule = (
            _is_near(length, separators[is_ruled] / shrink, _RULE_REACH * height + 0.5)
            for length, separators, is_ruled in zip(
                strokes.shape, (rectifier.ys, rectifier.xs), grid.is_ruled, strict=True
            )
        )
        strokes[in_row_rule], strokes[:, in_column_rule] = 0, 0
        is_ink = strokes > 255 * _MIN_DEPTH + np.median(self._depth[::3, ::3])
        clear = np.quantile(strokes[is_ink], 0.9) / 2 if is_ink.any() else 255
        is_clear = is_ink & (strokes > clear)
        self.marks = self._marks(is_ink, is_clear, in_row_rule, in_column_rule)
        self.leaders = self._leaders(is_clear)
        """Around each row of dots."""

    def is_struck(self, text: Sides, spelling: str) -> bool:
        """Whether a level line runs through the middle of a text, and ends with it.

        It must stand out at both sides of a single character, which may have a bar of its own.
        """
        is_one_character = len(spelling) == 1
        left, top, right, bottom = (max(0, round(side / self._shrink)) for side in text)
        reach, inset = bottom - top, max(1, round((bottom - top) * _SPECK / 2))
        start = max(0, left - reach)
        window = self._depth[top:bottom, start : right + reach]
        own = window[:, left - start + inset : right - start - inset]
        if len(own) < 4 * inset or not own.size:
            return False
        row = 2 * inset + int(own[2 * inset : len(own) - 2 * inset + 1].min(axis=1).argmax())
        is_dark = window > (_LONE_STRIKE_DEPTH if is_one_character else _STRIKE_DEPTH) * own.max()
        gaps = np.flatnonzero(~is_dark[row]) + start
        before, after = gaps[gaps < right - inset], gaps[gaps >= right - inset]
        if before.max(initial=-1) >= left + inset or not (len(before) or len(after)):
            return False
        if not is_one_character:
            return True
        others = is_dark[np.abs(np.arange(len(own)) - row) > inset, left - start : right - start]
        inked = np.flatnonzero(others.any(axis=0)) + left
        first, last = before.max(initial=start) + 1, after.min(initial=right + reach) - 1
        least = 2 * inset + 1 if spelling in _BARRED else inset
        return len(inked) > 0 and bool(min(inked[0] - first, last - inked[-1]) >= least)

    def _marks(
        self, is_ink: Flags, is_clear: Flags, in_row_rule: Flags, in_column_rule: Flags
    ) -> list[Mark]:
        count, labels, stats, _ = cv2.connectedComponentsWithStats(is_ink.view(np.uint8))
        has_clear = np.bincount(labels[is_clear], minlength=count) > 0
        x, y, width, rows, area = stats.T
        is_at_rule = np.zeros(count, bool)
        for in_rule, start, length in ((in_row_rule, y, rows), (in_column_rule, x, width)):
            padded = np.pad(in_rule, 1)
            is_at_rule |= padded[start] | padded[start + length + 1]
        is_tall = rows > _TALL * self._height
        is_dash = ~is_tall & (rows < width) & (width < _DASH_LENGTH * self._height)
        is_dash &= 2 * area > width * rows
        kept = np.flatnonzero(np.maximum(width, rows)[1:] > _SPECK * self._height) + 1
        sides = np.column_stack([x, y, x + width, y + rows])[kept] * self._shrink
        flags = np.column_stack([is_tall, is_dash, has_clear, is_at_rule])[kept]
        return [
            Mark(Sides(*own), *kinds)
            for own, kinds in zip(sides.tolist(), flags.tolist(), strict=True)
        ]

    def _leaders(self, is_clear: Flags) -> list[Sides]:
        _, _, stats, middles = cv2.connectedComponentsWithStats(is_clear.view(np.uint8))
        speck = _SPECK * self._height
        dots = middles[1:][stats[1:, 2:4].max(axis=1) <= speck + 1]
        chains = np.zeros(is_clear.shape, np.uint8)
        places = tuple(dots.round().astype(int).T[::-1])
        chains[places] = 1
        chains = cv2.dilate(chains, np.ones((2, _odd(self._height)), np.uint8))
        labels, leaders = cv2.connectedComponents(chains)[1][places], []
        for label in np.flatnonzero(np.bincount(labels) >= _LEADER_DOTS):
            own = dots[labels == label]
            xs, y = np.sort(own[:, 0]), np.median(own[:, 1])
            steps = np.diff(xs)
            even = np.flatnonzero(np.abs(steps - np.median(steps)) < 1)
            if len(even) >= max(_LEADER_DOTS - 1, len(steps) / 2):
                sides = np.array([xs[even[0]], y, xs[even[-1] + 1], y]) + 0.5
                sides += np.array([-1, -1, 1, 1]) * speck / 2
                leaders.append(Sides(*(sides * self._shrink).tolist()))
        return leaders


def _depth(grey: Grey, height: float) -> Grey:
    """How much darker than the paper each pixel is, from 0 to 255."""
    side = _odd(_WIDEST_STROKE * height)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return np.asarray(cv2.divide(cv2.subtract(paper, grey), paper, scale=255))


def _without_lines(depth: Grey, height: float, row_height: float) -> Grey:
    """A vertical line must be longer than a row, unlike a 1."""
    lines, length = np.zeros_like(depth), _odd(_RULE_LENGTH * height)
    for shape in ((1, length), (max(length, _odd(1.2 * row_height)), 1)):
        # A line may drift by a pixel.
        wider = cv2.dilate(depth, np.ones(np.minimum(shape[::-1], 3), np.uint8))
        lines = np.maximum(lines, cv2.morphologyEx(wider, cv2.MORPH_OPEN, np.ones(shape, np.uint8)))
    return np.asarray(cv2.subtract(depth, lines))


def _odd(length: float) -> int:
    return int(length) // 2 * 2 + 1


def _is_near(length: int, separators: Floats, reach: float) -> Flags:
    return np.asarray((np.abs(np.arange(length)[:, None] + 0.5 - separators) < reach).any(axis=1))
