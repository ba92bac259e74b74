"""Lays a page over a form's reference, whatever its shift, scale, turn and perspective.

Corners that look alike give one guess, and the outlines of the print and of the picture give
others, for forms that are all grid. Each guess is refined on the ink, and the one that covers
most of it wins.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Indices, Singles
from charrec.reading.pages import Page
from charrec.reading.results import Box

# Pages are compared at about this many pixels.
_PIXELS, _KEYPOINTS, _MIN_MATCHES = 400_000, 1000, 9
# Ink is up to this wide, in those pixels, and matches ink that lies within this many.
_STROKE, _NEAR = 9, 2
# A guess that matches this share of the ink ends the search. One within the second is as good.
_CONVINCING, _CLOSE = 0.75, 0.05
# A field is sought within so many of its shorter sides. Each costs this much correlation.
_FIELD_REACH, _SHIFT_COST = 1.0, 0.2
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)

_Guesses = dict[int | None, Floats]


class Alignment(NamedTuple):
    matrix: Floats
    """From the reference's small picture to the page's."""
    agreement: float
    """The share of ink that the other has too, beyond chance, for whichever has less."""
    turn: int | None
    """The degrees that set the page upright, if they were guessed from an outline."""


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


def align(reference: Sketch, page: Sketch, turn_of_text: Callable[[], int]) -> Alignment:
    """A grid may fit either way up. Then the page is read, for the turn that sets it upright."""
    found = [Alignment(np.eye(3), -1.0, None)]
    for guesses, levels in _guesses(reference, page):
        for turn, guess in guesses.items():
            for matrix in (guess, _refined(reference, page, guess, levels)):
                found.append(Alignment(matrix, _agreement(reference, page, matrix), turn))
        found.sort(key=lambda one: -one.agreement)
        if found[0].agreement > _CONVINCING:
            break
    best = found[0]
    close = {one.turn for one in found if one.agreement > best.agreement - _CLOSE}
    if best.turn is None or close <= {0, None}:
        return best
    turn = turn_of_text()
    return next((one for one in found if one.turn == turn), best)


def field_shift(reference: Sketch, laid_over: Singles, box: Box) -> Floats:
    """How far the print around a field lies off, where the paper is bent or a reprint has moved
    it. In the small picture."""
    left, top, right, bottom = (np.array(box) * reference.zoom).round().astype(int).tolist()
    side = max(5, min(bottom - top, right - left))
    reach, rim = round(_FIELD_REACH * side), side // 4
    rows, columns = (
        slice(max(0, top - side), bottom + side),
        slice(max(0, left - side), right + side),
    )
    around = reference.ink.copy()
    # The reference may be filled in, too.
    around[top + rim : bottom - rim, left + rim : right - rim] = 0
    padded = np.pad(laid_over, reach)
    searched = padded[rows.start : rows.stop + 2 * reach, columns.start : columns.stop + 2 * reach]
    scores = cv2.matchTemplate(searched, around[rows, columns], cv2.TM_CCOEFF_NORMED)
    offsets = np.indices(scores.shape)[::-1] - reach
    # Along a plain rule every shift fits, and in a grid so does the next cell. The smallest wins.
    distances = np.hypot(*offsets) / side
    best = np.unravel_index((scores - _SHIFT_COST * distances).argmax(), scores.shape)
    return np.asarray(offsets[:, best[0], best[1]] * float(scores[best] > 0.3), float)


def laid_over(reference: Sketch, page: Sketch, matrix: Floats) -> Singles:
    """The page's ink, in the place of the reference's."""
    return _warped(page.ink, matrix, reference.size)


def _guesses(reference: Sketch, page: Sketch) -> Iterator[tuple[_Guesses, tuple[int, ...]]]:
    """In groups that are weighed together, each with the reductions at which it needs refining."""
    yield _by_corners(reference, page), (4,)
    is_turned = (reference.size[0] > reference.size[1]) != (page.size[0] > page.size[1])
    # Either picture's edge may have cut cells open, or left in rules that run on.
    our_cells, their_cells = _cells_outline(reference), _cells_outline(page)
    our_ink, their_ink = _ink_outline(reference), _ink_outline(page)
    for ours, theirs, levels in (
        (our_cells, their_cells, (8, 4)),
        (our_ink, their_ink, (8, 4)),
        (our_cells, their_ink, (8, 4)),
        (our_ink, their_cells, (8, 4)),
        (_frame(reference), _frame(page), (16, 8, 4)),
    ):
        guesses: _Guesses = {
            turn: cv2.getPerspectiveTransform(ours, np.roll(theirs, -turn // 90, axis=0))
            for turn in ((90, 270) if is_turned else (0, 180))
        }
        yield guesses, levels


def _by_corners(reference: Sketch, page: Sketch) -> _Guesses:
    if min(len(reference.points), len(page.points)) < _MIN_MATCHES:
        return {}
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(reference.descriptors, page.descriptors, 2)
    clear = [first for first, second in pairs if first.distance < 0.85 * second.distance]
    if len(clear) < _MIN_MATCHES:
        return {}
    ours = reference.points[[one.queryIdx for one in clear]]
    theirs = page.points[[one.trainIdx for one in clear]]
    matrix, _ = cv2.findHomography(ours, theirs, cv2.USAC_MAGSAC, 3.0)
    return {} if matrix is None else {None: matrix}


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
        grow = np.linalg.inv(shrink)
        # A small correction to a page that is nearly in place converges far more often.
        theirs = _warped(theirs, shrink @ matrix @ grow, ours.shape[::-1])
        with suppress(cv2.error):  # If it does not, the guess stays.
            start = np.eye(3, dtype=np.float32)
            _, step = cv2.findTransformECC(
                ours, theirs, start, cv2.MOTION_HOMOGRAPHY, _STOP, None, 3
            )
            matrix = matrix @ grow @ step @ shrink
    return matrix


def _warped(ink: Singles, matrix: Floats, size: Sequence[int]) -> Singles:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(ink, matrix, size, flags=flags))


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
