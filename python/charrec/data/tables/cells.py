"""The numbers and labels in a table's columns, however they were spelled."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from charrec.arrays import Flags, Floats, Labels
from charrec.data.dataset import as_labels
from charrec.data.tables.table import Table
from charrec.errors import DataError

_MISSING = r"(?i)^(|na|n/a|nan|null|none|\?|-|#(n/a|div/0!|value!|ref!|num!|name\?|null!))$"
# A number with anything around it that a person might add: a sign, a currency, a short unit.
_NUMBER_LIKE = r"^[^\p{L}\d]{0,3}\d[\d\s.,:/'’-]*([eE][-+]?\d+)?\s*[^\d]{0,5}$"
_WITH_UNIT = (
    r"^([-+]?)(\p{Sc}?)\s*([-+]?[\d.,][\d\s.,'’]*?(?:[eE][-+]?\d+)?)"
    r"\s*([^\d\s.,'’:/-][^\d]{0,9}[23]?)?$"
)
_GROUPED_BY = {mark: rf"^[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+" for mark in ",."}
_TRUTHS = {"true": "1", "false": "0"}


class Numbers(NamedTuple):
    values: Floats
    """NaN where the cell is missing or is no finite number."""
    faults: dict[int, str]
    """By row, what is wrong with each cell that is neither a number nor missing."""


class Cells:
    """Reads the columns of one table. One decimal mark holds for them all."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._columns = {column.name: column for column in table.frame}
        # Most columns of text are plain numbers, and one cast reads them all.
        texts = table.frame.select(pl.col(pl.String))
        floats = texts.select(pl.all().cast(pl.Float64, strict=False))
        self._plain = {
            new.name: new
            for old, new in zip(texts, floats, strict=True)
            if old.null_count() == new.null_count()
        }

    def column(self, name: str) -> pl.Series:
        return self._columns[name]

    def is_plain(self, name: str) -> bool:
        """Whether every cell is empty or a number with nothing around it."""
        return name in self._plain or self._columns[name].dtype.is_numeric()

    def holds_numbers(self, name: str) -> bool:
        """True also if only some cells are numbers: the others are then faults, not categories."""
        if name in self._plain or _is_amount(self._columns[name].dtype):
            return True
        texts = self.present_texts(name)
        return 2 * int(texts.str.contains(_NUMBER_LIKE).sum()) >= len(texts)

    def unit(self, name: str) -> str | None:
        """The unit or currency that every value of a column has."""
        if name in self._plain or self._columns[name].dtype != pl.String:
            return None
        units = _split_units(self.present_texts(name))[1].unique()
        return units[0] or None if len(units) == 1 else None

    def numbers(self, name: str, unit: str | None = None) -> Numbers:
        """A value may have `unit` beside it, and no other."""
        column = self._columns[name]
        if _is_amount(column.dtype):
            is_duration = column.dtype == pl.Duration
            values = (
                column.dt.total_microseconds() / 1e6 if is_duration else column.cast(pl.Float64)
            )
        elif name in self._plain and not self._points_may_group:
            values = self._plain[name]
        else:
            return self._parsed(name, unit)
        array = values.to_numpy()
        infinite = np.isinf(array)
        return Numbers(np.where(infinite, np.nan, array), _faults(column, infinite, _NOT_A_NUMBER))

    def labels(self, name: str, known: Iterable[str] = ()) -> Labels:
        """Empty where the cell is. True and false take the spelling of `known`, or their first."""
        column = self._columns[name]
        if column.dtype.is_float():
            column = column.fill_nan(None)
        texts = self._texts(column, minus=False).fill_null("")
        found = texts.unique(maintain_order=True)
        tidy = found.str.replace(r"^(-?\d+)[.,]0{1,2}$", "${1}")
        if self.holds_numbers(name):
            tidy = tidy.str.replace(r"(?i)^(na|n/a|#n/a|nan|null)$", "")
        spelling = {one.lower(): one for one in (*tidy[::-1], *known) if one.lower() in _TRUTHS}
        labels = as_labels(spelling.get(one.lower(), one) for one in tidy)
        places = texts.replace_strict(found, np.arange(len(found)), return_dtype=pl.Int64)
        return np.asarray(labels[places.to_numpy()])

    def present_texts(self, name: str) -> pl.Series:
        texts = self._texts(self._columns[name]).drop_nulls()
        return texts.filter(~texts.str.contains(_MISSING))

    def locate(self, name: str, index: int | np.intp, fault: str) -> str:
        return f"row {self.table.row_numbers[index]}, column {name!r}: {fault}"

    def _texts(self, column: pl.Series, minus: bool = True) -> pl.Series:
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
            raise DataError(
                f"column {column.name!r} holds {column.dtype}; leave it out with `ignore`"
            )
        texts = column.dt.to_string() if column.dtype == pl.Duration else column.cast(pl.String)
        return texts.str.replace("−", "-") if minus else texts

    def _parsed(self, name: str, unit: str | None) -> Numbers:
        column = self._columns[name]
        texts = self._texts(column)
        missing = texts.fill_null("").str.contains(_MISSING).to_numpy()
        if unit:
            amounts, units = _split_units(texts)
            texts = amounts.zip_with((units == unit).fill_null(False), texts)
        texts = texts.str.to_lowercase().replace(_TRUTHS)
        texts = texts.str.replace_all(r"(\d)[ \u00a0\u202f'’](\d{3})", "${1}${2}")
        if self._decimal is None:
            marks = ",." if self.table.delimiter == ";" else ","
            unclear = texts.str.contains("|".join(_GROUPED_BY[mark] + "$" for mark in marks))
            for index in unclear.arg_true()[:1]:
                fault = "could have a decimal mark or a thousands mark; save it without grouping"
                raise DataError(self.locate(name, index, f"{texts[index]!r} {fault}"))
        else:
            group = "." if self._decimal == "," else ","
            is_grouped = texts.str.contains(rf"{_GROUPED_BY[group]}(\{self._decimal}\d*)?$")
            # A stray mark of the other kind is left to fail, not read as a decimal.
            texts = (
                texts.str.replace_all(group, "", literal=True)
                .zip_with(
                    is_grouped.fill_null(False), texts.str.replace_all(group, "?", literal=True)
                )
                .str.replace(",", ".", literal=True)
            )
        values = texts.cast(pl.Float64, strict=False).to_numpy()
        is_bad = ~np.isfinite(values)
        return Numbers(
            np.where(is_bad, np.nan, values), _faults(column, is_bad & ~missing, _NOT_A_NUMBER)
        )

    @cached_property
    def _points_may_group(self) -> bool:
        has_commas = self._votes(",", ".", self._other_texts) > 0
        return (has_commas or self.table.delimiter == ";") and self._decimal != "."

    @cached_property
    def _other_texts(self) -> pl.Series:
        """The cells of all columns that are not plain numbers."""
        texts = [
            one
            for name, one in self._columns.items()
            if one.dtype == pl.String and name not in self._plain
        ]
        return pl.concat([pl.Series(dtype=pl.String), *texts])

    @cached_property
    def _decimal(self) -> str | None:
        """The mark that most cells use in a way that cannot be grouping, if any do."""
        texts = pl.concat([self._other_texts, *(self._columns[name] for name in self._plain)])
        points, commas = self._votes(".", ",", texts), self._votes(",", ".", self._other_texts)
        return None if points == commas == 0 else "." if points >= commas else ","

    @staticmethod
    def _votes(mark: str, other: str, texts: pl.Series) -> int:
        unit = r"\s*[^\d\s.,]{0,5}$"
        decimal = texts.str.contains(
            rf"^\p{{Sc}}?\s*[-+−]?[\d\{other} ]*\{mark}\d+([eE][-+]?\d+)?{unit}"
        )
        grouped = texts.str.contains(r"^\p{Sc}?\s*" + _GROUPED_BY[mark][1:] + unit)
        return int((decimal & ~grouped).sum())


_NOT_A_NUMBER = (
    "is not a finite number; mend it, or leave the column out with `ignore`, "
    "or take it as names with `categorical`"
)


def _is_amount(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype in (pl.Boolean, pl.Duration)


def _split_units(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The number in each text, and what stands around it; null if it holds no one number."""
    sign, before, number, after = texts.str.extract_groups(_WITH_UNIT).struct.unnest()
    return sign + number, before + after.fill_null("")


def _faults(column: pl.Series, is_bad: Flags, fault: str) -> dict[int, str]:
    rows = np.flatnonzero(is_bad).tolist()
    return {
        row: f"{cell!r} {fault}"
        for row, cell in zip(rows, column.gather(rows) if rows else (), strict=True)
    }
