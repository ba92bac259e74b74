"""What a form file says about the value of a field, or about those of a column."""

from dataclasses import replace
from typing import NamedTuple

from charrec.document.columns.numbers import readings
from charrec.layout.forms.checks import Check, checked
from charrec.layout.tables.spelling import rewritten
from charrec.model.reader import UNKNOWN
from charrec.ocr.patterns import Pattern
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.values import MAYBE_CUT, Value


class Constraints(NamedTuple):
    pattern: Pattern | None = None
    values: frozenset[str] | None = None
    range: tuple[float, float] | None = None
    """The least and the greatest number."""
    is_valid: Check | None = None

    @property
    def has_format(self) -> bool:
        """Whether `fits` refuses any text."""
        return any(one is not None for one in (self.pattern, self.values, self.range))

    def fits(self, text: str) -> bool:
        """Whether it suits the pattern and the values, and is a number if there is a range."""
        return (
            (self.pattern is None or self.pattern.fits(text))
            and (self.values is None or text in self.values)
            and (self.range is None or bool(readings(text)))
        )

    def applied(self, value: Value) -> Value:
        """A value that breaks one is doubtful. An empty one breaks none.

        The pattern, the values and the check may choose among close readings. The range never
        does, since an outlier is what a user most wants to see.
        """
        if not value.text:
            return value
        value = rewritten(value, self._closed)
        if self.values is not None or not self.fits(value.text):
            value = self._weighed(value)
        if self.is_valid:
            value = checked(value, self.is_valid, self.fits)
        return (
            value
            if self.fits(value.text) and self._is_in_range(value.text)
            else value.if_intact(MAYBE_CUT)
        )

    def _closed(self, text: str) -> str:
        """Where one value is written, spaces that its pattern has no place for mean nothing."""
        closed = text.replace(" ", "")
        return closed if not self.fits(text) and self.fits(closed) else text

    def _weighed(self, value: Value) -> Value:
        def weight(text: str) -> float:
            return 1 if not text or UNKNOWN in text or self.fits(text) else THRESHOLDS.misfit

        weighed = value.weighed(weight, weight(value.text))
        if not (weighed.text and self.fits(weighed.text)) or UNKNOWN in weighed.text:
            return value
        # Its column may have weighed it before.
        return replace(weighed, unweighed=min(value.unweighed or 1, value.candidates[weighed.text]))

    def _is_in_range(self, text: str) -> bool:
        if self.range is None:
            return True
        least, greatest = self.range
        return any(least <= float(one.value) <= greatest for one in readings(text).values())
