"""Tells whether one box is marked, from the ink that the reference lacks."""

import math
from collections.abc import Sequence
from enum import Enum, auto

import cv2
import numpy as np

from charrec.arrays import Flags, Floats, Grey, Singles
from charrec.layout.forms.alignment import Reference
from charrec.layout.forms.ink import Stencil
from charrec.layout.forms.patch import Area

# Lengths are in pixels of the stencil, where a box has 48. Darkness is from 0 to 1.
# Anything paler is grain.
_TRACE = 0.1
# Ink has at least this share of the darkness of the darkest, beside which it blurs.
_HALF_TONE = 0.4
# A mark that is nowhere this dark may have been rubbed out.
_FIRM = 0.2
# A box that is evenly darker than this on the reference is filled in, and not tinted.
_MAX_TINT = 0.25
# Print on the page lies within this of the reference's.
_TOLERANCE = 3
# A frame is no thicker than this.
_MAX_FRAME = 9
# A frame encloses a disc this wide, and the end of a stroke does not.
_ENCLOSED = 17
# A straight run of this length is a rule that passes the box.
_RULE = 65
# A frame has ink along this share of its outline.
_FRAMED = 0.6
# Ink that spans less of a box's side is a speck.
_SPECK = 0.14
# Ink that spans this share of the side is a mark.
_MARK = 0.3
# Ink within this many sides of an empty box may be meant for it.
_NEAR = 0.4
# A printed letter spans less than this share of the side.
_LETTER = 0.6
# Its middle lies within this share of the side from the box's.
_CENTRED = 0.1
# Ink that fills this share of its convex hull is solid.
_SOLID = 0.9
# Strokes that cover more of a box are a scribble. A bold cross covers about half.
_DENSE = 0.75
# A tick or a cross is met at most twice along a row. A scribble is met more often along this share.
_TANGLED = 0.2
# A scribble has more ink outside the box than this share of the box's area.
_SPILT = 0.4
# A stroke belongs to other boxes if they hold this many times as much of it.
_FOREIGN = 3
# Two copies of one print share this much of their ink.
_SAME = 0.9


class State(Enum):
    EMPTY = auto()
    MARKED = auto()
    FAINT = auto()
    """Pale or small, or perhaps printed."""
    SCRIBBLED = auto()
    STRAY = auto()
    """Empty, but for ink that may be meant for it; or not found on the page."""


