"""Puts columns of prose one after the other. The rows of a table or a receipt stay whole.

A gutter is a strip of paper that runs down through many rows, with prose on both sides. The page is
cut there into what lies above, left, right and below, and each part is treated in the same way.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats
from charrec.data.images.pages import PageImage
from charrec.document.text import Reading
from charrec.layout.direction import in_writing_direction
from charrec.ocr.analysis import Analysis, in_rows
from charrec.ocr.decoding import Decoded
from charrec.ocr.reader import Reader

Row = list[Decoded]

# Lengths are in heights of the text. A gutter is sought in steps of this width.
_STEP = 0.25
# It has text on each side in at least this many rows.
_MIN_ROWS = 5
# It is at least this many times as wide as the usual space, unlike a chance river of spaces.
_MIN_GUTTER = 1.5
# A line of prose has at least this many words.
_MIN_WORDS = 3
# At least this share of its characters are letters.
_MIN_LETTERS = 0.75
# A wider gap parts two columns, and does not occur within one.
_WIDEST_SPACE = 2.5
# A line is full if it is this share of its column's width. Most lines of prose are.
_FULL = 0.75
# A header or a footer lies further from the columns than this many of their line pitches.
_APART = 1.8


class _Characters(NamedTuple):
    """Those of one row, from left to right, on a page that is set straight."""

    lefts: Floats
    rights: Floats
    level: float
    after_space: Flags
    is_letter: Flags


class _Gutter(NamedTuple):
    x: float
    rows: range


def read_text(reader: Reader, page: PageImage) -> Reading:
    return text_in(reader, reader.analyse(page))


def text_in(reader: Reader, analysis: Analysis) -> Reading:
    """The running text of a page."""
    return in_writing_direction(reader.reading(in_reading_order(analysis, reader.model.classes)))


def in_reading_order(analysis: Analysis, classes: Sequence[str]) -> Analysis:
    texts = [text for row in analysis.rows for text in row]
    if len(analysis.rows) < _MIN_ROWS:
        return analysis
    lengths = list(map(len, texts))
    runs = np.array([np.subtract(text.line.centre[-1], text.line.centre[0]) for text in texts])
    slope = float(np.median(np.repeat(runs[:, 1] / runs[:, 0], lengths)))
    height = float(np.median(np.repeat([text.line.height for text in texts], lengths)))
    page = _Page(slope, height, np.char.isalpha(classes))
    return analysis._replace(rows=page.ordered(analysis.rows))


class _Page(NamedTuple):
    slope: float
    height: float
    is_letter: Flags
    """For each class."""

    def ordered(self, rows: list[Row]) -> list[Row]:
        characters = list(map(self._characters, rows))
        gutter = next((one for one in _strips(characters) if _parts_prose(characters, one)), None)
        if gutter is None:
            return rows
        start, stop = gutter.rows.start, gutter.rows.stop
        texts = [text for row in rows[start:stop] for text in row]
        left, right = (
            in_rows([part for text in texts if len(part := self._side(text, gutter.x, is_right))])
            for is_right in (False, True)
        )
        parts = (rows[:start], left, right, rows[stop:])
        return [row for part in parts for row in self.ordered(part)]

    def _sides(self, text: Decoded) -> Floats:
        """The left and right of each character, in heights."""
        middles = text.boxes[:, 1::2].mean(axis=1, keepdims=True)
        return np.asarray((text.boxes[:, ::2] + self.slope * middles) / self.height, float)

    def _side(self, text: Decoded, x: float, is_right: bool) -> Decoded:
        return text.take(np.flatnonzero((self._sides(text).mean(axis=1) > x) == is_right))

    def _characters(self, row: Row) -> _Characters:
        lefts, rights = np.vstack(list(map(self._sides, row))).T
        x, y = np.vstack([text.boxes[:, :2] + text.boxes[:, 2:] for text in row]).T / 2
        return _Characters(
            lefts,
            rights,
            float(np.median(y - self.slope * x)) / self.height,
            np.concatenate([np.append(True, text.after_space[1:]) for text in row]),
            np.concatenate(list(map(self._letters, row))),
        )

    def _letters(self, text: Decoded) -> Flags:
        return np.char.isalpha(text.exact) if text.exact else self.is_letter[text.labels]


def _strips(rows: Sequence[_Characters]) -> Iterator[_Gutter]:
    """The strips of paper with text on both sides, the longest first."""
    if sum(row.is_letter.sum() >= 2 * _MIN_WORDS for row in rows) < _MIN_ROWS:
        return
    first, last = min(row.lefts.min() for row in rows), max(row.rights.max() for row in rows)
    xs = np.arange(first, last, _STEP)
    # For each row and place, the characters that start before it and those that end after it.
    before = np.array([np.searchsorted(np.sort(row.lefts), xs + _STEP) for row in rows])
    ended = np.array([np.searchsorted(np.sort(row.rights), xs - _STEP) for row in rows])
    counts = np.array([[len(row.lefts)] for row in rows])
    is_free = np.pad(before == ended, [(1, 1), (0, 0)])
    places, edges = np.nonzero(np.diff(is_free, axis=0).T)
    places, starts, stops = places[::2], edges[::2], edges[1::2]
    beside = [
        np.pad(side.cumsum(axis=0), [(1, 0), (0, 0)]) for side in (before > 0, ended < counts)
    ]
    lengths = np.minimum(*(side[stops, places] - side[starts, places] for side in beside))
    seen = set()
    for index in np.argsort(-lengths, kind="stable")[: (lengths >= _MIN_ROWS).sum()].tolist():
        own = range(starts[index], stops[index])
        # Neighbouring places that part the rows alike are one strip.
        if (key := (own, before[own, places[index]].tobytes())) not in seen:
            seen.add(key)
            yield _Gutter(float(xs[places[index]]), _without_header_and_footer(rows, own))


def _without_header_and_footer(rows: Sequence[_Characters], own: range) -> range:
    levels = np.array([rows[index].level for index in own])
    # Where the lines of two columns alternate, the pitch is the step to the next row but one.
    pitch = np.median(np.diff(levels[::2])) / 2
    is_apart = np.diff(levels) > max(_APART * pitch, _APART + 1)
    start = own.start + 1 if is_apart[0] else own.start
    return range(start, own.stop - 1 if is_apart[-1] else own.stop)


def _parts_prose(rows: Sequence[_Characters], gutter: _Gutter) -> bool:
    sides: tuple[list[_Characters], list[_Characters]] = ([], [])
    widths, spaces = [], []
    for row in (rows[index] for index in gutter.rows):
        cut = int((row.lefts + row.rights < 2 * gutter.x).sum())
        gaps = np.append(np.inf, row.lefts[1:] - row.rights[:-1])
        breaks = np.flatnonzero(gaps > _WIDEST_SPACE)
        if cut > 0:
            sides[0].append(_part(row, slice(breaks[breaks < cut].max(), cut)))
        if cut < len(gaps):
            sides[1].append(_part(row, slice(cut, breaks[breaks > cut].min(initial=len(gaps)))))
        widths.append(gaps[cut] if cut < len(gaps) else np.inf)
        spaces += gaps[row.after_space & (gaps < _WIDEST_SPACE)].tolist()
    is_wide = bool(spaces) and np.median(widths) > _MIN_GUTTER * np.median(spaces)
    return bool(is_wide and all(map(_is_prose, sides)))


def _part(row: _Characters, own: slice) -> _Characters:
    return _Characters(
        row.lefts[own], row.rights[own], row.level, row.after_space[own], row.is_letter[own]
    )


def _is_prose(lines: Sequence[_Characters]) -> bool:
    """Whether most are full lines of words. The cells of a table differ far more in length."""
    widths = np.array([line.rights[-1] - line.lefts[0] for line in lines])
    is_prose = [
        line.after_space.sum() >= _MIN_WORDS and line.is_letter.mean() >= _MIN_LETTERS
        for line in lines
    ]
    is_full = widths >= _FULL * np.quantile(widths, 0.75) if len(lines) else widths > 0
    return int((is_full & is_prose).sum()) >= max(_MIN_ROWS - 1, 0.6 * len(lines))
