"""The value in one cell of a table, or in one field of a form."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from charrec.reading.results import Box, Character, Reading


@dataclass(frozen=True)
class Cell:
    text: str
    """Empty if nothing is written there."""
    confidence: float
    doubtful: bool
    box: Box
    characters: tuple[Character, ...] = ()

    @classmethod
    def of(cls, characters: Sequence[Character], box: Box) -> Self:
        words = groupby(characters, lambda one: (one.line, one.group))
        text = " ".join("".join(one.text for one in word) for _, word in words)
        confidence = min((one.confidence for one in characters), default=1.0)
        return cls(
            text, confidence, any(one.doubtful for one in characters), box, tuple(characters)
        )

    @classmethod
    def of_lines(cls, reading: Reading) -> list[Self]:
        return [cls.of(line, Box.around(one.box for one in line)) for line in reading.by_line()]

    @classmethod
    def unread(cls, box: Box) -> Self:
        """Something is written there, or may be, and could not be read."""
        return cls("", 0.0, True, box)

    def __str__(self) -> str:
        return self.text
