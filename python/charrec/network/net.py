"""A feed-forward network with its scaling."""

import copy
import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from charrec import _core
from charrec.arrays import Floats, Rows
from charrec.checks import (
    as_rows,
    checked,
    one_of,
    require_finite,
    require_same_count,
    require_width,
    several,
    whole,
)
from charrec.errors import DataError, LimitError, OptionError
from charrec.network import solvers
from charrec.network.initial import initial_weights, matlab_stream
from charrec.network.processing import Step, apply_steps, error_scales, fit_steps, reverse_steps
from charrec.network.record import Epoch, Record

TRANSFERS = ("tansig", "logsig", "purelin", "poslin", "relu", "softmax", "hardlim", "hardlims")
MAX_WEIGHTS = 50_000_000
# What an error is multiplied by, times the range of its target.
_NORMALIZATIONS = {"standard": 2.0, "percent": 1.0}
# trainbr has lost its hold once the weights that it counts pass this share of the targets.
_COLLAPSED = 0.8

log = logging.getLogger("charrec")


class Network:
    """Layers of the given sizes, the inputs first, with a transfer function for each layer.

    `input_range` is one (low, high) pair, or one for each input; it shapes the initial weights.
    In a cascade, every layer reads the inputs and all earlier layers.

    >>> net = Network([2, 3, 1], ["tansig", "purelin"], seed=0)
    >>> net.train([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], goal=1e-6).stop
    'goal'
    """

    def __init__(
        self,
        sizes: Sequence[int],
        transfers: Sequence[str],
        seed: "int | np.random.RandomState" = 0,
        *,
        input_range: ArrayLike = (-1, 1),
        cascade: bool = False,
        weights: ArrayLike | None = None,
    ) -> None:
        self.sizes = checked("each of the sizes", several(whole(1, MAX_WEIGHTS)), sizes)
        names = checked("a transfer function", several(one_of(TRANSFERS)), transfers)
        self.transfers = tuple("poslin" if name == "relu" else name for name in names)
        self.cascade = bool(cascade)
        self._check_layers()
        self.input_steps: tuple[Step, ...] = ()
        self.output_steps: tuple[Step, ...] = ()
        # What `train` uses unless it is told otherwise.
        self.solver = "trainlm"
        self.parameters: dict[str, Any] = {}
        if weights is None:
            if not isinstance(seed, np.random.RandomState):
                seed = matlab_stream(checked("seed", whole(), seed))
            ranges = _ranges(input_range, self.sizes[0])
            weights = initial_weights(self.sizes, self.transfers, ranges, self.cascade, seed)
        self.weights = weights

    @classmethod
    def for_data(
        cls,
        x: ArrayLike,
        t: ArrayLike,
        hidden: int | Sequence[int] = 10,
        transfers: Sequence[str] | None = None,
        seed: "int | np.random.RandomState" = 0,
        *,
        inputs: Iterable[str] = ("removeconstantrows", "mapminmax"),
        outputs: Iterable[str] = ("removeconstantrows", "mapminmax"),
        cascade: bool = False,
    ) -> Self:
        """A network with processing fitted to these samples, once. The defaults are `fitnet`'s."""
        x, t, _ = _known_pairs(x, t, np.float64)
        input_steps, output_steps = fit_steps(inputs, x), fit_steps(outputs, t)
        x, t = apply_steps(input_steps, x), apply_steps(output_steps, t[:1])
        hidden = checked("hidden", several(whole(1)), hidden)
        network = cls(
            [x.shape[1], *hidden, t.shape[1]],
            transfers or [*["tansig"] * len(hidden), "purelin"],
            seed,
            input_range=np.column_stack([x.min(axis=0), x.max(axis=0)]),
            cascade=cascade,
        )
        network.input_steps, network.output_steps = input_steps, output_steps
        return network

    @property
    def inputs(self) -> int:
        """The columns that `predict` takes."""
        return self.input_steps[0].width if self.input_steps else self.sizes[0]

    @property
    def outputs(self) -> int:
        """The columns that `predict` returns."""
        return self.output_steps[0].width if self.output_steps else self.sizes[-1]

    @property
    def weights(self) -> Floats:
        """All weights and biases, in the order of MATLAB's `getwb`."""
        return self._weights

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        rows = as_rows(values, "the weights")
        if rows.size != self._weight_count() or 1 not in rows.shape:
            raise OptionError(f"this network has {self._weight_count()} weights, not {rows.size}")
        require_finite(rows, "the weights")
        self._weights = rows.astype(np.float64).ravel()

    def layers(self) -> list[Floats]:
        """Views of the weights: a matrix a layer, with a row a unit and the biases in column 0."""
        shapes = self._layer_shapes()
        ends = list(accumulate(units * columns for units, columns in shapes))
        parts = np.split(self._weights, ends[:-1])
        return [part.reshape(shape, order="F") for part, shape in zip(parts, shapes, strict=True)]

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def predict(self, x: ArrayLike, dtype: DTypeLike = np.float64) -> Rows:
        """The outputs, a row a sample. `dtype=np.float32` takes half the time."""
        return reverse_steps(self.output_steps, self._outputs(x, dtype, self.transfers))

    def logits(self, x: ArrayLike, dtype: DTypeLike = np.float64) -> Rows:
        """The net inputs of the last layer."""
        return self._outputs(x, dtype, (*self.transfers[:-1], "purelin"))

    def _outputs(self, x: ArrayLike, dtype: DTypeLike, transfers: Sequence[str]) -> Rows:
        rows = as_rows(x, "the inputs", dtype)
        if np.ndim(x) == 1 and self.inputs > 1:
            rows = rows.T
        require_width(rows, self.inputs, "the inputs")
        require_finite(rows, "the inputs")
        rows = np.ascontiguousarray(apply_steps(self.input_steps, rows), dtype)
        shape = self._shape() | {"transfers": transfers}
        return _core.predict(shape, self._weights, rows).reshape(-1, self.sizes[-1])

    def train(
        self,
        x: ArrayLike,
        t: ArrayLike,
        solver: str | None = None,
        *,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        progress: Callable[[Epoch], object] | None = None,
        **parameters: Any,
    ) -> Record:
        """Trains on from the present weights. Parameters have MATLAB's names and defaults.

        Rows with a NaN are left out. `progress` is called about 20 times a second.
        """
        solver = solver or self.solver
        standing = {
            name: value
            for name, value in self.parameters.items()
            if solver == self.solver or name in solvers.LOSS
        }
        settings = solvers.settings(solver, standing | parameters)
        x, t, left_out = _known_pairs(x, t, solvers.SOLVERS[solver].precision)
        if validation is not None and len(validation) != 2:
            raise OptionError("validation must be a pair (x, t)")
        held = None if validation is None else _known_pairs(*validation, np.float64)[:2]
        result = _core.train(
            self._shape(),
            self._weights,
            self._processed(x, t),
            held and self._processed(*held),
            {
                "method": {"solver": solver, **settings},
                "stopping": settings,
                "loss": self._loss(settings, t),
            },
            None if progress is None else lambda now: progress(Epoch(**now)),
        )
        self._weights = result.pop("weights")
        record = Record(**result, left_out=left_out)
        _warn_of_collapse(record, t.size)
        return record

    def __repr__(self) -> str:
        cascade = ", cascade=True" if self.cascade else ""
        return f"Network({list(self.sizes)}, {list(self.transfers)}{cascade})"

    def _shape(self) -> dict[str, object]:
        return {"sizes": self.sizes, "transfers": self.transfers, "cascade": self.cascade}

    def _layer_shapes(self) -> list[tuple[int, int]]:
        read = accumulate(self.sizes[:-1]) if self.cascade else self.sizes[:-1]
        return [(units, 1 + width) for units, width in zip(self.sizes[1:], read, strict=True)]

    def _weight_count(self) -> int:
        return sum(units * columns for units, columns in self._layer_shapes())

    def _check_layers(self) -> None:
        if not 1 <= len(self.transfers) == len(self.sizes) - 1:
            raise OptionError(
                f"the sizes {list(self.sizes)} start with the inputs, and each layer after that "
                f"needs one transfer function; {len(self.transfers)} were given"
            )
        if "softmax" in self.transfers[:-1]:
            raise OptionError("only the output layer can be softmax")
        if (count := self._weight_count()) > MAX_WEIGHTS:
            raise LimitError(
                f"this network would have {count:,} weights, and the limit is {MAX_WEIGHTS:,}"
            )

    def _processed(self, x: Rows, t: Rows) -> tuple[Rows, Rows]:
        require_width(x, self.inputs, "the inputs")
        require_width(t, self.outputs, "the targets")
        inputs, targets = apply_steps(self.input_steps, x), apply_steps(self.output_steps, t)
        return np.ascontiguousarray(inputs, x.dtype), np.ascontiguousarray(targets, x.dtype)

    def _loss(self, settings: solvers.Parameters, t: Rows) -> dict[str, object]:
        if settings["performance"] == "crossentropy" and self.output_steps:
            raise OptionError("crossentropy needs outputs that are not rescaled; use mse")
        steps, factors = self.output_steps, np.ones(self.outputs)
        if settings["normalization"] == "processed":
            steps, factors = (), np.ones(self.sizes[-1])
        elif span := _NORMALIZATIONS.get(settings["normalization"]):
            ranges = np.ptp(t, axis=0)
            factors = span / np.where(ranges > 0, ranges, span)
        scales = error_scales(steps, self.sizes[-1], factors).tolist()
        return {**settings, "error_scale": scales, "target_count": self.outputs}


