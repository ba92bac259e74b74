"""The ruled lines of a page, and coordinates in which they run level and upright."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from charrec.arrays import Flags, Floats, Grey

# The page is looked at with its text this high, in pixels, but no larger than the second.
_WORKING_HEIGHT, _MAX_PIXELS = 16, 5e6
# A stroke is up to this wide, in working pixels, and darker than its paper by at least this share.
_STROKE, _MIN_DEPTH = 9, 0.07
# In heights of the text: the widest gap between the dots of a rule, the shortest piece of one, and
# how far apart two pieces of one rule may lie, along it and across it.
_DOT_GAP, _MIN_PIECE, _MAX_GAP, _MAX_STEP = 0.35, 0.8, 7.0, 0.4
# A rule has this much ink, in heights, over at least this share of its length.
_MIN_LENGTH, _MIN_COVER = 1.8, 0.25


class Rule(NamedTuple):
    """In level coordinates. For an upright rule, `along` runs down."""

    along: Floats
    """The start and the end of each piece, in order."""
    across: Floats
    depth: float
    """How much darker it is than the paper, from 0 to 1."""

    def at(self, along: Floats | float) -> Floats:
        return np.asarray(np.interp(along, self.along, self.across))

    def between(self, start: float, end: float) -> "Rule | None":
        """With only the pieces that begin in a stretch."""
        kept = ((self.along[::2] > start) & (self.along[::2] < end)).repeat(2)
        return Rule(self.along[kept], self.across[kept], self.depth) if kept.any() else None

    def cover(self, start: float, end: float) -> float:
        """The share of a stretch in which it has ink."""
        pieces = self.along.clip(start, end).reshape(-1, 2)
        return float(np.diff(pieces).sum() / max(end - start, 1e-9))


class Levelling(NamedTuple):
    """A page seen at an angle: each slope changes steadily across the page."""

    middle: Floats
    slopes: Floats
    """The lean of upright lines and the slope of level ones at the middle."""
    changes: Floats

    def level(self, points: Floats) -> Floats:
        offsets = points - self.middle
        return np.asarray(
            (offsets - self.slopes * offsets[..., ::-1])
            / (1 + self.changes * offsets[..., ::-1]).clip(0.2)
        )

    def on_page(self, points: Floats) -> Floats:
        offsets = points.astype(float)
        for _ in range(12):
            offsets = points + (self.slopes + self.changes * points) * offsets[..., ::-1]
        return np.asarray(offsets + self.middle)


class Ruling(NamedTuple):
    levelling: Levelling
    level: list[Rule]
    upright: list[Rule]
    other_ink: Flags
    """What is neither a rule nor a character that was read, at `scale` of the page's size."""
    scale: float


def find_ruling(grey: Grey, boxes: Floats, height: float, text_slope: float) -> Ruling:
    """`grey` has dark ink, and `boxes` hold its characters, which are about `height` high."""
    scale = min(_WORKING_HEIGHT / height, (_MAX_PIXELS / grey.size) ** 0.5, 2)
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    is_free = np.ones(small.shape, np.uint8)
    for left, top, right, bottom in (
        (boxes * scale + (-1, -1, 1.5, 1.5)).clip(0).astype(int).tolist()
    ):
        is_free[top:bottom, left:right] = 0
    level, level_ink, level_rules = _pieces(small, is_free, height * scale)
    upright, upright_ink, upright_rules = _pieces(
        cv2.transpose(small), cv2.transpose(is_free), height * scale
    )
    level[:, :4] /= scale
    upright[:, :4] = upright[:, [1, 0, 3, 2]] / scale
    levelling = _fitted(level, upright, np.array(grey.shape[::-1]) / 2, height, text_slope)
    ruled = cv2.dilate(level_rules | cv2.transpose(upright_rules), np.ones((3, 3), np.uint8))
    other = (level_ink | cv2.transpose(upright_ink)) & ~ruled
    return Ruling(
        levelling,
        _chained(level, levelling, 0, height),
        _chained(upright, levelling, 1, height),
        other > 0,
        scale,
    )


