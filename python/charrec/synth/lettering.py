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
        """The width, in heights."""
        return self.ink.shape[1] / self.height

    def widened(self, factor: float) -> Self:
        rows, columns = self.ink.shape
        width = max(1, round(columns * factor))
        ink = cv2.resize(self.ink, (width, rows), interpolation=cv2.INTER_LINEAR)
        return replace(self, ink=ink, boxes=self.boxes * np.float32([width / columns, 1] * 2))

    def slanted(self, lean: float) -> Self:
        rows, columns = self.ink.shape
        shift = max(lean, 0) * rows
        shear = np.array([[1, -lean, shift], [0, 1, 0]])
        ink = cv2.warpAffine(self.ink, shear, (columns + math.ceil(abs(lean) * rows), rows))
        boxes = self.boxes.copy()
        # Few characters fill the corners of their box, so it widens by half of what they would.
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
        """Each part is moved by about `reach` heights, so that no two copies are alike."""
        line = self.padded(2 * reach)
        y, x = np.indices(line.ink.shape, np.float32)
        across, down = (
            reach * self.height * smooth_noise(x.shape, 0.55 * self.height, random) for _ in "xy"
        )
        return replace(line, ink=cv2.remap(line.ink, x + across, y + down, cv2.INTER_LINEAR))


Style = Callable[[str], Lettering]
"""A hand, a typeface or a display. It leaves out the characters that it lacks."""


class Placed(NamedTuple):
    """A character's ink, with its corner from the start of the baseline. A space has none."""

    character: str
    ink: Grey | None = None
    left: int = 0
    top: int = 0


def composed(glyphs: Sequence[Placed], height: float = HEIGHT) -> Lettering:
    boxes = np.float32(
        [
            NO_BOX if ink is None else (left, top, left + ink.shape[1], top + ink.shape[0])
            for _, ink, left, top in glyphs
        ]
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
    """What a style can draw of a text, or else a digit."""
    kept = "".join(character for character in text if character == " " or has(character))
    return kept.strip() or str(len(text) % 10)
