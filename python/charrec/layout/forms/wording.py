"""Tells a form from a page with a like frame, by the words that are printed on it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from rapidfuzz import fuzz

from charrec import _core
from charrec.arrays import Grey
from charrec.data.images.pages import PageImage
from charrec.layout.forms.alignment import Reference
from charrec.layout.forms.patch import Area, Patch, overhang, zoom_at
from charrec.layout.forms.placement import Placer
from charrec.ocr.analysis import Analyser
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine

# Wording has at least this many letters: figures, such as serial numbers, differ between copies.
_MIN_LETTERS = 3
# The mean probability of a phrase's characters, below which it would not be read alike twice.
_LEGIBLE = 0.9
# Headings make the phrases up to this number, so that no single one decides.
_MIN_PHRASES = 5
# No more phrases than this are read on a page.
_MAX_PHRASES = 11
# Two readings of one phrase are at least this similar, of 100.
_SIMILAR = 70
# Text stands in a box or on a line if a rule lies within this many of its heights below it.
_RULE_BELOW = 1.2
# The darkness of a rule in a sketch, from 0 to 1.
_RULE_INK = 0.3


class Phrase(NamedTuple):
    """A line of the reference that is printed on every copy."""

    text: str
    """Its letters and digits."""
    line: TextLine
    area: Area

    @property
    def letters(self) -> str:
        return _letters(self.text)


def printed_phrases(analyse: Analyser, page: PageImage, reference: Reference) -> list[Phrase]:
    texts = [text for row in analyse(page, may_turn=False).rows for text in row]
    outside = [_outside(text, reference.boxes) for text in texts]
    phrases = [
        Phrase(_plain(analyse, text), text.line, Area.around(text.boxes.tolist()))
        for text in outside
        if len(text) > 1 and text.label_probabilities.mean() > _LEGIBLE
    ]
    in_all, beside_fields = (
        sum(map(str.isalnum, analyse.spelt(some))) for some in (texts, outside)
    )
    if in_all == beside_fields:
        return phrases
    # The fields are filled in, so other boxes and lines may be too.
    return [one for one in phrases if not _is_ruled(one, reference)]


class Wording:
    """The labels of the fields, and the headings."""

    def __init__(self, analyse: Analyser, phrases: Sequence[Phrase], boxes: Sequence[Area]) -> None:
        self._analyse = analyse
        self._all = [one for one in phrases if len(one.letters) >= _MIN_LETTERS]
        self._phrases = _chosen(self._all, boxes)

    def is_on(self, grey: Grey, placer: Placer) -> bool:
        """Whether at least half of the phrases stand in their places. Reading stops as soon as that
        is settled. Those that lie off the picture count neither way."""
        lead = 0
        for number, phrase in enumerate(self._phrases):
            if abs(lead) > len(self._phrases) - number:
                break
            if (text := self._read(phrase, grey, placer)) is not None:
                lead += 1 if fuzz.ratio(_letters(text), phrase.letters) >= _SIMILAR else -1
        return lead >= 0

    def distinction(self, rivals: Sequence["Wording"], grey: Grey, placer: Placer) -> float:
        """How well a page has the phrases that not all the `rivals` have, of 100. With no such
        phrase, it is what a rival's must exceed to count as found."""
        common = set.intersection(*({one.text for one in rival._all} for rival in rivals))
        own = [one for one in self._all if one.text not in common][:_MAX_PHRASES]
        ratios = [fuzz.ratio(self._read(one, grey, placer) or "", one.text) for one in own]
        return float(np.mean(ratios)) if ratios else _SIMILAR

    def _read(self, phrase: Phrase, grey: Grey, placer: Placer) -> str | None:
        """What a page has in the place of a phrase, unless that lies off the picture."""
        to_page, height = placer.phrase(phrase.area), phrase.line.height
        if overhang(phrase.area, to_page, grey).max() > 0:
            return None
        patch = Patch(phrase.area.grown(2 * height, 2 * height), zoom_at(phrase.area, to_page))
        xs, ys = zip(*phrase.line.centre, strict=True)
        ends = phrase.area.grown(phrase.line.height / 2, 0)
        across = np.linspace(ends.left, ends.right, len(xs))
        centre = (np.c_[across, np.interp(across, xs, ys)] - patch.area[:2]) * patch.zoom
        line = TextLine(centre.tolist(), phrase.line.height * patch.zoom, phrase.line.light)
        [text] = self._analyse.read_at(_core.Pyramid(patch.cut(grey, to_page)), [line])
        return _plain(self._analyse, text)


def _plain(analyse: Analyser, text: Decoded) -> str:
    return "".join(filter(str.isalnum, analyse.spelt([text]))).casefold()


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _outside(text: Decoded, boxes: Sequence[Area]) -> Decoded:
    middles = (text.boxes[:, None, :2] + text.boxes[:, None, 2:]) / 2
    sides = np.array(boxes).reshape(-1, 4)
    is_within = (middles > sides[:, :2]) & (middles < sides[:, 2:])
    is_inside = np.any(np.all(is_within, axis=2), axis=1)
    return text.take(np.flatnonzero(~is_inside))


def _is_ruled(phrase: Phrase, reference: Reference) -> bool:
    left, _, right, bottom = phrase.area
    below = Area(left, bottom, right, bottom + _RULE_BELOW * phrase.line.height)
    ink = reference.ink[below.scaled(reference.zoom).window] > _RULE_INK
    if not ink.size:
        return False
    # The next line of text has gaps between its letters. A rule has none, though it may slope.
    thickened = cv2.dilate(ink.astype(np.uint8), np.ones((3, 1), np.uint8))
    return bool(thickened.any(axis=0).all())


def _chosen(phrases: list[Phrase], boxes: Sequence[Area]) -> list[Phrase]:
    """For each field, the nearest phrase in its row, or else of all; then the tallest."""
    if not phrases:
        return []

    def label(box: Area) -> int:
        gaps = [box.gaps(one.area) for one in phrases]
        distances = [(y > 0, math.hypot(max(x, 0), max(y, 0))) for x, y in gaps]
        return distances.index(min(distances))

    labels = list(dict.fromkeys(map(label, boxes)))
    labels = labels[:: math.ceil(len(labels) / _MAX_PHRASES) or 1]
    tallest = sorted(range(len(phrases)), key=lambda index: -phrases[index].line.height)
    chosen = list(dict.fromkeys([*labels, *tallest]))[: max(len(labels), _MIN_PHRASES)]
    return [phrases[index] for index in chosen]
