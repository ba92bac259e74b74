"""Convolutional networks on grey images of any size."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from charrec import _core
from charrec.arrays import Counts, Singles
from charrec.errors import OptionError
from charrec.network import solvers
from charrec.network.record import Epoch, Record

Forward = Callable[[Sequence[Singles]], list[Singles]]
"""From grey images to their outputs, by row, column and channel."""


class Convolution(NamedTuple):
    """One layer. Sizes are rows, then columns. Only the stride makes the output smaller."""

    channels: int
    kernel: tuple[int, int] = (3, 3)
    stride: tuple[int, int] = (1, 1)
    dilation: int = 1
    """The step between the kernel's columns."""
    upscale: int = 1
    """Each place gives a square of this side in the output."""
    skip: int | None = None
    """Adds the output of this layer, counted from 1, before the ReLU."""
    relu: bool = True


class Transcript(NamedTuple):
    """The text of a line, to be learnt by CTC. The outputs are the classes, then four sides."""

    labels: Counts
    """Classes, from 1; class 0 is the blank."""
    boxes: Singles
    """Left, top, right and bottom of each label, in output columns; NaN if not known."""

    def fits(self, columns: int) -> bool:
        """CTC needs a column for each label, and one between two that are the same."""
        return len(self.labels) + int((self.labels[1:] == self.labels[:-1]).sum()) <= columns


class ChannelLoss(NamedTuple):
    kind: Literal["logistic", "distance"]
    weight: float


class MapTargets(NamedTuple):
    maps: Sequence[Singles]
    """For each image, by row, column and channel; NaN where any output will do."""
    losses: Sequence[ChannelLoss]


class Moments(NamedTuple):
    """Adam's running means of each weight's derivative and of its square, after so many steps."""

    mean: Singles = np.zeros(0, np.float32)
    mean_square: Singles = np.zeros(0, np.float32)
    steps: int = 0


class ConvNetwork:
    def __init__(self, layers: Sequence[Convolution], weights: Singles) -> None:
        count = _core.conv_weight_count(_plain(layers))
        if weights.shape != (count,):
            raise OptionError(f"the network has {count:,} weights, not {weights.size:,}")
        self.layers, self.weights = tuple(layers), weights
        self.moments = Moments()
        """Kept from one call of `train` to the next. A model file does not hold them."""

    @classmethod
    def initial(cls, layers: Sequence[Convolution], seed: int = 0) -> Self:
        return cls(layers, _core.conv_initial(_plain(layers), seed))

    def layer_weights(self) -> list[Singles]:
        """A matrix for each layer, with a column for each unit and the biases in its first row."""
        matrices, start, inputs = [], 0, 1
        for layer in self.layers:
            rows, units = 1 + inputs * math.prod(layer.kernel), layer.channels * layer.upscale**2
            matrices.append(self.weights[start : start + rows * units].reshape(rows, units))
            start, inputs = start + rows * units, layer.channels
        return matrices

    def __call__(self, images: Sequence[Singles]) -> list[Singles]:
        """Each image's outputs, by row, column and channel."""
        return _core.conv_predict(_plain(self.layers), self.weights, images)

    def quantised(self) -> Forward:
        """The network as it is now, in 8 bits: faster, and called in the same way.

        An image's outputs are the same on any processor, on any number of threads and in any batch.
        """
        return _core.QuantisedNetwork(_plain(self.layers), self.weights)

    def train(
        self,
        images: Sequence[Singles],
        targets: Sequence[Transcript] | MapTargets,
        progress: Callable[[Epoch], object] | None = None,
        *,
        lr_final: float | None = None,
        muon: bool = False,
        **parameters: Any,
    ) -> Record:
        """Trains on from the present weights, with the parameters of `adamw`.

        With `lr_final` the rate falls in a straight line, so that one run can follow another.
        With `muon` the hidden kernels learn by Muon, which pays in a long run.
        """
        settings = solvers.settings("adamw", parameters) | {"lr_final": lr_final, "muon": muon}
        result = _core.conv_train(
            _plain(self.layers),
            self.weights,
            images,
            (targets.maps, _plain(targets.losses)) if isinstance(targets, MapTargets) else targets,
            {"method": settings, "stopping": settings},
            self.moments,
            None if progress is None else lambda now: progress(Epoch(**now)),
        )
        self.weights = result.pop("weights").astype(np.float32)
        self.moments = Moments(*result.pop("moments"))
        return Record(**result, left_out=0)


def _plain(records: Sequence[Convolution | ChannelLoss]) -> list[dict[str, Any]]:
    return [record._asdict() for record in records]
