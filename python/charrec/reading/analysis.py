"""From a page to its decoded lines in reading order, through the finder and the recogniser."""

import math
import string
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from charrec import _core
from charrec.arrays import Singles
from charrec.errors import LimitError
from charrec.model import ReaderModel
from charrec.model.reader import UNKNOWN
from charrec.reading import choice
from charrec.reading.crops import may_be_one_line, whole_line
from charrec.reading.decoder import Decoded, Decoder
from charrec.reading.finder import Line, Region, find_lines, survey, turn_votes
from charrec.reading.pages import Page
from charrec.reading.recogniser import score_columns
from charrec.reading.results import Box
from charrec.reading.review import reviewed
from charrec.reading.second_opinion import with_second_opinion
from charrec.reading.shades import shades
from charrec.reading.spacing import without_false_spaces
from charrec.reading.strays import StraySearch

MAX_LINES = 20_000
_LINES_AT_ONCE = 128
# These say nothing of which way up a page is.
_MARKS = string.punctuation + " " + UNKNOWN + "°±×÷"
# Nor do these, and any lattice or row of holes gives them; so they count neither for nor against.
_ROUND = ["0", "O", "o"]
# A page whose characters are worth this much on average is upright, unless the finder objects.
_READS_WELL = 0.72
# Quarter turns are tried if the finder gives them this share of the votes for upright.
_SIDEWAYS_VOTES = 0.2
# What a turned reading must gain, in characters, over the root of their number: chance gains less.
_TURN_COST = 0.45


Judge = Callable[[Decoded], float]
"""How much of a line another model knows, in characters. The reader cannot tell which way up
another script is."""


class Analysis(NamedTuple):
    """What the stages made of a page, before any alphabet, pattern or taught model has its say."""

    page: Page
    """Upright."""
    turned: int
    pyramid: _core.Pyramid
    """Of the page's brightness."""
    regions: list[Region]
    rows: list[list[Decoded]]
    """The lines that are text, in reading order."""
    unread: list[Decoded]

    def unread_boxes(self) -> tuple[Box, ...]:
        """From the top of the page down."""
        limits = 2 * self.page.picture.size
        sides = (text.line.bounds().clip(0, limits).tolist() for text in self.unread)
        boxes = (Box.scaled(one, self.page.scale) for one in sides)
        return tuple(sorted(boxes, key=lambda box: (box.top, box.left)))


class _Glance(NamedTuple):
    """A page in one turn, with each line read once."""

    page: Page
    turned: int
    regions: list[Region]
    shades: list[tuple[_core.Pyramid, list[Decoded]]]


