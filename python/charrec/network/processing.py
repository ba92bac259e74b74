"""Steps between the user's numbers and a network's: MATLAB's processing functions."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec import Struct

from charrec.arrays import Flags, Floats, Rows
from charrec.checks import checked, one_of, several

# Principal components with a smaller share of the variance are dropped.
MIN_COMPONENT_SHARE = 1e-4


class Scale(Struct, frozen=True, tag="scale"):
    """`(x - offset) * gain + base`, column by column."""

    offset: Floats
    gain: Floats
    base: Floats

    @property
    def width(self) -> int:
        return len(self.offset)

    def apply(self, rows: Rows) -> Rows:
        return (rows - self.offset) * self.gain + self.base

    def reverse(self, rows: Rows) -> Rows:
        return (rows - self.base) / self.gain + self.offset


class Keep(Struct, frozen=True, tag="keep"):
    """Drops constant columns; the reverse puts them back."""

    kept: Flags
    constants: Floats
    """One for each dropped column."""

    @property
    def width(self) -> int:
        return len(self.kept)

    def apply(self, rows: Rows) -> Rows:
        return rows[:, self.kept]

    def reverse(self, rows: Rows) -> Rows:
        full = np.empty((len(rows), self.width))
        full[:, self.kept], full[:, ~self.kept] = rows, self.constants
        return full


class Project(Struct, frozen=True, tag="project"):
    """`x @ axes`."""

    axes: Floats

    @property
    def width(self) -> int:
        return len(self.axes)

    def apply(self, rows: Rows) -> Rows:
        return rows @ self.axes

    def reverse(self, rows: Rows) -> Rows:
        return rows @ np.linalg.pinv(self.axes)


Step = Scale | Keep | Project


def mapminmax(rows: Rows) -> Scale:
    """Each column to [-1, 1]. A constant one passes unchanged."""
    low, span = rows.min(axis=0), np.ptp(rows, axis=0)
    varies = span > 0
    return Scale(np.where(varies, low, 0.0), 2 / np.where(varies, span, 2.0), -1.0 * varies)


def mapstd(rows: Rows) -> Scale:
    """Each column to mean 0 and standard deviation 1."""
    spread = rows.std(axis=0, ddof=min(1, len(rows) - 1))
    gain = 1 / np.where(np.ptp(rows, axis=0) > 0, spread, 1.0)
    return Scale(rows.mean(axis=0), gain, np.zeros_like(gain))


def removeconstantrows(rows: Rows) -> Keep:
    """A network needs a column, so the first stays if all are constant."""
    kept = np.ptp(rows, axis=0) > 0
    kept[0] |= not kept.any()
    return Keep(kept, rows[0, ~kept].astype(np.float64))


def processpca(rows: Rows) -> Project:
    """Principal components, the largest first. It does not centre, so `mapstd` comes before it."""
    variances, axes = np.linalg.eigh(rows.T @ rows)
    count = max(1, int((variances > MIN_COMPONENT_SHARE * variances.sum()).sum()))
    return Project(np.ascontiguousarray(axes[:, ::-1][:, :count], np.float64))


STEPS: dict[str, Callable[[Rows], Step]] = {
    fit.__name__: fit for fit in (removeconstantrows, mapminmax, mapstd, processpca)
}


def fit_steps(names: str | Iterable[str], rows: Rows) -> tuple[Step, ...]:
    steps = []
    for name in checked("a processing step", several(one_of(STEPS)), names):
        steps.append(STEPS[name](rows.astype(np.float64, copy=False)))
        rows = steps[-1].apply(rows)
    return tuple(steps)


def apply_steps(steps: Sequence[Step], rows: Rows) -> Rows:
    for step in steps:
        rows = step.apply(rows)
    return rows


def reverse_steps(steps: Sequence[Step], rows: Rows) -> Rows:
    for step in reversed(steps):
        rows = step.reverse(rows)
    return rows


def error_scales(steps: Sequence[Step], outputs: int, factors: Floats) -> Floats:
    """For each output, how far the targets, times their factors, move when it moves by 1."""
    if not steps:
        return factors
    moved = reverse_steps(steps, np.eye(outputs + 1, outputs))
    scales: Floats = np.linalg.norm((moved[:-1] - moved[-1]) * factors, axis=1)
    return scales
