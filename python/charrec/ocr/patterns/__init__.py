"""Reads only the texts that fit a regular expression."""

import re
from collections.abc import Sequence

import numpy as np

from charrec import _core
from charrec.arrays import Singles
from charrec.errors import CharrecError, OptionError
from charrec.ocr.decoding import Expected
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.tokens import Phrase, Token

_BY_COMMAS = r"\d{1,3}(,\d{3})+|\d\d?(,\d\d)+,\d{3}"  # 1,234,567 and 12,34,567
_BY_POINTS = r"\d{1,3}(\.\d{3})+"
_BY_APOSTROPHES = r"\d{1,3}('\d{3})+"
_DECIMAL = rf"\d+([.,]\d+)?|\.\d+|({_BY_COMMAS}|{_BY_APOSTROPHES})(\.\d+)?|{_BY_POINTS}(,\d+)?"

_DAY = "(0?[1-9]|[12][0-9]|3[01])"
_ORDINAL = f"{_DAY}(?i:st|nd|rd|th)?"
_MONTH = "(0?[1-9]|1[0-2])"
_YEAR = r"(\d{4}|\d\d)"
# Between a day and a year, its first letters mark a month, in English or a language like it.
_MONTH_LIKE = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
# Beside just one of them, it must be the name itself, or 12 Marbles would be a date.
_ENGLISH = (
    "Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?"
    "|Oct(ober)?|Nov(ember)?|Dec(ember)?"
)
_MONTH_NAME = f"({_ENGLISH}|{_ENGLISH.upper()})"
_DATES = [
    *(f"({_DAY}{mark}{_MONTH}|{_MONTH}{mark}{_DAY}){mark}{_YEAR}" for mark in ("/", "-", r"\.")),
    *(rf"\d{{4}}{mark}({_MONTH}|{_MONTH_NAME}){mark}{_DAY}" for mark in ("/", "-", r"\.")),
    f"{_DAY}/{_MONTH}|{_MONTH}/{_DAY}",
    rf"{_ORDINAL}([-/ ]|\. | of ){_MONTH_LIKE}([-/]|\.?,? '?){_YEAR}",
    f"{_DAY}{_MONTH_NAME}{_YEAR}",
    rf"{_MONTH_LIKE}\.? {_ORDINAL},? '?{_YEAR}",
    rf"{_ORDINAL}([- ]| of ){_MONTH_NAME}|{_MONTH_NAME}\.? ({_ORDINAL}|\d{{4}})",
]

_HALF_OF_DAY = r" ?([ap]m|[AP]M|[ap]\. ?m\.?|[AP]\. ?M\.?)"
_TIMES = [
    rf"([01]?\d|2[0-4]):[0-5]\d(:[0-5]\d(\.\d+)?)?({_HALF_OF_DAY})?",
    rf"(0?[1-9]|1[0-2])(\.[0-5]\d)?{_HALF_OF_DAY}",
]

NAMED = {
    "number": rf"[-+]?({_DECIMAL})([eE][-+]?\d{{1,3}})?",
    "integer": rf"[-+]?(\d+|{_BY_COMMAS}|{_BY_APOSTROPHES})",
    "date": "|".join(_DATES),
    "time": "|".join(_TIMES),
}

# To Python's re, ² and ½ are parts of a word. To the core's regular expressions they are not.
_AS_IN_PYTHON = {r"\w": r"[\w\pN]", r"\W": r"[^\w\pN]"}


class Pattern:
    def __init__(self, expression: str) -> None:
        """A regular expression, or one of the `NAMED`."""
        if not expression:
            raise OptionError(
                f"`pattern` is empty; give a regular expression, or one of {', '.join(NAMED)}"
            )
        self.is_number = expression in ("number", "integer")
        self._ends_early = expression == "date"
        regular = NAMED.get(expression, expression)
        regular = re.sub(r"\\.", lambda escape: _AS_IN_PYTHON.get(escape[0], escape[0]), regular)
        try:
            self._automaton = _core.Pattern(regular)
        except CharrecError as error:
            raise OptionError(f"`pattern` {expression!r} {error}") from None

    def fits(self, text: str) -> bool:
        return self._automaton.fits(text)

    def expected(self, is_one_value: bool) -> Expected:
        """For the decoder. Where only one value is written, its spaces mean nothing."""
        closed_space = 1 if is_one_value else THRESHOLDS.closed_space
        return Expected(self._automaton, THRESHOLDS.misfit, closed_space)

    def matches(
        self,
        classes: Sequence[str],
        probabilities: Singles,
        free: Sequence[Token],
        is_one_value: bool,
    ) -> list[Phrase]:
        """In a row, whose characters are `free` when they are read without a pattern."""
        found: list[Phrase] = []
        after_space = np.array([one.after_space for one in free], bool)
        matched = self._automaton.search(
            list(classes),
            np.ascontiguousarray(probabilities),
            after_space,
            is_one_value,
            self._ends_early,
        )
        for place, label, probability, is_seen, is_spaced, starts in matched:
            best = (classes[label], round(probability, 4))
            # The others keep their odds against the answer.
            scale = probability / max(float(probabilities[place, label]), 1e-9)
            others = [
                (text, round(min(own * scale, 1 - probability, probability), 4))
                for text, own in free[place].alternatives
                if is_seen and text != best[0]
            ]
            token = free[place]._replace(
                text=best[0],
                probability=best[1],
                alternatives=(best, *others),
                after_space=is_spaced or starts,
                is_left_out=False,
            )
            so_far = Phrase([], range(place, place)) if starts else found.pop()
            found.append(Phrase([*so_far.tokens, token], range(so_far.places.start, place + 1)))
        return found
