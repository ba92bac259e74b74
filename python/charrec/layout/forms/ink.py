"""Parts the writing in and around a field from what is printed there."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from charrec.arrays import Floats, Grey, Singles
from charrec.layout.forms.alignment import Reference, translation
from charrec.layout.forms.patch import Area, Patch, zoom_at

# Ink is compared at this many pixels to a field's unit. The lengths below are in those pixels.
_UNIT = 48
# How far around its box a field is looked at.
_SURROUND = 60
# Paper is the brightest within a square of this side, which is wider than a filled tick box.
_PAPER = 61
# Ink has at least this share of the darkest ink's contrast.
_INK = 0.3
# Faint ink, such as pencil, has this share.
_FAINT = 0.15
# Either has at least this share of the paper's brightness, which grain and shadows lack.
_MIN_CONTRAST = 0.12
# Paper in shadow has at least this share of the brightest paper's light.
_SHADOW = 0.6
# A straight run of this length may be a rule.
_RULE = 29
# A straight run of this length is a frame, and no stroke of a character.
_FRAME = 41
# Ink that holds a square of this side is a blot, and no rule.
_SOLID = 9
# Ink that holds a square of this side is a tint: not even small, blurred writing does.
_TINT = 17
# The page is moved by up to this much to fit the reference.
_FIT = 6
# Print on the page lies within this of the reference's.
_TOLERANCE = 3
# A rule and its tolerance hide this much of a stroke that meets it.
_RULE_REACH = 5
# Frames, dotted lines and the teeth of combs reach no further than this into a box.
_RIM = 14
# Anything shorter is a speck.
_SPECK = 5
# A cell's paper fills this share of the rectangle around it.
_RECTANGULAR = 0.85


class Mask(NamedTuple):
    """Some of the ink in a patch. Its methods take and give pixels of the reference."""

    patch: Patch
    pixels: Grey

    def within(self, area: Area) -> Grey:
        return self.pixels[self.patch.inward(area).window]

    def pieces(self) -> list[Area]:
        """The connected ones that are more than slivers of a rule."""
        _, _, sizes, _ = cv2.connectedComponentsWithStats(self.pixels)
        return [
            self.patch.outward(Area(x, y, x + width, y + height))
            for x, y, width, height, _ in sizes[1:].tolist()
            if min(width, height) > 1
        ]


class Ink(NamedTuple):
    """Of a page, in and around one box."""

    written: list[Area]
    """The pieces that the form does not print."""
    loose: Mask
    """All but the rules, printed or not."""


class Stencil:
    """What the reference prints in and around one box."""

    def __init__(
        self, reference: Reference, box: Area, unit: float, cells: Sequence[Area], reach: float = 0
    ) -> None:
        """It extends further by `reach` to the left and right. `cells` may be filled in."""
        margin = _SURROUND * unit / _UNIT
        self.patch = Patch(box.grown(margin + reach, margin), _UNIT / unit)
        self.darkness = darkness = self._darkness(reference.grey, np.eye(3))
        ink = _binary(darkness)
        self.rules = Mask(self.patch, _rules(ink))
        self.loose = self._loose(ink)
        self._core = self.patch.inward(box).grown(-_RIM, -_RIM)
        # Print that is faint here may be dark on another copy.
        printed = _binary(darkness, _FAINT)
        # The reference may be filled in, so in the middle of the box only rules count as print.
        printed[self._core.window] = _rules(printed)[self._core.window]
        self._template = darkness * printed
        for cell in (cell for cell in cells if max(self.patch.area.gaps(cell)) < 0):
            inside = self.patch.inward(cell).grown(-_FIT, -_FIT).window
            self._template[inside] *= self.rules.pixels[inside]
        self._printed = _dilated(printed, _TOLERANCE)

    @property
    def core(self) -> Area:
        """The middle of the box, which no frame reaches."""
        return self.patch.outward(self._core)

    def fitted(self, grey: Grey, to_page: Floats) -> Singles:
        """A page's darkness, moved so that its print lies on the reference's."""
        darkness = self._darkness(grey, to_page)
        scores = cv2.matchTemplate(np.pad(darkness, _FIT), self._template, cv2.TM_CCORR)
        shift = np.array(cv2.minMaxLoc(scores)[3]) - _FIT if scores.any() else (0, 0)
        move, size = translation(*shift)[:2], darkness.shape[::-1]
        return np.asarray(cv2.warpAffine(darkness, move, size, flags=cv2.WARP_INVERSE_MAP))

    def ink(self, grey: Grey, to_page: Floats) -> Ink:
        darkness = self.fitted(grey, to_page)
        ink, core = _binary(darkness), darkness[self._core.window]
        loose = self._loose(ink)
        # Inside the box faint ink counts too, against the tint that the box may have.
        ink[self._core.window] |= core > np.median(core) + _threshold(darkness, _FAINT)
        # On bent paper, a frame leaves the reference's.
        strayed = _dilated(_rules(ink, _FRAME), 1)
        strayed[self._core.window] = 0
        # A tint beside the box may be far darker on one copy than on another.
        tint = _dilated(_opened(_binary(darkness, _FAINT), _TINT, _TINT), 1)
        tint[self._core.grown(_RIM, _RIM).window] = 0
        written = _without_specks(ink & (1 - (self._printed | strayed | tint)))
        # A stroke that meets a rule gets back what the rule and its tolerance took.
        written = ink & cv2.dilate(written, np.ones((2 * _RULE_REACH + 1, 1), np.uint8))
        return Ink(Mask(self.patch, written).pieces(), loose)

    def _loose(self, ink: Grey) -> Mask:
        # A point that is printed on a comb's divider is in two halves without it.
        gap = np.ones((1, _SPECK), np.uint8)
        joined = cv2.morphologyEx(ink & (1 - _rules(ink)), cv2.MORPH_CLOSE, gap)
        return Mask(self.patch, ink & joined)

    def _darkness(self, grey: Grey, to_picture: Floats) -> Singles:
        """From 0 for paper to 1 for black."""
        # A fine picture is cut at its own resolution and then reduced, to keep its thin lines.
        factor = max(1, round(zoom_at(self.patch.area, to_picture) / self.patch.zoom))
        size = [
            round(side * self.patch.zoom)
            for side in (self.patch.area.width, self.patch.area.height)
        ]
        fine = self.patch._replace(zoom=factor * self.patch.zoom)
        pixels = cv2.resize(
            fine.cut(grey, to_picture, cv2.INTER_LINEAR), size, interpolation=cv2.INTER_AREA
        )
        paper = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((_PAPER, _PAPER), np.uint8))
        paper = np.maximum(paper, np.uint8(_SHADOW * pixels.max()))
        darkness = (paper - pixels) / (paper + np.float32(1))
        # Most of a patch is paper, which grain makes darker than its brightest pixels.
        return np.asarray((darkness - np.quantile(darkness[::4, ::4], 0.25)).clip(0), np.float32)


def other_cells(reference: Reference) -> list[Area]:
    """The reference's closed rectangles that are no fields, and hold none."""
    is_paper = (reference.ink < _INK).astype(np.uint8)
    outlines, tree = cv2.findContours(is_paper, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    cells = []
    for outline, (*_, parent) in zip(outlines, tree[0] if outlines else (), strict=True):
        hull = cv2.convexHull(outline)
        width, height = cv2.minAreaRect(hull)[1]
        if (
            parent < 0
            and min(width, height) > _SPECK
            and cv2.contourArea(hull) > _RECTANGULAR * width * height
        ):
            x, y, width, height = cv2.boundingRect(hull)
            cells.append(Area(x, y, x + width, y + height).scaled(1 / reference.zoom))
    return [cell for cell in cells if not _meets(cell, reference.boxes)]


def _meets(cell: Area, boxes: Sequence[Area]) -> bool:
    return any(cell.holds(*box.middle) or box.holds(*cell.middle) for box in boxes)


def _binary(darkness: Singles, share: float = _INK) -> Grey:
    return (darkness > _threshold(darkness, share)).astype(np.uint8)


def _threshold(darkness: Singles, share: float) -> float:
    return max(_MIN_CONTRAST, share * float(darkness.max()))


def _rules(ink: Grey, length: int = _RULE) -> Grey:
    across, down = _opened(ink, 1, length), _opened(ink, length, 1)
    return np.asarray((across | down) & (1 - _opened(ink, _SOLID, _SOLID)))


def _opened(ink: Grey, height: int, width: int) -> Grey:
    """The ink in which a rectangle fits."""
    return np.asarray(cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((height, width), np.uint8)))


def _without_specks(ink: Grey) -> Grey:
    """Nor slivers of a rule, which are one pixel thick."""
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(ink)
    is_kept = (sizes[:, 2:4].min(axis=1) > 1) & (sizes[:, 2:4].max(axis=1) >= _SPECK)
    return np.asarray(ink & is_kept[labels])


def _dilated(ink: Grey, reach: int) -> Grey:
    return np.asarray(cv2.dilate(ink, np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)))
