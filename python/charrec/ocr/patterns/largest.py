"""The largest phrase of a page, which on a display is the reading, and whether it is all there.

Lengths are in heights of that phrase's digits.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import fmean, median, median_high

import numpy as np

from charrec.document.box import Box
from charrec.ocr.analysis import Analyser, Analysis
from charrec.ocr.decoding import Decoded
from charrec.ocr.patterns.notation import MINUS_REACH
from charrec.ocr.tokens import Phrase, Token, spelt

# A digit below this height is of a smaller size. A 1 or a 4 of seven segments is not that short.
_SMALLER = 0.75
# Ink below this height is a point or a speck, and no digit.
_LEAST_DIGIT = 0.25
# A digit within this distance may belong to the reading.
_NEAR = 1.0
# A narrower dash is a speck.
_NARROWEST_MINUS = 0.2
# A wider dash is a rule, or the edge of the display.
_WIDEST_MINUS = 0.9
# A minus is at least this many times as wide as it is high.
_MINUS_ASPECT = 1.5
# A minus lies within this distance of the middle of the digits.
_OFF_MIDDLE = 0.2
# No two wheels of a counter are further apart than this many times their median pitch.
_WHEELS = 1.25


def as_one_number(text: Decoded, classes: Sequence[str]) -> Decoded:
    """Without its spaces, if it is all digits at one pitch, as on the wheels of a counter."""
    pitches = np.diff(text.boxes[:, 0] + text.boxes[:, 2])
    is_counter = (
        len(text) > 3
        and all(classes[label].isdecimal() for label in text.labels.tolist())
        and pitches.max() < _WHEELS * np.median(pitches)
    )
    return replace(text, after_space=np.zeros(len(text), bool)) if is_counter else text


def prominence(phrase: Phrase) -> float:
    """Its height. A lone or unsure shape counts for less, since a frame or a logo gives such."""
    heights = _heights(phrase.tokens)
    probability = fmean(one.probability for one in phrase.tokens)
    return median(heights or [0]) * probability * (1 - 0.8 ** (len(heights) ** 2 + 1))


class Readout:
    """The largest phrase, with the ink to its left and right."""

    def __init__(self, phrase: Phrase, row_index: int, analysis: Analysis) -> None:
        row, scale = analysis.rows[row_index], analysis.page.scale
        self.row_index, self._phrase, self._row, self._scale = row_index, phrase, row, scale
        self._box = Box.around(one.box for one in phrase.tokens)
        self._units = list(takewhile(_is_no_point, phrase.tokens))
        heights = _heights(self._units) or _heights(phrase.tokens)
        self._height = max(1, median_high(heights or [self._box.bottom - self._box.top]))
        self._text = min(
            row, key=lambda text: np.abs(scale * text.boxes[:, 2] - self._box.right).min()
        )
        left, top, right, bottom = self._box
        reach, line = MINUS_REACH * self._height, self._text.line
        window = np.array([left - reach, top, right + reach, bottom]) / scale
        patches = self._text.pyramid.patches(window.tolist(), line.height, line.light)
        self._ink = sorted(Box.scaled(patch, scale) for patch in patches)

    def row_with_smaller_digits(self, analyser: Analyser) -> list[Decoded] | None:
        """A tenth in smaller digits is lost, or read as letters, in the line of the large ones.
        So it is read again at its own size. None if no digits follow."""
        box = self._smaller_text()
        if box is None:
            return None
        left, top, right, bottom = (side / self._scale for side in box)
        middle, height = (top + bottom) / 2, bottom - top
        centre = [[left - height / 4, middle], [right + height / 4, middle]]
        line = self._text.line._replace(centre=centre, height=height, stretch=1.0)
        [small] = analyser.read_at(self._text.pyramid, [line])
        small = _between(small, left, right)
        before = list(filter(len, (_between(text, -np.inf, left) for text in self._row)))
        after = list(filter(len, (_between(text, right, np.inf) for text in self._row)))
        if not before or not analyser.spelt([small])[:1].isdecimal():
            return None
        large = before.pop()
        if not analyser.spelt([large]).endswith((".", ",")):
            return [*before, large, small, *after]
        return [*before, large.followed_by(small), *after]

    def phrase(self, page: Sequence[Token]) -> Phrase:
        """It is not whole if it may be a part of the reading, or not the reading at all.
        `page` has all characters, as they are read without a pattern."""
        digits = [one for one in page if one.text.isdecimal() and not self._holds(one)]
        if (
            self._mixes_sizes()
            or self._lacks_minus()
            or any(self._is_near(one.box) for one in digits)
            or any(_SMALLER * one.height > self._height for one in digits)
        ):
            return self._phrase._replace(is_whole=False)
        return self._phrase

    def _holds(self, character: Token) -> bool:
        left, top, right, bottom = character.box
        return (
            self._box.left <= (left + right) / 2 <= self._box.right
            and self._box.top <= (top + bottom) / 2 <= self._box.bottom
        )

    def _smaller_text(self) -> Box | None:
        """Around the ink that follows closely, and is of one smaller size."""
        decimals = self._phrase.tokens[len(self._units) :]
        large = self._box
        if self._units and all(one.height < _SMALLER * self._height for one in decimals):
            large = Box.around(one.box for one in self._units)
        run: list[Box] = []
        for patch in self._ink:
            height = (patch.bottom - patch.top) / self._height
            if patch.left + patch.right < 2 * large.right or height < _LEAST_DIGIT:
                continue
            last = run[-1] if run else large
            if patch.left - last.right > _NEAR * (last.bottom - last.top) or height > _SMALLER:
                break
            if not run or last.top < (patch.top + patch.bottom) / 2 < last.bottom:
                run.append(patch)
        return Box.around(run) if run else None

    def _mixes_sizes(self) -> bool:
        """A smaller digit before the point is glare, or a tenth whose point was missed."""
        heights = [one.height for one in self._units if one.text.isdecimal()]
        return bool(heights) and min(heights) < _SMALLER * median_high(heights)

    def _lacks_minus(self) -> bool:
        """Whether the nearest ink before a number, level with its middle, is a dash."""
        if not re.match(r"\.?\d", spelt(self._phrase.tokens)):
            return False
        middle, band = (self._box.top + self._box.bottom) / 2, _OFF_MIDDLE * self._height
        narrowest, widest = _NARROWEST_MINUS * self._height, _WIDEST_MINUS * self._height
        for left, top, right, bottom in reversed(self._ink):
            is_before = right <= self._box.left and top < middle + band and bottom > middle - band
            if is_before and max(right - left, bottom - top) >= narrowest:
                return _MINUS_ASPECT * (bottom - top) < right - left < widest
        return False

    def _is_near(self, box: Box) -> bool:
        gap = max(box.left - self._box.right, self._box.left - box.right)
        is_level = self._box.top < (box.top + box.bottom) / 2 < self._box.bottom
        return is_level and gap < _NEAR * self._height


def _is_no_point(character: Token) -> bool:
    return character.text not in (".", ",")


def _heights(characters: Sequence[Token]) -> list[int]:
    return [one.height for one in characters if one.text.isalnum()]


def _between(text: Decoded, left: float, right: float) -> Decoded:
    middles = (text.boxes[:, 0] + text.boxes[:, 2]) / 2
    return text.take(np.flatnonzero((middles >= left) & (middles < right)))
