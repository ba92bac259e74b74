"""A page as geometry, before it is drawn. Lengths are in heights of the printed text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from charrec.arrays import Floats
from charrec.synth.sampler import Sampler

Place = tuple[int, int, int]
"""A table's number, a row and a column."""
NOWHERE: Place = (-1, -1, -1)
# The widths of characters, as shares of a digit's.
_WIDTHS = {"a": 0.85, "A": 1.15} | dict.fromkeys(".,:()", 0.45) | {"-": 0.6, "—": 1.8}


class Pen(NamedTuple):
    """A typeface or a hand."""

    size: float
    advance: float
    """From one digit to the next, as a share of the size."""
    space: float
    ink: float
    """The share of its advance that a character fills."""
    unsteadiness: float
    """The deviation of a word's place. It is 0 for print."""
    misreading: float
    """How often the reader fails on it."""

    @classmethod
    def printed(cls, random: Sampler) -> "Pen":
        advance = random.uniform(0.52, 0.95)
        space = advance * random.choice([0.5, 0.5, 0.6, 1])
        misreading = random.choice([0, 0, 0.005, 0.02, 0.06])
        return cls(1, advance, space, random.uniform(0.75, 0.95), 0, misreading)

    @classmethod
    def by_hand(cls, random: Sampler, size: float) -> "Pen":
        advance, unsteadiness = random.uniform(0.5, 1.05), random.uniform(0.04, 0.16)
        misreading = random.choice([0.01, 0.03, 0.06, 0.12, 0.25])
        ink = random.uniform(0.65, 1.05)
        return cls(size, advance, random.uniform(0.3, 0.9), ink, unsteadiness, misreading)

    def advances(self, text: str) -> list[float]:
        return [
            self.size * (self.space if one == " " else self.advance * _WIDTHS.get(one, 1))
            for one in text
        ]

    def width(self, text: str) -> float:
        return sum(self.advances(text))


class Run(NamedTuple):
    """One line of text, in one cell or in none."""

    text: str
    left: float
    level: float
    pen: Pen
    place: Place = NOWHERE


class Manner(NamedTuple):
    """How some lines are drawn."""

    depth: float
    width: float = 0.06
    wobble: float = 0
    dot_pitch: float = 0
    wear: float = 0
    """The share of their length that is lost."""

    @classmethod
    def of_rules(cls, random: Sampler, is_by_hand: bool = False) -> "Manner":
        depth = random.choice([random.uniform(0.4, 1), random.log_uniform(0.13, 0.7)])
        if is_by_hand:
            return cls(random.uniform(0.3, 0.9), 0.08, random.uniform(0.01, 0.12))
        return cls(
            depth,
            random.choice([0.06, 0.06, 0.1, 0.18]),
            random.maybe(0.04, 0.15),
            wear=random.maybe(random.uniform(0.03, 0.4), 0.15),
        )


class Line(NamedTuple):
    start: tuple[float, float]
    end: tuple[float, float]
    manner: Manner


class TrueTable(NamedTuple):
    corners: Floats
    """(rows + 1, columns + 1, 2)."""
    spans: dict[tuple[int, int], tuple[int, int]]
    ruled: tuple[set[int], set[int]]
    """The numbers of the vertical and of the horizontal separators that are drawn."""


@dataclass
class Draft:
    random: Sampler
    printed: Pen
    hand: Pen | None
    """With which the tables are filled in."""
    is_notebook: bool = False
    """Whether all is by hand, the headers and the rules too."""
    paper_pitch: float = 0
    """Of the squares or lines of the paper."""
    is_squared: bool = False
    runs: list[Run] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    shades: list[tuple[float, float, float, float, float]] = field(default_factory=list)
    """The sides and the depth of each."""
    tables: list[TrueTable] = field(default_factory=list)

    @property
    def pen(self) -> Pen:
        """For all that is not filled in."""
        return self.hand if self.hand and self.is_notebook else self.printed
