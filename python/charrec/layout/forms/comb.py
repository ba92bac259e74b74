"""The boxes of a comb, and the separators that a pattern needs where the comb prints none."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from charrec.layout.forms.ink import Mask
from charrec.layout.forms.patch import Area
from charrec.layout.forms.separators import Separator
from charrec.ocr.patterns import Pattern

# A comb's box is at least this many units high.
_MIN_HEIGHT = 0.5
# Its width is within this share of the usual one. Anything narrower is a gap with rules across it.
_WIDTH_TOLERANCE = 0.25
# Two groups of boxes lie further apart than two boxes of a group, by this many units.
_GAP = 0.12
# They are tried in this order, so a date takes slashes and a time colons.
_SEPARATORS = "/:-."
_CENTURIES = ("19", "20")


class Comb:
    def __init__(self, rules: Mask, box: Area, unit: float) -> None:
        """From the reference's rules in and around a field. Most fields have one box, or none."""
        boxes = sorted(
            one
            for one in _enclosed(rules)
            if box.holds(*one.middle) and one.height > _MIN_HEIGHT * unit
        )
        usual = median(one.width for one in boxes) if boxes else 0
        boxes = [one for one in boxes if abs(one.width - usual) < _WIDTH_TOLERANCE * usual]
        y = box.middle[1]
        self._walls = [Area(one.right, y, after.left, y) for one, after in pairwise(boxes)]
        thinnest = min((wall.width for wall in self._walls), default=0)
        self._gaps = [
            n for n, wall in enumerate(self._walls, 1) if wall.width > thinnest + _GAP * unit
        ]

    def separators(self, pattern: Pattern, text: str) -> list[Separator]:
        """Those without which its `text` cannot fit, as 19092026 cannot be a date."""
        count = len(self._walls) + 1
        # Ones fit every part of a date or a time, where a misread or missing digit may not.
        samples = (text, "1" * count)
        if any(map(pattern.fits, samples)):
            return []
        places = self._gaps or (_usual_places(text) if len(text) == count else ())
        for mark in _SEPARATORS:
            if any(pattern.fits(_parted(sample, places, mark)) for sample in samples):
                return [Separator(mark, self._walls[n - 1], is_printed=True) for n in places]
        return []


def _enclosed(rules: Mask) -> list[Area]:
    """The pieces of paper with rules all around."""
    paper = 1 - cv2.dilate(rules.pixels, np.ones((3, 3), np.uint8))
    whole = rules.patch.area.grown(-1 / rules.patch.zoom, -1 / rules.patch.zoom)
    pieces = rules._replace(pixels=paper).pieces()
    return [one for one in pieces if whole.holds(*one[:2]) and whole.holds(*one[2:])]


def _usual_places(text: str) -> tuple[int, ...]:
    """In a date or a time that fills a comb without gaps."""
    if len(text) != 8:
        return {4: (2,), 6: (2, 4)}.get(len(text), ())
    if text[4:].startswith(_CENTURIES):
        return (2, 4)
    return (4, 6) if text.startswith(_CENTURIES) else ()


def _parted(text: str, places: Sequence[int], mark: str) -> str:
    return mark.join(text[start:end] for start, end in pairwise([0, *places, len(text)]))
