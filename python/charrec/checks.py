"""Checks of settings. Each takes a Python value or its text, and returns the value."""

import math
import numbers
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from charrec.arrays import Rows
from charrec.errors import CharrecError, DataError, OptionError, suggestion

T = TypeVar("T")
Check = Callable[[Any], T]


def checked(name: str, check: Check[T], value: object) -> T:
    try:
        return check(value)
    except CharrecError as error:
        raise OptionError(f"{name} {error}") from None


def number(low: float = 0, high: float = 1e300, *, exclusive: bool = False) -> Check[float]:
    """`exclusive` leaves out `low` itself."""
    wanted = f"above {low:g}" if exclusive else f"of at least {low:g}"
    wanted += f" and at most {high:g}" if high < 1e300 else ""

    def check(value: Any) -> float:
        try:
            result = float(value)
        except (TypeError, ValueError, OverflowError):
            result = math.nan
        if not low <= result <= high or (exclusive and result == low):
            raise OptionError(f"must be a number {wanted}, not {value!r}")
        return result

    return check


def whole(low: int = 0, high: int = 2**32 - 1) -> Check[int]:
    def check(value: Any) -> int:
        is_whole = isinstance(value, numbers.Real) and value % 1 == 0
        is_digits = isinstance(value, str) and re.fullmatch(r"\s*\d{1,20}\s*", value)
        if not ((is_whole or is_digits) and low <= int(value) <= high):
            raise OptionError(f"must be a whole number from {low} to {high:,}, not {value!r}")
        return int(value)

    return check


def one_of(choices: Iterable[str]) -> Check[str]:
    choices = tuple(choices)

    def check(value: Any) -> str:
        if str(value) not in choices:
            raise OptionError(f"cannot be {value!r}; {suggestion(value, choices)}")
        return str(value)

    return check


def flag(value: Any) -> bool:
    return one_of(["true", "false"])(str(value).lower()) == "true"


def several(check: Check[T], separators: str = "[,+]") -> Check[tuple[T, ...]]:
    """One value, a sequence of them, or text such as "20,10"."""

    def check_all(value: Any) -> tuple[T, ...]:
        if isinstance(value, str):
            value = [part.strip() for part in re.split(separators, value)]
        return tuple(map(check, value)) if isinstance(value, Iterable) else (check(value),)

    return check_all


def as_rows(values: ArrayLike, what: str, dtype: DTypeLike = np.float64) -> Rows:
    """Numbers in C order with a row for each sample. A flat array is one column."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cMm":
            raise TypeError(f"they are {array.dtype}")
        with np.errstate(over="ignore"):
            rows: Rows = np.require(array, dtype, ["C", "A", "E"])
    except (TypeError, ValueError) as error:
        raise DataError(f"{what} must be an array of real numbers ({error})") from None
    if rows.ndim not in (1, 2):
        raise DataError(f"{what} must have a row for each sample, not the shape {rows.shape}")
    return rows if rows.ndim == 2 else rows[:, None]


def require_finite(rows: Rows, what: str) -> None:
    # The extremes show any NaN or infinity without a mask as large as the data.
    if rows.size and not (np.isfinite(rows.min()) and np.isfinite(rows.max())):
        row, column = np.argwhere(~np.isfinite(rows))[0]
        value = "NaN" if np.isnan(rows[row, column]) else "an infinite value"
        raise DataError(f"{what} hold {value} at row {row}, column {column}; fill or drop it")


def require_width(rows: Rows, width: int, what: str) -> None:
    if rows.shape[1] != width:
        hint = "; samples go in rows, so transpose them (.T)" if len(rows) == width else ""
        raise DataError(f"{what} need {width} columns, but have the shape {rows.shape}{hint}")


def require_same_count(samples: tuple[int, ...], targets: tuple[int, ...]) -> None:
    """Takes the shapes of the two."""
    if samples[0] != targets[0]:
        in_columns = (len(samples) == 2 and samples[1] in targets) or samples[0] in targets
        hint = "; samples go in rows, not columns, so transpose them (.T)" if in_columns else ""
        raise DataError(f"there are {samples[0]:,} samples but {targets[0]:,} targets{hint}")
