"""MATLAB's division of the samples into three parts: drawn at random, or given."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from charrec.arrays import Grey, Indices
from charrec.checks import number, several
from charrec.data import Dataset
from charrec.data.matfiles import read_mat
from charrec.errors import OptionError, naming
from charrec.network.initial import Division, dividerand

GivenDivision = tuple[float, float] | Division
"""The shares of validation and test, or the indices of the three parts in the source."""
_FIELDS = ("trainInd", "valInd", "testInd")


def check_division(value: Any) -> GivenDivision:
    """From three shares, three lists of indices, or a .mat file with a training record."""
    if isinstance(value, str | os.PathLike) and os.fspath(value).lower().endswith(".mat"):
        return _from_record(Path(value))
    if (
        isinstance(value, list | tuple)
        and len(value) == 3
        and all(np.ndim(part) == 1 for part in value)
    ):
        return _from_indices(value)
    shares = several(number(), "[,/]")(value)
    if len(shares) != 3 or not shares[0]:
        raise OptionError(
            "must be the shares of training, validation and test, such as 0.7,0.15,0.15"
        )
    return shares[1] / math.fsum(shares), shares[2] / math.fsum(shares)


def divide(
    dataset: Dataset, given: GivenDivision | None, random: "np.random.RandomState", validates: bool
) -> Division:
    """As indices into the data set. Unless it `validates`, that part joins the training."""
    if isinstance(given, Division):
        places = _places(dataset)
        count = places.max() + 1 + dataset.left_out + dataset.incomplete
        if (last := np.concatenate(given).max()) >= count:
            raise OptionError(f"`division` names sample {last}, and the data has {len(dataset):,}")
        parts = Division(*(np.flatnonzero(np.isin(places, part)) for part in given))
    else:
        parts = dividerand(len(dataset), random, given or (0.15, 0.15))
    if not len(parts.train):
        raise OptionError("`division` leaves no samples to train on")
    return (
        parts
        if validates
        else Division(np.union1d(parts.train, parts.validation), parts.test[:0], parts.test)
    )


def as_codes(parts: Division, dataset: Dataset) -> Grey:
    """For each sample of the source, the index of its part; 3 if it was not used."""
    places = _places(dataset)
    codes = np.full(places.max() + 1, len(parts), np.uint8)
    for code, part in enumerate(parts):
        codes[places[part]] = code
    return codes


def _places(dataset: Dataset) -> Indices:
    return np.arange(len(dataset)) if dataset.places is None else dataset.places


def _from_indices(parts: Any) -> Division:
    together = np.concatenate([np.asarray(part, float) for part in parts])
    if (
        not len(parts[0])
        or (together % 1).any()
        or together.min() < 0
        or len(np.unique(together)) < len(together)
    ):
        raise OptionError("must be three lists of different indices, from 0")
    return Division(*(np.sort(np.asarray(part, np.intp)) for part in parts))


def _from_record(path: Path) -> Division:
    with naming(path):
        records = [
            value
            for value in read_mat(path).values()
            if set(_FIELDS) <= set(value.dtype.names or ())
        ]
    if len(records) != 1:
        raise OptionError(f"needs a file with one training record, tr; {path} has {len(records)}")
    return _from_indices(
        [records[0].flat[0][field].ravel().astype(np.intp) - 1 for field in _FIELDS]
    )
