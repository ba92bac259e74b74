"""What the other cells of a column say about a value: how its texts are usually written."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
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


_Counts = list[dict[object, float]]
"""For each level of `Format`, how many cells are written in each way, by their probability."""


def _counts(values: Sequence[Value]) -> _Counts:
    counts: _Counts = [{} for _ in Format._fields]
    for value in values:
        for text, probability in value.candidates.items():
            if _has_format(text) and probability > THRESHOLDS.misfit:
                for level, key in zip(counts, format_of(text), strict=True):
                    level[key] = level.get(key, 0) + probability
    return counts


def _weighed(column: Sequence[Value], marks: Counter[str], may_have_header: bool) -> list[Value]:
    counts, weighed = _counts(column), []
    commonest = [sorted(level, key=level.__getitem__)[-2:] for level in counts]
    for index, value in enumerate(column):
        if not (value.tokens and _has_format(next(iter(value.candidates)))):
            weighed.append(value)
            continue
        shares = partial(_shares, counts, commonest, _counts([value]))
        weight = {
            text: _weight(text, shares(text), marks) for text in (*value.candidates, value.text)
        }
        new = value.weighed(weight.__getitem__, weight[value.text])
        is_clear = value.probability >= THRESHOLDS.doubtful_below
        if new.text != value.text and (is_clear or not _has_format(new.text)):
            new = value.if_intact(MAYBE_CUT)
        elif shares(new.text)[1] < _ODD and _may_be_number(new.text):
            new = new if may_have_header and not index else new.if_intact(MAYBE_CUT)
        weighed.append(new)
    return weighed


def _shares(counts: _Counts, commonest: list[list[object]], own: _Counts, text: str) -> list[float]:
    """At each level, how common a text's format is among the other cells, beside the commonest."""
    shares = []
    for key, level, usual, mine in zip(format_of(text), counts, commonest, own, strict=True):
        like, *others = (level.get(one, 0) - mine.get(one, 0) for one in (key, *usual))
        shares.append((like + 1) / (max([like, *others]) + 1))
    return shares


def _weight(text: str, shares: list[float], marks: Counter[str]) -> float:
    """The column has no say in whether a cell is empty or struck out."""
    if not _has_format(text):
        return 1
    if found := _DECIMAL.fullmatch(text):
        shares = [*shares, (marks[found[1]] + 1) / (max(marks.values(), default=0) + 1)]
    weight = 1.0
    for share in shares:
        weight *= max(share, _LEAST_WEIGHT)
    return weight


def _has_format(text: str) -> bool:
    return bool(text) and UNKNOWN not in text


def _may_be_number(text: str) -> bool:
    """Unlike a dash, a tick or a word, which often stand among numbers."""
    return any(map(str.isdecimal, text)) or (text.isalpha() and len(text) < 3)
