"""How values are written: whether a match is all of one, and which signs belong to a number.

A bond is a stretch of text that belongs to one value, such as the `4:3` of 14:35. A match that
begins or ends inside a bond has cut that value.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from charrec.model.reader import UNKNOWN
from charrec.ocr.tokens import Phrase, Token, spelt

# A gap of more than this many heights of the text parts two columns. No bond crosses it.
_COLUMN_GAP = 1.5
# A display has its minus in a fixed place, up to this many heights before the first digit.
MINUS_REACH = 3.0
# Below this confidence, a character beside a match is as good as an unknown shape.
_ILLEGIBLE = 0.1
# Below this one, a currency sign may hide a minus that touches it, as in -€.
_CLEAR = 0.9

_LETTER = r"[^\W\d_]"
_MINUS = "[-\u2212\u2013\u2014]"
_RAISED = "[¹²³⁰⁴-⁹]"
_FRACTION = "[¼-¾⅐-⅞]"
_CURRENCY_SIGN = "[A-Z]{0,3}[$€£¥₹]"
_CURRENCY = f"(?:{_CURRENCY_SIGN}|[A-Z]{{3}})"
# Digits that are not part of a date, a time or a code.
_AMOUNT = r"(?<![\d/:.,])(?:\d+(?:[,' ]\d{2,3})*(?:\.\d+)?|[\d. ]*\d,\d+|\.\d+)(?![-/:.,]?\d)"

_BONDS = [
    r"\d[^\s\d;|=]?\d",  # 14:35, 10-20, 3/4, 1O5
    rf"\d ?(?:{_MINUS}|[/^±]) ?\d",  # 10 - 20
    r"\d(?:\. | [.,]| : )\d",  # 23 .5
    rf"\d[.,]\w(?!{_LETTER}{{2}})",  # 23.s, where the s is a small 5
    rf"(?<!{_LETTER}{{2}})(?<![.\d])[.,]\d",  # .5, but not No.5
    r"(?<![\d/:.,])\d{1,3}(?: \d{3})+(?!\d)",  # 1 234 567
    r"(?<![\d/:.,])\d+ \d\d?/\d\d?(?![\d/])",  # 1 1/2
    rf"\d(?:{_RAISED}| ?{_FRACTION})",  # 10², 5½
    rf"\d ?{UNKNOWN}(?!\w)|{UNKNOWN}\d",  # a shape that may be either of those, or a sign
    r"\d[eE][-+]\d",  # 1e-3
    r"\d ?[x×] ?10(?![0.,\s]|$)",  # 3 × 10^6, but not 3 × 100
    rf"\d[OoI](?!{_LETTER})|(?<!{_LETTER})[OoIl]\d",  # 12O, where the O is a 0
    rf"{_LETTER}\d+{_LETTER}",  # AB1234X
    rf"(?:{_MINUS}|[<>≤≥±]) ?(?:{_CURRENCY} ?)?{_AMOUNT}",  # - 5.2, -$12, <0.5
    rf"{_AMOUNT}(?: ?{_CURRENCY})?{_MINUS}(?!{_LETTER}{{2}})",  # 48.20-, but not 5-fold
    rf"{_AMOUNT} {_MINUS}(?! ?{_LETTER}{{2}})",  # 48.20 -, but not 12 - Bolts
    rf"\((?:{_CURRENCY} ?)?{_AMOUNT}(?: ?{_CURRENCY}|%)?\)",  # (17)
    r"\d ?(?:CR|DR|Cr|Dr)\b",  # 48.20 CR
    r"\d(?:k|M|bn| (?i:thousand|million|billion))\b",  # 5k
    r"(?i:\d ?[ap]\.? ?m\b|:\d\d ?[ap]\b)",  # 2:35 p.m.
    rf"(?:\d/\d\d?|{_LETTER}{{3}}\.? \d\d?(?:st|nd|rd|th)?,) \d{{4}}(?![-/:.,]?\d)",  # 5/14 2026
    r"(?:\d/|\d[-.]\d\d?[-.])(?:\d \d|(?:1[89]|20) \d\d)(?![:.]?\d)",  # 3/11/20 26
]
# In running text, numbers and percentages mix. On a display or in a field, % is just the unit.
_PERCENT = r"\d ?[%‰]"
# A match that holds a letter is a word or a code, so a letter beside it is no unit.
_WORD = r"\w[-/']?\w"

# A minus for which the pattern has no place, as what stands before the number and after it.
_MINUS_BEFORE = re.compile(rf"(?<![\w)-])-{_CURRENCY_SIGN} ?$")  # -$12
_MINUS_APART = re.compile(rf"^- (?:{_CURRENCY_SIGN} ?)?$")  # - 5.2
_MINUS_AFTER = re.compile(r"-(?=$|\t| [^\d])")  # 48.20-
_BRACKET_BEFORE = re.compile(rf"\((?:{_CURRENCY} ?)?$")
_BRACKET_AFTER = re.compile(rf"(?: ?{_CURRENCY})?\)")


class Context:
    """A row's text, with its matches as the pattern read them and the rest as it reads freely."""

    def __init__(
        self, row: Sequence[Token], matches: Sequence[Phrase], stands_alone: bool, minus: int
    ) -> None:
        """The value `stands_alone` on a display or in a field. `minus` is that sign's class."""
        self._minus = minus
        self._row, self._matches, self._stands_alone = row, matches, stands_alone
        texts, gaps = [_as_seen(one) for one in row], _gaps(row, stands_alone)
        for match in matches:
            first, *others = match.places
            texts[first] = "".join(
                " " * one.after_space + one.text for one in match.tokens
            ).lstrip()
            for place in others:
                texts[place] = gaps[place] = ""
        for one, other in pairwise(matches):
            # From one date or time to another, as in 9:00-17:00, both are whole.
            between = slice(one.places.stop, other.places.start)
            if texts[between] in (["-"], ["T"]) and not (_is_amount(one) or _is_amount(other)):
                texts[between] = ["\t"]
        pieces = [gap + text for gap, text in zip(gaps, texts, strict=True)]
        self._text, self._ends = "".join(pieces), list(accumulate(map(len, pieces)))
        self._starts = [end - len(text) for end, text in zip(self._ends, texts, strict=True)]

    def phrases(self, are_numbers: bool) -> list[Phrase]:
        """The matches, each marked if it is cut. Numbers first take in their signs."""
        if not self._matches:
            return []
        matches = [self._signed(one) if are_numbers else one for one in self._matches]
        bonded = self._inside(_BONDS if self._stands_alone else [*_BONDS, _PERCENT])
        in_word = self._inside([_WORD])
        phrases = []
        for match in matches:
            ends = set(self._span(match))
            has_letter = not are_numbers and any(map(str.isalpha, spelt(match.tokens)))
            is_cut = bool(ends & bonded or (has_letter and ends & in_word))
            is_whole = match.is_whole and not is_cut and not self._may_hide_minus(match)
            phrases.append(match._replace(is_whole=is_whole))
        return phrases

    def _may_hide_minus(self, match: Phrase) -> bool:
        if not match.places.start or spelt(match.tokens).startswith("-"):
            return False
        before = self._row[match.places.start - 1]
        return bool(re.fullmatch(_CURRENCY_SIGN, before.text)) and _is_below(before, _CLEAR)

    def _span(self, match: Phrase) -> tuple[int, int]:
        return self._starts[match.places[0]], self._ends[match.places[-1]]

    def _inside(self, bonds: Sequence[str]) -> set[int]:
        """The offsets that lie inside any of the bonds. These may overlap."""
        found = (one for bond in bonds for one in re.finditer(f"(?=({bond}))", self._text))
        return {offset for one in found for offset in range(one.start(1) + 1, one.end(1))}

    def _signed(self, number: Phrase) -> Phrase:
        """With its percent sign; and with a minus in front, however that is written."""
        start, end = self._span(number)
        if not self._stands_alone and (percent := re.match(" ?%", self._text[end:])):
            end += percent.end()
            last = self._ends.index(end)
            sign = self._row[last]._replace(after_space=False)
            if sign.is_left_out:
                return number
            number = Phrase([*number.tokens, sign], range(number.places.start, last + 1))
        before, after, text = self._text[:start], self._text[end:], spelt(number.tokens)
        if text.startswith(("-", "+")):
            return number
        if minus := _MINUS_BEFORE.search(before):
            return self._negative(number, minus.start(), minus.start(), end)
        if self._stands_alone and (minus := _MINUS_APART.search(before)):
            return self._negative(number, minus.start(), minus.start(), end)
        if _MINUS_AFTER.match(after):
            # After a whole number it may be a hyphen, as in "5- and 10-year".
            is_sure = re.search(r"[.,]\d+$", text) is not None
            return self._negative(number, end, start, end + 1)._replace(is_whole=is_sure)
        opening, closing = _BRACKET_BEFORE.search(before), _BRACKET_AFTER.match(after)
        if opening and closing:
            # Accounts mean a loss by it, and prose an aside.
            negative = self._negative(number, opening.start(), opening.start(), end + closing.end())
            return negative._replace(is_whole=False)
        return number

    def _negative(self, number: Phrase, sign: int, start: int, end: int) -> Phrase:
        """The offsets are those of what stands for the minus, and of the number with it."""
        written = self._row[self._place(sign)]
        if written.is_left_out:
            return number
        minus = written.as_known("-", self._minus)
        first, *others = number.tokens
        places = range(self._place(start), max(self._place(end - 1) + 1, number.places.stop))
        return Phrase([minus, first._replace(after_space=False), *others], places)

    def _place(self, offset: int) -> int:
        return bisect_right(self._ends, offset)


def _as_seen(token: Token) -> str:
    return UNKNOWN if _is_below(token, _ILLEGIBLE) else token.text


def _is_below(token: Token, probability: float) -> bool:
    """What lies outside the alphabet has no probability, however clear it is."""
    return token.probability < probability and not token.is_left_out


def _gaps(row: Sequence[Token], stands_alone: bool) -> list[str]:
    """What comes before each character: nothing, a space, or a tab between columns."""
    gaps = [""] if row else []
    for place, (before, one) in enumerate(pairwise(row), 1):
        if not one.after_space:
            gaps.append("")
            continue
        height = max(near.height for near in row[max(place - 2, 0) : place + 2])
        reach = MINUS_REACH if stands_alone and before.text == "-" else _COLUMN_GAP
        gaps.append("\t" if one.box.left - before.box.right > reach * height else " ")
    return gaps


def _is_amount(match: Phrase) -> bool:
    return re.fullmatch(rf"[-+]?{_AMOUNT}", spelt(match.tokens)) is not None
