"""The running text of a page: its lines, words and characters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

import msgspec

from charrec.document.box import Box
from charrec.errors import counted, listing

Alternatives = tuple[tuple[str, float], ...]
"""Texts with their probabilities, the likeliest first."""


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Word:
    characters: tuple[Character, ...]
    confidence: float
    """The probability that it is exactly right, with no character lost or added."""
    doubtful: bool
    alternatives: Alternatives = ()
    """Other whole words that it may be."""

    @property
    def text(self) -> str:
        return "".join(one.text for one in self.characters)

    @property
    def box(self) -> Box:
        return Box.around(one.box for one in self.characters)

    @property
    def line(self) -> int:
        return self.characters[0].line


class Line(NamedTuple):
    words: tuple[Word, ...]

    @property
    def characters(self) -> tuple[Character, ...]:
        return tuple(one for word in self.words for one in word.characters)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        """That of its least sure word."""
        return min(word.confidence for word in self.words)

    @property
    def doubtful(self) -> bool:
        return any(word.doubtful for word in self.words)

    @property
    def box(self) -> Box:
        return Box.around(word.box for word in self.words)


@dataclass(frozen=True)
class Reading:
    words: tuple[Word, ...]
    turned: int = 0
    """The degrees anticlockwise by which the page was turned, after any EXIF rotation."""
    left_out: tuple[str, ...] = ()
    """Words and signs that are plainly not in the alphabet, or lie around a pattern's matches."""
    unread: int = 0
    """Places that look like text, but in which nothing could be read."""
    by_pattern: bool = False
    """Whether only the matches of a pattern were read."""
    unread_boxes: tuple[Box, ...] = ()
    """Where the unread places are, from the top of the page down."""

    @cached_property
    def characters(self) -> tuple[Character, ...]:
        return tuple(one for word in self.words for one in word.characters)

    def by_line(self) -> list[Line]:
        return [Line(tuple(words)) for _, words in groupby(self.words, lambda word: word.line)]

    @property
    def lines(self) -> list[str]:
        return [line.text for line in self.by_line()]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def __str__(self) -> str:
        return self.text

    def notes(self) -> list[str]:
        """What someone who takes the text on trust should know."""
        return [*self.page_notes(), *doubt_notes(self.doubts())]

    def doubts(self) -> list[str]:
        return [
            f"{word.text!r} on line {word.line + 1} ({word.confidence:.0%})"
            for word in self.words
            if word.doubtful
        ]

    def page_notes(self) -> list[str]:
        """Those that are about no one word."""
        rule = "pattern" if self.by_pattern else "alphabet"
        nothing = "nothing fits the pattern" if self.by_pattern else "no characters found"
        notes = [
            (self.turned, turn_note(self.turned)),
            (self.left_out, f"left out, as not in the {rule}: {listing(map(repr, self.left_out))}"),
            (not self.characters, nothing),
            (self.unread, unread_note(self.unread, self.unread_boxes)),
        ]
        return [note for applies, note in notes if applies]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `charrec read --json` prints them."""
        words = [
            {
                name: getattr(word, name)
                for name in ("text", "confidence", "doubtful", "box", "line", "alternatives")
            }
            for word in self.words
        ]
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        plain: dict[str, Any] = msgspec.to_builtins(
            {"text": self.text, "characters": self.characters, **fields, "words": words}
        )
        return plain

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        groups = groupby(plain["characters"], lambda one: (one["line"], one["group"]))
        words = [
            {**word, "characters": list(characters)}
            for word, (_, characters) in zip(plain["words"], groups, strict=False)
        ]
        return msgspec.convert({**plain, "words": words}, cls)


def doubt_notes(doubts: list[str]) -> list[str]:
    return [f"doubtful: {listing(doubts, 20)}"] if doubts else []


def unread_note(count: int, boxes: Iterable[Box]) -> str:
    """A reading that was stored by 0.2 has a count and no boxes."""
    middles = listing(
        f"({(box.left + box.right) // 2}, {(box.top + box.bottom) // 2})" for box in boxes
    )
    where = f", around (x, y) = {middles}" if middles else ""
    return f"not read: {counted(count, 'place')} with something like text{where}"


def turn_note(degrees: int) -> str:
    return f"turned by {degrees} degrees anticlockwise"
