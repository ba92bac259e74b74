"""Fresh lines of all that a reader knew, mixed in so that it does not forget them."""

import string
from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from charrec import _core, image
from charrec.arrays import Grey
from charrec.data import builtin
from charrec.data.images import fonts
from charrec.model import bundled_reader
from charrec.network.conv import Transcript
from charrec.reading.finder import Line
from charrec.reading.recogniser import cut_strips, has_room
from charrec.training.adapting.examples import Sample, jittered

# matplotlib brings these, and each has all the bundled reader's characters.
_FONTS = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono", "DejaVuSerif"),
    *("DejaVuSerif-Italic", "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"),
)
_HEIGHT = 24
_Glyph = tuple[Image.Image, float, float, float]
"""Its ink, its corner from the start of the baseline, and its advance."""
# The shares of lines that are as if written by hand; of those, numbers; and of lines on a rule.
_BY_HAND, _NUMBERS, _RULED = 0.5, 0.6, 0.3


def strips(
    characters: str, known: str, count: int, random: np.random.Generator
) -> Iterator[Sample]:
    """`characters` are the classes, and `known` those that were there before."""
    bundled = bundled_reader()
    signs = [
        one
        for one in bundled.characters
        if one in known and one.isprintable() and one not in " \ufffd"
    ]
    words = bundled.lexicons[0].words.tobytes().decode().split()
    for _ in range(count):
        is_by_hand = random.random() < _BY_HAND
        text = (
            _number(random)
            if is_by_hand and random.random() < _NUMBERS
            else " ".join(_word(words, signs, random) for _ in range(2))
        )
        pixels, boxes = _written(text, _FONTS[random.integers(len(_FONTS))], is_by_hand, random)
        middle = 1.25 * _HEIGHT
        line = jittered(
            Line(
                [[0.5 * _HEIGHT, middle], [pixels.shape[1] - 0.5 * _HEIGHT, middle]], _HEIGHT, True
            ),
            random,
        )
        [strip] = cut_strips(_core.Pyramid(pixels), [line])
        if has_room(strip, text):
            (left, top), (_, bottom) = line.centre
            scale = _core.STRIP_TEXT_HEIGHT / line.height / _core.COLUMN_WIDTH
            sides = (boxes - [left, (top + bottom) / 2] * 2) * scale * ([line.stretch, 1] * 2)
            labels = np.array([1 + characters.index(one) for one in text], np.uint32)
            yield strip, Transcript(labels, sides.astype(np.float32))


def _number(random: np.random.Generator) -> str:
    digits = "".join(random.choice(list(string.digits), random.integers(1, 7)))
    point = random.integers(1, 10)
    return (
        digits[:point] + random.choice(list("...,-/: ")) + digits[point:]
        if point < len(digits)
        else digits
    )


def _word(words: list[str], signs: list[str], random: np.random.Generator) -> str:
    word, anything = words[random.integers(len(words))][:7], "".join(random.choice(signs, 3))
    return str(
        random.choice([word, word, word.title(), word.upper(), _number(random), anything, anything])
    )


def _written(
    text: str, font: str, is_by_hand: bool, random: np.random.Generator
) -> tuple[Grey, np.ndarray]:
    """Bright on black, with the box of each character."""
    canvas = Image.new("L", (2 * _HEIGHT * (len(text) + 1), round(2.5 * _HEIGHT)))
    boxes, x = np.full((len(text), 4), np.nan), float(_HEIGHT)
    for box, character in zip(boxes, text, strict=True):
        ink, left, top, advance = (
            _by_hand(character, font, random)
            if is_by_hand and character != " "
            else _glyph(font, character)
        )
        corner = round(x + left), round(1.75 * _HEIGHT + top)
        if character != " ":
            canvas.paste(200, corner, ink)
            box[:] = *corner, corner[0] + ink.width, corner[1] + ink.height
        x += advance
    canvas = canvas.crop((0, 0, round(x) + _HEIGHT, canvas.height))
    if random.random() < _RULED:
        level = _HEIGHT * random.uniform(1.7, 2.1)
        ImageDraw.Draw(canvas).line((0, level, canvas.width, level), int(random.integers(50, 200)))
    blurred = np.asarray(canvas.filter(ImageFilter.GaussianBlur(random.uniform(0, 1.2))))
    grain = random.normal(30, random.uniform(0, 12), blurred.shape)
    return (blurred + grain).clip(0, 255).astype(np.uint8), boxes


@cache
def _glyph(font: str, character: str) -> _Glyph:
    face = _face(font)
    left, top, right, bottom = face.getbbox(character, anchor="ls")
    ink = Image.new("L", (int(right - left), int(bottom - top)))
    ImageDraw.Draw(ink).text((-left, -top), character, 255, face, "ls")
    return ink, left, top, face.getlength(character)


@cache
def _face(font: str) -> fonts.Font:
    path = fonts.default_font().with_name(f"{font}.ttf")
    return fonts.open_font(
        path, round(_HEIGHT * 100 / -fonts.open_font(path, 100).getbbox("H", anchor="ls")[1])
    )


def _by_hand(character: str, font: str, random: np.random.Generator) -> _Glyph:
    """One of the built-in digits or a glyph of the font, bent out of shape."""
    upright, _, top, _ = _glyph(font, character)
    forms = _digit_forms().get(character)
    form = np.pad(np.asarray(upright), 4) if forms is None else forms[random.integers(len(forms))]
    ink = Image.fromarray(image.crop(image.distort(form, 0.9, int(random.integers(2**31)))))
    height = max(2, round(upright.height * random.uniform(0.8, 1.2)))
    width = max(2, round(ink.width * height / ink.height * random.uniform(0.7, 1.2)))
    gap = _HEIGHT * random.uniform(0, 0.3)
    return ink.resize((width, height)), 0, random.normal(top, 1.5), width + gap


@cache
def _digit_forms() -> dict[str, Grey]:
    forms = builtin.digits()
    return {label: np.asarray(forms.images)[forms.labels == label] for label in forms.classes}
