"""What words and cells have in common: a text, its doubt, its place, and a user's correction."""

from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from charrec.document.box import Box

Alternatives = tuple[tuple[str, float], ...]
"""Texts with their probabilities, the likeliest first."""


@dataclass(frozen=True, slots=True)
class Character:
    text: str
    confidence: float
    """The probability that it is right, if its neighbours are."""
    doubtful: bool
    """Whether it is a likely cause of its word's doubt. A doubtful word has at least one such."""
    box: Box
    line: int
    group: int
    """The number of its word within the line."""
    alternatives: Alternatives = ()
    """What it may be, itself first."""


@dataclass(frozen=True, slots=True)
class AsRead:
    """An element before a user checked it."""

    text: str
    confidence: float
    doubtful: bool


@dataclass(frozen=True, slots=True)
class Element:
    text: str
    confidence: float
    """The probability that the text is exactly right, with no character lost or added."""
    doubtful: bool
    box: Box
    characters: tuple[Character, ...] = ()
    """As they were read, whatever a user has made of the text."""
    alternatives: Alternatives = ()
    """Other whole values that it may be."""
    as_read: AsRead | None = field(default=None, kw_only=True)
    """Only once a user has checked it. The text is then the user's, and is sure."""

    @property
    def checked(self) -> bool:
        return self.as_read is not None

    def corrected(self, text: str | None) -> Self:
        """Checked by a user, who gave it this text. None takes the check back."""
        read = self.as_read or AsRead(self.text, self.confidence, self.doubtful)
        if text is not None:
            return replace(self, text=text, confidence=1.0, doubtful=False, as_read=read)
        return replace(
            self, text=read.text, confidence=read.confidence, doubtful=read.doubtful, as_read=None
        )

    def __str__(self) -> str:
        return self.text


E = TypeVar("E", bound=Element)
