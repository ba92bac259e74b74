"""The second stage: a score for every class at every column of a line."""

from collections.abc import Sequence

from charrec import _core
from charrec.arrays import Singles
from charrec.network.conv import Forward
from charrec.ocr.detection import TextLine


def cut_strips(pyramid: _core.Pyramid, lines: Sequence[TextLine]) -> list[Singles]:
    """Each line straightened to 32 rows, as dark ink with a mean of 0."""
    return pyramid.strips([line.for_core() for line in lines])


def skewness(pyramid: _core.Pyramid, line: TextLine) -> float:
    """Of a line's strip. Ink is rarer than its ground, so it is below 0 for the right polarity."""
    [strip] = cut_strips(pyramid, [line])
    return float((strip**3).mean())


def recognise(
    recogniser: Forward, pyramid: _core.Pyramid, lines: Sequence[TextLine]
) -> list[Singles]:
    """For each line, by column: the logits of the classes, then the four sides of a box."""
    return [scores[0] for scores in recogniser(cut_strips(pyramid, lines))]
