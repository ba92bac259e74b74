"""The last stage: from the evidence for a value to its confidence. Nothing else makes one.

A confidence is the probability that the whole value is exactly right. It comes from a logistic
regression, whose weights were fitted on validation data and are part of the reader.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.element import Alternatives, Character
from charrec.document.text import Word
from charrec.ocr.decoding import sigmoid
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.tokens import LEAST_ALTERNATIVE, MOST_ALTERNATIVES
from charrec.ocr.values import Value

# A probability counts as no nearer to 0 or 1 than this, which bounds its logit at about 9.
_MARGIN = 1e-4


class Evidence(NamedTuple):
    """What the regression sees of a value. A model file gives its weights by these names."""

    bias: float
    probability: float
    """The logit of its text's probability among all whole texts."""
    weighed_probability: float
    """The same if a column or a check has weighed in, and else 0."""
    weighed_gain: float
    """The log of the factor by which that has raised its text's probability."""
    separation: float
    """The log of the probability that it is parted from its neighbours where it is taken to be."""
    presence: float
    """The log of the probability that its line is text."""
    line_doubt: float
    """The root of the mean doubt of its line's characters. A hard line hides more errors."""
    length: float
    """The log of one more than its number of characters."""
    letters: float
    """The share of its characters that are letters."""
    letter_probability: float
    """`probability` times `letters`, since the language model makes words seem surer."""
    is_empty: float

    @classmethod
    def of(cls, value: Value) -> "Evidence":
        source, probability, unweighed = value.source, value.probability, value.unweighed
        if unweighed is None:
            probability = min([probability, *(one.probability for one in value.tokens)])
        letters = sum(map(str.isalpha, value.text)) / max(1, len(value.text))
        logit = _log(probability) - _log(1 - probability)
        return cls(
            bias=1,
            probability=logit,
            weighed_probability=0 if unweighed is None else logit,
            weighed_gain=0 if unweighed is None else _log(probability) - _log(unweighed),
            separation=_log(value.separation),
            presence=_log(source.presence) if source else 0,
            line_doubt=math.sqrt(source.mean_doubt) if source else 0,
            length=math.log1p(len(value.text)),
            letters=letters,
            letter_probability=letters * logit,
            is_empty=not value.text,
        )


class Calibrator:
    def __init__(self, weights: Mapping[str, float]) -> None:
        """`weights` are by the names of `Evidence`. Those that are missing are 0."""
        self._weights = [weights.get(name, 0.0) for name in Evidence._fields]

    def confidence(self, value: Value) -> float:
        if value.is_exact:
            return round(value.intact, 4)
        terms = zip(self._weights, Evidence.of(value), strict=True)
        logit = sum(weight * term for weight, term in terms)
        return round(value.intact * sigmoid(logit), 4)

    def is_doubtful(self, value: Value, confidence: float) -> bool:
        return confidence < THRESHOLDS.doubtful_below

    def words(self, value: Value, line: int = 0, first_group: int = 0) -> list[Word]:
        """A value with spaces, such as a date, gives each of its words the one confidence."""
        confidence = self.confidence(value)
        doubtful = self.is_doubtful(value, confidence)
        groups: list[list[Character]] = []
        least = min((one.probability for one in value.tokens), default=0)
        for one in value.tokens:
            if one.after_space or not groups:
                groups.append([])
            # The doubt of a word shows on its unsure characters, or else on its least sure.
            is_suspect = one.probability < THRESHOLDS.doubtful_below or one.probability == least
            own, group = round(one.probability, 4), first_group + len(groups) - 1
            groups[-1].append(
                Character(
                    one.text, own, doubtful and is_suspect, one.box, line, group, one.alternatives
                )
            )
        alternatives = _alternatives(value) if len(groups) == 1 else ()
        return [Word.of(group, confidence, doubtful, alternatives) for group in groups]

    def cell(self, value: Value, box: Box) -> Cell:
        confidence = self.confidence(value)
        characters = tuple(one for word in self.words(value) for one in word.characters)
        doubtful = self.is_doubtful(value, confidence)
        return Cell(value.text, confidence, doubtful, box, characters, _alternatives(value))


class TaughtCalibrator(Calibrator):
    """A taught model was calibrated when it was trained, one character at a time."""

    def __init__(self) -> None:
        super().__init__({"probability": 1})

    def is_doubtful(self, value: Value, confidence: float) -> bool:
        least = min((one.probability for one in value.tokens), default=value.probability)
        is_unsure = value.intact * least < THRESHOLDS.taught_doubtful_below
        return is_unsure or confidence < THRESHOLDS.taught_least_confidence


def _alternatives(value: Value) -> Alternatives:
    others = (
        (text, round(probability, 4))
        for text, probability in value.candidates.items()
        if text != value.text and probability >= LEAST_ALTERNATIVE
    )
    return tuple(others)[:MOST_ALTERNATIVES]


def _log(probability: float) -> float:
    return math.log(max(probability, _MARGIN))