class Analyser:
    def __init__(
        self, model: ReaderModel, priors: Singles | None = None, judge: Judge | None = None
    ) -> None:
        self._judge = judge
        self._model, self._decode = model, Decoder(model, priors)
        self._is_named = np.array([label not in _MARKS for label in self._decode.classes])
        self._is_round = np.isin(self._decode.classes, _ROUND)
        self._is_digit = np.char.isdecimal(self._decode.classes)

    def __call__(self, page: Page, may_turn: bool = True) -> Analysis:
        glance = self._upright(page) if may_turn else self._glance(page, 0)
        candidates = [
            text for pyramid, texts in glance.shades for text in self._reviewed(pyramid, texts)
        ]
        kept, unread = choice.choose(candidates)
        for pyramid, _ in glance.shades:
            read = partial(self._read_and_review, pyramid)
            search = StraySearch(self._model.finder, pyramid, read, self._is_named)
            kept, unread = search(kept, unread)
            glance.regions.extend(search.regions)
        kept = self._settled(kept)
        rows = [[kept[index] for index in row] for row in _core.rows(list(map(_span, kept)))]
        return Analysis(
            glance.page, glance.turned, glance.shades[0][0], glance.regions, rows, unread
        )

    def read_at(self, pyramid: _core.Pyramid, lines: Sequence[Line]) -> list[Decoded]:
        """Lines whose place is known without the finder, as in the cell of a table."""
        return self._settled(self._read_and_review(pyramid, lines))

    def spelt(self, texts: Sequence[Decoded]) -> str:
        """The likeliest characters, without spaces."""
        return "".join(
            self._decode.classes[n] for text in texts for n in text.chances.argmax(axis=1)
        )

    def _upright(self, page: Page) -> _Glance:
        """The page is turned only if it reads well that way, and clearly better than as it is."""
        best = as_given = self._glance(page, 0)
        votes, (worth, count) = turn_votes(best.regions), self._worth(best)
        if worth > _READS_WELL * count and votes[0] >= votes.max():
            return best
        # The finder tells sideways text from level text, but hardly which way up either is.
        is_sideways = votes[1] + votes[3] > max(_SIDEWAYS_VOTES * votes[0], 1)
        needed = worth + _TURN_COST * math.sqrt(count + 1)
        for degrees in (180,) * bool(count) + (90, 270) * bool(is_sideways):
            rival = self._glance(page, degrees)
            worth, count = self._worth(rival)
            if worth > max(needed, 0.7 * _READS_WELL * count):
                best, needed = rival, worth
        if best is as_given or not (judge := self._judge):
            return best
        return max(
            (as_given, best),
            key=lambda one: sum(judge(text) for _, own in one.shades for text in own if len(text)),
        )

    def _glance(self, page: Page, degrees: int) -> _Glance:
        glance = _Glance(page.turned(degrees), degrees, [], [])
        for pyramid in map(_core.Pyramid, shades(glance.page.picture)):
            regions = survey(self._model.finder, pyramid)
            lines = find_lines(regions)
            if len(lines) > MAX_LINES:
                raise LimitError(
                    f"the page has {len(lines):,} separate pieces of text, and the limit is "
                    f"{MAX_LINES:,}; cut it into parts"
                )
            if not (glance.shades or any(line.strength > 0 for line in lines)) and may_be_one_line(
                pyramid
            ):
                lines.append(whole_line(pyramid))
            glance.regions.extend(regions)
            glance.shades.append((pyramid, self._read(pyramid, lines)))
        return glance

    def _read(self, pyramid: _core.Pyramid, lines: Sequence[Line]) -> list[Decoded]:
        texts = []
        for start in range(0, len(lines), _LINES_AT_ONCE):
            some = lines[start : start + _LINES_AT_ONCE]
            texts += self._decode(
                pyramid, some, score_columns(self._model.recogniser, pyramid, some)
            )
        return texts

    def _reviewed(self, pyramid: _core.Pyramid, texts: list[Decoded]) -> list[Decoded]:
        # The holes in another script would pass for light noughts.
        may_flip = self._judge is None
        texts = reviewed(texts, partial(self._read, pyramid), self._decode.classes, may_flip)
        return [without_false_spaces(text, self._is_digit) for text in texts]

    def _read_and_review(self, pyramid: _core.Pyramid, lines: Sequence[Line]) -> list[Decoded]:
        return self._reviewed(pyramid, self._read(pyramid, lines))

    def _settled(self, texts: list[Decoded]) -> list[Decoded]:
        # A taught model reads every character again anyway.
        return texts if self._judge else with_second_opinion(texts, self._decode.classes)

    def _worth(self, glance: _Glance) -> tuple[float, int]:
        """About the number of sure letters and digits; and the number of characters."""
        chances = [
            text.chances[~self._is_round[text.chances.argmax(axis=1)]]
            for _, own in glance.shades
            for text in own
            if len(text) and choice.log_odds(text) > 0
        ]
        worth = sum(float(((one * self._is_named).max(axis=1) ** 2).sum()) for one in chances)
        return worth, sum(map(len, chances))


def _span(text: Decoded) -> dict[str, object]:
    xs, ys = zip(*text.line.centre, strict=True)
    ends = (text.boxes[[0, -1], 0] + text.boxes[[0, -1], 2]) / 2
    left, right = zip(ends.tolist(), np.interp(ends, xs, ys).tolist(), strict=True)
    return {"left": left, "right": right, "height": text.line.height}
