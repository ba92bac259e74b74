"""Lines of Hebrew or Arabic, which only a PDF's own text can give, run from the right."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from charrec.document.text import Reading, Word, numbered


def in_writing_direction(reading: Reading) -> Reading:
    """Its lines have their words from left to right so far."""
    if not any(_direction(word) < 0 for word in reading.words):
        return reading
    return replace(reading, words=numbered(_ordered(line.words) for line in reading.by_line()))


def _ordered(words: Sequence[Word]) -> list[Word]:
    """Most of a line's letters decide. A run of words in the other direction keeps its own."""
    is_from_right = sum(map(_direction, words)) < 0
    runs = [list(run) for _, run in groupby(words, lambda word: _direction(word) < 0)]
    ordered = []
    for run in reversed(runs) if is_from_right else runs:
        own = sum(map(_direction, run))
        ordered += run[::-1] if own < 0 or (own == 0 and is_from_right) else run
    return ordered


def _direction(word: Word) -> int:
    """Its letters that run to the right, less those that run to the left."""
    kinds = list(map(unicodedata.bidirectional, word.text))
    return kinds.count("L") - kinds.count("R") - kinds.count("AL")
