"""Lays a page over a form's reference, whatever its shift, scale, turn and perspective.

Corners that look alike give one guess, and the outlines of the print and of the picture give
others, for forms that are all grid. Each guess is refined on the ink, and the one that covers
most of it wins.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Indices, Singles
from charrec.reading.pages import Page
from charrec.reading.results import Box

# Pages are compared at about this many pixels.
_PIXELS, _KEYPOINTS, _MIN_MATCHES = 400_000, 1500, 9
# Ink is up to this wide, in those pixels, and matches ink that lies within this many.
_STROKE, _NEAR = 9, 2
# A guess that matches this share of the ink ends the search.
_CONVINCING = 0.75
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)


class Alignment(NamedTuple):
    matrix: Floats
    """From the reference's small picture to the page's."""
    agreement: float
    """The share of ink that the other has too, beyond chance, for whichever has less."""


class Sketch:
    """A page at the size at which it is compared."""

    def __init__(self, page: Page) -> None:
        self.grey: Grey = np.asarray(page.picture.convert("L"))
        self.zoom = (_PIXELS / self.grey.size) ** 0.5
        """Its pixels to one of the page's."""
        self.size = tuple(max(64, round(side * self.zoom)) for side in page.picture.size)
        source = page.within(2 * max(self.size)).picture.convert("L")
        small = cv2.resize(
            np.asarray(source),
            self.size,
            interpolation=cv2.INTER_AREA if self.zoom < 1 else cv2.INTER_CUBIC,
        )
        paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((_STROKE, _STROKE), np.uint8))
        depth = cv2.divide(cv2.subtract(paper, small), cv2.add(paper, 10), scale=255)
        full = max(20.0, float(np.quantile(depth[::2, ::2], 0.97)))
        self.ink: Singles = np.minimum(depth * np.float32(1 / full), 1)
        self.to_page: Floats = np.diag([*np.divide(page.picture.size, self.size), 1])
        points, self.descriptors = cv2.ORB.create(
            _KEYPOINTS, nlevels=6, edgeThreshold=19, patchSize=31
        ).detectAndCompute(cv2.convertScaleAbs(self.ink, alpha=255), None)
        self.points = np.array([point.pt for point in points], np.float32)


def align(reference: Sketch, page: Sketch) -> Alignment:
    best = Alignment(np.eye(3), -1.0)
    for guesses, levels in _guesses(reference, page):
        for guess in guesses:
            for matrix in (guess, _refined(reference, page, guess, levels)):
                found = Alignment(matrix, _agreement(reference, page, matrix))
                best = max(best, found, key=lambda one: one.agreement)
        if best.agreement > _CONVINCING:
            break
    return best


