"""Samples and targets that are given as arrays or lists."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from charrec.arrays import Images, Rows
from charrec.checks import as_rows, require_finite, require_same_count
from charrec.data.dataset import Dataset, are_images, as_labels, is_one_hot, looks_like_classes
from charrec.data.images.pictures import as_images
from charrec.errors import DataError
from charrec.image import is_one_in_colour


def as_samples(samples: Any) -> Images | Rows:
    """Rows (N, F), a stack (N, H, W), or a list of images or paths."""
    if isinstance(samples, str | os.PathLike | Image.Image) or is_one_in_colour(samples):
        return as_images([samples])
    if isinstance(samples, list | tuple):
        first = samples[0] if samples else ""
        if isinstance(first, str | os.PathLike | Image.Image) or np.ndim(first) > 1:
            return as_images(samples)
    elif np.ndim(samples) > 2 or np.asarray(samples).dtype.kind == "U":
        return as_images(np.asarray(samples))
    rows = as_rows(samples, "the samples")
    require_finite(rows, "the samples")
    return rows


def from_arrays(samples: Any, targets: Any, problem: str | None) -> Dataset:
    """Samples whose target is None or NaN are left out."""
    samples, values = as_samples(samples), target_rows(targets)
    require_same_count(
        (len(samples),) if are_images(samples) else np.shape(samples),
        np.shape(targets) or values.shape,
    )
    known = np.flatnonzero(
        (values == values).all(axis=1) & np.not_equal(values, np.array(None)).all(axis=1)
    )
    if not len(known):
        raise DataError("no sample has a target")
    if left_out := len(values) - len(known):
        samples, values = Dataset(samples, values).take(known).samples, values[known]
    values = np.array(values.tolist()) if values.dtype == object else values
    return replace(_labelled(samples, values, problem), left_out=left_out)


def target_rows(targets: Any) -> Any:
    """A row for each sample. A list stays as objects, so that a NaN among text is still one."""
    is_listed = isinstance(targets, str | range | list | tuple)
    values = np.array(list(targets), object) if is_listed else np.asarray(targets)
    if not values.size or values.ndim not in (1, 2):
        raise DataError("give one label, or one row of values, for each sample")
    return values.reshape(len(values), -1)


def _labelled(samples: Images | Rows, values: Any, problem: str | None) -> Dataset:
    is_numeric = values.dtype.kind in "biuf"
    one_hot = is_numeric and is_one_hot(values)
    if problem:
        regression = problem == "regression"
    else:
        may_be = is_numeric and not one_hot and not are_images(samples)
        regression = may_be and (values.shape[1] > 1 or not looks_like_classes(values))
    if regression:
        amounts = as_rows(values, "the targets").astype(np.float64)
        require_finite(amounts, "the targets")
        return Dataset(samples, amounts)
    if values.shape[1] == 1:
        return Dataset(samples, as_labels(values[:, 0].tolist()))
    if not one_hot:
        raise DataError("labels in several columns must be one-hot")
    return Dataset(samples, as_labels(values.argmax(axis=1).tolist()))
