"""The running text of a page: its lines and words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

import msgspec

from charrec.document.box import Box
from charrec.document.element import Alternatives, Character, Element
from charrec.document.notes import doubt_notes, turn_note, unread_note
from charrec.errors import listing


@dataclass(frozen=True, slots=True)
class Word(Element):
    """A user removes one by correcting it to an empty text."""

    line: int = 0
    added: int = 0
    """If a user added it, its number among such words, from 1."""

    @classmethod
    def of(
        cls,
        characters: Sequence[Character],
        confidence: float,
        doubtful: bool,
        alternatives: Alternatives = (),
    ) -> Self:
        text, box = "".join(one.text for one in characters), Box.around(c.box for c in characters)
        line = characters[0].line
        return cls(text, confidence, doubtful, box, tuple(characters), alternatives, line)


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

    @property
    def elements(self) -> list[Word]:
        """Those that a user added come last, so that no word ever changes its index."""
        return sorted(self.words, key=lambda word: word.added)

    def with_elements(self, words: Iterable[Word]) -> Self:
        """In the order of `elements`."""
        new = dict(zip(map(id, self.elements), words, strict=True))
        return replace(self, words=tuple(new[id(word)] for word in self.words))

    def with_word(self, text: str, box: Box, is_by_user: bool = True) -> Self:
        """With a doubtful word. It joins the line beside it, or makes a new one."""
        lines, middle = _lines(self.words), (box.top + box.bottom) / 2
        count = sum(bool(one.added) for one in self.words)
        word = Word(text, 0.0, True, box, added=count + 1 if is_by_user else 0)
        beside = [
            (abs(one.box.left - box.left), number)
            for number, line in enumerate(lines)
            for one in line
            if one.box.top < middle < one.box.bottom
        ]
        if beside:
            insert_word(lines[min(beside)[1]], word)
        else:
            above = (n for n, line in enumerate(lines, 1) if line[0].box.bottom <= middle)
            lines.insert(max(above, default=0), [word])
        return replace(self, words=numbered(lines))

    def by_line(self) -> list[Line]:
        """Without the words that a user removed."""
        return [Line(tuple(words)) for words in _lines(word for word in self.words if word.text)]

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
        return [*self.page_notes(), *self.doubt_notes()]

    def doubt_notes(self) -> list[str]:
        return doubt_notes(self.doubts())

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
            (not self.words, nothing),
            (self.unread, unread_note(self.unread, self.unread_boxes)),
        ]
        return [note for applies, note in notes if applies]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `charrec read --json` prints them."""
        plain: dict[str, Any] = msgspec.to_builtins(self)
        characters = [one for word in plain["words"] for one in word.pop("characters")]
        return {"text": self.text, "characters": characters, **plain}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        characters = defaultdict(list)
        for one in plain["characters"]:
            characters[one["line"], one["group"]].append(one)
        words = [
            {**word, "characters": characters[line, group]}
            for line, own in groupby(plain["words"], lambda word: word["line"])
            for group, word in enumerate(own)
        ]
        return msgspec.convert({**plain, "words": words}, cls)


def insert_word(line: list[Word], word: Word) -> None:
    line.insert(sum(one.box.left <= word.box.left for one in line), word)


def numbered(lines: Iterable[Sequence[Word]]) -> tuple[Word, ...]:
    """The words of some lines. They and their characters get the numbers of their new places."""
    return tuple(
        replace(
            word,
            line=line,
            characters=tuple(replace(one, line=line, group=group) for one in word.characters),
        )
        for line, words in enumerate(lines)
        for group, word in enumerate(words)
    )


def _lines(words: Iterable[Word]) -> list[list[Word]]:
    return [list(line) for _, line in groupby(words, lambda word: word.line)]