def _known_pairs(x: ArrayLike, t: ArrayLike, dtype: DTypeLike) -> tuple[Rows, Rows, int]:
    """The rows without a NaN, and the number of the others."""
    inputs, targets = as_rows(x, "the inputs", dtype), as_rows(t, "the targets", dtype)
    require_same_count(inputs.shape, targets.shape)
    unknown = np.zeros(len(inputs), bool)
    for rows in (inputs, targets):
        # The least value shows any NaN without a mask as large as the data.
        if rows.size and np.isnan(rows.min()):
            unknown |= np.isnan(rows).any(axis=1)
    if unknown.all() or not inputs.size or not targets.size:
        raise DataError("there are no samples with both inputs and targets")
    for rows, what in ((inputs, "the inputs"), (targets, "the targets")):
        require_finite(np.where(unknown[:, None], 0, rows) if unknown.any() else rows, what)
    if unknown.any():
        inputs, targets = inputs[~unknown], targets[~unknown]
    return inputs, targets, int(unknown.sum())


def _warn_of_collapse(record: Record, targets: int) -> None:
    counts = record.effective_weights
    if record.best_epoch and len(counts) and counts[record.best_epoch] > _COLLAPSED * targets:
        log.warning(
            "the regularisation of trainbr has collapsed: it fits %.0f effective weights to %d "
            "targets, and so fits their noise; use fewer units, or trainlm with `decay`",
            counts[record.best_epoch],
            targets,
        )


def _ranges(input_range: ArrayLike, inputs: int) -> Floats:
    pairs = as_rows(input_range, "input_range").astype(np.float64)
    pairs = pairs.T if pairs.shape == (2, 1) else pairs
    require_finite(pairs, "the input ranges")
    if pairs.shape not in ((1, 2), (inputs, 2)) or (pairs[:, 0] > pairs[:, 1]).any():
        raise OptionError(f"input_range must be one (low, high) pair, or {inputs} of them")
    return np.broadcast_to(pairs, (inputs, 2))
