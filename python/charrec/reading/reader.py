"""From a page to a Reading: its decoded lines, under an alphabet, a pattern or a taught model."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from charrec.model import Model, ReaderModel, bundled_reader
from charrec.reading import taught
from charrec.reading.alphabet import Alphabet
from charrec.reading.analysis import Analyser, Analysis
from charrec.reading.decoder import Decoded, classes_of
from charrec.reading.glyphs import glyphs_in
from charrec.reading.largest import Readout, prominence
from charrec.reading.notation import Context
from charrec.reading.pages import Page
from charrec.reading.patches import with_all_ink
from charrec.reading.patterns import Pattern
from charrec.reading.placed import Phrase, Placed
from charrec.reading.results import Box, Character, Reading
from charrec.reading.spacing import as_one_number
from charrec.reading.taught import TaughtReader

DOUBTFUL_BELOW = 0.9
# Where a page has a sure match, those below this confidence are other text that was bent to fit.
_FAR_FETCHED = 0.005


class _Lines(NamedTuple):
    """The lines of one row, and their characters as they are read without a pattern."""

    texts: Sequence[Decoded]
    placed: list[list[Placed]]


class _Row(NamedTuple):
    phrases: list[Phrase]
    free: list[Placed]
    """All its characters as they are read without a pattern. Those in no phrase are left out."""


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
        rows = self._rows(free)
        if self.keeps_largest:
            rows, lines = self._largest(analysis, free, rows)
        else:
            lines = [[one for phrase in row.phrases for one in phrase.settled()] for row in rows]
        left_out = tuple(text for row in rows for text in _left_out(row.free))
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
        left_out = tuple(text for row in found for text in _left_out(row.free))
        phrases = [[phrase.settled() for phrase in row.phrases] for row in found]
        lines = [[one for phrase in row for one in phrase] for row in phrases]
        values = [[phrase] for row in phrases for phrase in row] if pattern else [lines]
        return [Reading(one, left_out=left_out) for one in map(self._characters, values) if one]

    def _characters(self, lines: list[list[Placed]]) -> tuple[Character, ...]:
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

    def _largest(
        self, analysis: Analysis, free: list[_Lines], rows: list[_Row]
    ) -> tuple[list[_Row], list[list[Placed]]]:
        """The rows, with any smaller digits of the reading; and the one line that is kept."""
        readout = _readout(analysis, rows)
        if readout and (texts := readout.row_with_smaller_digits(self.analyse)):
            free = list(free)
            free[readout.row_index] = self._lines(texts, analysis.page.scale)
            rows = self._rows(free)
            readout = _readout(analysis, rows)
        page = [one for row in rows for one in row.free]
        return rows, [readout.settled(page)] if readout else []

    def _rows(self, free: list[_Lines]) -> list[_Row]:
        rows = [self._row(row, self.pattern, False) for row in free]
        confidences = (phrase.confidence for row in rows for phrase in row.phrases)
        if self.pattern and max(confidences, default=0) >= self.doubtful_below:
            return [self._row(row, self.pattern, False, _FAR_FETCHED) for row in free]
        return rows

    def _row(
        self, row: _Lines, pattern: Pattern | None, is_one_value: bool, least: float = 0
    ) -> _Row:
        """Matches below the `least` confidence are left out."""
        texts, lines = row
        free = [one for line in lines for one in line]
        if pattern is None:
            ends = accumulate(map(len, lines))
            phrases = [
                Phrase(kept, range(end - len(line), end))
                for line, end in zip(lines, ends, strict=True)
                if (kept := _kept(line))
            ]
            return _Row(phrases, free)
        chances = self._alphabet.within(np.vstack([text.chances for text in texts]))
        matches = pattern.matches(self._alphabet.classes, chances, free, is_one_value)
        matches = [one for one in matches if one.confidence >= least]
        context = Context(free, matches, stands_alone=is_one_value or self.keeps_largest)
        phrases = context.phrases(pattern.is_number)
        used = {place for phrase in phrases for place in phrase.places}
        marked = [
            one._replace(answer=one.answer._replace(is_left_out=place not in used))
            for place, one in enumerate(free)
        ]
        return _Row(phrases, marked)

    def _lines(self, texts: Sequence[Decoded], scale: float) -> _Lines:
        if self._taught:
            texts = [self._taught(text, self._alphabet.priors) for text in with_all_ink(texts)]
        if self.keeps_largest:
            is_digit = np.char.isdecimal(self._alphabet.classes)
            texts = [as_one_number(text, is_digit) for text in texts]
        return _Lines(texts, [self._placed(text, scale) for text in texts])

    def _placed(self, text: Decoded, scale: float) -> list[Placed]:
        answers = self._alphabet.answers(text.chances, text.after_space)
        boxes = (Box.scaled(glyph.box, scale) for glyph in glyphs_in(text, text.boxes))
        return list(map(Placed, answers, boxes, [True, *text.after_space[1:].tolist()]))


def _parted(line: list[Placed]) -> list[Placed]:
    """What is left out parts its neighbours, so that it never joins two numbers."""
    before = [False, *(one.answer.is_left_out for one in line)]
    return [
        one._replace(after_space=True) if one.answer.is_left_out != was_left_out else one
        for one, was_left_out in zip(line, before, strict=False)
    ]


def _kept(line: list[Placed]) -> list[Placed]:
    return [one for one in _parted(line) if not one.answer.is_left_out]


def _left_out(line: list[Placed]) -> list[str]:
    words = np.cumsum([one.after_space for one in line]).tolist()
    runs = groupby(
        zip(words, line, strict=True), lambda pair: (pair[0], pair[1].answer.is_left_out)
    )
    return [
        "".join(one.answer.text for _, one in run) for (_, is_left_out), run in runs if is_left_out
    ]


def _readout(analysis: Analysis, rows: list[_Row]) -> Readout | None:
    phrases = [(phrase, index) for index, row in enumerate(rows) for phrase in row.phrases]
    if not phrases:
        return None
    return Readout(*max(phrases, key=lambda pair: prominence(pair[0])), analysis)
