"""Samples cut from a photographed sheet whose text is known."""

import logging
import os
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from charrec import features
from charrec.arrays import Singles
from charrec.data import Dataset
from charrec.data.dataset import as_labels
from charrec.data.images.pages import only_page
from charrec.document import drawing
from charrec.errors import DataError, listing
from charrec.ocr.analysis import Analysis
from charrec.ocr.decoding import Decoded
from charrec.ocr.glyphs import Glyph, glyphs_in
from charrec.ocr.taught.patches import with_all_ink
from charrec.reading import Box, PageImage, Reader

log = logging.getLogger("charrec")
# Two boxes are one character only if the gap is under this share of every gap between characters.
_CLEARLY_NEARER = 0.55
# In heights of a line: the gap between the parts of one patch of ink, and a sample's frame.
_TOUCHING, _FRAME = 0.15, 1.5


class SheetError(DataError):
    """The text and the sheet do not match. `picture` shows what was found."""

    def __init__(self, message: str, picture: Image.Image) -> None:
        super().__init__(message)
        self.picture = picture


def cut_sheet(source: Any, text: str) -> Dataset:
    """`text` is what every line holds or, parted by |, what each does.

    If the sheet does not match its characters, but does match its words, those are the labels.
    """
    characters = [_characters(line) for line in text.split("|")]
    if not all(characters):
        raise DataError("`text` has an empty line; write it as ABC, or as ABC|DEF")
    reader, page = Reader(), only_page(source, "a sheet must have one")
    analysis = reader.analyse(page)
    if analysis.turned and not set(text) <= {"|", *reader.model.characters}:
        # The reader cannot tell which way up another script is.
        with suppress(SheetError):
            return _cut(source, reader.analyse(page, may_turn=False), text, characters)
    if analysis.turned:
        log.info("Turned the sheet by %d degrees.", analysis.turned)
    return _cut(source, analysis, text, characters)


def _cut(source: Any, analysis: Analysis, text: str, characters: list[list[str]]) -> Dataset:
    is_file = isinstance(source, str | os.PathLike)
    page, rows = analysis.page, list(map(with_all_ink, analysis.rows))
    lines, texts = _matched(rows, characters)
    words = [line.replace(",", " ").split() for line in text.split("|")]
    if _count_faults(lines, texts) and all(len(line) > 1 for line in words):
        # No gap is closed for them, or two characters might pass for one symbol.
        by_word = [_cut_row(row, 0) for row in rows], _text_of_each(words, len(rows))
        if not _count_faults(*by_word):
            log.info("Took the words of `text` as the labels.")
            lines, texts = by_word
    cuts = [cut for line in lines for cut in line]
    if faults := _count_faults(lines, texts) or _shift_faults(lines, texts):
        raise SheetError(
            f"{source if is_file else 'the sheet'} does not match `text`: {listing(faults, 5)}",
            _picture(page, lines, texts),
        )
    names = [
        f"line {row} character {n}"
        for row, line in enumerate(texts, 1)
        for n in range(1, len(line) + 1)
    ]
    labels = as_labels(label for line in texts for label in line)
    return Dataset(
        [cut.framed(_FRAME) for cut in cuts],
        labels,
        tuple(names),
        sources=(Path(source),) if is_file else (),
    )


def _matched(
    rows: list[list[Decoded]], wanted: list[list[str]]
) -> tuple[list[list[Glyph]], list[list[str]]]:
    lines = [_cut_row(row, len(wanted[min(n, len(wanted) - 1)])) for n, row in enumerate(rows)]
    return lines, _text_of_each(wanted, len(rows))


def _characters(line: str) -> list[str]:
    """A combining accent or vowel sign goes with the letter before it."""
    found: list[str] = []
    for character in unicodedata.normalize("NFC", "".join(line.split())):
        if found and unicodedata.category(character).startswith("M"):
            found[-1] += character
        else:
            found.append(character)
    return found


def _text_of_each(wanted: list[list[str]], lines: int) -> list[list[str]]:
    return wanted * max(1, lines) if len(wanted) == 1 else wanted


def _cut_row(row: list[Decoded], count: int) -> list[Glyph]:
    """Closes gaps to leave `count` characters if those are clearly the narrowest; else only joins
    what touches."""
    glyphs = [glyph for text in row for glyph in glyphs_in(text, text.boxes)]
    boxes: Singles = np.array([glyph.box for glyph in glyphs], np.float32)
    longest, extra = max(row, key=len), len(glyphs) - count
    gaps = (boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2])).clip(0) / longest.line.height
    widths = np.append(np.sort(gaps), 1).clip(max=1)
    if extra <= 0:
        return glyphs
    is_clear = count and widths[extra] > max(_TOUCHING, widths[extra - 1] / _CLEARLY_NEARER)
    groups = np.split(
        boxes, np.flatnonzero(gaps > (widths[extra - 1] if is_clear else _TOUCHING)) + 1
    )
    joined = [(*group[:, :2].min(axis=0), *group[:, 2:].max(axis=0)) for group in groups]
    return glyphs_in(longest, np.array(joined, np.float32))


def _count_faults(lines: list[list[Glyph]], texts: list[list[str]]) -> list[str]:
    if len(lines) != len(texts):
        return [f"{len(lines)} lines were found, not {len(texts)}"]
    return [
        f"line {number} has {len(line)} characters, not {len(text)}"
        for number, (line, text) in enumerate(zip(lines, texts, strict=True), 1)
        if len(line) != len(text)
    ]


def _shift_faults(lines: list[list[Glyph]], texts: list[list[str]]) -> list[str]:
    """One character too many and one too few give the right count, but wrong labels."""
    if len(lines) < 3 or any(text != texts[0] for text in texts):
        return []
    rows = np.stack([features.extract([cut.framed(_FRAME) for cut in line]) for line in lines])
    labels, faults = np.array(texts[0]), []
    for number, own in enumerate(rows):
        usual = np.median(np.delete(rows, number, axis=0), axis=0)
        distances = np.linalg.norm(own[:, None] - usual, axis=2)
        nearest, places = distances.argmin(axis=1), np.arange(len(own))
        is_off = (labels[nearest] != labels) & (distances.min(axis=1) < 0.8 * distances.diagonal())
        shift = (nearest - places) * is_off
        for place in np.flatnonzero((abs(shift[1:]) == 1) & (shift[1:] == shift[:-1]))[:1]:
            faults.append(f"line {number + 1} looks shifted from character {place + 1} on")
    return faults


def _picture(page: PageImage, lines: list[list[Glyph]], texts: list[list[str]]) -> Image.Image:
    """Lines that match show their labels; the others, their numbers."""
    tags = []
    for row, line in enumerate(lines):
        matches = len(lines) == len(texts) and len(line) == len(texts[row])
        for index, cut in enumerate(line):
            box = Box.scaled(cut.box, page.scale)
            tags.append(
                (box, texts[row][index], drawing.SURE)
                if matches
                else (box, f"{row + 1}:{index + 1}", drawing.DOUBTFUL)
            )
    return drawing.tagged(page, tags)