def field_shift(reference: Sketch, laid_over: Singles, box: Box) -> Floats:
    """How far the print around a field lies off, where the paper is bent. In the small picture."""
    left, top, right, bottom = (np.array(box) * reference.zoom).round().astype(int).tolist()
    reach = max(2, round(0.45 * min(bottom - top, right - left)))
    rows, columns = (
        slice(max(0, top - 2 * reach), bottom + 2 * reach),
        slice(max(0, left - 2 * reach), right + 2 * reach),
    )
    around = reference.ink.copy()
    # The reference may be filled in, too.
    around[top + reach // 2 : bottom - reach // 2, left + reach // 2 : right - reach // 2] = 0
    padded = np.pad(laid_over, reach)
    searched = padded[rows.start : rows.stop + 2 * reach, columns.start : columns.stop + 2 * reach]
    scores = cv2.matchTemplate(searched, around[rows, columns], cv2.TM_CCOEFF_NORMED)
    offsets = np.indices(scores.shape)[::-1] - reach
    # Along a plain rule every shift fits, so the smallest wins.
    best = np.unravel_index((scores - 0.05 * np.hypot(*offsets) / reach).argmax(), scores.shape)
    return offsets[:, best[0], best[1]] * float(scores[best] > 0.3)


def laid_over(reference: Sketch, page: Sketch, matrix: Floats) -> Singles:
    """The page's ink, in the place of the reference's."""
    return np.asarray(
        cv2.warpPerspective(
            page.ink, matrix, reference.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
    )


def _guesses(reference: Sketch, page: Sketch) -> Iterator[tuple[list[Floats], tuple[int, ...]]]:
    """In groups that are weighed together, each with the reductions at which it needs refining."""
    yield _by_corners(reference, page), (4,)
    is_turned = (reference.size[0] > reference.size[1]) != (page.size[0] > page.size[1])
    for outline, levels in ((_cells_outline, (8, 4)), (_ink_outline, (8, 4)), (_frame, (16, 8, 4))):
        ours, theirs = outline(reference), outline(page)
        turns = (
            np.roll(theirs, quarters, axis=0) for quarters in ((1, 3) if is_turned else (0, 2))
        )
        yield [cv2.getPerspectiveTransform(ours, turned) for turned in turns], levels


def _by_corners(reference: Sketch, page: Sketch) -> list[Floats]:
    if min(len(reference.points), len(page.points)) < _MIN_MATCHES:
        return []
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(reference.descriptors, page.descriptors, 2)
    clear = [first for first, second in pairs if first.distance < 0.85 * second.distance]
    if len(clear) < _MIN_MATCHES:
        return []
    ours = reference.points[[one.queryIdx for one in clear]]
    theirs = page.points[[one.trainIdx for one in clear]]
    matrix, _ = cv2.findHomography(ours, theirs, cv2.USAC_MAGSAC, 3.0)
    return [] if matrix is None else [matrix]


def _frame(sketch: Sketch) -> Singles:
    width, height = sketch.size
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)


def _cells_outline(sketch: Sketch) -> Singles:
    """Of the largest grid's closed cells: another picture cuts the open ones elsewhere."""
    contours, tree = _contours(sketch, cv2.RETR_CCOMP)
    cells = defaultdict(list)
    for contour, (*_, parent) in zip(contours, tree[0] if contours else (), strict=True):
        if parent >= 0 and cv2.contourArea(contour) > _STROKE**2:
            cells[parent].append(contour)
    return _corners(sketch, list(map(np.vstack, cells.values())))


def _ink_outline(sketch: Sketch) -> Singles:
    """Of the largest piece of ink, which serves where a faint rule leaves cells open."""
    return _corners(sketch, _contours(sketch, cv2.RETR_EXTERNAL)[0])


def _contours(sketch: Sketch, mode: int) -> Any:
    ink = cv2.dilate((sketch.ink > 0.4).astype(np.uint8), np.ones((3, 3), np.uint8))
    return cv2.findContours(ink, mode, cv2.CHAIN_APPROX_SIMPLE)


def _corners(sketch: Sketch, shapes: Sequence[Indices]) -> Singles:
    """Of the largest shape, in the order of the frame's."""
    if not shapes:
        return _frame(sketch)
    points = max(map(cv2.convexHull, shapes), key=cv2.contourArea)[:, 0].astype(np.float32)
    shares = points / np.ptp(points, axis=0).clip(1)
    return np.asarray(points[(shares @ [[-1, 1, 1, -1], [-1, -1, 1, 1]]).argmax(axis=0)])


def _refined(reference: Sketch, page: Sketch, matrix: Floats, levels: tuple[int, ...]) -> Floats:
    """By enhanced correlation (Evangelidis and Psarakis, 2008), from coarse to fine."""
    for factor in levels:
        shrink = np.array(
            [[1 / factor, 0, 0.5 / factor - 0.5], [0, 1 / factor, 0.5 / factor - 0.5], [0, 0, 1]]
        )
        ours, theirs = (
            cv2.resize(one.ink, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
            for one in (reference, page)
        )
        small = shrink @ matrix @ np.linalg.inv(shrink)
        try:
            small = cv2.findTransformECC(
                ours,
                theirs,
                (small / small[2, 2]).astype(np.float32),
                cv2.MOTION_HOMOGRAPHY,
                _STOP,
                None,
                3,
            )[1]
        except cv2.error:
            # It did not converge, so the guess stays.
            continue
        matrix = np.linalg.inv(shrink) @ small @ shrink
    return matrix


def _agreement(reference: Sketch, page: Sketch, matrix: Floats) -> float:
    ours, theirs = (
        (ink > 0.4).astype(np.uint8) for ink in (reference.ink, laid_over(reference, page, matrix))
    )
    shares = []
    for one, other in ((ours, theirs), (theirs, ours)):
        near = cv2.dilate(other, np.ones((2 * _NEAR + 1,) * 2, np.uint8))
        chance = min(cv2.countNonZero(near) / near.size, 0.99)
        shares.append(
            (cv2.countNonZero(one & near) / max(1, cv2.countNonZero(one)) - chance) / (1 - chance)
        )
    return float(min(shares))
