"""Finds each field on an aligned page, where bent paper or a reprint has moved it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Singles
from charrec.layout.forms.alignment import Reference, Sketch, laid_over, translation
from charrec.layout.forms.patch import Area

# A box is sought this far from its place, in its shorter sides: beyond the next box of a column.
_REACH = 2.0
# A shift by one side costs this much correlation, so the nearest of like places wins.
_SHIFT_COST = 0.2
# Below this correlation, the print around a box is not found, and the box stays in its place.
_FOUND = 0.3
# Labels tell two places apart if their correlations differ by this much.
_ALIKE = 0.15
# Above this correlation, words are the same print, and not other writing in the same place.
_SAME_PRINT = 0.5
# Neighbours whose shifts differ by this many sides cannot both be right on unbroken paper.
_TORN = 0.75
# A label lies within this many sides to the left or right of its box.
_LABEL_REACH = 8
# The place is ambiguous if another scores within this of the best.
_AMBIGUOUS = 0.05
# Large boxes are sought in steps of several pixels, at least this many each way.
_STEPS = 32
# The least side that is reckoned with, in pixels of the sketch.
_MIN_SIDE = 5


class Landmarks:
    """Masks of the reference's sketch, over what is the same on every copy."""

    def __init__(
        self, reference: Reference, cells: Sequence[Area], phrases: Sequence[Area]
    ) -> None:
        self.frames = reference.without(cells)
        self.labels = np.zeros_like(self.frames)
        for phrase in phrases:
            self.labels[reference.reduced(phrase).grown(1, 1).window] = 1


class Place(NamedTuple):
    to_page: Floats
    """From pixels of the reference to those of the page, near one box."""
    is_ambiguous: bool
    """Whether a neighbouring box fits as well."""


class _Match(NamedTuple):
    shift: Floats
    has_twin: bool
    """Another place has a like frame, and no label rules it out."""
    is_close: bool
    """Another place scores about as well."""


class Placer:
    def __init__(
        self, reference: Reference, landmarks: Landmarks, page: Sketch, matrix: Floats
    ) -> None:
        self._landmarks = landmarks
        self._reference, self._ink = reference, laid_over(reference, page, matrix)
        self._to_page = page.to_page @ matrix

    def fields(self) -> list[Place]:
        """For each of the reference's boxes."""
        boxes = [self._reference.reduced(box) for box in self._reference.boxes]
        matches = list(map(self._match, boxes))
        is_torn = _is_torn(boxes, np.array([one.shift for one in matches]))
        return [
            Place(self._shifted(*one.shift), one.is_close or (is_torn and one.has_twin))
            for one in matches
        ]

    def phrase(self, box: Area) -> Floats:
        """From the reference to the page, near some printed words."""
        box = self._reference.reduced(box).grown(_MIN_SIDE // 2, _MIN_SIDE // 2)
        reach = round(2 * _REACH * box.height)
        scores = self._correlations(box, reach, self._reference.is_fixed)
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        return self._shifted(x - reach, y - reach) if best > _SAME_PRINT else self._shifted(0, 0)

    def _match(self, box: Area) -> _Match:
        """By the print around a box. Where that fits in several places, by its label too."""
        side = _side(box)
        reach, nearby = round(_REACH * side), np.ones((side | 1, side | 1), np.uint8)
        scores = self._correlations(box.grown(side, side), reach, self._landmarks.frames)
        shifts = np.indices(scores.shape)[::-1].transpose(1, 2, 0) - reach
        # Along a plain rule every shift fits; the cost leaves one peak there.
        totals = scores - _SHIFT_COST * np.linalg.norm(shifts, axis=2) / side
        is_peak = (totals == cv2.dilate(totals, nearby)) & (scores > _FOUND)
        if not is_peak.any():
            return _Match(np.zeros(2), has_twin=False, is_close=False)
        labels = self._labels(box, reach)[is_peak] if is_peak.sum() > 1 else np.zeros(1)
        totals = totals[is_peak] + labels
        best = totals.argmax()
        return _Match(
            shifts[is_peak][best],
            has_twin=bool((labels > labels[best] - _ALIKE).sum() > 1),
            is_close=bool((totals > totals[best] - _AMBIGUOUS).sum() > 1),
        )

    def _labels(self, box: Area, reach: int) -> Singles:
        """How well the print in a box's row fits at each shift; 0 if it is nowhere found."""
        side = _side(box)
        scores = self._correlations(
            box.grown(_LABEL_REACH * side, 0), reach, self._landmarks.labels
        )
        if scores.max() < _SAME_PRINT:
            return np.zeros_like(scores)
        # A reprint may move a box along its row, and leave the label.
        return np.asarray(cv2.dilate(scores, np.ones((side // 2 | 1, 3 * side // 2 | 1), np.uint8)))

    def _correlations(self, box: Area, reach: int, mask: Grey) -> Singles:
        """Of the reference's ink in a box, under a mask, with the page's at each shift."""
        step, window = max(1, reach // _STEPS), box.window
        corner = translation(window[1].start - reach, window[0].start - reach)
        size = [side + 2 * reach for side in mask[window].shape[::-1]]
        searched = cv2.warpAffine(self._ink, corner[:2], size, flags=cv2.WARP_INVERSE_MAP)
        parts = (searched, self._reference.ink[window], mask[window].astype(np.float32))
        scores = masked_correlation(
            *(
                cv2.resize(one, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
                for one in parts
            )
        )
        grow, size = np.diag([step, step, 1.0])[:2], [2 * reach + 1] * 2
        return np.asarray(cv2.warpAffine(scores, grow, size, flags=cv2.INTER_CUBIC))

    def _shifted(self, x: float, y: float) -> Floats:
        return self._to_page @ translation(x, y) @ np.linalg.inv(self._reference.to_page)


def masked_correlation(image: Singles, template: Singles, weights: Singles) -> Singles:
    """The weighted correlation of a template with each window of an image. OpenCV's own divides by
    zero on blank paper; here less than one pixel of ink counts as one."""
    count = max(float(weights.sum()), 1)
    centred = template - (template * weights).sum() / count
    products, sums, squares = (
        cv2.matchTemplate(one, kernel, cv2.TM_CCORR)
        for one, kernel in ((image, centred * weights), (image, weights), (image**2, weights))
    )
    spread = np.maximum(squares - sums**2 / count, 1) * max(float((centred**2 * weights).sum()), 1)
    return np.asarray(products / np.sqrt(spread))


def _side(box: Area) -> int:
    return max(_MIN_SIDE, round(min(box.width, box.height)))


def _is_torn(boxes: Sequence[Area], shifts: Floats) -> bool:
    """Whether two neighbouring boxes have gone different ways. Then one has slipped to the next
    box, or a reprint has moved it, and nearness no longer tells which of like places is right."""
    middles, sides = np.array([box.middle for box in boxes]), np.array(list(map(_side, boxes)))
    are_neighbours = np.linalg.norm(middles[:, None] - middles, axis=2) < 2 * _REACH * sides
    differences = np.linalg.norm(shifts[:, None] - shifts, axis=2)
    return bool((are_neighbours & (differences > _TORN * sides)).any())
