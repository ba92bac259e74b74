"""Reads the ink that no answer explains.

Strays are found from the pixels, so no text is lost because a coarse level of the detector saw
nothing there. The detector looks at each at the level that suits its size. What that leaves goes
straight to the recogniser, and what is still left is reported as unread.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from charrec import _core
from charrec.arrays import Flags, Singles
from charrec.network.conv import Forward
from charrec.ocr.boxes import areas, shared_areas
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import Part, Region, TextLine, find_lines, scan
from charrec.ocr.suppression import suppress

# How far the recogniser's box of a character may be off, in heights of the text.
_BOX_ERROR = 0.15
# A character with this probability explains all the ink in its box.
_SURE = 0.9
# A line with fewer characters is never taken as sure here: at a coarse level, a column of small
# digits can be read as one large 1.
_MIN_SURE_LENGTH = 3
# An unsure character explains no stray below this share of its height: it may be the frame of a
# cell, with the text inside.
_FRAMED = 1 / 3
# A sign stands alone if its neighbours are further than this, in heights of its line.
_ALONE = 0.5
# Such a sign explains no stray below this share of its line's height: it may be small text that
# was read at the size of a large neighbour.
_DWARFED = 0.6
# A stray is explained if answers cover this share of its box.
_COVERED = 0.5
# The detector sees a stray at the level where it is at least this high, in pixels.
_DETECTED_HEIGHT = 11
# What the detector sees around a stray, across and down, in pixels of that level.
_CONTEXT = (40, 24)
# A line reaches this far past a stray, in heights, for a sign or a point that is too low to count.
_OVERHANG = 0.8
# The log-odds that a stray is text. A lone character that has only these stays doubtful.
_STRENGTH = 0.6
# A reading of a stray holds if one of its characters is some letter or digit with this probability.
_LEGIBLE = 0.6
# A lower stray, in pixels, may be dirt: it needs one reading that is legible, and gets no note.
_MIN_WRITING_HEIGHT = 9


class Stray(NamedTuple):
    """A character or a few words, in pixels of the page."""

    sides: Sequence[float]
    """Left, top, right and bottom."""
    height: float
    light: bool

    def line(self) -> TextLine:
        left, top, right, bottom = self.sides
        middle, overhang = (top + bottom) / 2, _OVERHANG * self.height
        centre = [[left - overhang, middle], [right + overhang, middle]]
        return TextLine(centre, self.height, self.light, strength=_STRENGTH)


class _Claims(NamedTuple):
    """The characters of some lines. The arrays have a row for each."""

    boxes: Singles
    """Widened by their error."""
    min_heights: Singles
    """Of the strays that each explains; 0 for a sure character."""

    def explain(self, stray: Stray) -> bool:
        box = _sides([stray])
        covered = shared_areas(box, self.boxes[self.min_heights <= stray.height]).sum()
        return bool(covered > _COVERED * areas(box)[0])


class StraySearch:
    """In one channel of a page."""

    def __init__(
        self,
        detector: Forward,
        pyramid: _core.Pyramid,
        read: Callable[[Sequence[TextLine]], list[Decoded]],
        is_alphanumeric: Flags,
    ) -> None:
        """`is_alphanumeric` tells for each class whether it is a letter or a digit."""
        self._detector, self._pyramid, self._read, self._is_alphanumeric = (
            detector,
            pyramid,
            read,
            is_alphanumeric,
        )
        self.regions: list[Region] = []
        """The maps of the detector's close looks."""

    def __call__(
        self, kept: list[Decoded], unread: list[Decoded]
    ) -> tuple[list[Decoded], list[Decoded]]:
        """The lines that are read and those that are not, each with what the strays add."""
        claims = self._claims(kept)
        sure = claims.boxes[claims.min_heights == 0]
        strays = [Stray(**found) for found in self._pyramid.strays(sure.tolist())]
        strays = list(compress(strays, ~_are_frames(_sides(strays), kept)))
        strays = [stray for stray in strays if not claims.explain(stray)]
        if not strays:
            return kept, unread

        found = self._accepted(self._read(self._detect(strays)), strays, claims)
        # A stray under an unsure answer may be a piece of it, and that answer shows the doubt.
        unsure = claims.boxes[claims.min_heights > 0]
        is_taken = _touch(_sides(strays), np.vstack([unsure, self._claims(found).boxes]))
        strays = list(compress(strays, ~is_taken))
        attempts = self._read([stray.line() for stray in strays])
        found += self._accepted(attempts, strays, claims)

        taken = self._claims(found).boxes
        unread = _apart(unread, taken)
        failed = [text for text in attempts if text.line.height >= _MIN_WRITING_HEIGHT]
        unread += _apart(failed, np.vstack([taken, _bands(unread)]))
        kept = [self._giving_way(text, found, taken) for text in kept]
        kept = [part for text in kept if len(text) for part in _parted_by(text, taken)]
        return [*kept, *found], unread

    def _detect(self, strays: Sequence[Stray]) -> list[TextLine]:
        """The lines through the strays, each looked for at the level that suits its height."""
        parts: defaultdict[int, list[Part]] = defaultdict(list)
        across, down = _CONTEXT
        for stray in strays:
            level = max(-1, math.floor(math.log2(stray.height / _DETECTED_HEIGHT)))
            left, top, right, bottom = (round(side / 2**level) for side in stray.sides)
            # Level -1 is cut from the page itself, so corners are even.
            left, top = (2 * (max(0, side) // 2) for side in (left - across, top - down))
            parts[level].append((left, top, right + across, bottom + down))
        for level, own in parts.items():
            self.regions += scan(self._detector, self._pyramid, level, _core.merge_overlapping(own))
        sides = _sides(strays)
        return [line for line in find_lines(self.regions) if _touch(line.bounds()[None], sides)[0]]

    def _accepted(
        self, texts: Sequence[Decoded], strays: Sequence[Stray], claims: _Claims
    ) -> list[Decoded]:
        """Of each text the characters at a stray that no answer has, if they are legible."""
        places, parts = np.array([stray.line().bounds() for stray in strays]), []
        for text in texts:
            middles = (text.boxes[:, :2] + text.boxes[:, 2:]) / 2
            taken = claims.boxes[claims.min_heights <= text.line.height]
            is_taken = _touch(np.hstack([middles - 0.5, middles + 0.5]), taken)
            part = text.take(np.flatnonzero(_touch(text.boxes, places) & ~is_taken))
            if (part.probabilities @ self._is_alphanumeric > _LEGIBLE).any():
                parts.append(part)
        return [
            text
            for text in suppress(parts)[0]
            if text.line.height >= _MIN_WRITING_HEIGHT or text.label_probabilities.max() > _LEGIBLE
        ]

    def _claims(self, texts: Sequence[Decoded]) -> _Claims:
        boxes, min_heights = [np.empty((0, 4), np.float32)], [np.empty(0, np.float32)]
        for text in texts:
            height = text.line.height
            boxes.append(text.boxes + _BOX_ERROR * height * np.array([-1, -1, 1, 1], np.float32))
            heights = text.boxes[:, 3] - text.boxes[:, 1]
            is_sure = (text.label_probabilities >= _SURE) & (len(text) >= _MIN_SURE_LENGTH)
            own = np.where(is_sure, 0, _FRAMED * heights)
            min_heights.append(np.where(self._is_lone_sign(text), _DWARFED * height, own))
        return _Claims(np.vstack(boxes), np.concatenate(min_heights))

    def _giving_way(self, text: Decoded, found: Sequence[Decoded], boxes: Singles) -> Decoded:
        """A lone sign or a frame gives way to the text that was found in its place, at `boxes`."""
        gives_way = self._is_lone_sign(text) & _touch(text.boxes, boxes)
        gives_way |= _are_frames(text.boxes, found)
        return text.take(np.flatnonzero(~gives_way)) if gives_way.any() else text

    def _is_lone_sign(self, text: Decoded) -> Flags:
        is_gap = np.ones(len(text) + 1, bool)
        is_gap[1:-1] = text.boxes[1:, 0] - text.boxes[:-1, 2] > _ALONE * text.line.height
        return np.asarray(is_gap[:-1] & is_gap[1:] & ~self._is_alphanumeric[text.labels])


def _are_frames(boxes: Singles, texts: Sequence[Decoded]) -> Flags:
    """What holds several lines of small text is a grid or a block of them, and no character."""
    max_heights, held = _FRAMED * (boxes[:, 3] - boxes[:, 1]), np.zeros(len(boxes), int)
    limit = max_heights.max(initial=0)
    for text in (one for one in texts if one.line.height < limit):
        held += (text.line.height < max_heights) & _touch(boxes, text.boxes)
    return held > 1


def _parted_by(text: Decoded, boxes: Singles) -> list[Decoded]:
    """A line is cut where new text lies in one of its gaps, so that all three form one row."""
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    x = x[np.abs(y - np.interp(x, *np.transpose(text.line.centre))) < text.line.height / 2]
    is_filled = ((text.boxes[:-1, 2, None] < x) & (x < text.boxes[1:, 0, None])).any(axis=1)
    if not is_filled.any():
        return [text]
    return [text.take(run) for run in np.split(np.arange(len(text)), np.flatnonzero(is_filled) + 1)]


def _sides(strays: Sequence[Stray]) -> Singles:
    return np.array([stray.sides for stray in strays], np.float32).reshape(-1, 4)


def _bands(texts: Sequence[Decoded]) -> Singles:
    return np.array([text.line.bounds() for text in texts], np.float32).reshape(-1, 4)


def _apart(texts: Sequence[Decoded], boxes: Singles) -> list[Decoded]:
    """Those whose lines the boxes do not cover. A line's overhangs hold no ink to be covered."""
    bands = _bands(texts)
    overhangs = 2 * _OVERHANG * (bands[:, 3] - bands[:, 1]) ** 2
    covered = shared_areas(bands, boxes).sum(axis=1)
    return list(compress(texts, covered <= _COVERED * (areas(bands) - overhangs).clip(0)))


def _touch(some: Singles, others: Singles) -> Flags:
    """For each of some boxes, whether it overlaps any of the others."""
    return np.asarray(shared_areas(some, others).any(axis=1))
