"""An image that is one line or one cell. It is read from edge to edge, as the recogniser learnt."""

from collections.abc import Sequence

import numpy as np

from charrec import _core
from charrec.ocr.detection import TextLine
from charrec.ocr.recognition import skewness

USUAL_SHARE = 0.6
"""The share of a close crop's height that its text usually fills."""
# Lower text leaves room for a second line, so the image is a page.
_MIN_SHARE = 0.28
# A wider image is not taken for a line unless the detector finds one, as a multiple of its height.
_MAX_ASPECT = 60
# A line reaches this far past the edges, in heights of the text.
_OVERHANG = 0.3
# Two pieces are one line if their middles and their heights differ by less, in heights.
_SAME_LINE = 0.45
# The log-odds that an image is one line, where the detector has not said so.
_STRENGTH = -1.0


def as_one_line(pyramid: _core.Pyramid, lines: Sequence[TextLine]) -> TextLine | None:
    """The line across an image whose detected `lines` are all one, and fill much of its height."""
    width, rows = pyramid.sizes()[0]
    own = [line for line in lines if line.strength > 0 and not _is_neighbour(line, rows)]
    if not own:
        return None
    lengths = [np.ptp(np.array(line.centre)[:, 0]) for line in own]
    longest = own[int(np.argmax(lengths))]
    is_one = all(
        max(abs(_middle(line) - _middle(longest)), abs(line.height - longest.height))
        < _SAME_LINE * longest.height
        and line.light == longest.light
        for line in own
    )
    if not is_one or longest.height < _MIN_SHARE * rows:
        return None
    points = np.vstack([line.centre for line in own])
    x, y = points[points[:, 0].argsort()].T
    overhang = _OVERHANG * longest.height
    across = np.linspace(-overhang, width + overhang, len(points))
    return longest._replace(
        centre=np.column_stack([across, np.interp(across, x, y)]).tolist(),
        height=float(np.average([line.height for line in own], weights=lengths)),
    )


def may_be_one_line(pyramid: _core.Pyramid) -> bool:
    width, height = pyramid.sizes()[0]
    return height / 4 < width < _MAX_ASPECT * height


def whole_line(pyramid: _core.Pyramid) -> TextLine:
    """For a crop in which the detector finds nothing. Its ink is the rarer of dark and light."""
    width, rows = pyramid.sizes()[0]
    height = USUAL_SHARE * rows
    overhang = _OVERHANG * height
    line = TextLine([[-overhang, rows / 2], [width + overhang, rows / 2]], height)
    return line._replace(light=skewness(pyramid, line) > 0, strength=_STRENGTH)


def _is_neighbour(line: TextLine, rows: int) -> bool:
    """Whether it is the foot of the line above the crop, or the head of the one below."""
    to_edge = min(_middle(line), rows - _middle(line))
    return to_edge < min(line.height / 2, rows / 3)


def _middle(line: TextLine) -> float:
    return float(np.mean(line.centre, axis=0)[1])
