"""The second stage: a score for every class at every column of a line."""

from collections.abc import Sequence

import numpy as np

from charrec import _core
from charrec.arrays import Singles
from charrec.network.conv import Forward
from charrec.ocr.detection import TextLine

BOX_SIDES = 4
"""After the logits of the classes, each column has so many outputs for a character's box."""


def cut_strips(pyramid: _core.Pyramid, lines: Sequence[TextLine]) -> list[Singles]:
    """Each line straightened to 32 rows, as dark ink with a mean of 0."""
    return pyramid.strips([line.for_core() for line in lines])


def skewness(pyramid: _core.Pyramid, line: TextLine) -> float:
    """Of a line's strip. Ink is rarer than its ground, so it is below 0 for the right polarity."""
    [strip] = cut_strips(pyramid, [line])
    return float((strip**3).mean())


def recognise(
    recogniser: Forward,
    pyramid: _core.Pyramid,
    lines: Sequence[TextLine],
    other_heights: Sequence[float] = (),
) -> list[Singles]:
    """For each line, by column: the logits of the classes, then the sides of a box.

    For test-time augmentation, the line is also cut at `other_heights` times its height, and the
    logits are averaged. Those strips are stretched so that their columns coincide.
    """
    views = [
        line._replace(height=factor * line.height, stretch=factor * line.stretch)
        for factor in (1, *other_heights)
        for line in lines
    ]
    outputs = [one[0] for one in recogniser(cut_strips(pyramid, views))]
    for index, own in enumerate(outputs[: len(lines)] if other_heights else ()):
        # Rounding can give one strip a column more.
        length = min(map(len, outputs[index :: len(lines)]))
        logits = [view[:length, :-BOX_SIDES] for view in outputs[index :: len(lines)]]
        own[:length, :-BOX_SIDES] = np.mean(logits, axis=0)
    return outputs[: len(lines)]
