"""What the other cells of a column say about a value: how its texts are usually written."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from charrec.document.columns import count_header_rows
from charrec.model.reader import UNKNOWN
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.values import MAYBE_CUT, Value

# Each way in which a text differs from its column's usual one weighs it by no less than this.
_LEAST_WEIGHT = 0.25
# A format that is this much rarer than the column's usual one is as likely misread as written.
_ODD = 0.1
_NUMBER = re.compile(r"[-+(]?[$€£¥]?-?[.,]?\d[\d.,:/' -]*[%)]?")
_DECIMAL = re.compile(r"-?\d*([.,])\d+")


class Format(NamedTuple):
    """How a text is written, from coarse to fine.

    A minus is no matter of format, and the decimal mark is the whole sheet's.
    """

    is_number: bool
    marks: str
    """With 9 for the whole part and for each later digit: 9.99. All words have the same."""
    exact: str
    """With 9 for each digit: 999.99. A word is its own."""


@lru_cache(4096)
def format_of(text: str) -> Format:
    if not any(map(str.isdecimal, text)):
        return Format(False, "", text)
    plain = text.removeprefix("-").replace(",", ".")
    exact = re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", plain))
    return Format(bool(_NUMBER.fullmatch(text)), re.sub("9+", "9", exact, count=1), exact)


def weighed_by_columns(rows: Sequence[Sequence[Value]]) -> list[list[Value]]:
    """The header is left as it is."""
    start = count_header_rows([[value.text for value in row] for row in rows])
    marks = Counter(
        found[1]
        for row in rows[start:]
        for value in row
        if (found := _DECIMAL.fullmatch(value.text))
    )
    columns = [_weighed(column, marks, start == 0) for column in zip(*rows[start:], strict=True)]
    return [*map(list, rows[:start]), *map(list, zip(*columns, strict=True))]


_Key = tuple[int, object]
"""A level of `Format`, and a value at that level."""
_Counts = dict[_Key, float]
"""How many cells are written in each way, by their probability."""


class _Others:
    """The cells of a column but one. `commonest` has the two leading keys of each level."""

    def __init__(self, column: _Counts, commonest: list[list[_Key]], own: _Counts) -> None:
        self._column, self._own = column, own
        self._most = [max(map(self._count, keys), default=0) for keys in commonest]

    def shares(self, text: str) -> list[float]:
        """At each level, how common a text's format is among them, beside the commonest."""
        return [
            (self._count(key) + 1) / (most + 1)
            for key, most in zip(enumerate(format_of(text)), self._most, strict=True)
        ]

    def _count(self, key: _Key) -> float:
        return self._column.get(key, 0) - self._own.get(key, 0)


def _counts(value: Value) -> _Counts:
    counts: _Counts = {}
    for text, probability in value.candidates.items():
        if probability > THRESHOLDS.misfit and _has_format(text):
            for key in enumerate(format_of(text)):
                counts[key] = counts.get(key, 0) + probability
    return counts


def _weighed(column: Sequence[Value], marks: Counter[str], may_have_header: bool) -> list[Value]:
    counts, totals = list(map(_counts, column)), defaultdict[_Key, float](float)
    for own in counts:
        for key, probability in own.items():
            totals[key] += probability
    ranked = sorted(totals, key=totals.__getitem__)
    commonest = [[key for key in ranked if key[0] == n][-2:] for n in range(len(Format._fields))]
    return [
        _among(value, _Others(totals, commonest, own), marks, may_have_header and not index)
        if value.tokens and not value.is_exact and _has_format(next(iter(value.candidates)))
        else value
        for index, (value, own) in enumerate(zip(column, counts, strict=True))
    ]


def _among(value: Value, others: _Others, marks: Counter[str], may_be_header: bool) -> Value:
    def weight(text: str) -> float:
        """The column has no say in whether a cell is empty or struck out."""
        if not _has_format(text):
            return 1
        shares = others.shares(text)
        if marks and (found := _DECIMAL.fullmatch(text)):
            shares.append((marks[found[1]] + 1) / (max(marks.values()) + 1))
        return math.prod([max(share, _LEAST_WEIGHT) for share in shares])

    new = value.weighed(weight, weight(value.text))
    is_clear = value.probability >= THRESHOLDS.doubtful_below
    if new.text != value.text and (is_clear or not _has_format(new.text)):
        return value.if_intact(MAYBE_CUT)
    _, by_marks, _ = others.shares(new.text)
    if by_marks < _ODD and _may_be_number(new.text) and not may_be_header:
        return new.if_intact(MAYBE_CUT)
    return new


def _has_format(text: str) -> bool:
    return bool(text) and UNKNOWN not in text


def _may_be_number(text: str) -> bool:
    """Unlike a dash, a tick or a word, which often stand among numbers."""
    return any(map(str.isdecimal, text)) or (text.isalpha() and len(text) < 3)
