"""The characters of a page, as far as a grid cares: their places, and their kinds."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np

from charrec.arrays import Flags, Floats, Indices
from charrec.ocr.tokens import Token

# In heights of the text: a wider gap ends a phrase.
_PHRASE_GAP = 1.0
# These may be leaders, specks or pieces of a rule, so they claim no room.
_MARKS = frozenset(".,:;·'`_|…")

# The columns of `Glyphs.traits`. All are coarse, so that they hold for any reader's weights.
DIGIT, LETTER, CURRENCY, DASH, LEGIBLE, STARTS_WORD, STARTS_PHRASE, BEFORE_MARK = range(8)
IN_NUMBER, IN_LOWER_CASE, LOG_HEIGHT = range(8, 11)


class Writing(NamedTuple):
    """What was read on a page, in reading order and in pixels. Each field has a row a character."""

    texts: Sequence[str]
    boxes: Floats
    """Tight around the ink."""
    levels: Floats
    """The y of its line's centre."""
    heights: Floats
    """Of its line."""
    after_space: Flags
    probabilities: Floats

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> Self:
        boxes = np.array([one.box for one in tokens], float)
        levels = [
            np.interp([one.box.left for one in own], *np.transpose(source.line.centre))
            for source, own in groupby(tokens, lambda one: one.source)
        ]
        return cls(
            [one.text for one in tokens],
            boxes,
            np.concatenate(levels),
            np.array([one.source.line.height for one in tokens]),
            np.array([one.after_space for one in tokens]),
            np.array([1 if one.is_left_out else one.probability for one in tokens]),
        )

    def is_mark(self) -> Flags:
        return np.array([text in _MARKS for text in self.texts], bool)


class Glyphs(NamedTuple):
    """The characters that are no marks, in heights of the text."""

    middles: Floats
    sizes: Floats
    """The width of its ink, and the height of its line."""
    traits: Floats
    phrases: Indices
    """The number of its phrase: a run of close words."""

    @classmethod
    def of(cls, writing: Writing, height: float) -> Self:
        is_mark = writing.is_mark()
        kept = np.flatnonzero(~is_mark)
        left, _, right, _ = writing.boxes[kept].T / height
        levels, heights = writing.levels[kept] / height, writing.heights[kept] / height
        starts_phrase = np.append(
            True,
            (np.abs(left[1:] - right[:-1]) > _PHRASE_GAP) | (np.abs(np.diff(levels)) > 1 / 2),
        )
        phrases = starts_phrase.cumsum() - 1
        texts = [writing.texts[index][0] for index in kept.tolist()]
        kinds = np.array([unicodedata.category(text) for text in texts])
        digit, letter = np.char.startswith(kinds, "N"), np.char.startswith(kinds, "L")
        traits = [
            digit,
            letter,
            kinds == "Sc",
            kinds == "Pd",
            writing.probabilities[kept] > 1 / 2,
            starts_phrase | (np.diff(writing.after_space.cumsum()[kept], prepend=0) > 0),
            starts_phrase,
            np.append(is_mark[1:], False)[kept],
            (np.bincount(phrases, digit) > np.bincount(phrases, letter))[phrases],
            (kinds == "Ll")[starts_phrase][phrases],
            np.log(heights),
        ]
        return cls(
            np.column_stack([(left + right) / 2, levels]),
            np.column_stack([right - left, heights]),
            np.column_stack(traits),
            phrases,
        )

    def take(self, which: Flags | Indices) -> Self:
        fields: list[Any] = [field[which] for field in self]
        return type(self)(*fields)

    def stretches(self, axis: int) -> tuple[Floats, Floats]:
        """The start and the end of each along an axis, which is 0 for x and 1 for y."""
        middles, halves = self.middles[:, axis], self.sizes[:, axis] / 2
        return middles - halves, middles + halves

    def runs(self, trait: int) -> tuple[Indices, Indices]:
        """The first and the last glyph of each word or phrase, by the trait that starts one."""
        starts = (self.traits[:, trait] > 0) | (np.diff(self.phrases, prepend=-1) != 0)
        return np.flatnonzero(starts), np.flatnonzero(np.roll(starts, -1))
