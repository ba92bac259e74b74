"""One line of text as ink, before it is put on a page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from charrec.arrays import Grey, Singles
from charrec.synth.sampler import Sampler, smooth_noise

HEIGHT = 36
"""The usual height of capitals in a lettering, in pixels."""
NO_BOX = (math.nan,) * 4
"""The box of a space, or of a character whose place is not known."""


@dataclass(frozen=True)
class Lettering:
    ink: Grey
    """Bright on black."""
    text: str
    boxes: Singles
    """Left, top, right and bottom of each character; NaN for a space, or if not known."""
    middle: float
    """The row half way up the capitals."""
    height: float = HEIGHT

    @property
    def aspect(self) -> float:
        """The width divided by the height of the capitals."""
        return int(self.ink.shape[1]) / self.height

    def widened(self, factor: float) -> Self:
        rows, columns = self.ink.shape
        width = max(1, round(columns * factor))
        ink = cv2.resize(self.ink, (width, rows), interpolation=cv2.INTER_LINEAR)
        scale = np.array([width / columns, 1] * 2, np.float32)
        return replace(self, ink=ink, boxes=self.boxes * scale)

    def slanted(self, lean: float) -> Self:
        """Sheared to the right by `lean` pixels for each pixel of height."""
        rows, columns = self.ink.shape
        shift = max(lean, 0) * rows
        shear = np.array([[1, -lean, shift], [0, 1, 0]])
        ink = cv2.warpAffine(self.ink, shear, (columns + math.ceil(abs(lean) * rows), rows))
        boxes = self.boxes.copy()
        # Few characters fill the corners of their box, so a box widens by half of the shear.
        levels, spread = boxes[:, 1::2].mean(axis=1), abs(lean) * (boxes[:, 3] - boxes[:, 1]) / 4
        boxes[:, 0] += shift - lean * levels - spread
        boxes[:, 2] += shift - lean * levels + spread
        return replace(self, ink=ink, boxes=boxes)

    def padded(self, heights: float) -> Self:
        margin = math.ceil(heights * self.height)
        return replace(
            self,
            ink=np.pad(self.ink, margin),
            boxes=self.boxes + margin,
            middle=self.middle + margin,
        )

    def wobbled(self, reach: float, random: Sampler) -> Self:
        """An elastic distortion of about `reach` heights, so that no two copies are alike."""
        line = self.padded(2 * reach)
        y, x = np.indices(line.ink.shape, np.float32)
        across, down = (
            reach * self.height * smooth_noise(x.shape, 0.55 * self.height, random) for _ in "xy"
        )
        return replace(line, ink=cv2.remap(line.ink, x + across, y + down, cv2.INTER_LINEAR))


Style = Callable[[str], Lettering]
"""A hand, a typeface or a display. It leaves out the characters that it lacks."""


class Placed(NamedTuple):
    """A character's ink, and its top left relative to the baseline's start. A space has no ink."""

    character: str
    ink: Grey | None = None
    left: int = 0
    top: int = 0


def composed(glyphs: Sequence[Placed], height: float = HEIGHT) -> Lettering:
    """The glyphs on one canvas, with a margin of two pixels."""
    boxes = np.array(
        [
            NO_BOX if ink is None else (left, top, left + ink.shape[1], top + ink.shape[0])
            for _, ink, left, top in glyphs
        ],
        np.float32,
    )
    origin = np.nanmin(boxes[:, :2], axis=0) - 2
    boxes -= np.tile(origin, 2)
    width, rows = (np.nanmax(boxes[:, 2:], axis=0) + 2).astype(int)
    canvas = np.zeros((rows, width), np.uint8)
    for glyph, box in zip(glyphs, boxes.tolist(), strict=True):
        if glyph.ink is not None:
            left, top, right, bottom = map(int, box)
            part = canvas[top:bottom, left:right]
            np.maximum(part, glyph.ink, out=part)
    text = "".join(glyph.character for glyph in glyphs)
    return Lettering(canvas, text, boxes, float(-origin[1] - height / 2), height)


def supported(text: str, has: Callable[[str], bool]) -> str:
    """The characters of `text` that a style has. If it has none, a digit, so that there is ink."""
    kept = "".join(character for character in text if character == " " or has(character))
    return kept.strip() or str(len(text) % 10)
