"""A colour page as one or two grey ones."""

import math

import numpy as np
from PIL import Image

from charrec.arrays import Grey

# Hue is judged on about this many pixels, in square blocks of this side.
_SAMPLES, _BLOCK = 40_000, 8
# A block's edges are of hue alone if they are this strong, in levels, and this many times as strong
# as its edges of brightness.
_MIN_CONTRAST, _MIN_RATIO = 40, 2.5


def channels(picture: Image.Image) -> list[Grey]:
    """Its brightness and, if some ink differs from its ground in hue alone, that hue."""
    if picture.mode == "L":
        return [np.asarray(picture)]
    axis = _hidden_hue(picture)
    greys = [picture.convert("L"), *([picture.convert("L", (*axis, 128))] if axis else [])]
    return [np.asarray(grey) for grey in greys]


def _hidden_hue(picture: Image.Image) -> tuple[float, ...] | None:
    """The weights of red, green and blue that best show the edges which brightness misses."""
    step = max(2, math.sqrt(picture.width * picture.height / _SAMPLES))
    across, down = (max(1, round(side / step / _BLOCK)) for side in picture.size)
    sample = picture.resize((across * _BLOCK, down * _BLOCK), Image.Resampling.NEAREST)

    def blocks(band: Image.Image) -> Grey:
        by_block = np.asarray(band).reshape(down, _BLOCK, across, _BLOCK).swapaxes(1, 2)
        return by_block.reshape(-1, _BLOCK**2)

    brightness, *hues = (np.ptp(blocks(band), axis=1) for band in sample.convert("YCbCr").split())
    hidden = np.maximum(*hues) > np.maximum(_MIN_CONTRAST, _MIN_RATIO * brightness)
    if not hidden.any():
        return None
    colours = np.stack([blocks(band)[hidden] for band in sample.split()], axis=-1)
    differences = (colours - colours.mean(axis=1, keepdims=True)).reshape(-1, 3)
    axis = np.linalg.eigh(differences.T @ differences)[1][:, -1]
    # Scaled so that no colour goes past black or white.
    return tuple((axis / (2 * max(axis.clip(0).sum(), (-axis).clip(0).sum()))).tolist())
