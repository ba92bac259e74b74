"""Which stretches of a page, from top to bottom, hold a table, and not a title or prose.

The page is cut into slices at the top and the bottom of each line of text and at each rule. The
judge sees the rules that run through a slice, and how the nearest lines fit their neighbours.
"""

import numpy as np

from charrec.arrays import Flags, Floats, Indices, Rows, Singles
from charrec.layout.tables.geometry.glyphs import (
    DIGIT,
    LETTER,
    LOG_HEIGHT,
    STARTS_PHRASE,
    STARTS_WORD,
)
from charrec.layout.tables.geometry.judges import FAR, squashed, table_of
from charrec.layout.tables.geometry.proposals import gaps
from charrec.layout.tables.geometry.rules import RESOLUTION
from charrec.layout.tables.geometry.sheet import Sheet

OUTSIDE, INSIDE = range(2)
"""The classes of a slice."""
# Bins to a height of the text, along a line.
_BINS = 4
# A line is compared with its neighbour, and with so many lines on that side.
_CONTEXT = 5
# Only a slice with a lower probability parts two tables, since to cut one in two is far worse.
_BREAK_BELOW = 0.15


class Slices:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, glyphs = sheet, sheet.glyphs
        lines = np.searchsorted(gaps(glyphs, 1), glyphs.middles[:, 1])
        self._lines = np.unique(lines, return_inverse=True)[1]
        self._counts = np.bincount(self._lines)
        self._levels = self._by_line(glyphs.middles[:, 1])
        halves, between = self._by_line(glyphs.sizes[:, 1]) / 2, np.diff(self._levels) / 2
        tops = self._levels - np.minimum(halves, np.append(np.inf, between))
        bottoms = self._levels + np.minimum(halves, np.append(between, np.inf))
        top, bottom = sheet.window[:, 1]
        rules = sheet.rulings[1].peaks(*sheet.window[:, 0])
        is_clear = np.searchsorted(tops, rules) == np.searchsorted(bottoms, rules)
        self._rules = rules[is_clear & (rules > top) & (rules < bottom)]
        self.edges: Floats = np.unique(np.concatenate([tops, bottoms, self._rules]).round(2))
        self.middles: Floats = (self.edges[:-1] + self.edges[1:]) / 2
        self._above = np.searchsorted(tops, self.middles) - 1
        self._below = np.searchsorted(bottoms, self.middles)

    def runs(self, probabilities: Floats) -> list[tuple[float, float]]:
        """The top and the bottom of each run of slices that are inside, if it has text."""
        likely = np.flatnonzero(probabilities > 1 / 2)
        breaks = (probabilities < _BREAK_BELOW).cumsum()[likely]
        runs = np.split(likely, np.flatnonzero(np.diff(breaks)) + 1) if len(likely) else []
        ends = [(self.edges[run[0]], self.edges[run[-1] + 1]) for run in runs]
        return [(top, bottom) for top, bottom in ends if self._sheet.contains(1, top, bottom).any()]

    def features(self) -> Floats:
        # The index before the first line and the one after the last both find the padding.
        lines = np.pad(self._line_features(), [(0, 1), (0, 0)])
        top, bottom = self._sheet.window[:, 1]
        levels = np.append(self._levels, [bottom, top])
        above, below = levels[self._above], levels[self._below]
        return table_of(
            [
                self._above == self._below,
                squashed(np.diff(self.edges)),
                squashed(self.middles - above),
                squashed(below - self.middles),
                lines[self._above],
                lines[self._below],
                *self._vertical_rules(above, below),
                *self._horizontal_rules(above, below),
            ],
            len(self.middles),
        )

    def _by_line(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._lines, values) / self._counts)

    def _bins(self, places: Floats) -> Indices:
        return (places * _BINS).clip(0, self._width() - 1).astype(np.intp)

    def _width(self) -> int:
        return len(self._sheet.rulings[0].crests) * _BINS // RESOLUTION

    def _raster(self, trait: int) -> tuple[Flags, Flags, Flags]:
        """By line and bin: where its words or phrases start, end, and lie."""
        first, last = self._sheet.glyphs.runs(trait)
        left, right = self._sheet.glyphs.stretches(0)
        starts, ends = np.zeros((2, len(self._counts), self._width()), int)
        np.add.at(starts, (self._lines[first], self._bins(left[first])), 1)
        np.add.at(ends, (self._lines[first], self._bins(right[last])), 1)
        return starts > 0, ends > 0, (starts - ends).cumsum(axis=1) > 0

    def _crests(self, levels: Floats) -> Floats:
        """By level and bin, the depth of a vertical rule."""
        ruling, (left, right) = self._sheet.rulings[0], self._sheet.window[:, 0]
        segments = ruling.segments(levels - 1 / 4).clip(0, ruling.crests.shape[1] - 1)
        crests = ruling.crests.take(segments, 1).reshape(self._width(), -1, len(levels)).max(1).T
        places = np.arange(self._width()) / _BINS
        return np.where((places >= left - 1 / 2) & (places <= right), crests, 0).astype(float)

    def _line_features(self) -> Floats:
        starts, ends, words = self._raster(STARTS_WORD)
        phrase_starts, phrase_ends, phrases = self._raster(STARTS_PHRASE)
        span = (phrases.cumsum(axis=1) > 0) & (phrases[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
        holes, spaces, rules = span & ~phrases, span & ~words, self._crests(self._levels) > 0
        steps = np.diff(self._levels, prepend=-np.inf, append=np.inf).clip(0, FAR)
        counts = (starts, phrase_starts, span / _BINS, holes / _BINS, rules)
        own = np.column_stack(
            [
                *map(self._by_line, self._sheet.glyphs.traits.T),
                *(squashed(one.sum(axis=1)) for one in counts),
                squashed(steps[:-1]),
                squashed(steps[1:]),
                _share(words, rules) * _BINS,
            ]
        )
        shown = np.column_stack([own[:, [DIGIT, LETTER]], own[:, LOG_HEIGHT:]])
        pairs = [
            (phrases, holes),
            (holes, phrases),
            (holes, holes),
            (phrases, phrases),
            (spaces, spaces),
            (span, span),
            (starts, _widened(starts)),
            (ends, _widened(ends)),
            (phrase_starts, _widened(phrase_starts)),
            (phrase_ends, _widened(phrase_ends)),
        ]
        features = [own, span.sum(axis=1) / max(span.sum(axis=1).max(), 1)]
        for count in (-_CONTEXT, -1, 1, _CONTEXT):
            beside = _neighbours(len(own), count)
            features += [_share(mine, beside @ theirs) for mine, theirs in pairs]
            features += [_share(beside @ phrases, phrases), beside @ shown]
            features += [_share(beside @ rules, part) for part in (phrases, holes)]
        return table_of(features, len(own))

    def _vertical_rules(self, above: Floats, below: Floats) -> list[Floats]:
        here = self._crests(self.middles)
        is_here = here > 0
        features = [squashed(is_here.sum(axis=1)), np.sqrt(here.max(axis=1))]
        features.append(here.max(axis=1) / max(here.max(), 1e-9))
        for levels in (above, below, *(self.middles + n for n in (-_CONTEXT, -1, 1, _CONTEXT))):
            there = self._crests(levels)
            features += [
                squashed((there > 0).sum(axis=1)),
                _share(here, _widened(there > 0)),
                _share(there, _widened(is_here)),
            ]
        return features

    def _horizontal_rules(self, above: Floats, below: Floats) -> list[Floats]:
        (left, top), (right, bottom) = self._sheet.window
        cover, depth, _ = self._sheet.rulings[1].means(self._rules, np.array([left, right]))
        lengths = cover * (right - left)
        own = np.column_stack(
            [cover, squashed(lengths), np.sqrt(depth), lengths / lengths.max(initial=1)]
        )
        own, places = np.pad(own, [(2, 2), (0, 0)]), np.r_[top, top, self._rules, bottom, bottom]
        after = np.searchsorted(self._rules, self.middles) + 2
        features = [places[after - 1] > above, places[after] < below]
        for index in (after - 2, after - 1, after, after + 1):
            features += [own[index], squashed(np.abs(places[index] - self.middles))]
        return features


def _share(weights: Flags | Rows, values: Flags | Rows) -> Floats:
    """The weighted mean of each row, or 0."""
    return np.asarray((weights * values).sum(axis=1) / weights.sum(axis=1).clip(1e-9))


def _widened(bins: Flags) -> Flags:
    return bins | np.roll(bins, 1, axis=1) | np.roll(bins, -1, axis=1)


def _neighbours(lines: int, count: int) -> Singles:
    """The matrix that averages so many lines after each, or before it if the count is negative."""
    steps = (np.arange(lines) - np.arange(lines)[:, None]) * np.sign(count)
    is_near = (steps > 0) & (steps <= abs(count))
    return np.asarray(is_near / is_near.sum(axis=1, keepdims=True).clip(1), np.float32)
