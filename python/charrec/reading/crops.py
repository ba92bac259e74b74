"""An image that is one line, cropped so closely that the finder has no surroundings to go by."""

from charrec import _core
from charrec.reading.finder import Line
from charrec.reading.recogniser import skew

# The share of a close crop's height that its text usually fills.
_USUAL_SHARE = 0.72
_MAX_ASPECT = 60
# The log-odds that an image is one line, where the finder has not said so.
_STRENGTH = -1.0


def may_be_one_line(pyramid: _core.Pyramid) -> bool:
    width, height = pyramid.sizes()[0]
    return height / 4 < width < _MAX_ASPECT * height


def whole_line(pyramid: _core.Pyramid) -> Line:
    """Its ink is the rarer of dark and light."""
    width, rows = pyramid.sizes()[0]
    height = _USUAL_SHARE * rows
    line = Line([[-0.3 * height, rows / 2], [width + 0.3 * height, rows / 2]], height)
    return line._replace(light=skew(pyramid, line) > 0, strength=_STRENGTH)
