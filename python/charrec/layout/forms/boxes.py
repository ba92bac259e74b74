"""Tells the empty boxes of a comb from noughts."""

import cv2
import numpy as np

from charrec.arrays import Flags, Grey, Singles

# Anything darker than paper by this share of the darkest ink may be faint writing.
_FAINT = 0.2
# A box is at least this share of its field's height. Its paper fills this share of its bounds,
# where that in a nought fills 79%, and all of them but a rim of this share.
_MIN_HEIGHT, _SQUARE, _RIM = 0.5, 0.88, 0.12


def empty_boxes(grey: Grey, field_height: float) -> Singles:
    """The sides of each closed, upright rectangle that holds nothing but paper."""
    paper = float(np.quantile(grey, 0.8))
    is_paper = grey > paper - _FAINT * (paper - float(grey.min()))
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(
        is_paper.astype(np.uint8), connectivity=4
    )
    found = []
    for label, (x, y, width, height, area) in list(enumerate(sizes.tolist()))[1:]:
        if height > _MIN_HEIGHT * field_height and area > _SQUARE * width * height:
            rim = round(_RIM * min(width, height))
            if (labels[y + rim : y + height - rim, x + rim : x + width - rim] == label).all():
                found.append((x, y, x + width, y + height))
    return np.array(found, np.float32).reshape(-1, 4)


def lie_within(characters: Singles, boxes: Singles) -> Flags:
    """For each character that is not a mere mark, whether its middle is in one of the boxes."""
    middles = (characters[:, None, :2] + characters[:, None, 2:]) / 2
    is_tall = (characters[:, 3] - characters[:, 1])[:, None] > 0.5 * (boxes[:, 3] - boxes[:, 1])
    return np.asarray(
        (((middles > boxes[:, :2]) & (middles < boxes[:, 2:])).all(axis=2) & is_tall).any(axis=1)
    )
