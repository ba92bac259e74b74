"""What lies in each cell of a grid: the characters of the page's lines, and the marks of ink."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, groupby, pairwise
from typing import NamedTuple

import numpy as np

from charrec.arrays import Grey
from charrec.layout.tables.geometry import CellGrid
from charrec.layout.tables.ink import Ink, Mark, Sides
from charrec.layout.tables.rectifier import Rectifier
from charrec.ocr.tokens import Token, spelt

Place = tuple[int, int]
"""A row and a column."""

# In heights of their line: two characters of one word lie this close, and two cells' do not.
_TOUCHING = 0.25
# In heights of their line: the widest space between two words of one text.
_WIDEST_SPACE = 1.0
# In heights of a cell: no text of its own is higher.
_OVERSIZED = 1.3
# What a vertical rule may be read as.
_BARS = "|1Il![]"


class Placed(NamedTuple):
    """A character in the table."""

    token: Token
    sides: Sides

    @property
    def line_height(self) -> float:
        return self.token.source.line.height


@dataclass
class Content:
    """Of one cell, which may be merged."""

    sides: Sides
    characters: list[Placed] = field(default_factory=list)
    """In reading order."""
    marks: list[Mark] = field(default_factory=list)
    is_at_border: bool = False
    """Whether a word runs on over its border, or its rule was read as a character."""
    is_cut: bool = False
    """Whether its border cuts through characters that belong together."""
    overflows: bool = False
    """Whether a text runs over its border, and was kept whole in one of the two cells."""

    @property
    def text(self) -> str:
        """Without spaces."""
        return spelt(one.token for one in self.characters)


class Contents:
    def __init__(self, grey: Grey, grid: CellGrid, rows: Sequence[Sequence[Token]]) -> None:
        self.grid, self.rectifier = grid, Rectifier(grid.corners)
        self._xs, self._ys = self.rectifier.xs.tolist(), self.rectifier.ys.tolist()
        self._first = {
            (row + down, column + across): (row, column)
            for (row, column), span in grid.spans.items()
            for down, across in np.ndindex(span)
        }
        self.cells: dict[Place, Content] = {}
        """By the first place of each."""
        for y, x in np.ndindex(grid.intact.shape):
            if self._first.get((y, x), (y, x)) == (y, x):
                down, across = grid.spans.get((y, x), (1, 1))
                sides = self._xs[x], self._ys[y], self._xs[x + across], self._ys[y + down]
                self.cells[y, x] = Content(Sides(*sides))
        self.ink = Ink(grey, grid, self.rectifier)
        for mark in self.ink.marks:
            self.cells[self._place(mark.sides.x, mark.sides.y)].marks.append(mark)
        characters = self.placed([token for row in rows for token in row])
        self.leaders = _apart_from(self.ink.leaders, characters)
        placed = iter(characters)
        self.outside = [self._take([next(placed) for _ in row]) for row in rows]
        """Of each row of the page, the tokens that are not in this table."""

    def placed(self, tokens: Sequence[Token]) -> list[Placed]:
        boxes = self.rectifier.boxes(np.array([one.box for one in tokens], float).reshape(-1, 4))
        return [
            Placed(token, Sides(*box)) for token, box in zip(tokens, boxes.tolist(), strict=True)
        ]

    def _place(self, x: float, y: float) -> Place:
        """The cell that is nearest to a point."""
        place = bisect(self._ys[1:-1], y), bisect(self._xs[1:-1], x)
        return self._first.get(place, place)

    def _take(self, row: list[Placed]) -> list[Token]:
        """Puts a row's characters in their cells, and gives back those that lie outside."""
        outside, inside = [], []
        for word in _words(self._without_leaders(row)):
            if not any(map(self._may_hold, word)):
                outside += [one.token for one in word]
                continue
            for _, run in groupby(word, lambda one: bisect(self._xs[1:-1], one.sides.x)):
                part = list(run)
                place = self._place(part[0].sides.x, level(part))
                inside += [(one, place) for one in part]
        for one, place in self._with_overflow(self._without_rules(inside)):
            self.cells[place].characters.append(one)
        return outside

    def _may_hold(self, one: Placed) -> bool:
        """Text that is far higher than its cell, such as a stamp's, lies over the table."""
        if not Sides(0, 0, self._xs[-1], self._ys[-1]).holds(one.sides, 0):
            return False
        cell = self.cells[self._place(one.sides.x, one.sides.y)]
        return one.line_height < _OVERSIZED * cell.sides.height

    def _without_leaders(self, row: list[Placed]) -> list[Placed]:
        kept, follows_leader = [], False
        for one in row:
            is_leader = not one.token.text.isalnum() and any(
                leader.holds(one.sides, _TOUCHING * one.line_height / 2) for leader in self.leaders
            )
            if not is_leader:
                token = one.token._replace(after_space=True) if follows_leader else one.token
                kept.append(Placed(token, one.sides))
            follows_leader = is_leader
        return kept

    def _without_rules(self, row: list[tuple[Placed, Place]]) -> list[tuple[Placed, Place]]:
        kept, rules = [], list(compress(self._xs, self.grid.is_ruled[1]))
        for one, place in row:
            reach = _TOUCHING * one.line_height / 2
            may_be_rule = one.token.text in _BARS and not one.token.is_exact
            if may_be_rule and any(abs(one.sides.x - x) < reach for x in rules):
                self.cells[place].is_at_border = True
            else:
                kept.append((one, place))
        return kept

    def _with_overflow(self, row: list[tuple[Placed, Place]]) -> list[tuple[Placed, Place]]:
        """Words that run over a border stay in the cell where they begin. Digits are parted."""
        moved = row[:1]
        for (before, left), (one, right) in pairwise(row):
            gap, home = (one.sides.left - before.sides.right) / one.line_height, moved[-1][1]
            if home == left == right:
                moved.append((one, right))
                continue
            is_joined = left != right and not one.token.after_space
            is_cut = is_joined and (gap < _TOUCHING or not self.grid.is_ruled[1][right[1]])
            begun = [other.token.text for other, place in moved[-2:] if place == home]
            is_word = len(begun) == 2 and "".join([*begun, one.token.text]).isalpha()
            if (is_cut and is_word) or (home != left == right and gap < _WIDEST_SPACE):
                self.cells[home].overflows = self.cells[right].overflows = True
                moved.append((one, home))
                continue
            for cell in (self.cells[left], self.cells[right]):
                cell.is_at_border |= is_joined
                cell.is_cut |= is_cut
            moved.append((one, right))
        return moved


def level(characters: Sequence[Placed]) -> float:
    """Half way up the tall ones, since points and commas may lie on a rule."""
    weights = [(one.sides.height + 1) ** 2 for one in characters]
    return sum(one.sides.y * w for one, w in zip(characters, weights, strict=True)) / sum(weights)


def _apart_from(dotted: Sequence[Sides], characters: Sequence[Placed]) -> list[Sides]:
    """Dots that run on under a text are the line that it was written on, and no leader."""
    written = np.array([one.sides for one in characters if one.token.text.isalnum()]).reshape(-1, 4)
    left, top, right, bottom = written.T
    x, sunk = (left + right) / 2, bottom + _TOUCHING * (bottom - top)
    return [
        dots
        for dots in dotted
        if not ((dots.left < x) & (x < dots.right) & (top < dots.y) & (dots.y < sunk)).any()
    ]


def _words(row: list[Placed]) -> Iterator[list[Placed]]:
    starts = [index for index, one in enumerate(row) if one.token.after_space or not index]
    return (row[start:end] for start, end in pairwise([*starts, len(row)]))
