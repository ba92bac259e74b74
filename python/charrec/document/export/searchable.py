"""A searchable PDF: the pages as they were, with invisible text where each word stands."""

import ctypes
import io
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import raw

from charrec.arrays import Floats
from charrec.data.images.pages import PDF_LOCK, PageFile, open_document
from charrec.data.images.pdf_frames import pixels_to_page
from charrec.document.export.pdf_font import InvisibleFont
from charrec.document.export.placing import PlacedWord, placed_lines, size_of
from charrec.document.page import Page
from charrec.document.table import Tables
from charrec.errors import DataError, naming, parsing
from charrec.outputs import PDF_MARK

# The height of the font's capitals, in sizes of the type.
_CAPITALS = 0.73
# A word takes the height of its line, unless it is this many times as high.
_LARGER = 1.5
# A page is no longer the one that was read if the ratio of its sides differs by this share.
_RESHAPED = 0.02
# Pages are compared with this many pixels along their longer side.
_COMPARED_SIDE = 800


class _Overlay(NamedTuple):
    """The text for one page."""

    source: Any
    file: str
    number: int
    size: tuple[int, int]
    turned: int
    lines: Sequence[Sequence[PlacedWord]]


class PdfExporter:
    """It keeps the words until the end, and then opens each page's source again."""

    def __init__(self) -> None:
        self._overlays: list[_Overlay] = []

    def add_page(self, page: Page) -> None:
        if page.source is None:
            raise DataError(f"the picture of {page.title} is not at hand; use charrec read --pdf")
        size, turned, lines = size_of(page), page.content.turned, placed_lines(page)
        self._overlays.append(_Overlay(page.source, page.file, page.number, size, turned, lines))

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None:
        for page in pages:
            self.add_page(page)

    def content(self) -> bytes:
        return _searchable(self._overlays)


def _searchable(overlays: Sequence[_Overlay]) -> bytes:
    characters = {c for one in overlays for line in one.lines for word in line for c in word.text}
    content = io.BytesIO()
    with PDF_LOCK, pypdfium2.PdfDocument.new() as document:
        for _, group in groupby(overlays, lambda one: id(one.source)):
            own = list(group)
            with naming(own[0].file), open_document(own[0].source) as original:
                _append(document, original, [one.number for one in own])
        with closing(InvisibleFont(document, characters)) as font:
            for index, overlay in enumerate(overlays):
                with naming(overlay.file), closing(document[index]) as page:
                    _write(page, overlay, font)
        document.save(content)
    # A comment here moves no object.
    body, keyword, end = content.getvalue().rpartition(b"startxref")
    return b"".join([body, PDF_MARK, keyword, end])


def _append(document: pypdfium2.PdfDocument, original: PageFile, numbers: list[int]) -> None:
    """Without the invisible text of an earlier OCR, where a page looks the same without it."""
    if max(numbers) >= len(original):
        raise DataError("it has changed since it was read; read it again")
    start = len(document)
    with parsing("a whole PDF", pypdfium2.PdfiumError):
        original.append_to(document, numbers)
        for index, number in enumerate(numbers, start):
            if not _strip_invisible_text(document, index):
                original.append_to(document, [number])
                document.del_page(index)
                raw.FPDF_MovePages(document, ctypes.c_int(len(document) - 1), 1, index)


def _strip_invisible_text(document: pypdfium2.PdfDocument, index: int) -> bool:
    """Returns whether the page looks as before. PDFium cannot write again all that it reads."""
    with closing(document[index]) as page:
        hidden = list(_invisible_objects(page))
        if not hidden:
            return True
        before = _drawn(page)
        for one in hidden:
            page.remove_obj(one)
            one.close()
        page.gen_content()
    with closing(document[index]) as page:
        return before == _drawn(page)


def _invisible_objects(page: pypdfium2.PdfPage) -> Iterator[pypdfium2.PdfObject]:
    """Text, and groups that hold nothing else."""
    for one in page.get_objects(max_depth=1):
        parts = page.get_objects(form=one) if one.type == raw.FPDF_PAGEOBJ_FORM else [one]
        modes = {
            raw.FPDFTextObj_GetTextRenderMode(part)
            for part in parts
            if part.type != raw.FPDF_PAGEOBJ_FORM
        }
        if modes == {raw.FPDF_TEXTRENDERMODE_INVISIBLE}:
            yield one


def _drawn(page: pypdfium2.PdfPage) -> bytes:
    return bytes(page.render(_COMPARED_SIDE / max(page.get_size())).to_pil().tobytes())


def _write(page: pypdfium2.PdfPage, overlay: _Overlay, font: InvisibleFont) -> None:
    if overlay.turned:
        page.set_rotation((page.get_rotation() - overlay.turned) % 360)
    (width, height), (across, down) = page.get_size(), overlay.size
    if not math.isclose(width / height, across / down, rel_tol=_RESHAPED + 2 / min(across, down)):
        raise DataError("it has changed since it was read; read it again")
    to_page = pixels_to_page(page, overlay.size)
    unit = math.hypot(*to_page[:2, 1])
    with closing(page.get_textpage()) as own_text:
        new = [
            (word, baseline, capitals)
            for line in overlay.lines
            for word, baseline, capitals in _set_on_line(line)
            if not _is_there(word, own_text, to_page)
        ]
    for word, baseline, capitals in new:
        size = capitals / _CAPITALS * unit
        stretch = max(1, word.box.right - word.box.left) / (size * (font.width(word.text) or 1))
        matrix = to_page @ [[stretch, 0, word.box.left], [0, -1 / unit, baseline], [0, 0, 1]]
        font.write(page, word.text + " ", size, matrix[:2].T.flat)
    page.gen_content()


def _set_on_line(line: Sequence[PlacedWord]) -> Iterator[tuple[PlacedWord, float, float]]:
    """Each word with its baseline and the height of its capitals. A sign takes its neighbour's."""
    levels = [(word.box, word.baseline) for word in line if word.baseline is not None]
    levels = levels or [(word.box, word.box.bottom) for word in line]
    usual = max(1, median(level - box.top for box, level in levels))
    for word in line:
        _, baseline = min(levels, key=lambda one: abs(one[0].left - word.box.left))
        own = baseline - word.box.top
        yield word, baseline, own if own > _LARGER * usual else usual


def _is_there(word: PlacedWord, own_text: pypdfium2.PdfTextPage, to_page: Floats) -> bool:
    """Whether the page has this very word in its place already."""
    corners = np.reshape(word.box, (2, 2)) @ to_page[:2, :2].T + to_page[:2, 2]
    text = own_text.get_text_bounded(*np.sort(corners, axis=0).ravel().tolist())
    # PDFium gives a hyphen at the end of a line as \x02.
    return word.text in "".join(text.replace("\x02", "-").split())
