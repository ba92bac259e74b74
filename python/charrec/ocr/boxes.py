"""Arrays of boxes. Each row is left, top, right and bottom."""

import numpy as np

from charrec.arrays import Singles


def around(boxes: Singles) -> Singles:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def areas(boxes: Singles) -> Singles:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def shared_areas(some: Singles, others: Singles) -> Singles:
    """With a row for each of some, and a column for each of the others."""
    ends = np.minimum(some[:, None, 2:], others[:, 2:])
    sides = (ends - np.maximum(some[:, None, :2], others[:, :2])).clip(0)
    return np.asarray(sides[..., 0] * sides[..., 1])
