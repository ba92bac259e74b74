"""Black writing under a coloured stamp. The brightest of its three channels shows no stamp."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from charrec import _core
from charrec.document.box import Box
from charrec.ocr.tokens import Token

# Black ink is darker than this share of the paper in every channel, and a stamp only in some.
_DARK = 0.6
# Each of the two covers at least this share of the box around a stamped text.
_LEAST_COVER = 0.02


def is_stamped(picture: Image.Image, tokens: Sequence[Token]) -> bool:
    if picture.mode != "RGB" or not tokens:
        return False
    pixels = np.asarray(picture.crop(Box.around(one.box for one in tokens)))
    if not pixels.size:
        return False
    darkest, brightest = pixels.min(axis=2), pixels.max(axis=2)
    dark = _DARK * np.median(brightest)
    is_coloured = (darkest < dark) & (darkest < _DARK * brightest) & (brightest > dark)
    return bool(min((brightest < dark).mean(), is_coloured.mean()) > _LEAST_COVER)


def without_colour(picture: Image.Image) -> _core.Pyramid:
    return _core.Pyramid(np.maximum.reduce([np.asarray(band) for band in picture.split()]))
