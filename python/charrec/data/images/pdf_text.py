"""Finds the words of a PDF's page that can be seen.

The page is drawn again without its text, and once more with nothing else. A character is visible
if its ink changes the page. Text that lies under a scan or a black bar does not, nor does white on
white.
"""

import ctypes
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from PIL import Image, ImageChops
from pypdfium2 import raw

from charrec.arrays import Floats, Grey
from charrec.data.images.drawn_dashes import with_drawn_dashes
from charrec.data.images.pdf_frames import pixels_to_page
from charrec.data.images.text_layer import TextLayer, TypesetWord

# The other modes draw nothing, or also clip what follows.
_INKED_MODES = (
    raw.FPDF_TEXTRENDERMODE_FILL,
    raw.FPDF_TEXTRENDERMODE_STROKE,
    raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
)
# In degrees: text that slopes more, as a watermark does, is left in the pixels.
_MAX_SLOPE = 0.5
# Ink shows where it changes the page by this share of the step from black to white.
_MIN_CONTRAST = 1 / 8
# A character is visible if this share of its ink shows. A rule may hide the rest.
_MIN_SHOWN = 0.8
# Its ink fills at least this share of its box. Less is the blur of a neighbour.
_MIN_FILL = 0.04
# The usual height of capitals, in sizes of their type.
_CAPITALS = 0.7
# In sizes of the type: a longer step, across or down, ends a word even without a space.
_MAX_STEP = 0.7
# The categories of code points that name no character: controls, private use and the like.
_NO_CHARACTER = ("Cc", "Cs", "Co", "Cn")
# TeX draws an accent as a character of its own. Each stands for a combining mark.
_ACCENTS = dict(
    zip(
        "`\u00b4\u02c6\u02dc\u00af\u02d8\u02d9\u00a8\u02da\u02dd\u02c7\u00b8\u02db",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


class _Run(NamedTuple):
    """A text object."""

    handle: Any
    font: int
    size: float
    """In the page's units."""
    turn: int | None
    """The quarter turn that sets it upright, in degrees anticlockwise, if there is one."""


class _Character(NamedTuple):
    """In the page's units at first, and then in pixels."""

    text: str
    run: _Run
    box: Sequence[float]
    baseline: Sequence[float]
    """Its origin."""
    after_space: bool


def text_layer(page: pypdfium2.PdfPage, picture: Image.Image, scale: float) -> TextLayer | None:
    """`picture` is the page as it was drawn at `scale`. The loaded page is spoilt for drawing."""
    characters = list(_characters(page))
    turns = Counter(one.run.turn for one in characters if one.run.turn is not None)
    if not turns:
        return None
    [(turned, _)] = turns.most_common(1)
    characters = [one for one in characters if one.run.turn == turned]
    runs = {_address(one.run.handle) for one in characters}
    picture, background, ink = (
        one.rotate(turned, expand=True) for one in (picture, *_drawn_apart(page, runs, scale))
    )
    to_pixels = np.linalg.inv(pixels_to_page(page, picture.size, turned)).astype(float)
    bare = background.convert("L")
    change = ImageChops.difference(picture.convert("L"), bare)
    placed = _in_pixels(characters, to_pixels)
    visible = _visible_words(placed, np.asarray(ink), np.asarray(change), scale)
    words = with_drawn_dashes(visible, np.asarray(bare))
    return TextLayer(words, background, turned) if words else None


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _characters(page: pypdfium2.PdfPage) -> Iterator[_Character]:
    """Those that are drawn with ink, in the order of the file."""
    text_page, runs = page.get_textpage(), dict[int, _Run | None]()
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    after_space = True
    for index in range(text_page.count_chars()):
        # PDFium gives a hyphen at the end of a line a code of its own.
        is_hyphen = raw.FPDFText_IsHyphen(text_page, index) == 1
        text = "-" if is_hyphen else chr(min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
        handle = raw.FPDFText_GetTextObject(text_page, index)
        if (key := _address(handle)) not in runs and not text.isspace():
            runs[key] = _run(text_page, index, handle, page.get_rotation())
        if text.isspace() or not (run := runs[key]):
            after_space = True
            continue
        raw.FPDFText_GetCharBox(text_page, index, left, right, bottom, top)
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        box = left.value, bottom.value, right.value, top.value
        # A soft hyphen that is drawn is a hyphen.
        yield _Character(text.replace("\xad", "-"), run, box, (x.value, y.value), after_space)
        after_space = False
    text_page.close()


def _run(text_page: pypdfium2.PdfTextPage, index: int, handle: Any, rotation: int) -> _Run | None:
    if raw.FPDFTextObj_GetTextRenderMode(handle) not in _INKED_MODES:
        return None
    matrix, size = raw.FS_MATRIX(), raw.FPDFText_GetFontSize(text_page, index)
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    angle = rotation - math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    is_level = abs(math.remainder(angle, 90)) < _MAX_SLOPE
    return _Run(
        handle,
        _address(raw.FPDFTextObj_GetFont(handle)),
        abs(size) * math.hypot(matrix.c, matrix.d),
        round(angle / 90) % 4 * 90 if is_level else None,
    )


def _drawn_apart(
    page: pypdfium2.PdfPage, runs: set[int], scale: float
) -> tuple[Image.Image, Image.Image]:
    """The page without some text objects, and the opacity of those alone."""
    objects = [one for one in page.get_objects() if one.type != raw.FPDF_PAGEOBJ_FORM]
    for one in objects:
        raw.FPDFPageObj_SetIsActive(one, _address(one.raw) not in runs)
    background = page.render(scale).to_pil().convert("RGB")
    for one in objects:
        raw.FPDFPageObj_SetIsActive(one, _address(one.raw) in runs)
    alone = page.render(scale, may_draw_forms=False, draw_annots=False, fill_color=(0, 0, 0, 0))
    return background, alone.to_pil().getchannel("A")


def _in_pixels(characters: Sequence[_Character], to_pixels: Floats) -> list[_Character]:
    points = np.array([(*one.box, *one.baseline) for one in characters]).reshape(-1, 3, 2)
    moved = np.nan_to_num(points @ to_pixels[:2, :2].T + to_pixels[:2, 2])
    boxes = np.sort(moved[:, :2], axis=1).reshape(-1, 4)
    return [
        one._replace(box=box, baseline=origin)
        for one, box, origin in zip(characters, boxes.tolist(), moved[:, 2].tolist(), strict=True)
    ]


def _visible_words(
    characters: Sequence[_Character], ink: Grey, change: Grey, scale: float
) -> list[TypesetWord]:
    """A word that is partly hidden, or printed over another, is left in the pixels."""
    layers = np.zeros_like(ink)
    # The letters of a ligature share one box.
    for _, box in {(id(one.run), tuple(one.box)) for one in characters}:
        layers[_middle(box)] += 1

    def is_visible(one: _Character) -> bool:
        return layers[_middle(one.box)].max(initial=0) < 2 and _shows(one.box, ink, change)

    heights, words = _heights(characters, scale), []
    for position, drawn in enumerate(_words(characters, scale)):
        word = _composed(drawn)
        if all(map(is_visible, drawn)) and all(_is_character(one.text) for one in word):
            largest = max(word, key=lambda one: one.run.size)
            words.append(
                TypesetWord(
                    "".join(one.text for one in word),
                    np.array([one.box for one in word]),
                    [one.run.font for one in word],
                    largest.baseline[1],
                    heights[largest.run.font, largest.run.size],
                    position,
                )
            )
    return words


def _is_character(text: str) -> bool:
    return text != "\ufffd" and unicodedata.category(text) not in _NO_CHARACTER


def _middle(box: Sequence[float]) -> tuple[slice, slice]:
    """The rows and columns of the middle third of a box."""
    left, top, right, bottom = (max(0, round(2 * box[n] + box[n - 2]) // 3) for n in range(4))
    return slice(top, bottom), slice(left, right)


def _shows(box: Sequence[float], ink: Grey, change: Grey) -> bool:
    left, top = (max(0, math.floor(side)) for side in box[:2])
    window = slice(top, max(0, math.ceil(box[3]))), slice(left, max(0, math.ceil(box[2])))
    own = ink[window]
    total, shown = own.sum(), own[change[window] >= _MIN_CONTRAST * own].sum()
    area = (box[2] - box[0]) * (box[3] - box[1])
    return bool(shown >= _MIN_SHOWN * total > 0 and total > 255 * _MIN_FILL * area)


def _heights(characters: Sequence[_Character], scale: float) -> dict[tuple[int, float], float]:
    """Of the capitals, for each font and size. A Type 3 font's stated size may be far too small."""
    styles = defaultdict(list)
    for one in characters:
        styles[one.run.font, one.run.size].append((one.text, one.baseline[1] - one.box[1]))
    heights = {}
    for (font, size), rises in styles.items():
        tall = [rise for text, rise in rises if text.isupper() or text.isdecimal()]
        highest = max(_CAPITALS * size * scale, *(rise for _, rise in rises))
        heights[font, size] = max(1.0, median(tall or [highest]))
    return heights


def _words(characters: Sequence[_Character], scale: float) -> list[list[_Character]]:
    words: list[list[_Character]] = []
    for one in characters:
        if one.after_space or not words or _are_apart(words[-1][-1], one, scale):
            words.append([])
        words[-1].append(one)
    return words


def _are_apart(first: _Character, second: _Character, scale: float) -> bool:
    size = max(max(one.run.size * scale, one.box[3] - one.box[1]) for one in (first, second))
    gap = max(second.box[0] - first.box[2], first.box[0] - second.box[2])
    return max(gap, abs(second.baseline[1] - first.baseline[1])) > _MAX_STEP * size


def _composed(word: Sequence[_Character]) -> list[_Character]:
    """With a letter and its accent as one character, and likewise the halves of a UTF-16 pair."""
    composed = [word[0]]
    for one in word[1:]:
        before = composed[-1]
        if len(text := _joined(before, one)) == 1:
            box = *map(min, before.box[:2], one.box[:2]), *map(max, before.box[2:], one.box[2:])
            composed[-1] = (one if before.text in _ACCENTS else before)._replace(text=text, box=box)
        else:
            composed.append(one)
    return composed


def _joined(first: _Character, second: _Character) -> str:
    for accent, letter in ((first, second), (second, first)):
        middle = (accent.box[0] + accent.box[2]) / 2
        if accent.text in _ACCENTS and letter.box[0] < middle < letter.box[2]:
            dotted = letter.text.replace("\u0131", "i")
            return unicodedata.normalize("NFC", dotted + _ACCENTS[accent.text])
    units = (first.text + second.text).encode("utf-16", "surrogatepass")
    return unicodedata.normalize("NFC", units.decode("utf-16", "surrogatepass"))
