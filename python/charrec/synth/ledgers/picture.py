"""Draws a draft as a scanner or a camera sees it."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from charrec.arrays import Floats, Grey, Singles
from charrec.synth.ledgers.draft import Draft, Line
from charrec.synth.ledgers.reading import Characters
from charrec.synth.sampler import Sampler

# The fractional bits of the coordinates that OpenCV is given to draw.
_SHIFT = 4
# In heights of the text: a line is drawn in straight pieces of about this length.
_PIECE = 2


class View:
    """From a draft's coordinates to pixels: turned, in perspective, and perhaps curled."""

    def __init__(self, window: Floats, draft: Draft, random: Sampler) -> None:
        self.scale = random.uniform(11, 14) / math.sqrt(draft.hand.size if draft.hand else 1)
        self._centre, self._radius = window.mean(axis=0), np.ptp(window, axis=0).max() / 2
        tilt = random.choice([0, 0.15, 0.3, 1])
        angle = random.gauss(0, 0.04 * tilt)
        self._turn = np.array([[1, angle], [random.gauss(0, 0.02 * tilt) - angle, 1]])
        self._depth = random.arrays.normal(0, 0.04 * tilt, 2)
        self._curl = random.arrays.normal(0, random.choice([0, 0.005, 0.02]) * tilt, (2, 2))
        self._corner = np.zeros(2)
        outline = self(np.dstack(np.meshgrid(*window.T)).reshape(-1, 2))
        self._corner = outline.min(axis=0)
        self.size = np.ptp(outline, axis=0).astype(int) + 1

    def __call__(self, points: Floats) -> Floats:
        unit = (points - self._centre) / self._radius
        other = unit[..., ::-1]
        unit = unit + other * other * (self._curl[0] + self._curl[1] * other)
        unit = unit @ self._turn / (1 + unit @ self._depth)[..., None]
        return np.asarray(unit * self._radius * self.scale - self._corner)


def picture_of(draft: Draft, written: Characters, view: View) -> Grey:
    random = draft.random
    ink, shaded = np.zeros((2, *view.size[::-1]), np.uint8)
    for left, top, right, bottom, depth in draft.shades:
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        cv2.fillPoly(shaded, [_fine(view(corners))], 255 * depth, cv2.LINE_AA, _SHIFT)
    for line in draft.lines:
        # A line thinner than a pixel is drawn paler.
        width = line.manner.width * view.scale
        level = 255 * line.manner.depth * min(width, 1)
        pieces = _fine(view(_pieces(line, random)))
        cv2.polylines(ink, pieces, False, level, max(1, int(width)), cv2.LINE_AA, _SHIFT)
    shares = random.arrays.random((len(written.boxes), 5, 2)).round(0)
    shares = (shares + random.arrays.random(shares.shape)) / 2
    corners, sizes = written.boxes[:, None, :2], np.diff(written.boxes.reshape(-1, 2, 2), axis=1)
    scribbles = _fine(view(corners + shares * sizes))
    cv2.polylines(ink, scribbles, False, random.uniform(110, 255), 1, cv2.LINE_AA, _SHIFT)
    pixels = random.uniform(0.6, 1) * cv2.multiply(~ink, ~shaded, scale=1 / 255).astype(np.float32)
    grain = random.arrays.random(ink.shape, np.float32) - 0.5
    pixels += grain * (random.log_uniform(1, 18) + random.choice([0, 0.3, 1]) * shaded)
    if random.chance(0.15):
        pixels *= 1 + _texture(ink.shape, random)
    blur = random.uniform(0.3, 0.8)
    return np.asarray(cv2.convertScaleAbs(cv2.GaussianBlur(pixels.clip(0), (3, 3), blur)), np.uint8)


def _fine(points: Floats) -> NDArray[np.int32]:
    return np.asarray((points - 0.5) * 2**_SHIFT, np.int32)


def _pieces(line: Line, random: Sampler) -> Floats:
    """(pieces, 2, 2)."""
    manner, length = line.manner, math.dist(line.start, line.end)
    count = int(length / (manner.dot_pitch or _PIECE)) + 1
    points = line.start + np.arange(count + 1)[:, None] / count * np.subtract(line.end, line.start)
    if manner.wobble:
        points += random.arrays.normal(0, manner.wobble / 2, points.shape)
    pieces = np.stack([points[:-1], points[1:]], axis=1)
    if manner.dot_pitch:
        pieces[:, 1] = 0.8 * pieces[:, 0] + 0.2 * pieces[:, 1]
    if manner.wear:
        run = random.choice([1, 1, 3, 8])
        return pieces[(random.arrays.random(count) > manner.wear).repeat(run)[:count]]
    return pieces


def _texture(shape: tuple[int, ...], random: Sampler) -> Singles:
    """Wood, cloth or the moire of a screen: noise that is drawn out one way."""
    cells = random.sample([random.uniform(1.5, 4), random.log_uniform(2, 60)], 2)
    sizes = [int(side / cell) + 2 for side, cell in zip(shape, cells, strict=True)]
    coarse = random.arrays.standard_normal(sizes, np.float32) * random.log_uniform(0.015, 0.1)
    return np.asarray(cv2.resize(coarse, shape[::-1]), np.float32)
