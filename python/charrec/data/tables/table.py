"""A table as named columns. Cells that were text stay text until `cells` reads them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from charrec.arrays import Flags, Indices
from charrec.errors import DataError, suggestion


@dataclass(frozen=True, eq=False)
class Table:
    frame: pl.DataFrame
    row_numbers: Indices
    """As the user's editor shows them."""
    places: Indices
    """Each row's index among the rows of the body, empty ones included."""
    has_header: bool = True
    delimiter: str | None = None
    is_sparse: bool = False
    """A column that it lacks is all zeros."""
    has_variables: bool = False
    """Its columns are whatever a workspace held, so the inputs cannot be assumed."""
    empty_rows: tuple[int, ...] = ()
    """The numbers of the rows of the body that have no value, and are not in `frame`."""

    @classmethod
    def of(cls, frame: pl.DataFrame, **traits: bool) -> Self:
        places = np.arange(len(frame))
        return replace(cls(frame, places + 1, places), **traits)  # type: ignore[arg-type]

    def filter(self, kept: Flags) -> Self:
        if kept.all():
            return self
        return replace(
            self,
            frame=self.frame.filter(kept),
            row_numbers=self.row_numbers[kept],
            places=self.places[kept],
        )


def from_frame(frame: Any) -> Table:
    """From polars or pandas. The index of a pandas frame is not a column."""
    if not isinstance(frame, pl.DataFrame):
        names = distinct([str(name) for name in frame.columns])
        frame = pl.DataFrame([_series(name, frame.iloc[:, n]) for n, name in enumerate(names)])
    return Table.of(frame)


def _series(name: str, column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy())
    return pl.Series(name, column.astype(object).where(column.notna(), None).tolist(), strict=False)


def distinct(names: Sequence[str]) -> list[str]:
    """A name that comes again gets a number: ISE, ISE_2."""
    taken, seen, result = set(names), set(), []
    for name in names:
        own, number = name, 1
        while own in seen or (number > 1 and own in taken):
            number += 1
            own = f"{name}_{number}"
        seen.add(own)
        result.append(own)
    return result


def select(names: Sequence[str], wanted: Iterable[str]) -> list[str]:
    """The columns with these names. The name of a matrix stands for all its columns.

    An exact name wins over one that differs in case or spacing. A name that was parted at its
    commas is put together again.
    """
    exact: dict[str, list[str]] = {}
    loosely: dict[str, list[str]] = {}
    for name in names:
        for key in dict.fromkeys((name, variable_of(name))):
            exact.setdefault(key, []).append(name)
            loosely.setdefault(loose(key), []).append(name)
    rest, chosen = list(wanted)[::-1], []
    most_parts = 1 + max((name.count(",") for name in names), default=0)
    while rest:
        for count in range(min(most_parts, len(rest)), 0, -1):
            name = ", ".join(rest[: -count - 1 : -1])
            if found := exact.get(name) or loosely.get(loose(name)):
                break
        else:
            raise DataError(f"it has no column {rest[-1]!r}; {suggestion(rest[-1], names)}")
        chosen += found
        del rest[-count:]
    return list(dict.fromkeys(chosen))


def variable_of(name: str) -> str:
    return re.sub(r"\[\d+\]$", "", name)


def loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).replace(", ", ",").replace(" ,", ",").strip().casefold()