class TickBox:
    def __init__(self, reference: Reference, box: Area, cells: Sequence[Area]) -> None:
        """`cells` are all the boxes of the form: ink in another of them is not this one's."""
        self.box = box
        self._stencil = stencil = Stencil(reference, box, min(box.width, box.height), cells)
        self._others = np.zeros(stencil.darkness.shape, bool)
        for cell in (cell for cell in cells if cell is not box):
            self._others[stencil.patch.inward(cell).window] = True
        own = np.zeros_like(self._others)
        own[stencil.patch.inward(box).window] = True
        self._others &= ~own
        tint = float(np.quantile(stencil.darkness[stencil.patch.inward(stencil.core).window], 0.25))
        self._tint = tint if tint < _MAX_TINT else 0
        ink = _ink(stencil.darkness - self._tint)
        self._shape = _enclosed(ink, own)
        self._side = math.sqrt(self._shape.sum())
        depth = cv2.distanceTransform(self._shape.view(np.uint8), cv2.DIST_L2, 3).round()
        rings = [n for n in range(1, _MAX_FRAME + 1) if _share(ink, depth == n) > _FRAMED]
        self._frame = ink & np.isin(depth, rings[:1])
        thickness = max(rings, default=0)
        self._inside = depth > thickness + _TOLERANCE
        rules = _opened(ink, 1, _RULE) | _opened(ink, _RULE, 1)
        self._inside &= ~_dilated(rules & ~_opened(ink, _MAX_FRAME, _MAX_FRAME), _TOLERANCE)
        self._printed = _dilated(ink, _TOLERANCE) & ~self._inside
        if thickness == _MAX_FRAME:
            # The box is filled in, which hides how thick its frame is.
            self._printed &= depth < _MAX_FRAME
        self._content = ink & self._inside
        """What the reference has in the box, be it printed or filled in."""
        self.may_be_lettered = self._is_like_print(self._content)

    def read(self, grey: Grey, to_page: Floats, is_lettered: bool) -> State:
        """It `is_lettered` if the form prints something in each box of its field."""
        darkness = self._stencil.fitted(grey, to_page)
        if self._inside.any():
            # A tint may be darker on one copy than on another.
            darkness = darkness - min(2 * self._tint, np.quantile(darkness[self._inside], 0.25))
        ink = _ink(darkness)
        if not self._inside.any() or (
            self._frame.any() and _share(_dilated(ink, _TOLERANCE), self._frame) < _FRAMED
        ):
            return State.STRAY
        # Pencil is far paler than print.
        ink |= self._inside & _ink(darkness * self._inside)
        written = ink & ~self._printed
        if is_lettered and self.may_be_lettered:
            written &= ~_dilated(self._content, _TOLERANCE)
        strokes, is_shared = self._own(ink, written)
        inner = strokes & self._inside
        if self._span(inner) < _SPECK:
            near = _dilated(self._shape, round(_NEAR * self._side))
            is_stray = is_shared or self._span(strokes & near) > _MARK
            return State.STRAY if is_stray else State.EMPTY
        if self._is_scribble(strokes, ink & self._inside, is_lettered):
            return State.SCRIBBLED
        if self._may_be_print(inner, is_lettered):
            return State.STRAY if is_lettered else State.FAINT
        is_firm = darkness[inner].max() > _FIRM and self._span(strokes & self._shape) > _MARK
        return State.MARKED if is_firm else State.FAINT

    def _own(self, ink: Flags, written: Flags) -> tuple[Flags, bool]:
        """Without specks, and the strokes of other boxes; and whether one such enters."""
        joined = written | (ink & _dilated(written, 2 * _TOLERANCE))
        count, labels = cv2.connectedComponents(joined.view(np.uint8))
        own, is_shared = np.zeros_like(written), False
        for label in range(1, count):
            stroke = written & (labels == label)
            if (stroke & self._others).sum() > _FOREIGN * (stroke & self._shape).sum():
                is_shared |= self._span(stroke & self._inside) > _SPECK
            elif self._span(stroke) > _SPECK:
                own |= stroke
        return own, is_shared

    def _is_scribble(self, strokes: Flags, inner: Flags, is_lettered: bool) -> bool:
        if (strokes & ~self._shape & ~self._others).sum() > _SPILT * self._side**2:
            return True
        hull = cv2.convexHull(cv2.findNonZero((inner | strokes & self._inside).view(np.uint8)))
        filled = cv2.fillConvexPoly(np.zeros(inner.shape, np.uint8), hull, (1,)).view(bool)
        if _share(inner, filled & self._inside) > _SOLID:
            return False
        is_tangled = not is_lettered and max(_tangle(inner), _tangle(inner.T)) > _TANGLED
        return is_tangled or _share(inner, self._inside) > _DENSE

    def _may_be_print(self, inner: Flags, is_lettered: bool) -> bool:
        if is_lettered:
            # A mark on the reference hides its letter.
            is_full = _share(inner, self._inside) > _SOLID
            return not (self.may_be_lettered or is_full) and self._span(inner) < _LETTER
        shared = min(
            _share(_dilated(one, _TOLERANCE), other)
            for one, other in ((inner, self._content), (self._content, inner))
        )
        return self.may_be_lettered and shared > _SAME

    def _is_like_print(self, inner: Flags) -> bool:
        """Small and in the middle; or anything, where there is no frame."""
        if self._span(inner) < _SPECK:
            return False
        offset = np.subtract(_bounds(inner).middle, _bounds(self._shape).middle)
        is_centred = np.abs(offset).max() < _CENTRED * self._side
        touches_frame = (_dilated(inner, 1) & ~self._inside).any()
        is_letter = is_centred and self._span(inner) < _LETTER and not touches_frame
        return bool(is_letter or not self._frame.any())

    def _span(self, ink: Flags) -> float:
        """In sides of the box."""
        bounds = _bounds(ink)
        return max(bounds.width, bounds.height) / self._side


def _ink(darkness: Singles) -> Flags:
    return np.asarray(darkness > max(_TRACE, _HALF_TONE * float(darkness.max())))


def _enclosed(ink: Flags, box: Flags) -> Flags:
    """The frame in a box with all that it encloses or, if there is none, the whole box."""
    outlines, _ = cv2.findContours(ink.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = cv2.drawContours(np.zeros(ink.shape, np.uint8), outlines, -1, (1,), cv2.FILLED)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_ENCLOSED, _ENCLOSED))
    shape = cv2.morphologyEx(filled, cv2.MORPH_OPEN, disc).view(bool) & box
    return np.asarray(shape if shape.sum() > 2 * _ENCLOSED**2 else box)


def _tangle(ink: Flags) -> float:
    """The share of its rows that meet more than two strokes."""
    strokes = (ink[:, 1:] & ~ink[:, :-1]).sum(axis=1)
    return _share(strokes > 2, strokes > 0)


def _share(ink: Flags, of: Flags) -> float:
    return float((ink & of).sum() / max(1, of.sum()))


def _bounds(ink: Flags) -> Area:
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    return Area(x, y, x + width, y + height)


def _opened(ink: Flags, height: int, width: int) -> Flags:
    kernel = np.ones((height, width), np.uint8)
    return np.asarray(cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, kernel), bool)


def _dilated(ink: Flags, reach: int) -> Flags:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    return np.asarray(cv2.dilate(ink.view(np.uint8), disc), bool)
