"""Gives each column of texts one type: numbers, dates, times or text."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from charrec.document.columns import moments, numbers
from charrec.document.columns.moments import Moment
from charrec.document.columns.numbers import Number
from charrec.document.element import Element

Kind = Literal["number", "date", "time", "text"]
Typed = Number | Moment
# Digits that are no amount: with leading zeros, too many to be one, a telephone's, or with letters.
_CODE = re.compile(r"0\d{2,}|\d{13,}|\+\d{7,}|(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d-]+")
# A column is text if this share of it are codes or unsettled. Fewer are taken for slips.
_ODD_SHARE = 0.1
# No header is taken to have more rows than this.
_MAX_HEADER_ROWS = 4


class Column(NamedTuple):
    kind: Kind
    values: Mapping[str, Typed]
    """What each text means. One that is not here, such as "n/a" among numbers, stays as written."""
    unsettled: Sequence[str] = ()
    """The texts that stay so only because nothing shows which value they are."""


def type_columns(tables: Sequence[Sequence[Sequence[Element]]]) -> list[list[Column]]:
    """For each table of a document, given as its columns without their header."""
    marks = [numbers.marks_in(_sure(cell for one in table for cell in one)) for table in tables]
    everywhere = sum(marks, Counter[str]())
    return [
        [type_column(cells, numbers.suggest_comma(own or everywhere)) for cells in table]
        for table, own in zip(tables, marks, strict=True)
    ]


def type_column(cells: Sequence[Element], has_comma_elsewhere: bool = False) -> Column:
    """The type is that of most cells. A doubtful cell may be misread, so it settles nothing."""
    sure, doubtful = _sure(cells), [cell.text for cell in cells if cell.doubtful]
    voters = _filled(sure) or _filled(doubtful)
    kind = _commonest_kind(voters)
    values: Mapping[str, Typed]
    if kind == "number" and not _are_codes(voters):
        values = numbers.parse(sure, doubtful, has_comma_elsewhere)
    elif kind == "date":
        values = moments.parse_dates(sure, doubtful)
    elif kind == "time":
        values = moments.parse_times(sure, doubtful)
    else:
        return Column("text", {})
    unsettled = [text for text in voters if text not in values and _kind(text) == kind]
    if len(unsettled) > _ODD_SHARE * len(voters):
        return Column("text", {}, unsettled)
    return Column(kind, values, unsettled)


def count_header_rows(rows: Sequence[Sequence[str]]) -> int:
    """The first rows that are unlike the values below them, down to the last that has words.

    Only columns of numbers, dates or times can show a header.
    """
    usual = {
        x: Counter(map(_shape, below)).most_common(1)[0][0]
        for x, texts in enumerate(zip(*rows, strict=True))
        if _commonest_kind(below := _filled(texts[1:])) != "text"
    }
    count = 0
    for number, row in enumerate(rows[: min(_MAX_HEADER_ROWS, len(rows) - 1)], 1):
        filled = {x: row[x] for x in usual if row[x]}
        if 2 * sum(_shape(text) == usual[x] for x, text in filled.items()) > len(filled):
            break
        if count and _is_like_data(rows, number - 1, usual):
            break
        if filled and 2 * sum(map(_is_label, filled.values())) >= len(filled):
            count = number
    return count


def _is_like_data(rows: Sequence[Sequence[str]], index: int, typed: Collection[int]) -> bool:
    """A further row of a header has gaps, lies under one that has, or is words in every column.

    Any other row is data, though it may have a word in place of a number.
    """
    below = rows[index + 1 :]
    used = [x for x in range(len(rows[0])) if 2 * sum(bool(row[x]) for row in below) > len(below)]
    has_gaps = not all(row[x] for row in rows[index - 1 : index + 1] for x in used)
    is_all_words = len(used) > 1 and all(x in typed and _is_label(rows[index][x]) for x in used)
    return not (has_gaps or is_all_words)


def _sure(cells: Iterable[Element]) -> list[str]:
    return [cell.text for cell in cells if not cell.doubtful]


def _filled(texts: Iterable[str]) -> list[str]:
    """A dash or a ditto mark fits any type."""
    return [text for text in texts if any(map(str.isalnum, text))]


def _kind(text: str) -> Kind:
    if numbers.readings(text):
        return "number"
    if moments.date_readings(text):
        return "date"
    return "time" if moments.looks_like_time(text) else "text"


def _shape(text: str) -> tuple[Kind, bool]:
    """Tells the hours 1, 2, 3 in a header from the decimals below them."""
    return _kind(text), text.isdecimal()


def _is_label(text: str) -> bool:
    return _kind(text) == "text" and any(map(str.isalpha, text))


def _commonest_kind(texts: Sequence[str]) -> Kind:
    """That of at least half of them, or else text."""
    for kind, count in Counter(map(_kind, texts)).most_common():
        if kind != "text" and 2 * count >= len(texts):
            return kind
    return "text"


def _are_codes(texts: Sequence[str]) -> bool:
    """A zero that pads all to one width makes codes. Among 7 and 148, 05 is just a number."""
    is_padded = any(re.fullmatch(r"0\d+", text) for text in texts)
    if is_padded and len({len(text) for text in texts if numbers.readings(text)}) == 1:
        return True
    return sum(bool(_CODE.fullmatch(text)) for text in texts) >= _ODD_SHARE * len(texts)
