"""The small networks that judge what rules and gaps propose, and their file."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from charrec import files
from charrec.arrays import Floats
from charrec.model.loading import GRID_FILE
from charrec.network import Network

FAR = 12
"""In heights of the text: to a judge, all greater distances are the same."""

Feature = NDArray[Any] | float


class Judges(NamedTuple):
    """Each is a dense classifier, whose classes are named in the module that asks it."""

    slices: Network
    """Whether a slice across the page lies in a table."""
    columns: Network
    """Whether a vertical separator is one, given its neighbours."""
    rows: Network
    """The same for a horizontal one."""
    borders: Network
    """Whether the border between two cells parts them."""

    def save(self, path: files.PathLike) -> None:
        tensors = {}
        for name, network in self._asdict().items():
            tensors[f"{name}.sizes"] = np.array(network.sizes)
            tensors[f"{name}.weights"] = network.weights.astype(np.float16)
        files.write(path, safetensors.numpy.save(tensors))


def classifier(sizes: Sequence[int], weights: Floats | None = None) -> Network:
    return Network(sizes, [*["relu"] * (len(sizes) - 2), "softmax"], weights=weights)


def load_judges(path: files.PathLike) -> Judges:
    tensors = safetensors.numpy.load_file(path)
    return Judges(
        *(
            classifier(tensors[f"{name}.sizes"].tolist(), tensors[f"{name}.weights"])
            for name in Judges._fields
        )
    )


@cache
def bundled_judges() -> Judges:
    return load_judges(GRID_FILE)


def table_of(features: Sequence[Feature], count: int) -> Floats:
    """Features side by side. Each is one number for all, one for each sample, or a row for each."""
    parts = (np.full(count, one) if np.ndim(one) == 0 else one for one in features)
    return np.column_stack(list(parts)).astype(float)


def squashed(values: Feature) -> Floats:
    """Lengths and counts of any size and sign, as inputs near 1."""
    return np.asarray(np.arcsinh(2 * values) / 2)
