"""A character's answer with its place on the page, before it is numbered into a Reading."""

from collections.abc import Iterable
from typing import NamedTuple

from charrec.reading.alphabet import Answer
from charrec.reading.results import Box


class Placed(NamedTuple):
    answer: Answer
    box: Box
    after_space: bool

    @property
    def height(self) -> int:
        return self.box.bottom - self.box.top


class Phrase(NamedTuple):
    """A separate line or, under a pattern, a match."""

    characters: list[Placed]
    places: range
    """The characters of its row that it accounts for."""
    is_whole: bool = True
    """False if it may be only a part of the value that is written."""

    @property
    def confidence(self) -> float:
        return min(one.answer.confidence for one in self.characters)

    def settled(self) -> list[Placed]:
        """Its characters, with doubt unless it is whole."""
        if self.is_whole:
            return self.characters
        return [one._replace(answer=one.answer.doubted()) for one in self.characters]


def spelt(characters: Iterable[Placed]) -> str:
    return "".join(one.answer.text for one in characters)
