"""Characters that have been read, before they are put together into values."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap, zip_longest
from typing import NamedTuple

import numpy as np

from charrec.arrays import Singles
from charrec.document.box import Box
from charrec.document.element import Alternatives
from charrec.ocr.decoding import BLANK, Decoded

MOST_ALTERNATIVES = 4
"""A character or a value lists no more texts that it may be."""
LEAST_ALTERNATIVE = 0.001
"""It lists none with a lower probability."""
# If a space, or its absence, has a lower probability than this, layout has overruled the decoder.
_OVERRULED = 0.25


class Token(NamedTuple):
    text: str
    probability: float
    alternatives: Alternatives
    """What it may be, itself first."""
    box: Box
    after_space: bool
    source: Decoded
    place: int
    """Among the characters of `source`."""
    is_left_out: bool = False
    """Whether it lies outside the alphabet, or outside the matches of a pattern."""

    @property
    def height(self) -> int:
        return self.box.bottom - self.box.top

    @property
    def is_exact(self) -> bool:
        """Whether a PDF gave it as text, and no pattern has made something else of it."""
        return bool(self.source.exact and self.source.exact[self.place]) and self.probability == 1

    def as_known(self, text: str, label: int) -> "Token":
        """Another character in its place, which follows from the layout and not from the ink."""
        source = self.source.with_character(0, label, self.box)
        return Token(text, self.probability, ((text, self.probability),), self.box, True, source, 0)


class Phrase(NamedTuple):
    """A separate line or, under a pattern, a match."""

    tokens: list[Token]
    places: range
    """The tokens of its row that it accounts for."""
    is_whole: bool = True
    """False if it may be only a part of the value that is written."""

    @property
    def probability(self) -> float:
        return min(one.probability for one in self.tokens)


def spelt(tokens: Iterable[Token]) -> str:
    """Without spaces."""
    return "".join(one.text for one in tokens)


def spaced(tokens: Iterable[Token]) -> str:
    return "".join(f" {one.text}" if one.after_space else one.text for one in tokens).lstrip()


def in_words(tokens: Sequence[Token]) -> list[list[Token]]:
    words: list[list[Token]] = []
    for token in tokens:
        if token.after_space or not words:
            words.append([])
        words[-1].append(token)
    return words


def columns_of(tokens: Sequence[Token], space: int) -> Singles:
    """The columns that some tokens were read from, one after another.

    Where layout has parted two tokens or joined them against the recogniser's view, the columns
    are changed to agree. `space` is the class of the space.
    """
    # A mark that only a pattern has put in has the place of the next token, and no columns.
    tokens = [
        one
        for one, after in zip_longest(tokens, tokens[1:])
        if not (after and after.source is one.source and after.place == one.place)
    ]
    parts: list[Singles] = []
    for number, token in enumerate(tokens):
        start, end = token.source.spans[token.place].tolist()
        own = token.source.columns[start:end]
        if number and not _is_as_decoded(tokens[number - 1], token):
            parts[-1], own = (_without_spaces(one, space) for one in (parts[-1], own))
            parts.append(np.eye(1, own.shape[1], space if token.after_space else BLANK, np.float32))
        parts.append(own)
    return np.concatenate(parts)


def views_of(tokens: Sequence[Token], space: int) -> list[Singles]:
    """Their columns and, if they are one run of a line, the same stretch of its other views."""
    if not all(starmap(_is_as_decoded, pairwise(tokens))):
        return [columns_of(tokens, space)]
    source = tokens[0].source
    start, end = source.spans[tokens[0].place, 0], source.spans[tokens[-1].place, 1]
    return [source.columns[start:end], *source.in_other_views(start, end)]


def _is_as_decoded(before: Token, token: Token) -> bool:
    source, place = token.source, token.place
    spans, p_space = source.spans, source.space_probability.item(place)
    is_next = before.source is source and spans.item(before.place, 1) == spans.item(place, 0)
    return is_next and (p_space > _OVERRULED if token.after_space else p_space < 1 - _OVERRULED)


def _without_spaces(columns: Singles, space: int) -> Singles:
    columns = columns.copy()
    columns[:, BLANK] += columns[:, space]
    columns[:, space] = 0
    return columns
