"""From decoded lines to values and words, under an alphabet, a pattern or a taught model."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np

from charrec import _core
from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.text import Reading, Word
from charrec.model import Model, ReaderModel, bundled_reader
from charrec.ocr.alphabet import Alphabet
from charrec.ocr.analysis import Analyser, Analysis
from charrec.ocr.calibration import Calibrator, TaughtCalibrator
from charrec.ocr.decoding import BLANK, Candidates, Decoded, Decoder
from charrec.ocr.detection import TextLine
from charrec.ocr.glyphs import glyphs_in
from charrec.ocr.patterns import Pattern
from charrec.ocr.patterns.largest import Readout, as_one_number, prominence
from charrec.ocr.patterns.notation import Context
from charrec.ocr.rereading import augmented
from charrec.ocr.taught import TaughtReader
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.tokens import Phrase, Token, in_words, spaced, spelt, views_of
from charrec.ocr.values import MAYBE_CUT, Value

# Where a page has a sure match, those below this probability are other text that was bent to fit.
_FAR_FETCHED = 0.005
# The signs that a hair or a speck can be read as.
_PLAIN_STROKES = set("-_/\\|.,'`")


class _Lines(NamedTuple):
    """The lines of one row, and their tokens as they are read without a pattern."""

    texts: Sequence[Decoded]
    tokens: list[list[Token]]


class _Row(NamedTuple):
    phrases: list[Phrase]
    free: list[Token]
    """All its tokens as they are read without a pattern. Those in no phrase are left out."""


class Found(NamedTuple):
    """What is written where one value is expected."""

    values: list[Value]
    """Each match of the pattern or, without one, all the text as one."""
    left_out: list[str]


class Reader:
    """Reads pages with one model and one set of options."""

    def __init__(
        self,
        model: Model | ReaderModel | None = None,
        alphabet: str | None = None,
        pattern: str | None = None,
        largest: bool = False,
        pixels: bool = False,
    ) -> None:
        """With `pixels`, or with a taught model, a PDF's own text is not used."""
        self.model = model if isinstance(model, ReaderModel) else bundled_reader()
        self.pattern, self.keeps_largest = None if pattern is None else Pattern(pattern), largest
        self._taught = TaughtReader(model, self.model.classes) if isinstance(model, Model) else None
        self.calibrator: Calibrator
        if self._taught:
            self._alphabet = Alphabet(self._taught.classes, alphabet, self._taught.labels)
            self.analyse = Analyser(self.model, familiarity=self._taught.familiarity, pixels=True)
            self._decoder, self.calibrator = Decoder(self._taught.classes), TaughtCalibrator()
        else:
            self._alphabet = Alphabet(self.model.classes, alphabet)
            self.analyse = Analyser(self.model, self._alphabet.weights, pixels=pixels)
            self._decoder = self.analyse.decoder
            self.calibrator = Calibrator(self.model.calibration)
        self.classes = self._decoder.classes
        self.minus = self.classes.index("-") if "-" in self.classes else BLANK
        """The class of the minus sign, which a taught model may lack."""

    def read(self, page: PageImage) -> Reading:
        """Each row runs across the page. `layout.reading_order` tells columns apart."""
        return self.reading(self.analyse(page))

    def reading(self, analysis: Analysis) -> Reading:
        lines, left_out = self.values_by_line(analysis)
        words: list[Word] = []
        for number, values in enumerate(lines):
            start = len(words)
            if not self._taught and all(map(_may_be_fibre, values)):
                values = [value.if_intact(MAYBE_CUT) for value in values]
            for value in values:
                words += self.calibrator.words(value, number, len(words) - start)
        return Reading(
            tuple(words),
            analysis.turned,
            tuple(left_out),
            len(analysis.unread),
            self.pattern is not None,
            analysis.unread_boxes(),
        )

    def values_by_line(self, analysis: Analysis) -> tuple[list[list[Value]], list[str]]:
        """Each line's words or, under a pattern, its matches; and the texts that are left out."""
        free = [self._lines(row, analysis.page.scale) for row in analysis.rows]
        rows = self._rows(free)
        lines = [row.phrases for row in rows if row.phrases]
        if self.keeps_largest:
            rows, lines = self._largest(analysis, free, rows)
        if self.pattern is None:
            lines = [
                [one._replace(tokens=word) for one in line for word in in_words(one.tokens)]
                for line in lines
            ]
        values = iter(self._values([one for line in lines for one in line], self.pattern, False))
        left_out = [text for row in rows for text in _left_out(row.free)]
        return [[next(values) for _ in line] for line in lines], left_out

    def tokens(self, row: Sequence[Decoded], scale: float) -> list[Token]:
        """All of a row, in which what lies outside the alphabet stands in words of its own."""
        return _parted([one for line in self._lines(row, scale).tokens for one in line])

    def values(self, runs: Sequence[list[Token]]) -> list[Value]:
        """Each run of tokens as one value, such as those that lie in one cell."""
        return self._values([Phrase(run, range(len(run))) for run in runs], None, True)

    def find(
        self, rows: Sequence[Sequence[Decoded]], scale: float, pattern: Pattern | None
    ) -> Found:
        """In the lines of a place where one value is expected."""
        found = [self._row(self._lines(row, scale), pattern, True) for row in rows]
        phrases = [phrase for row in found for phrase in row.phrases]
        if phrases and pattern is None:
            tokens = [one for phrase in phrases for one in phrase.tokens]
            phrases = [Phrase(tokens, range(len(tokens)))]
        left_out = [text for row in found for text in _left_out(row.free)]
        return Found(self._values(phrases, pattern, True), left_out)

    def read_whole(
        self,
        pyramid: _core.Pyramid,
        lines: Sequence[TextLine],
        scale: float,
        pattern: Pattern | None = None,
        may_reread: bool = True,
    ) -> list[Value]:
        """Each line as one value, which may be empty. It runs from one side of a cell to the other.

        A character that is outside the alphabet is left out, and the value is then not intact.
        If it `may_reread`, an unsure line is also read at other heights.
        """
        expected = pattern.expected(is_one_value=True) if pattern and not self._taught else None
        read, decoder = (
            partial(self.analyse.read_once, pyramid, expected=expected),
            self.analyse.decoder,
        )
        texts = augmented(read(lines), read, decoder, expected) if may_reread else read(lines)
        candidates = decoder.pooled_candidates(
            [[view.columns for view in (text, *text.views)] for text in texts], expected
        )
        values = []
        for text, own in zip(texts, candidates, strict=True):
            tokens = self.tokens([text], scale) if len(text) else []
            kept = [one for one in tokens if not one.is_left_out]
            if not kept:
                value = Value("", (), own, text)
            elif self._taught or len(kept) < len(tokens):
                [value] = self._values([Phrase(kept, range(len(kept)))], pattern, True)
            else:
                value = Value.of(kept, own)
            values.append(value if len(kept) == len(tokens) else value.if_intact(MAYBE_CUT))
        return values

    def _values(
        self, phrases: Sequence[Phrase], pattern: Pattern | None, is_one_value: bool
    ) -> list[Value]:
        space = self._decoder.classes.index(" ")
        candidates = self._decoder.pooled_candidates(
            [views_of(phrase.tokens, space) for phrase in phrases],
            pattern.expected(is_one_value) if pattern else None,
        )
        return [
            Value.of(
                phrase.tokens,
                _as_given(phrase.tokens) or own,
                1 if is_one_value else _separation(phrase.tokens),
            ).if_intact(1 if phrase.is_whole else MAYBE_CUT)
            for phrase, own in zip(phrases, candidates, strict=True)
        ]

    def _largest(
        self, analysis: Analysis, free: list[_Lines], rows: list[_Row]
    ) -> tuple[list[_Row], list[list[Phrase]]]:
        """The rows, with any smaller digits of the reading; and the one line that is kept."""
        readout = _readout(analysis, rows)
        if readout and (texts := readout.row_with_smaller_digits(self.analyse)):
            free = list(free)
            free[readout.row_index] = self._lines(texts, analysis.page.scale)
            rows = self._rows(free)
            readout = _readout(analysis, rows)
        page = [one for row in rows for one in row.free]
        return rows, [[readout.phrase(page)]] if readout else []

    def _rows(self, free: list[_Lines]) -> list[_Row]:
        rows = [self._row(row, self.pattern, False) for row in free]
        probabilities = (phrase.probability for row in rows for phrase in row.phrases)
        if self.pattern and max(probabilities, default=0) >= THRESHOLDS.doubtful_below:
            return [self._row(row, self.pattern, False, _FAR_FETCHED) for row in free]
        return rows

    def _row(
        self, row: _Lines, pattern: Pattern | None, is_one_value: bool, least: float = 0
    ) -> _Row:
        """Matches below the `least` probability are left out."""
        texts, lines = row
        free = [one for line in lines for one in line]
        if pattern is None:
            ends = accumulate(map(len, lines))
            phrases = [
                Phrase(kept, range(end - len(line), end))
                for line, end in zip(lines, ends, strict=True)
                if (kept := [one for one in _parted(line) if not one.is_left_out])
            ]
            return _Row(phrases, free)
        stacked = np.vstack([text.probabilities * np.float32(text.presence) for text in texts])
        matches = pattern.matches(
            self._alphabet.classes, self._alphabet.within(stacked), free, is_one_value
        )
        matches = [one for one in matches if one.probability >= least]
        context = Context(free, matches, is_one_value or self.keeps_largest, self.minus)
        phrases = context.phrases(pattern.is_number)
        used = {place for phrase in phrases for place in phrase.places}
        marked = [one._replace(is_left_out=place not in used) for place, one in enumerate(free)]
        return _Row(phrases, marked)

    def _lines(self, texts: Sequence[Decoded], scale: float) -> _Lines:
        if self._taught:
            texts = self._taught(texts, self._alphabet.weights)
        if self.keeps_largest:
            texts = [as_one_number(text, self._alphabet.classes) for text in texts]
        tokens = []
        for text in texts:
            boxes = [Box.scaled(box, scale) for box in _tight_boxes(text)]
            tokens.append(self._alphabet.tokens(text, boxes))
        return _Lines(texts, tokens)


