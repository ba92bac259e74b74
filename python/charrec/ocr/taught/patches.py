"""Fits a row's boxes to all of its ink, for scripts that the recogniser does not know.

It parts touching characters well, but may pass over a strange one or box only half of it.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from charrec.arrays import Singles
from charrec.ocr.decoding import Decoded

# Lengths are in heights of the line. A row's ink may lie this far beyond its ends.
_BEYOND = 4.0
# It may lie this far above or below the row's middle.
_OFF_MIDDLE = 0.85
# Smaller ink is a speck.
_SPECK = 0.07
# Wider or higher ink is a rule or a whole word.
_LARGEST = (3.0, 2.0)
# Ink without a box is a character if it is this large.
_ALONE = 0.3
# It is a piece of one if it is this near to other ink.
_NEAR = 0.3
# A narrower gap is no space.
_LEAST_SPACE = 0.45
# A space is at least this many times as wide as the line's usual gap.
_USUAL_GAPS = 1.7


def with_all_ink(row: Sequence[Decoded]) -> list[Decoded]:
    """One line for each run of a polarity. A new box has no probabilities."""
    return [_completed(list(run)) for _, run in groupby(row, lambda text: text.line.light)]


def spaces_between(boxes: Singles, height: float) -> np.ndarray:
    gaps = np.append(0, boxes[1:, 0] - boxes[:-1, 2]) / height
    usual = min(np.quantile(gaps[1:], 0.4), 1.0) if len(gaps) > 2 else 0.5
    return np.asarray(gaps > max(_LEAST_SPACE, _USUAL_GAPS * usual))


def _completed(texts: list[Decoded]) -> Decoded:
    longest, boxes = max(texts, key=len), np.vstack([text.boxes for text in texts])
    height, columns = longest.line.height, _ink_columns(texts)
    fitted, extra = boxes.copy(), list[Singles]()
    for column in columns:
        shared = np.minimum(boxes[:, 2], column[2]) - np.maximum(boxes[:, 0], column[0])
        narrower = np.minimum(boxes[:, 2] - boxes[:, 0], column[2] - column[0])
        owners = np.flatnonzero(shared > 0.4 * narrower)
        if not len(owners):
            gaps = np.maximum(columns[:, 0] - column[2], column[0] - columns[:, 2])
            is_piece = (gaps < _NEAR * height).sum() > 1
            if is_piece or max(column[2:] - column[:2]) > _ALONE * height:
                extra.append(column)
            continue
        fitted[owners, 1] = np.minimum(fitted[owners, 1], column[1])
        fitted[owners, 3] = np.maximum(fitted[owners, 3], column[3])
        fitted[owners[0], 0] = min(fitted[owners[0], 0], column[0])
        fitted[owners[-1], 2] = max(fitted[owners[-1], 2], column[2])
    fitted = np.vstack([fitted, *extra])
    probabilities = np.pad(
        np.vstack([text.probabilities * np.float32(text.presence) for text in texts]),
        [(0, len(extra)), (0, 0)],
    )
    order = np.argsort(fitted[:, 0] + fitted[:, 2], kind="stable")
    # The detector knows the height of a strange script only roughly.
    height = float(
        np.clip(np.quantile(fitted[:, 3] - fitted[:, 1], 0.7), 0.9 * height, 1.6 * height)
    )
    line, spaces = longest.line._replace(height=height), spaces_between(fitted[order], height)
    return Decoded.of_characters(line, longest.pyramid, probabilities[order], fitted[order], spaces)


def _ink_columns(texts: list[Decoded]) -> Singles:
    """The boxes of the patches of ink along a row. Those above one another, as in an i, are one."""
    longest = max(texts, key=len)
    line, centre = longest.line, np.vstack([text.line.centre for text in texts])
    reach = line.height * np.array([_BEYOND, 1.5])
    window = [*(centre.min(axis=0) - reach), *(centre.max(axis=0) + reach)]
    patches = np.array(longest.pyramid.patches(window, line.height, line.light), np.float32)
    patches = patches.reshape(-1, 4)
    sizes, (x, y) = (
        (patches[:, 2:] - patches[:, :2]) / line.height,
        (patches[:, :2] + patches[:, 2:]).T / 2,
    )
    is_along = (
        np.abs(y - np.interp(x, *centre[centre[:, 0].argsort()].T)) < _OFF_MIDDLE * line.height
    )
    columns: list[Singles] = []
    for patch in sorted(
        patches[is_along & (sizes.max(axis=1) > _SPECK) & (sizes < _LARGEST).all(axis=1)],
        key=lambda one: one[0],
    ):
        last = columns[-1] if columns else patch
        if columns and min(last[2], patch[2]) - patch[0] > 0.5 * min(
            last[2] - last[0], patch[2] - patch[0]
        ):
            last[:2], last[2:] = np.minimum(last[:2], patch[:2]), np.maximum(last[2:], patch[2:])
        else:
            columns.append(patch)
    return np.array(columns, np.float32).reshape(-1, 4)
