"""From a page to a Reading, through the finder, the recogniser and the decoder."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from charrec import _core
from charrec.errors import (
    LimitError,
)
from charrec.model import Model, ReaderModel, bundled_reader
from charrec.reading import choice
from charrec.reading.alphabet import Alphabet, Answer
from charrec.reading.decoder import Decoded, Decoder, classes_of
from charrec.reading.finder import Line, Region, find_lines, survey, turn_votes
from charrec.reading.glyphs import glyphs_in
from charrec.reading.pages import Page
from charrec.reading.recogniser import score_columns
from charrec.reading.results import Box, Character, Reading
from charrec.reading.review import reviewed
from charrec.reading.shades import shades
from charrec.reading.taught import TaughtReader

DOUBTFUL_BELOW = 0.9
# Trained towards smoothed targets and on few samples, a taught model is seldom as sure.
TAUGHT_DOUBTFUL_BELOW = 0.7
MAX_LINES = 20_000
_LINES_AT_ONCE = 128
# A page whose characters are worth this much on average is upright, unless the finder objects.
_READS_WELL = 0.72
# Quarter turns are tried if the finder gives them this share of the votes for upright.
_SIDEWAYS_VOTES = 0.2
# What a turned reading must gain, in characters, over the root of their number: chance gains less.
_TURN_COST = 0.45


class Analysis(NamedTuple):
    """What the stages made of a page, before any alphabet or taught model has its say."""

    page: Page
    """Upright."""
    turned: int
    regions: list[Region]
    rows: list[list[Decoded]]
    """The lines that are text, in reading order."""
    unread: list[Decoded]


class Reader:
    """Reads pages with one model and one alphabet."""

    def __init__(
        self, model: Model | ReaderModel | None = None, alphabet: str | None = None
    ) -> None:
        self.model = model if isinstance(model, ReaderModel) else bundled_reader()
        classes = classes_of(self.model)
        self._taught = TaughtReader(model, classes) if isinstance(model, Model) else None
        if isinstance(model, Model) and self._taught:
            self._alphabet = Alphabet(self._taught.classes, alphabet, model.labels)
            self._decode, self._doubtful_below = Decoder(self.model), TAUGHT_DOUBTFUL_BELOW
        else:
            self._alphabet = Alphabet(classes, alphabet)
            self._decode = Decoder(self.model, self._alphabet.priors)
            self._doubtful_below = DOUBTFUL_BELOW
        self._is_named = np.array([label.isalnum() for label in classes])

    def read(self, page: Page) -> Reading:
        return self.reading(self.analyse(page))

    def analyse(self, page: Page) -> Analysis:
        """The page is turned only if it reads well that way, and clearly better than as it is."""
        best = self._analyse_turned(page, 0)
        votes, (worth, count) = turn_votes(best.regions), self._worth(best)
        if worth > _READS_WELL * count and votes[0] >= votes.max():
            return best
        # The finder tells sideways text from level text, but hardly which way up either is.
        is_sideways = votes[1] + votes[3] > max(_SIDEWAYS_VOTES * votes[0], 1)
        needed = worth + _TURN_COST * math.sqrt(count + 1)
        for degrees in (180,) * bool(count) + (90, 270) * bool(is_sideways):
            rival = self._analyse_turned(page, degrees)
            worth, count = self._worth(rival)
            if worth > max(needed, _READS_WELL * count * 0.7):
                best, needed = rival, worth
        return best

    def reading(self, analysis: Analysis) -> Reading:
        characters: list[Character] = []
        left_out: list[str] = []
        for row in analysis.rows:
            number = characters[-1].line + 1 if characters else 0
            words = [word for text in row for word in self._words(text, analysis.page.scale)]
            left_out += [
                "".join(answer.text for answer, _ in word)
                for word in words
                if word[0][0].is_left_out
            ]
            kept = (word for word in words if not word[0][0].is_left_out)
            characters += (
                Character(
                    text, confidence, confidence < self._doubtful_below, box, number, group, others
                )
                for group, word in enumerate(kept)
                for (text, confidence, others, _), box in word
            )
        return Reading(tuple(characters), analysis.turned, tuple(left_out), len(analysis.unread))

    def _analyse_turned(self, page: Page, degrees: int) -> Analysis:
        page, regions, candidates = page.turned(degrees), [], []
        for pyramid in map(_core.Pyramid, shades(page.picture)):
            own = survey(self.model.finder, pyramid)
            regions += own
            candidates += self._read_lines(pyramid, find_lines(own))
        kept, unread = choice.choose(candidates)
        rows = [[kept[index] for index in row] for row in _core.rows(list(map(_span, kept)))]
        return Analysis(page, degrees, regions, rows, unread)

    def _read_lines(self, pyramid: _core.Pyramid, lines: list[Line]) -> list[Decoded]:
        if len(lines) > MAX_LINES:
            raise LimitError(
                f"the page has {len(lines):,} separate pieces of text, and the limit is "
                f"{MAX_LINES:,}; cut it into parts"
            )

        def read(lines: Sequence[Line]) -> list[Decoded]:
            return self._decode(
                pyramid, lines, score_columns(self.model.recogniser, pyramid, lines)
            )

        batches = (
            lines[start : start + _LINES_AT_ONCE] for start in range(0, len(lines), _LINES_AT_ONCE)
        )
        return [
            text for some in batches for text in reviewed(read(some), read, self._decode.classes)
        ]

    def _worth(self, analysis: Analysis) -> tuple[float, int]:
        """About the number of sure letters and digits; and the number of characters."""
        texts = [text for row in analysis.rows for text in row]
        worth = sum(
            float(((text.chances * self._is_named).max(axis=1) ** 2).sum()) for text in texts
        )
        return worth, sum(map(len, texts))

    def _words(self, text: Decoded, scale: float) -> list[list[tuple[Answer, Box]]]:
        """A run of characters that are left out is a word of its own, and so parts its neighbours."""
        if self._taught:
            text = self._taught(text, self._alphabet.priors)
        answers = self._alphabet.answers(text.chances, text.after_space)
        boxes = [Box.scaled(glyph.box, scale) for glyph in glyphs_in(text, text.boxes)]
        keys = zip(
            np.cumsum(text.after_space).tolist(), (one.is_left_out for one in answers), strict=True
        )
        words = groupby(zip(keys, answers, boxes, strict=True), lambda one: one[0])
        return [[(answer, box) for _, answer, box in word] for _, word in words]


def _span(text: Decoded) -> dict[str, object]:
    xs, ys = zip(*text.line.centre, strict=True)
    ends = (text.boxes[[0, -1], 0] + text.boxes[[0, -1], 2]) / 2
    left, right = zip(ends.tolist(), np.interp(ends, xs, ys).tolist(), strict=True)
    return {"left": left, "right": right, "height": text.line.height}
