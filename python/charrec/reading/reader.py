"""From a page to a Reading: its decoded lines, under an alphabet, a pattern or a taught model."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from charrec.model import Model, ReaderModel, bundled_reader
from charrec.reading import taught
from charrec.reading.alphabet import Alphabet, Answer
from charrec.reading.analysis import Analyser, Analysis
from charrec.reading.decoder import Decoded, classes_of
from charrec.reading.glyphs import glyphs_in
from charrec.reading.pages import Page
from charrec.reading.patches import with_all_ink
from charrec.reading.patterns import Pattern
from charrec.reading.results import Box, Character, Reading
from charrec.reading.spacing import as_one_number
from charrec.reading.taught import TaughtReader

DOUBTFUL_BELOW = 0.9
_FAR_FETCHED = 0.005


class _Placed(NamedTuple):
    answer: Answer
    box: Box
    after_space: bool


class _Lines(NamedTuple):
    """The lines of one row, and their characters as they are read without a pattern."""

    texts: Sequence[Decoded]
    placed: list[list[_Placed]]


class _Row(NamedTuple):
    phrases: list[list[_Placed]]
    """Its separate lines or, under a pattern, its matches."""
    left_out: list[str]


class Reader:
    """Reads pages with one model and one set of options."""

    def __init__(
        self,
        model: Model | ReaderModel | None = None,
        alphabet: str | None = None,
        pattern: str | None = None,
        largest: bool = False,
    ) -> None:
        self.model = model if isinstance(model, ReaderModel) else bundled_reader()
        self.pattern, self.keeps_largest = None if pattern is None else Pattern(pattern), largest
        classes = classes_of(self.model)
        self._taught = TaughtReader(model, classes) if isinstance(model, Model) else None
        if self._taught:
            self._alphabet = Alphabet(self._taught.classes, alphabet, self._taught.labels)
            self.analyse, self.doubtful_below = (
                Analyser(self.model, judge=self._taught.worth),
                taught.DOUBTFUL_BELOW,
            )
        else:
            self._alphabet = Alphabet(classes, alphabet)
            self.analyse, self.doubtful_below = (
                Analyser(self.model, self._alphabet.priors),
                DOUBTFUL_BELOW,
            )

    def read(self, page: Page) -> Reading:
        return self.reading(self.analyse(page))

    def reading(self, analysis: Analysis) -> Reading:
        free = [self._lines(row, analysis.page.scale) for row in analysis.rows]
        rows = [self._row(row, self.pattern, False) for row in free]
        sureness = (
            min(one.answer.confidence for one in match) for row in rows for match in row.phrases
        )
        if self.pattern and max(sureness, default=0) >= self.doubtful_below:
            # Where a page has a sure match, other text is not bent to fit the pattern too.
            rows = [self._row(row, self.pattern, False, _FAR_FETCHED) for row in free]
        left_out = tuple(text for row in rows for text in row.left_out)
        lines = [[one for phrase in row.phrases for one in phrase] for row in rows]
        if self.keeps_largest:
            lines = [_largest(rows)]
        return Reading(
            self._characters(lines),
            analysis.turned,
            left_out,
            len(analysis.unread),
            self.pattern is not None,
        )

    def all_characters(self, analysis: Analysis) -> tuple[Character, ...]:
        """With those outside the alphabet, in words of their own and without alternatives."""
        rows = (
            [one for line in self._lines(row, analysis.page.scale).placed for one in line]
            for row in analysis.rows
        )
        return self._characters(list(map(_parted, rows)))

    def values(
        self, rows: Sequence[Sequence[Decoded]], scale: float, pattern: Pattern | None
    ) -> list[Reading]:
        """Where one value is expected: each match of the pattern or, without one, all the text."""
        found = [self._row(self._lines(row, scale), pattern, True) for row in rows]
        left_out = tuple(text for row in found for text in row.left_out)
        lines = [[one for phrase in row.phrases for one in phrase] for row in found]
        values = [[phrase] for row in found for phrase in row.phrases] if pattern else [lines]
        return [Reading(one, left_out=left_out) for one in map(self._characters, values) if one]

    def _characters(self, lines: list[list[_Placed]]) -> tuple[Character, ...]:
        characters = []
        for number, line in enumerate(filter(None, lines)):
            group = -1
            for (text, confidence, others, _), box, after_space in line:
                group += after_space or group < 0
                characters.append(
                    Character(
                        text,
                        confidence,
                        confidence < self.doubtful_below,
                        box,
                        number,
                        group,
                        others,
                    )
                )
        return tuple(characters)

    def _row(
        self, row: _Lines, pattern: Pattern | None, is_one_value: bool, least: float = 0
    ) -> _Row:
        texts, lines = row
        if pattern is None:
            return _Row(
                list(filter(None, map(_kept, lines))),
                [text for line in lines for text in _left_out(line)],
            )
        free = [one for line in lines for one in line]
        matches = pattern.matches(
            self._alphabet.classes,
            self._alphabet.within(np.vstack([text.chances for text in texts])),
            np.array([one.after_space for one in free]),
            [one.answer for one in free],
            is_one_value,
        )
        matches = [
            one for one in matches if min(answer.confidence for _, _, answer in one) >= least
        ]
        used = {place for match in matches for place in range(match[0][0], match[-1][0] + 1)}
        others = [
            one._replace(answer=one.answer._replace(is_left_out=place not in used))
            for place, one in enumerate(free)
        ]
        phrases = [
            [
                _Placed(answer, free[place].box, is_spaced or not n)
                for n, (place, is_spaced, answer) in enumerate(match)
            ]
            for match in matches
        ]
        return _Row(phrases, _left_out(others))

    def _lines(self, texts: Sequence[Decoded], scale: float) -> _Lines:
        if self._taught:
            texts = [self._taught(text, self._alphabet.priors) for text in with_all_ink(texts)]
        if self.keeps_largest:
            is_digit = np.char.isdecimal(self._alphabet.classes)
            texts = [as_one_number(text, is_digit) for text in texts]
        return _Lines(texts, [self._placed(text, scale) for text in texts])

    def _placed(self, text: Decoded, scale: float) -> list[_Placed]:
        answers = self._alphabet.answers(text.chances, text.after_space)
        boxes = (Box.scaled(glyph.box, scale) for glyph in glyphs_in(text, text.boxes))
        return list(map(_Placed, answers, boxes, [True, *text.after_space[1:].tolist()]))


def _parted(line: list[_Placed]) -> list[_Placed]:
    """What is left out parts its neighbours, so that it never joins two numbers."""
    before = [False, *(one.answer.is_left_out for one in line)]
    return [
        one._replace(after_space=True) if one.answer.is_left_out != was_left_out else one
        for one, was_left_out in zip(line, before, strict=False)
    ]


def _kept(line: list[_Placed]) -> list[_Placed]:
    return [one for one in _parted(line) if not one.answer.is_left_out]


def _left_out(line: list[_Placed]) -> list[str]:
    words = np.cumsum([one.after_space for one in line]).tolist()
    runs = groupby(
        zip(words, line, strict=True), lambda pair: (pair[0], pair[1].answer.is_left_out)
    )
    return [
        "".join(one.answer.text for _, one in run) for (_, is_left_out), run in runs if is_left_out
    ]


def _largest(rows: list[_Row]) -> list[_Placed]:
    """With doubt if another phrase is so close that both may be one, as in 10 000."""
    phrases = [(phrase, row) for row in rows for phrase in row.phrases]
    if not phrases:
        return []
    best, row = max(phrases, key=lambda pair: _prominence(pair[0]))
    reach = max(one.box.bottom - one.box.top for one in best)
    gaps = (
        max(other[0].box.left - best[-1].box.right, best[0].box.left - other[-1].box.right)
        for other in row.phrases
        if other is not best
    )
    if min(gaps, default=reach) >= reach:
        return best
    return [one._replace(answer=one.answer.doubted()) for one in best]


def _prominence(phrase: list[_Placed]) -> float:
    """Its height. A lone or unsure shape counts for less, since a frame or a logo gives such."""
    heights = [one.box.bottom - one.box.top for one in phrase if one.answer.text.isalnum()]
    sureness = fmean(one.answer.confidence for one in phrase)
    return median(heights or [0]) * sureness * (1 - 0.8 ** (len(heights) ** 2 + 1))
