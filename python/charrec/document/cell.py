"""The value in one cell of a table, or in one field of a form."""

from dataclasses import dataclass
from typing import Self

from charrec.document.box import Box
from charrec.document.text import Alternatives, Character, Reading, Word


@dataclass(frozen=True)
class Cell:
    text: str
    """Empty if nothing is written there, or if nothing could be read; then it is doubtful."""
    confidence: float
    """The probability that the text is exactly what is written there."""
    doubtful: bool
    box: Box
    characters: tuple[Character, ...] = ()
    alternatives: Alternatives = ()
    """Other whole values that it may be."""
    span: tuple[int, int] = (1, 1)
    """The rows and columns that it covers. The other places of a merged cell are empty cells."""

    @classmethod
    def of_word(cls, word: Word) -> Self:
        return cls(
            word.text, word.confidence, word.doubtful, word.box, word.characters, word.alternatives
        )

    @classmethod
    def of_lines(cls, reading: Reading) -> list[Self]:
        return [
            cls(line.text, line.confidence, line.doubtful, line.box, line.characters)
            for line in reading.by_line()
        ]

    def __str__(self) -> str:
        return self.text