def _may_be_fibre(value: Value) -> bool:
    """With no other text in its row, nothing tells a sign of one stroke from a hair or a speck."""
    return not value.is_exact and set(value.text) <= _PLAIN_STROKES


def _as_given(tokens: Sequence[Token]) -> Candidates:
    """The only candidate for what a PDF gave as text."""
    return {spaced(tokens): 1.0} if all(one.is_exact for one in tokens) else {}


def _separation(tokens: Sequence[Token]) -> float:
    """The probability of the spaces that the recogniser saw before and after some tokens."""
    first, last = tokens[0], tokens[-1]
    ends = ((first.source, first.place), (last.source, last.place + 1))
    return float(
        np.prod(
            [text.space_probability[n] for text, n in ends if n < len(text) and text.after_space[n]]
        )
    )


def _tight_boxes(text: Decoded) -> list[Sequence[float]]:
    return list(text.boxes.tolist()) if text.exact else [g.box for g in glyphs_in(text, text.boxes)]


def _parted(line: list[Token]) -> list[Token]:
    """What is left out parts its neighbours, so that it never joins two numbers."""
    return line[:1] + [
        one._replace(after_space=True) if one.is_left_out != before.is_left_out else one
        for before, one in pairwise(line)
    ]


def _left_out(line: list[Token]) -> list[str]:
    return [
        spelt(run)
        for word in in_words(line)
        for is_left_out, run in groupby(word, lambda one: one.is_left_out)
        if is_left_out
    ]


def _readout(analysis: Analysis, rows: list[_Row]) -> Readout | None:
    phrases = [(phrase, index) for index, row in enumerate(rows) for phrase in row.phrases]
    if not phrases:
        return None
    return Readout(*max(phrases, key=lambda pair: prominence(pair[0])), analysis)
