"""The evidence for rules: thin dark ridges that go on for longer than a stroke of a character."""

from functools import cached_property

import cv2
import numpy as np

from charrec.arrays import Flags, Floats, Grey, Indices, Singles

RESOLUTION = 12
"""Pixels to a height of the text, in the flattened picture."""
SEGMENT = RESOLUTION // 2
"""Pixels along a rule that are averaged, which joins its dots and lifts it from the noise."""
# In pixels: what is wider is a shade, and no rule.
_MAX_WIDTH = 7
# A rule is darker than its ground by this share, and by the noise of the paper besides.
_MIN_DEPTH = 0.015
# A deeper ridge adds no more to that noise, so that a bold rule hides no faint one.
_MAX_NOISE = 0.06
# In segments: a ridge is a rule where it shows in most of what is visible of such a stretch.
_STRETCH = 5
# The share that counts as most.
_MAJORITY = 0.65
# A stretch of which less is visible counts as if this share were.
_MIN_VISIBLE = 0.3
# In pixels: a rule may stray over a band this wide, and two that lie within it are one.
_BAND = 7


class Ruling:
    """The rules of one direction. Its maps have a row for each pixel across the rules, and a
    column for each segment along them. Its methods take and give heights of the text."""

    def __init__(self, grey: Grey, is_visible: Grey) -> None:
        """For vertical rules. `is_visible` is 0 on characters and outside the page, else 255."""
        soft = cv2.blur(grey, (1, SEGMENT - 1))
        ground = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, _kernel(1, _MAX_WIDTH))
        is_visible = cv2.erode(is_visible, _kernel(SEGMENT - 1, 1))
        self.visible = _by_segment(is_visible)
        depth = _by_segment(cv2.subtract(ground, soft) & is_visible)
        depth /= self.visible.clip(_MIN_VISIBLE) * _by_segment(ground).clip(_MIN_VISIBLE)
        # A halftone is a ridge everywhere.
        depth = cv2.morphologyEx(depth, cv2.MORPH_TOPHAT, _kernel(_MAX_WIDTH, 1))
        noise = 2 * cv2.blur(depth.clip(max=_MAX_NOISE), (_STRETCH, _STRETCH * _BAND))
        is_ridge = cv2.dilate(depth, _kernel(3, 1)) > _MIN_DEPTH + noise
        seen = _along(self.visible).clip(_MIN_VISIBLE)
        is_rule = _along(is_ridge * self.visible) > _MAJORITY * seen
        depth = _along(depth * self.visible) / seen
        is_crest = is_rule & (depth >= cv2.dilate(depth, _kernel(_BAND, 1)))
        is_crest[1:] &= ~is_crest[:-1]
        self.crests: Singles = np.where(is_crest, depth, 0)
        """Along the middle of each rule, the share by which it is darker than its ground."""

    @cached_property
    def near(self) -> Singles:
        """The depth of a rule within a band around each place."""
        return np.asarray(cv2.dilate(self.crests, _kernel(_BAND, 1)), np.float32)

    def means(self, places: Floats, edges: Floats) -> tuple[Floats, Floats, Floats]:
        """For a line at each place, between each two edges: the share that a rule covers, its
        mean depth, and the share that is visible."""
        rows, ends = self.rows(places), self.segments(edges)
        depth = self.near[rows]
        sums = np.pad([depth > 0, depth, self.visible[rows]], [(0, 0), (0, 0), (1, 0)]).cumsum(2)
        cover, depth, visible = np.diff(sums[..., ends]) / np.diff(ends).clip(1)
        return cover, depth / cover.clip(_MIN_DEPTH), visible

    def is_drawn(self, places: Floats, start: float, end: float) -> Flags:
        """For each place, whether a rule covers a third of a stretch."""
        return self.means(places, np.array([start, end]))[0][:, 0] > 1 / 3

    def peaks(self, start: float, end: float) -> Floats:
        """The places of the rules that run somewhere between a start and an end."""
        crests = self.crests[:, slice(*self.segments(np.array([start, end])))]
        lengths, weights = (
            cv2.GaussianBlur(one.sum(axis=1, dtype=np.float32)[:, None], (1, _BAND), 0)
            for one in (crests > 0, np.sqrt(crests))
        )
        is_peak = (weights >= cv2.dilate(weights, _kernel(_BAND + 2, 1))) & (lengths > 1)
        is_peak[1:] &= ~is_peak[:-1]
        return (np.flatnonzero(is_peak) + 0.5) / RESOLUTION

    def crossings(self, start: float, end: float) -> Floats:
        """For each segment, the summed roots of the depths of the rules between two places."""
        return np.asarray(np.sqrt(self.crests[slice(*self.rows(np.array([start, end])))]).sum(0))

    def offsets(self, places: Floats, edges: Floats) -> Floats:
        """How far the rule at each place strays from it, around each edge; 0 if none is there."""
        steps = np.arange(-_BAND + 2, _BAND - 1) / RESOLUTION
        sums = np.pad(self.crests[self.rows(places[:, None] + steps)], [(0, 0), (0, 0), (1, 0)])
        sums = sums.cumsum(axis=2)
        weights = sums[..., self.segments(edges + 2)] - sums[..., self.segments(edges - 2)]
        return np.asarray(steps @ weights / (weights.sum(axis=1) + _MIN_DEPTH))

    def threads(self) -> tuple[Floats, Indices]:
        """Points along and across, and for each the number of the piece of a rule that it is on."""
        is_on: Flags = self.crests > 0
        pieces = cv2.connectedComponents(cv2.dilate(is_on.astype(np.uint8), _kernel(2, 1)))[1]
        across, along = np.nonzero(is_on[:, ::2])
        points = np.column_stack([(2 * along + 0.5) * SEGMENT, across + 0.5]) / RESOLUTION
        own = pieces[across, 2 * along]
        is_long = np.bincount(own)[own] >= _STRETCH
        return points[is_long], own[is_long]

    def rows(self, places: Floats) -> Indices:
        return (places * RESOLUTION).clip(0, len(self.crests) - 1).astype(np.intp)

    def segments(self, places: Floats) -> Indices:
        """The nearest borders between segments."""
        return (places * RESOLUTION / SEGMENT).round().clip(0, self.crests.shape[1]).astype(np.intp)


def _kernel(height: int, width: int) -> Grey:
    return np.ones((height, width), np.uint8)


def _by_segment(pixels: Grey) -> Singles:
    """A map from 0 to 1, of a picture whose rules are vertical."""
    sums = pixels.reshape(-1, SEGMENT, pixels.shape[1]).sum(axis=1, dtype=np.uint16)
    return np.ascontiguousarray(sums.T, np.float32) / np.float32(255 * SEGMENT)


def _along(values: Singles) -> Singles:
    return np.asarray(cv2.blur(values, (_STRETCH, 1)), np.float32)
