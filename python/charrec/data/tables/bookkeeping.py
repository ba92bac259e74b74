"""Tells the columns that only say when or where a row was recorded. They are no inputs."""

import re

import numpy as np
import polars as pl

from charrec.arrays import Flags, Floats
from charrec.data.tables.cells import Cells

_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[APap][Mm])?( ?(Z|UTC|[-+]\d\d:?\d\d))?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}-\d\d|\d{1,2}[-/.] ?\d{1,2}[-/.] ?(\d{4}|\d\d)\.?"
    rf"|(\d{{1,2}}[-. ]+)?{_MONTH}[-, ]+(\d{{1,2}},? )?\d{{2,4}}"
)
_DATE = rf"^(({_DAY})([T ,]+{_TIME})?|{_TIME})$"
# Without its format, a spreadsheet's date is a count of days: these span 1955 to 2091.
_DATE_NAME, _SERIALS = re.compile(r"(?i)\b(date|day|datum|fecha|timestamp)\b"), (20_000, 70_000)
# Fewer rows may count up, or look like dates, by chance.
_MIN_ROWS = 8


def is_date(cells: Cells, name: str) -> bool:
    """A date or a time of day, however it is written."""
    dtype = cells.column(name).dtype
    if dtype != pl.String:
        return dtype.is_temporal() and dtype != pl.Duration
    if cells.is_plain(name):
        return False
    texts = cells.present_texts(name)
    return len(texts) > 0 and texts.str.contains(_DATE).sum() >= 0.9 * len(texts)


def role(name: str, values: Floats) -> str | None:
    """Why a column of numbers is no measurement, if that is plain from its values."""
    values = values[~np.isnan(values)]
    if (
        _DATE_NAME.search(name)
        and len(values)
        and _SERIALS[0] < values.min() <= values.max() < _SERIALS[1]
    ):
        return "a date"
    if len(values) < _MIN_ROWS or values[0] % 1 or (values % 1).any():
        return None
    if _are_dates(values):
        return "a date"
    steps = np.diff(values)
    counts_up = (steps > 0).all() and (steps == 1).mean() >= 0.9
    is_shuffled = len(values) > 4 * _MIN_ROWS and (np.diff(np.sort(values)) == 1).all()
    return "a row counter" if values.min() in (0, 1) and (counts_up or is_shuffled) else None


def days(cells: Cells, name: str) -> Floats:
    """Since 1970. NaN where the year does not come first, since day and month are then unclear."""
    texts = cells.column(name).cast(pl.String).str.replace("T", " ").str.replace_all("/", "-")
    texts = (texts + " 00:00:00").str.extract(r"^(\d{4}-\d\d?-\d\d? \d\d:\d\d)")
    moments = texts.str.to_datetime("%Y-%m-%d %H:%M", strict=False)
    return np.asarray(moments.dt.epoch("s").cast(pl.Float64).to_numpy() / 86_400)


def _are_dates(values: Floats) -> bool:
    """Written as digits: 20230602 or, with or without zeros, 02062023. A few may be mistyped."""

    def within(part: Floats, least: int, most: int) -> Flags:
        return (part >= least) & (part <= most)

    head, tail = np.divmod(values, 10**4)
    year_first = within(head, 1900, 2100) & within(tail // 100, 1, 12) & within(tail % 100, 1, 31)
    year_last = within(tail, 1900, 2100) & within(head, 11, 3112)
    # A measurement such as 101950 stays within one "day".
    return bool(year_first.mean() >= 0.9 or (year_last.mean() >= 0.9 and len(np.unique(head)) > 3))
