"""The ink of single characters, cut out of the page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from charrec.arrays import Grey, Singles
from charrec.model import Model
from charrec.ocr.decoding import Decoded

_BLANK = np.zeros((1, 1), np.uint8)
_MARGIN = 4


class Glyph(NamedTuple):
    box: Sequence[float]
    """Tight around the ink, in pixels of the page."""
    ink: Grey
    """Bright on black."""
    line_height: float

    def framed(self, heights: float) -> Grey:
        """In a frame of so many heights of its line, which tells a classifier its size."""
        rows = heights * self.line_height * len(self.ink) / max(self.box[3] - self.box[1], 1)
        margin = max(_MARGIN, round(rows - len(self.ink)) // 2)
        return np.pad(self.ink, [(margin, margin), (_MARGIN, _MARGIN)])

    def framed_for(self, model: Model) -> Grey:
        """Filling as much of its frame as the model's own examples did."""
        assert model.preparation
        return self.framed(float(np.clip(1 / model.preparation.usual_size, 1, 8)))


def glyphs_in(text: Decoded, boxes: Singles) -> list[Glyph]:
    """The ink that belongs to each of some boxes on a line. A box without ink stays as it is."""
    line, (width, height) = text.line, text.pyramid.sizes()[0]
    sides = boxes.clip(0, (width, height, width, height)).tolist()
    inks = text.pyramid.inks([(box, line.height, line.light) for box in sides])
    found = (ink or (box, _BLANK) for box, ink in zip(sides, inks, strict=True))
    return [Glyph(box, ink, line.height) for box, ink in found]
