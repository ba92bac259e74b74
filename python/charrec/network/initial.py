"""Initial weights and the division of samples: those that MATLAB draws after `rng(seed)`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from charrec.arrays import Floats, Indices

# Where a transfer function is not yet flat.
_ACTIVE_REACH = {"tansig": 2.0, "logsig": 4.0}
_LOWEST_OUTPUT = {"logsig": 0.0, "hardlim": 0.0}


def matlab_stream(seed: int) -> "np.random.RandomState":
    """The numbers of MATLAB's `rand`, where seed 0 stands for the Twister's own default."""
    return np.random.RandomState(seed or 5489)


class Division(NamedTuple):
    """MATLAB's three parts of the samples, as indices from 0."""

    train: Indices
    validation: Indices
    test: Indices


def dividerand(
    count: int, random: "np.random.RandomState", shares: tuple[float, float] = (0.15, 0.15)
) -> Division:
    """`shares` are those of the validation and the test."""
    held, tested = (int(share * count + 0.5) for share in shares)
    order = np.argsort(random.random_sample(count))
    return Division(*map(np.sort, np.split(order, [count - held - tested, count - tested])))


def initial_weights(
    sizes: Sequence[int],
    transfers: Sequence[str],
    input_ranges: Floats,
    cascade: bool,
    random: "np.random.RandomState",
) -> Floats:
    """In `getwb` order. `input_ranges` has a row (low, high) for each input."""
    layers, ranges = [], input_ranges
    for units, transfer in zip(sizes[1:], transfers, strict=True):
        if "poslin" in transfers:
            layer = _level_variance(units, len(ranges), random)
        elif transfer in _ACTIVE_REACH:
            layer = _nguyen_widrow(units, ranges, _ACTIVE_REACH[transfer], random)
        else:
            layer = np.roll(_uniform(units, len(ranges) + 1, random), 1, axis=1)
        layers.append(layer.ravel(order="F"))
        own = np.tile([_LOWEST_OUTPUT.get(transfer, -1.0), 1.0], (units, 1))
        ranges = np.vstack([ranges, own]) if cascade else own
    return np.concatenate(layers)


def _uniform(rows: int, columns: int, random: "np.random.RandomState") -> Floats:
    """On (-1, 1), drawn column by column."""
    return 2 * random.random_sample((columns, rows)).T - 1


def _nguyen_widrow(
    units: int, ranges: Floats, reach: float, random: "np.random.RandomState"
) -> Floats:
    """Spreads the units' active regions evenly over the inputs (Nguyen and Widrow, 1990)."""
    layer = np.zeros((units, 1 + len(ranges)))
    varying = np.flatnonzero(ranges[:, 1] > ranges[:, 0])
    if len(varying):
        low, high = ranges[varying].T
        directions = _uniform(units, len(varying), random)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        length = 0.7 * units ** (1 / len(varying)) * reach
        offsets = np.linspace(-1, 1, units) * np.sign(directions[:, 0]) * (units > 1)
        weights = length * directions * 2 / (high - low)
        layer[:, 1 + varying] = weights
        layer[:, 0] = length * offsets - weights @ (high + low) / 2
    return layer


def _level_variance(units: int, inputs: int, random: "np.random.RandomState") -> Floats:
    """For rectifiers, whose outputs have no range to spread over (LeCun et al., 1998)."""
    return np.column_stack([np.zeros(units), np.sqrt(3 / inputs) * _uniform(units, inputs, random)])
