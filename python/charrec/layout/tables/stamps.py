"""Black writing under a coloured stamp. The brightest of the three channels hardly shows it."""

from collections.abc import Sequence

import cv2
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
    bands = np.ascontiguousarray(pixels[::2, ::2].transpose(2, 0, 1))
    darkest, brightest = bands.min(axis=0), bands.max(axis=0)
    dark = _DARK * np.median(brightest)
    is_coloured = (darkest < dark) & (darkest < _DARK * brightest) & (brightest > dark)
    return bool(min((brightest < dark).mean(), is_coloured.mean()) > _LEAST_COVER)


def without_colour(picture: Image.Image) -> _core.Pyramid:
    """What colour leaves in the brightest channel is lightened by its chroma, up to the paper."""
    bands = [np.asarray(band) for band in picture.split()]
    brightest = np.maximum.reduce(bands)
    lightened = cv2.add(brightest, (brightest - np.minimum.reduce(bands)) // 2)
    paper = np.maximum(brightest, np.uint8(np.median(brightest[::8, ::8])))
    return _core.Pyramid(np.minimum(lightened, paper))
