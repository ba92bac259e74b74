"""The second stage: a score for every class at every column of a line."""

from collections.abc import Sequence

from charrec import _core
from charrec.arrays import Singles
from charrec.reading.finder import Line, Network


def cut_strips(pyramid: _core.Pyramid, lines: Sequence[Line]) -> list[Singles]:
    """Each line straightened to 32 rows, as dark ink with a mean of 0."""
    return pyramid.strips([line.for_core() for line in lines])


def skew(pyramid: _core.Pyramid, line: Line) -> float:
    """Of a line's strip. Ink is rarer than its ground, so it is below 0 for the right polarity."""
    [strip] = cut_strips(pyramid, [line])
    return float((strip**3).mean())


def score_columns(
    recogniser: Network, pyramid: _core.Pyramid, lines: Sequence[Line]
) -> list[Singles]:
    """For each line, (1, columns, channels): the logits of the classes, then the sides of a box."""
    return recogniser(cut_strips(pyramid, lines))
