"""The numbers in a column of texts. The column settles whether a point or a comma is the decimal
mark, and whether brackets mean a minus."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

# A longer run of digits is an identifier, such as a card's number.
_MAX_WHOLE_DIGITS = 12
# A 64-bit float, and so a spreadsheet, keeps this many digits.
_MAX_DIGITS = 15
_SIGNED = re.compile(
    r"\((?P<bracketed>.+)\)|(?P<trailing>.+)[-\u2212]|[-\u2212](?P<leading>.+)|\+?(?P<positive>.+)"
)
# By decimal mark. A leading zero makes a text a code.
_UNSIGNED = {
    ".": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}((,\d{3})+|('\d{3})+)|(?=\.))(\.(?P<fraction>\d+))?",
        re.ASCII,
    ),
    ",": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}((\.\d{3})+|('\d{3})+))(,(?P<fraction>\d+))?", re.ASCII
    ),
}
_TELEPHONE = re.compile(r"\+\d{7,}")
# Addresses and telephone numbers are written so too, as 192.168.100.200 is.
_DOTTED = re.compile(r"\d+(\.\d{3}){2,}")


class Number(NamedTuple):
    """A value, and how it was written."""

    value: Decimal
    decimals: int
    is_grouped: bool = False
    """In thousands."""
    is_bracketed: bool = False
    """Negative, as (17) is."""
    has_trailing_minus: bool = False


class Column(NamedTuple):
    numbers: list[Number | None]
    """For each text; None where it stays text."""
    ambiguous: list[str]
    """The texts that stay so only because the column does not settle what they mean."""


def parse_column(texts: Sequence[str], doubtful: Sequence[bool] | None = None) -> Column:
    """A text that is `doubtful` may have a misread mark, so it settles nothing for the others."""
    readings = [_readings(text) for text in texts]
    marks = {
        mark
        for text, by_mark, is_doubtful in zip(
            texts, readings, doubtful or [False] * len(texts), strict=True
        )
        if len(by_mark) == 1 and not (is_doubtful or _DOTTED.fullmatch(text))
        for mark in by_mark
    }
    mark = marks.pop() if len(marks) == 1 else None
    numbers = [_settled(text, by_mark, mark) for text, by_mark in zip(texts, readings, strict=True)]
    if not _is_numeric(texts, readings):
        numbers = [None if one and _has_accounting_sign(one) else one for one in numbers]
    ambiguous = [
        text
        for text, by_mark, number in zip(texts, readings, numbers, strict=True)
        if by_mark and number is None
    ]
    return Column(numbers, ambiguous)


def _readings(text: str) -> dict[str, Number]:
    """What a text means under each decimal mark that it allows."""
    signed = _SIGNED.fullmatch(text)
    if signed is None or _TELEPHONE.fullmatch(text):
        return {}
    style, readings = str(signed.lastgroup), {}
    for mark, unsigned in _UNSIGNED.items():
        if parts := unsigned.fullmatch(signed[style]):
            whole, fraction = re.sub(r"\D", "", parts["whole"]), parts["fraction"] or ""
            if len(whole + fraction) <= (_MAX_DIGITS if fraction else _MAX_WHOLE_DIGITS):
                size = Decimal(f"{whole}.{fraction}")
                readings[mark] = Number(
                    size if style == "positive" else -size,
                    len(fraction),
                    is_grouped=whole != parts["whole"],
                    is_bracketed=style == "bracketed",
                    has_trailing_minus=style == "trailing",
                )
    return readings


def _settled(text: str, readings: dict[str, Number], mark: str | None) -> Number | None:
    if mark is not None and mark in readings:
        return readings[mark]
    meanings = set(readings.values())
    return meanings.pop() if len(meanings) == 1 and not _DOTTED.fullmatch(text) else None


def _is_numeric(texts: Sequence[str], readings: Sequence[dict[str, Number]]) -> bool:
    """Whether half of the texts are numbers, and one a plain number. Else (2) may be a label."""
    has_plain = any(
        not _has_accounting_sign(number) for by_mark in readings for number in by_mark.values()
    )
    return has_plain and 2 * sum(map(bool, readings)) >= sum(map(bool, texts))


def _has_accounting_sign(number: Number) -> bool:
    return number.is_bracketed or number.has_trailing_minus
