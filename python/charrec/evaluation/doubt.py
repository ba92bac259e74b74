"""How well confidences tell wrong values from right ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class DoubtPoint(NamedTuple):
    threshold: float
    flagged: float
    """The share of values with a lower confidence."""
    unflagged_error: float
    """The share of the others that are wrong."""


def doubt_curve(
    confidences: ArrayLike, are_right: ArrayLike, thresholds: Sequence[float]
) -> list[DoubtPoint]:
    confidence, is_wrong = np.asarray(confidences), ~np.asarray(are_right, bool)
    points = []
    for threshold in thresholds:
        is_sure = confidence >= threshold
        error = (is_wrong & is_sure).sum() / max(1, is_sure.sum())
        points.append(DoubtPoint(threshold, float(1 - is_sure.mean()), float(error)))
    return points


def calibration_error(confidences: ArrayLike, are_right: ArrayLike, bins: int = 10) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, by bin."""
    confidence = np.asarray(confidences, float)
    in_bin = (bins * confidence).astype(int).clip(0, bins - 1)
    gaps = np.bincount(in_bin, confidence - np.asarray(are_right, float))
    return float(np.abs(gaps).sum() / len(confidence))
