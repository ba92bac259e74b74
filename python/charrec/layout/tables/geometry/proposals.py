"""Where a separator may lie: on a rule, in a gap of the text, or where text or rules end."""

import cv2
import numpy as np

from charrec.arrays import Floats
from charrec.layout.tables.geometry.glyphs import STARTS_WORD, Glyphs
from charrec.layout.tables.geometry.rules import RESOLUTION, SEGMENT
from charrec.layout.tables.geometry.sheet import Sheet

# In heights of the text: a valley is compared with the text this far to each side.
_VALLEY_REACH = 2
# It is a gap if it has at most this share of that text.
_VALLEY_SHARE = 0.6
# In heights of the text: a proposal that lies nearer to a rule is that rule.
_SAME = 0.25


def proposals(sheet: Sheet, axis: int) -> Floats:
    """The places along an axis, in order, strictly within the window."""
    (start, end), across = sheet.window[:, axis], sheet.window[:, 1 - axis]
    rules = sheet.rulings[axis].peaks(*across)
    starts, ends = sheet.glyphs.stretches(axis)
    crossings = sheet.rulings[1 - axis].crossings(*across)
    is_crossed = np.pad(crossings > crossings.max() / 2, 1)
    outer = np.flatnonzero(np.diff(is_crossed)) * SEGMENT / RESOLUTION
    limits = np.array([starts.min() - 1 / 2, ends.max() + 1 / 2, *outer[:1], *outer[-1:]])
    margin = min(1 / RESOLUTION, (end - start) / 2)
    places: Floats = rules[(rules > start) & (rules < end)]
    for others in (gaps(sheet.glyphs, axis), limits.clip(start + margin, end - margin)):
        is_new = (np.abs(others[:, None] - places) > _SAME).all(axis=1)
        places = np.union1d(places, others[is_new])
    return places


def gaps(glyphs: Glyphs, axis: int) -> Floats:
    """The middles of the valleys in the text's profile. Along y, they part its lines."""
    starts, ends = glyphs.stretches(axis)
    if axis:
        # Lines may touch, but their middle halves do not.
        starts, ends = starts + glyphs.sizes[:, 1] / 4, ends - glyphs.sizes[:, 1] / 4
    else:
        first, last = glyphs.runs(STARTS_WORD)
        starts, ends = starts[first], ends[last]
    places = np.arange(starts.min(), ends.max() + 1 / RESOLUTION, 1 / RESOLUTION)
    profile = np.searchsorted(np.sort(starts), places, "right")
    profile -= np.searchsorted(np.sort(ends), places)
    row = profile.astype(np.float32)[None]
    rim = cv2.morphologyEx(row, cv2.MORPH_CLOSE, np.ones((1, 2 * _VALLEY_REACH * RESOLUTION + 1)))
    floor = cv2.erode(row, np.ones((1, SEGMENT + 1)))
    is_low = ((row <= floor) & (row <= _VALLEY_SHARE * rim))[0]
    firsts, afters = np.flatnonzero(np.diff(np.pad(is_low, 1))).reshape(-1, 2).T
    is_inner = (firsts > 0) & (afters < len(places))
    return np.asarray((places[firsts] + places[afters - 1])[is_inner] / 2)
