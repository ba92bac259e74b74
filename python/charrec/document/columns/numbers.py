"""The numbers in a column of texts. The column settles whether a point or a comma is the decimal
mark, and whether brackets mean a minus."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

# A longer run of digits is an identifier, such as a card's number.
_MAX_WHOLE_DIGITS = 12
# A 64-bit float, and so a spreadsheet, keeps this many digits.
_MAX_DIGITS = 15
_SIGNED = re.compile(
    r"\((?P<bracketed>.+)\)|(?P<trailing>.+)[-\u2212]|[-\u2212](?P<leading>.+)|\+?(?P<positive>.+)"
)
# By decimal mark. A leading zero makes a text no amount, unless it is a bare whole number.
_UNSIGNED = {
    ".": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}((,\d{3})+|('\d{3})+)|(?=\.))(\.(?P<fraction>\d+))?",
        re.ASCII,
    ),
    ",": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}((\.\d{3})+|('\d{3})+))(,(?P<fraction>\d+))?",
        re.ASCII,
    ),
}
_PADDED = re.compile(rf"0\d{{1,{_MAX_WHOLE_DIGITS - 1}}}", re.ASCII)
_TELEPHONE = re.compile(r"\+\d{7,}")
# Addresses and telephone numbers are written so too, as 192.168.100.200 is.
_DOTTED = re.compile(r"\d+(\.\d{3}){2,}")
# One decimal mark prevails where it shows this many times as often as the other.
_PREVAILS = 4
# A cell that shows the decimal mark speaks for up to this many such as 1.200. It may be misread.
_SETTLES = 10
_OTHER_MARK = {".": ",", ",": "."}


class Number(NamedTuple):
    """A value, and how it was written."""

    value: Decimal
    decimals: int
    is_grouped: bool = False
    """In thousands."""
    is_bracketed: bool = False
    """Negative, as (17) is."""
    has_trailing_minus: bool = False
    width: int = 1
    """The digits that leading zeros fill it to."""

    @property
    def format(self) -> str:
        """Excel's code to show it as written. Its own would give 7.1 for 7.10, and 7.25E+11."""
        digits = "#,##0" if self.is_grouped else "0" * self.width
        if self.decimals:
            digits += "." + "0" * self.decimals
        if self.is_bracketed:
            return f"{digits};({digits})"
        return f"{digits};{digits}-" if self.has_trailing_minus else digits

    @property
    def has_accounting_sign(self) -> bool:
        return self.is_bracketed or self.has_trailing_minus


def parse(
    sure: Sequence[str], doubtful: Sequence[str], has_comma_elsewhere: bool
) -> dict[str, Number]:
    """The texts of one column that are numbers, unless it is not settled which."""
    shown = marks_in(sure)
    decimal_marks = {
        written: _decimal_mark(written, sure, doubtful, has_comma_elsewhere) for written in ".,"
    }
    numbers = {}
    for text in {*sure, *doubtful}:
        by_mark = readings(text)
        if _is_ambiguous(text):
            if mark := decimal_marks["." if "." in text else ","]:
                numbers[text] = by_mark[mark]
        elif by_mark and (_prevails(",", shown) or not _DOTTED.fullmatch(text)):
            numbers[text] = next(iter(by_mark.values()))
    # Without a plain number beside it, (2) may be a label.
    return {} if all(one.has_accounting_sign for one in numbers.values()) else numbers


def marks_in(texts: Iterable[str]) -> Counter[str]:
    """How many texts can have only a point as their decimal mark, and how many only a comma."""
    return Counter(
        mark
        for text in texts
        if len(readings(text)) == 1 and not _DOTTED.fullmatch(text)
        for mark in readings(text)
    )


def suggest_comma(shown: Counter[str]) -> bool:
    return shown[","] > 0 and not _prevails(".", shown)


@lru_cache(4096)
def readings(text: str) -> Mapping[str, Number]:
    """What a text means under each decimal mark that it allows."""
    if _PADDED.fullmatch(text):
        return dict.fromkeys(_UNSIGNED, Number(Decimal(text), 0, width=len(text)))
    signed = _SIGNED.fullmatch(text)
    if signed is None or _TELEPHONE.fullmatch(text):
        return {}
    style, by_mark = str(signed.lastgroup), {}
    for mark, unsigned in _UNSIGNED.items():
        if parts := unsigned.fullmatch(signed[style]):
            whole, fraction = re.sub(r"\D", "", parts["whole"]), parts["fraction"] or ""
            if len(whole + fraction) <= (_MAX_DIGITS if fraction else _MAX_WHOLE_DIGITS):
                size = Decimal(f"{whole}.{fraction}")
                by_mark[mark] = Number(
                    size if style == "positive" else -size,
                    len(fraction),
                    is_grouped=whole != parts["whole"],
                    is_bracketed=style == "bracketed",
                    has_trailing_minus=style == "trailing",
                )
    return by_mark


def _decimal_mark(
    written: str, sure: Sequence[str], doubtful: Sequence[str], has_comma_elsewhere: bool
) -> str | None:
    """That of a column's texts such as 1.200, whose `written` mark may also part thousands."""
    shown, other = marks_in(sure), _OTHER_MARK[written]
    count = sum(written in text and _is_ambiguous(text) for text in (*sure, *doubtful))
    if _prevails(written, shown):
        return written
    if _prevails(other, shown):
        # Among 0.118 and 9.093, the comma of 9,115 is a misread point.
        look_alike = sum(bool(re.search(rf"[{other}]\d{{3}}$", text)) for text in sure)
        is_settled = _SETTLES * shown[other] >= count and 2 * look_alike < sum(map(bool, sure))
        return other if is_settled else None
    if shown or written == ",":
        return None
    doubtful_commas = marks_in(doubtful)[","]
    return None if has_comma_elsewhere or _SETTLES * doubtful_commas >= count else "."


def _is_ambiguous(text: str) -> bool:
    return len(set(readings(text).values())) > 1


def _prevails(mark: str, shown: Counter[str]) -> bool:
    return shown[mark] > _PREVAILS * shown[_OTHER_MARK[mark]]