def _pieces(grey: Grey, is_free: Grey, height: float) -> tuple[Floats, Grey, Grey]:
    """Of roughly level rules: x, y, x, y and depth; and masks of all thin ink, and of theirs."""
    soft = cv2.blur(grey, (3, 1))
    paper = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, np.ones((_STROKE, 1), np.uint8))
    depth = cv2.divide(cv2.subtract(paper, soft), cv2.add(paper, 10), scale=255)
    floor = max(255 * _MIN_DEPTH, 4 * float(np.median(depth[::3, ::3])))
    is_crest = depth >= cv2.dilate(depth, np.ones((5, 1), np.uint8)) // 2
    ink = ((depth > floor) & is_crest).astype(np.uint8) & is_free
    lines = cv2.dilate(ink, np.ones((2, 1), np.uint8))
    for operation, length in ((cv2.MORPH_CLOSE, _DOT_GAP), (cv2.MORPH_OPEN, _MIN_PIECE)):
        lines = cv2.morphologyEx(
            lines, operation, np.ones((1, int(length * height) | 1), np.uint8), borderValue=0
        )
    count, labels, sizes, _ = cv2.connectedComponentsWithStats(lines)
    y, x = np.nonzero(lines)
    own = labels[y, x]

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(own, values, count) / sizes[:, cv2.CC_STAT_AREA].clip(1))

    x0, y0 = mean(x.astype(float)), mean(y.astype(float))
    slopes = mean((x - x0[own]) * (y - y0[own])) / mean((x - x0[own]) ** 2).clip(1e-9)
    left, right = (
        sizes[:, cv2.CC_STAT_LEFT],
        sizes[:, cv2.CC_STAT_LEFT] + sizes[:, cv2.CC_STAT_WIDTH],
    )
    darkness = mean(cv2.dilate(depth, np.ones((3, 3), np.uint8))[y, x] / 255)
    pieces = np.column_stack(
        [left, y0 + slopes * (left - x0), right, y0 + slopes * (right - x0), darkness]
    )
    is_thin = sizes[:, cv2.CC_STAT_AREA] < 0.6 * height * (right - left)
    is_thin[0] = False
    is_long = is_thin & (right - left > _MIN_LENGTH * height)
    ruled = np.zeros_like(lines)
    ruled[y, x] = is_long[own]
    return pieces[is_thin], ((depth > 1.5 * floor) & (ink > 0)).astype(np.uint8), ruled


def _fitted(
    level: Floats, upright: Floats, middle: Floats, height: float, text_slope: float
) -> Levelling:
    slopes, changes = np.array([-text_slope, text_slope]), np.zeros(2)
    for axis, pieces in ((1, level), (0, upright)):
        start, end = pieces[:, :2] - middle, pieces[:, 2:4] - middle
        run = (end - start)[:, 1 - axis]
        own = (end - start)[:, axis] / run
        place = start[:, axis] - own * start[:, 1 - axis]
        # A long piece tells its slope far better. A weak prior holds when there are few.
        weights = np.where(np.abs(own - slopes[axis]) < 0.25, run / height, 0) ** 1.5
        for _ in range(3):
            terms = np.vstack(
                [np.column_stack([weights, weights * place]), [[3, 0], [0, 8 * middle[axis]]]]
            )
            fit = np.linalg.lstsq(terms, np.append(weights * own, [3 * slopes[axis], 0]))[0]
            weights = weights / (1 + (np.abs(own - fit[0] - fit[1] * place) / 0.04) ** 2)
        slopes[axis], changes[axis] = fit
    return Levelling(middle, slopes, changes)


def _chained(pieces: Floats, levelling: Levelling, axis: int, height: float) -> list[Rule]:
    """Pieces that continue one another, across the gaps that text and wear leave."""
    ends = levelling.level(pieces[:, :4].reshape(-1, 2, 2))
    along, across = ends[..., axis], ends[..., 1 - axis]
    is_straight = np.abs(np.diff(across)[:, 0]) < 0.15 * np.diff(along)[:, 0] + 0.1 * height
    chains: list[list[int]] = []
    tips = np.empty((len(pieces), 2))
    for index in np.flatnonzero(is_straight)[np.argsort(along[is_straight, 0])].tolist():
        gaps, steps = (
            along[index, 0] - tips[: len(chains), 0],
            np.abs(across[index, 0] - tips[: len(chains), 1]),
        )
        fitting = np.flatnonzero(
            (gaps > -0.3 * height) & (gaps < _MAX_GAP * height) & (steps < _MAX_STEP * height)
        )
        chain = int(fitting[steps[fitting].argmin()]) if len(fitting) else len(chains)
        chains += [[]] * (chain == len(chains))
        chains[chain] = [*chains[chain], index]
        tips[chain] = along[index, 1], across[index, 1]
    rules = (_rule(along[chain], across[chain], pieces[chain, 4], height) for chain in chains)
    return [rule for rule in rules if rule]


def _rule(
    along: Floats, across: Floats, depths: Sequence[float] | Floats, height: float
) -> Rule | None:
    lengths = np.diff(along)[:, 0]
    if lengths.sum() < max(_MIN_LENGTH * height, _MIN_COVER * np.ptp(along)):
        return None
    return Rule(
        np.maximum.accumulate(along.ravel()),
        across.ravel(),
        float(np.average(depths, weights=lengths)),
    )
