"""Pages with their characters as a faultless reader would give them, so that none is needed."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from charrec.layout.tables.geometry.glyphs import Writing
from tests.drawings import face_of

SIZE = 26
HEIGHT = 19
"""Of the capitals, in pixels."""


class Typeset:
    def __init__(self, width, height):
        self.picture = Image.new("L", (width, height), 255)
        self.draw, self._face, self._characters = (
            ImageDraw.Draw(self.picture),
            face_of(size=SIZE),
            [],
        )
        self.places = []
        """For each text in a cell: its row and column, and its middle."""

    def write(self, text, x, y, align=0.0, place=None):
        left = x - align * self._face.getlength(text)
        if text and place:
            self.places.append((place, (left + self._face.getlength(text) / 2, y)))
        for index, one in enumerate(text):
            at = left + self._face.getlength(text[:index]), y + HEIGHT / 2
            self.draw.text(at, one, 0, self._face, "ls")
            if one != " ":
                box = self.draw.textbbox(at, one, self._face, "ls")
                self._characters.append((one, box, y, not index or text[index - 1] == " "))

    def fill(self, rows, xs, ys):
        """The first column to the left, and the rest to the right. `|` starts a new line."""
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                x, align = (xs[column + 1] - 14, 1) if column else (xs[0] + 14, 0)
                for number, line in enumerate(text.split("|")):
                    self.write(line, x, ys[row] + 26 + 30 * number, align, (row, column))

    def rule(self, xs, ys, level=0, across=True, down=True):
        for y in ys if across else ():
            self.draw.line((xs[0], y, xs[-1], y), level, 2)
        for x in xs if down else ():
            self.draw.line((x, ys[0], x, ys[-1]), level, 2)

    def seen(self, move=lambda points: points):
        """The pixels and the writing. `move` must shift each point a little, and smoothly."""
        texts, boxes, levels, spaces = map(np.array, zip(*self._characters, strict=True))
        middles = np.column_stack([boxes[:, ::2].mean(axis=1), levels])
        shifts = move(middles) - middles
        targets = np.indices(self.picture.size, float).T
        sources = targets
        for _ in range(4):
            sources = targets - (move(sources) - sources)
        pixels = cv2.remap(
            np.asarray(self.picture),
            np.ascontiguousarray(sources, np.float32),
            None,
            cv2.INTER_LINEAR,
            borderValue=255,
        )
        ones = np.ones(len(texts))
        boxes, levels = boxes + np.tile(shifts, 2), levels + shifts[:, 1]
        return pixels, Writing(texts.tolist(), boxes, levels, HEIGHT * ones, spaces, ones)


def curled(points):
    """Turned by three degrees, in perspective, and with its right side bent down."""
    x, y = points[..., 0] - 450, points[..., 1] - 300
    return points + np.stack([-0.05 * y + 1e-4 * x * y, 0.05 * x + 1e-4 * x * x], axis=-1)
