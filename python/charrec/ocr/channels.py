"""A colour page as one or two grey ones."""

import math

import numpy as np
from PIL import Image

from charrec.arrays import Grey

# Hue is judged on about this many pixels.
_SAMPLES = 40_000
# They are taken in square blocks of this side.
_BLOCK = 8
# A block has an edge of hue alone only if its hue spans this many levels.
_MIN_CONTRAST = 40
# That span must also be this many times the span of its brightness.
_MIN_RATIO = 2.5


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
