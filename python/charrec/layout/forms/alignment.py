"""Lays a page over a form's reference, whatever its shift, scale, turn and perspective.

Corners that look alike give one guess, and the outlines of the print and of the picture give
others, for forms that are all grid. Each guess is refined on the ink, and the one that covers
most of it wins.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Indices, Singles
from charrec.data.images.pages import PageImage
from charrec.layout.forms.patch import Area

# Pages are compared at about this many pixels.
_PIXELS = 400_000
# The most corners that are taken from a page.
_KEYPOINTS = 1000
# Fewer matching corners give no guess.
_MIN_MATCHES = 9
# Ink is up to this wide, in those pixels.
_STROKE = 9
# Ink matches ink that lies within this many pixels.
_NEAR = 2
# A guess with this agreement ends the search.
_CONVINCING = 0.75
# Two agreements that differ by less are as good as each other.
_CLOSE = 0.05
# A field's frame may lie this far inside its box, in shorter sides of the box.
_RIM = 0.15
# A guess may be off by whole rows or columns up to this many pixels.
_SLIDE = 64
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)

_Guesses = list[tuple[int | None, Floats]]


class Alignment(NamedTuple):
    matrix: Floats
    """From the reference's small picture to the page's."""
    agreement: float
    """The share of ink that the other has too, beyond chance, for whichever has less."""
    turn: int | None
    """The degrees that set the page upright, if they were guessed from an outline."""


class Sketch:
    """A page at the size at which it is compared."""

    def __init__(self, page: PageImage) -> None:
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


class Reference(Sketch):
    """The sketch of a form's reference, which knows where the fields are."""

    def __init__(self, page: PageImage, boxes: Sequence[Area]) -> None:
        super().__init__(page)
        self.boxes = boxes
        """Of the fields, in pixels of the page."""
        self.is_fixed = self.without(boxes)
        """0 inside the fields, whose ink differs from copy to copy."""

    def without(self, boxes: Sequence[Area]) -> Grey:
        """A mask of all but the insides of some boxes."""
        mask = np.ones(self.ink.shape, np.uint8)
        for box in map(self.reduced, boxes):
            rim = max(1, round(_RIM * min(box.width, box.height)))
            mask[box.grown(-rim, -rim).window] = 0
        return mask

    def reduced(self, box: Area) -> Area:
        return Area(*map(round, box.scaled(self.zoom)))


def align(reference: Reference, page: Sketch) -> list[Alignment]:
    """The candidates, best first."""
    found = []
    for guesses, levels in _guesses(reference, page):
        for turn, guess in guesses:
            for matrix in (guess, _refined(reference, page, guess, levels)):
                found.append(Alignment(matrix, _agreement(reference, page, matrix), turn))
        found.sort(key=lambda one: -one.agreement)
        if found and found[0].agreement > _CONVINCING:
            break
    best = found[0]
    slid = _slid(reference, page, best.matrix)
    if slid is not best.matrix or best.agreement < _CONVINCING:
        matrix = _refined(reference, page, slid, (4, 2))
        found.append(Alignment(matrix, _agreement(reference, page, matrix), best.turn))
    return sorted(found, key=lambda one: -one.agreement)


def is_turn_open(candidates: Sequence[Alignment]) -> bool:
    """Whether the ink leaves open which way up the page is, as that of a bare grid does."""
    best = candidates[0]
    close = {one.turn for one in candidates if one.agreement > best.agreement - _CLOSE}
    return best.turn is not None and not close <= {0, None}


def translation(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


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
        (_print_outline(reference), _print_outline(page), (4,)),
        (our_cells, their_ink, (8, 4)),
        (our_ink, their_cells, (8, 4)),
        (_frame(reference), _frame(page), (16, 8, 4)),
    ):
        guesses: _Guesses = [
            (turn, cv2.getPerspectiveTransform(ours, np.roll(theirs, -turn // 90, axis=0)))
            for turn in ((90, 270) if is_turned else (0, 180))
        ]
        yield guesses, levels


def _by_corners(reference: Sketch, page: Sketch) -> _Guesses:
    if min(len(reference.points), len(page.points)) < _MIN_MATCHES:
        return []
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(reference.descriptors, page.descriptors, 2)
    clear = [first for first, second in pairs if first.distance < 0.85 * second.distance]
    if len(clear) < _MIN_MATCHES:
        return []
    ours = reference.points[[one.queryIdx for one in clear]]
    theirs = page.points[[one.trainIdx for one in clear]]
    perspective, _ = cv2.findHomography(ours, theirs, cv2.USAC_MAGSAC, 3.0)
    # Where only a heading matches, a perspective is wild away from it, and a similarity is not.
    similarity, _ = cv2.estimateAffinePartial2D(ours, theirs)
    guesses: _Guesses = [] if perspective is None else [(None, perspective)]
    if similarity is not None:
        guesses.append((None, np.vstack([similarity, [0, 0, 1]])))
    return guesses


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


def _print_outline(sketch: Sketch) -> Singles:
    """Of all the ink but specks, which serves where the boxes stand apart."""
    shapes = _contours(sketch, cv2.RETR_EXTERNAL)[0]
    large = [shape for shape in shapes if cv2.contourArea(shape) > _STROKE**2]
    return _corners(sketch, [np.vstack(large)] if large else [])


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


def _slid(reference: Reference, page: Sketch, matrix: Floats) -> Floats:
    """Among like boxes, refinement may settle a row off. This moves it to the best place."""
    ours, theirs = map(
        cv2.pyrDown, (reference.ink * reference.is_fixed, laid_over(reference, page, matrix))
    )
    reach = _SLIDE // 2
    scores = cv2.matchTemplate(np.pad(theirs, reach), ours, cv2.TM_CCOEFF)
    shift = 2 * (np.array(cv2.minMaxLoc(scores)[3]) - reach)
    return matrix @ translation(*shift) if np.abs(shift).max() > _NEAR else matrix


def _warped(ink: Singles, matrix: Floats, size: Sequence[int]) -> Singles:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(ink, matrix, size, flags=flags))


def _agreement(reference: Reference, page: Sketch, matrix: Floats) -> float:
    ours, theirs = (
        (ink > 0.4) & reference.is_fixed
        for ink in (reference.ink, laid_over(reference, page, matrix))
    )
    shares = []
    for one, other in ((ours, theirs), (theirs, ours)):
        near = cv2.dilate(other, np.ones((2 * _NEAR + 1,) * 2, np.uint8))
        chance = min(cv2.countNonZero(near) / near.size, 0.99)
        shares.append(
            (cv2.countNonZero(one & near) / max(1, cv2.countNonZero(one)) - chance) / (1 - chance)
        )
    return float(min(shares))
