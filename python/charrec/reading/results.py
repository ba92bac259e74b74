"""What was read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

import msgspec

from charrec.errors import counted, listing


class Box(NamedTuple):
    """In pixels of the upright image. `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def scaled(cls, sides: Iterable[float], scale: float) -> Self:
        return cls(*(round(side * scale) for side in sides))

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> Self:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(frozen=True)
class Character:
    text: str
    confidence: float
    doubtful: bool
    box: Box
    line: int
    group: int
    """The number of its word within the line."""
    alternatives: tuple[tuple[str, float], ...] = ()
    """What it may be, each with its confidence, the likeliest first."""


@dataclass(frozen=True)
class Word:
    characters: tuple[Character, ...]

    @property
    def text(self) -> str:
        return "".join(one.text for one in self.characters)

    @property
    def confidence(self) -> float:
        """That of its least sure character."""
        return min(one.confidence for one in self.characters)

    @property
    def doubtful(self) -> bool:
        return any(one.doubtful for one in self.characters)

    @property
    def box(self) -> Box:
        return Box.around(one.box for one in self.characters)

    @property
    def line(self) -> int:
        return self.characters[0].line


class LineRow(NamedTuple):
    """One line, as a row of a table."""

    line: int
    text: str
    confidence: float
    doubtful: bool
    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Reading:
    characters: tuple[Character, ...]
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
    def words(self) -> tuple[Word, ...]:
        groups = groupby(self.characters, lambda one: (one.line, one.group))
        return tuple(Word(tuple(characters)) for _, characters in groups)

    def by_line(self) -> list[list[Character]]:
        return [list(line) for _, line in groupby(self.characters, lambda one: one.line)]

    @property
    def lines(self) -> list[str]:
        by_line = groupby(self.words, lambda word: word.line)
        return [" ".join(word.text for word in words) for _, words in by_line]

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

    def rows(self) -> list[LineRow]:
        wholes = (Word(tuple(line)) for line in self.by_line())
        return [
            LineRow(whole.line, text, round(whole.confidence, 4), whole.doubtful, *whole.box)
            for text, whole in zip(self.lines, wholes, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `charrec read --json` prints them."""
        words = [
            {
                name: getattr(word, name)
                for name in ("text", "confidence", "doubtful", "box", "line")
            }
            for word in self.words
        ]
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return {"text": self.text, **plain, "words": msgspec.to_builtins(words)}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        return msgspec.convert(plain, cls)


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
