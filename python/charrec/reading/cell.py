"""The value in one cell of a table, or in one field of a form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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

    def with_doubt(self, applies: object = True) -> Self:
        """For a text that may be read right, but is not all that is written in its place."""
        return (
            replace(self, confidence=min(self.confidence, 0.5), doubtful=True) if applies else self
        )

    def words(self) -> list[Self]:
        runs = (list(run) for _, run in groupby(self.characters, lambda one: (one.line, one.group)))
        return [self.of(run, Box.around(one.box for one in run)) for run in runs]

    def variants(self) -> Iterator[tuple[float, Self]]:
        """The readings that differ in one character, each with its odds against this one."""
        for place, one in enumerate(self.characters):
            before, after = self.characters[:place], self.characters[place + 1 :]
            for text, chance in (pair for pair in one.alternatives if pair[0] != one.text):
                other = self.of([*before, replace(one, text=text), *after], self.box)
                yield chance / max(one.confidence, 1e-9), other

    def __str__(self) -> str:
        return self.text
