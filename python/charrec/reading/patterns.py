"""Reads only the texts that fit a regular expression."""

from collections.abc import Sequence

import numpy as np

from charrec import _core
from charrec.arrays import Flags, Singles
from charrec.errors import CharrecError, OptionError
from charrec.reading.alphabet import Answer

_DAY, _MONTH, _YEAR = "(0?[1-9]|[12][0-9]|3[01])", "(0?[1-9]|1[0-2])", r"((19|20)\d\d|\d\d)"
_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_GROUPED = r"\d{1,3}((,\d{3})+(\.\d+)?|(\.\d{3})+(,\d+)?|('\d{3})+(\.\d+)?)"
NAMED = {
    "number": rf"[-+]?(\d+([.,]\d+)?|\.\d+|{_GROUPED})([eE][-+]\d\d?)?",
    "date": "|".join(
        [
            *(
                rf"({_DAY}{mark}{_MONTH}|{_MONTH}{mark}{_DAY}){mark}{_YEAR}|(19|20)\d\d{mark}{_MONTH}{mark}{_DAY}"
                for mark in ("/", "-", r"\.")
            ),
            f"{_DAY}/{_MONTH}|{_MONTH}/{_DAY}",
            f"{_DAY}[- ]{_NAME}[- ]{_YEAR}|{_NAME} {_DAY},? {_YEAR}",
        ]
    ),
    "time": r"([01]?\d|2[0-4]):[0-5]\d(:[0-5]\d)?( ?([AP]M|[ap]m))?",
}


class Pattern:
    def __init__(self, expression: str) -> None:
        """A regular expression, or number, date or time."""
        try:
            self._automaton = _core.Pattern(NAMED.get(expression, expression))
        except CharrecError as error:
            raise OptionError(f"`pattern` {expression!r} {error}") from None
        if not expression:
            raise OptionError(
                "`pattern` is empty; give a regular expression, or number, date or time"
            )

    def fits(self, text: str) -> bool:
        return self._automaton.fits(text)

    def matches(
        self,
        classes: Sequence[str],
        chances: Singles,
        after_space: Flags,
        free: list[Answer],
        is_one_value: bool,
    ) -> list[list[tuple[int, bool, Answer]]]:
        """For each match, its characters: the place in the row, whether a space comes first, and
        the answer. `free` are the answers without a pattern."""
        found: list[list[tuple[int, bool, Answer]]] = []
        row = (list(classes), np.ascontiguousarray(chances), after_space, is_one_value)
        for place, index, confidence, is_seen, is_spaced, starts in self._automaton.search(*row):
            best = (classes[index], round(confidence, 4))
            # The others keep their odds against the answer.
            scale = confidence / max(float(chances[place, index]), 1e-9)
            others = [
                (text, round(min(chance * scale, 1 - confidence, confidence), 4))
                for text, chance in free[place].alternatives * is_seen
                if text != best[0]
            ]
            found += [[]] * starts
            found[-1] = [*found[-1], (place, is_spaced, Answer(*best, (best, *others)))]
        return found
