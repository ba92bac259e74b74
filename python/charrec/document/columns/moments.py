"""The dates or times in a column of texts. The column settles whether the day or month is first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time
from typing import NamedTuple

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
_DAY = r"(?P<day>\d\d?)(st|nd|rd|th)?"
# Each has a year of four digits, since a century is never guessed.
_DATES = [
    (order, re.compile(pattern, re.ASCII | re.IGNORECASE))
    for order, pattern in (
        ("plain", r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)"),
        ("plain", rf"{_DAY}[-. ]+(?P<month>[a-z]+)[-., ]+(?P<year>\d{{4}})"),
        ("plain", rf"(?P<month>[a-z]+)\.? {_DAY},? (?P<year>\d{{4}})"),
        ("day first", r"(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2(?P<year>\d{4})"),
        ("month first", r"(?P<month>\d\d?)([-/.])(?P<day>\d\d?)\2(?P<year>\d{4})"),
    )
]
_TIME = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d))?( ?(?P<half>[ap])\.?m\.?)?",
    re.ASCII | re.IGNORECASE,
)


class Moment(NamedTuple):
    value: date | time
    format: str
    """Excel's code for it."""


def parse_dates(sure: Sequence[str], doubtful: Sequence[str]) -> dict[str, Moment]:
    """Without those that may be either of two dates. With points, the day is usually first."""
    readings = {text: date_readings(text) for text in (*sure, *doubtful)}
    shown = {order for text in sure if len(readings[text]) == 1 for order in readings[text]}
    shown.discard("plain")
    dates = {}
    for text, by_order in readings.items():
        orders = shown or ({"day first"} if "." in text else by_order.keys())
        meanings = {day for order, day in by_order.items() if order in orders or len(by_order) == 1}
        if len(meanings) == 1:
            dates[text] = Moment(meanings.pop(), "yyyy-mm-dd")
    return dates


def date_readings(text: str) -> dict[str, date]:
    """What a text means under each order that it allows."""
    readings = {}
    for order, pattern in _DATES:
        if parts := pattern.fullmatch(text):
            with suppress(ValueError):
                month = _MONTHS.get(parts["month"].lower()) or int(parts["month"])
                readings[order] = date(int(parts["year"]), month, int(parts["day"]))
    return readings


def parse_times(sure: Sequence[str], doubtful: Sequence[str]) -> dict[str, Moment]:
    """Without those that are no time of day, such as 25:30."""
    times = {}
    for text in (*sure, *doubtful):
        if parts := _TIME.fullmatch(text):
            hour, half = int(parts["hour"]), (parts["half"] or "").lower()
            if half and hour <= 12:
                hour = hour % 12 + (12 if half == "p" else 0)
            with suppress(ValueError):
                value = time(hour, int(parts["minute"]), int(parts["second"] or 0))
                times[text] = Moment(value, "hh:mm:ss" if parts["second"] else "hh:mm")
    return times


def looks_like_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text))
