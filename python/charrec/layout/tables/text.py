"""The characters of a page, with their places in level coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from charrec.arrays import Flags, Floats, Indices
from charrec.layout.tables.rules import Levelling, Rule
from charrec.ocr.tokens import Token

# In heights of the text: words that lie further apart are in different cells.
_CELL_GAP = 1.0


@dataclass(frozen=True)
class Placed:
    """A character, with the numbers of its line and of its word there."""

    text: str
    line: int
    group: int
    token: Token | None
    """None for a minus that is known only by its shape."""
    is_misplaced: bool = False
    """Whether it may belong to another cell."""

    @property
    def probability(self) -> float:
        return self.token.probability if self.token else 0


@dataclass(frozen=True)
class Text:
    characters: Sequence[Placed]
    sides: Floats
    """Left, top, right and bottom of each."""
    height: float

    @classmethod
    def levelled(
        cls, characters: Sequence[Placed], boxes: Floats, levelling: Levelling, height: float
    ) -> Self:
        middles, halves = (
            levelling.level((boxes[:, :2] + boxes[:, 2:]) / 2),
            (boxes[:, 2:] - boxes[:, :2]) / 2,
        )
        return cls(characters, np.hstack([middles - halves, middles + halves]), height)

    def __len__(self) -> int:
        return len(self.characters)

    @property
    def middles(self) -> Floats:
        return (self.sides[:, :2] + self.sides[:, 2:]) / 2

    @property
    def left(self) -> float:
        return float(self.sides[:, 0].min())

    @property
    def right(self) -> float:
        return float(self.sides[:, 2].max())

    def take(self, which: Indices | Flags) -> Self:
        indices = np.arange(len(self))[which]
        return type(self)(
            [self.characters[n] for n in indices.tolist()], self.sides[indices], self.height
        )

    def joined(self, *others: Self) -> Self:
        parts = (self, *others)
        characters = [one for part in parts for one in part.characters]
        return type(self)(characters, np.vstack([part.sides for part in parts]), self.height)

    def without(self, *others: Self) -> Self:
        taken = {id(one) for other in others for one in other.characters}
        return self.take(np.array([id(one) not in taken for one in self.characters], bool))

    def rows(self) -> list[Self]:
        """Its lines, from the top."""
        lines = np.array([one.line for one in self.characters])
        return [self.take(lines == line) for line in np.unique(lines)]

    def level(self) -> float:
        return float(np.median(self.middles[:, 1]))

    def spelt(self) -> str:
        return "".join(one.text for one in self.characters)

    def words(self) -> list[str]:
        words = groupby(self.characters, lambda one: (one.line, one.group))
        return ["".join(one.text for one in word) for _, word in words]

    def is_number(self) -> bool:
        """Whether it has digits, and no more letters than digits, as a sum with its unit has."""
        digits = sum(map(str.isdecimal, self.spelt()))
        return digits >= max(1, sum(map(str.isalpha, self.spelt())))

    def phrases(self, rules: Sequence[Rule] = ()) -> list[Self]:
        """One row, parted at its wide gaps, at upright rules, and between two numbers."""
        if not len(self):
            return []
        gaps = (self.sides[1:, 0] - self.sides[:-1, 2]) / self.height
        is_spaced = np.diff([one.group for one in self.characters]) > 0
        is_digit = np.array([one.text.isdecimal() for one in self.characters])
        is_parted = is_spaced & (
            (gaps > _CELL_GAP) | ((gaps > 0.6 * _CELL_GAP) & is_digit[1:] & is_digit[:-1])
        )
        level = self.level()
        for rule in rules:
            if rule.along[0] < level < rule.along[-1]:
                is_parted |= np.diff(self.middles[:, 0] > rule.at(level))
        return [
            self.take(part)
            for part in np.split(np.arange(len(self)), np.flatnonzero(is_parted) + 1)
        ]
