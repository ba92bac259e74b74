"""The paths of a pen through single characters, as clouds of points.

A point is (x, y) on the grid of strokes.txt, with y upwards.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from charrec import image
from charrec.arrays import Grey, Singles
from charrec.synth.typefaces import open_face

CAPITAL = 9
"""The y of the top of a capital. The baseline's is 0."""
SMALL = 5
"""The y of the top of a small letter."""
DESCENDER = -4
"""The y of the foot of a descender."""
# How strokes.txt writes each y, from DESCENDER upwards.
_LEVELS = "dcba0123456789A"
# Points per grid unit: enough to leave no gaps in a stroke drawn at the usual height.
_DENSITY = 7
# A shape is scaled to this longer side, in pixels, before it is thinned.
_SKELETON_SIDE = 56


class Allograph(NamedTuple):
    """One way of writing a character. Its points are `spline @ knots`."""

    knots: Singles
    spline: Singles


@cache
def allographs() -> dict[str, list[Allograph]]:
    found = defaultdict(list)
    for line in Path(__file__).with_name("strokes.txt").read_text().splitlines():
        # Skip comments. A line for the sign # also starts with "# ", but a digit follows.
        if line[2].isdigit():
            found[line[0]].append(_allograph(line[2:]))
    return dict(found)


def _allograph(notation: str) -> Allograph:
    knots: list[tuple[int, int]] = []
    curves: list[list[int]] = []
    for stroke in notation.split("|"):
        curves.append([])
        for token in stroke.split():
            curves[-1].append(len(knots))
            if token.endswith("'"):
                curves.append([len(knots)])
            knots.append((int(token[0]), _LEVELS.index(token[1]) + DESCENDER))
    points = np.array(knots, np.float32)
    return Allograph(points, np.vstack([part for c in curves for part in _catmull_rom(c, points)]))


def _catmull_rom(curve: list[int], knots: Singles) -> Iterator[Singles]:
    """For each stretch of a curve, the weights of the knots in its points."""
    padded = [curve[0], *curve, curve[-1], curve[-1]]
    for start in range(max(1, len(curve) - 1)):
        near = padded[start : start + 4]
        count = 2 + int(1.5 * _DENSITY * np.linalg.norm(knots[near[1]] - knots[near[2]]))
        powers = np.linspace(0, 1, count)[:, None] ** np.arange(4)
        basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
        yield (powers @ basis @ np.eye(len(knots))[near]).astype(np.float32)


def on_grid(points: Singles, character: str) -> Singles:
    """Moves points with y downwards to the character's place on the grid.

    A character that strokes.txt lacks is given the place of a capital.
    """
    known = allographs().get(character)
    levels = known[0].knots[:, 1] if known else np.array([0, CAPITAL])
    low, high, size = levels.min(), levels.max(), np.ptp(points, axis=0)
    scale = (high - low) / max(size[1], size[0] / 1.6, 1)
    centred = (points - points.min(axis=0) - (0, size[1] / 2)) * (scale, -scale)
    return np.asarray(centred + np.array([0, (low + high) / 2]), np.float32)


def skeletons(inks: Iterable[Grey]) -> list[Singles]:
    """The centre lines of bright strokes, with y downwards."""
    masks = []
    for ink in inks:
        scale = _SKELETON_SIDE / max(ink.shape)
        size = [max(1, round(side * scale)) for side in ink.shape[::-1]]
        large = cv2.resize(
            ink, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        )
        masks.append(large > 0.5 * large.max())
    return [np.argwhere(thin)[:, ::-1].astype(np.float32) for thin in image.thin(masks)]


def traced(strokes: Sequence[Singles]) -> Singles:
    """Resamples polylines at unit steps, which suits a drawing about 64 units across."""
    parts = []
    for stroke in strokes:
        gone = np.append(0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum())
        steps = np.arange(0, gone[-1] + 0.5)
        parts.append(np.column_stack([np.interp(steps, gone, axis) for axis in stroke.T]))
    return np.vstack(parts).astype(np.float32)


@cache
def font_shape(font: Path, character: str) -> Singles | None:
    """The skeleton of a letter or digit of a font, if the font has it."""
    face = open_face(font, _SKELETON_SIDE)
    glyph = face.glyph(character) if face.has_small_letters or not character.islower() else None
    if not glyph or not character.isalnum():
        return None
    points = np.argwhere(image.thin(glyph.ink > 0.4 * glyph.ink.max()))[:, ::-1].astype(np.float32)
    return on_grid(points, character) if len(points) > 10 else None
