"""Printed characters, rendered from a font."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from string import digits
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from charrec.arrays import Grey
from charrec.data.dataset import Dataset, as_labels
from charrec.errors import DataError, naming
from charrec.files import PathLike

Font = ImageFont.FreeTypeFont
SIZE = 48
# Each is a lean to the right, and the pixels added around every stroke.
STYLES = {"regular": (0.0, 0), "italic": (0.2, 0), "bold": (0.0, 1), "slanted": (0.35, 0)}


def default_font() -> Path:
    """DejaVu Sans, which comes with the package."""
    return Path(__file__).with_name("DejaVuSans.ttf")


def printed_digits(font: PathLike | None = None) -> Dataset:
    """0 to 9 in each of the four styles."""
    face = open_font(font or default_font())
    if not all(has_character(face, digit) for digit in digits):
        raise DataError(f"{font}: this font has no digits; choose another with `font`")
    images = [render(face, digit, *style) for style in STYLES.values() for digit in digits]
    return Dataset(np.stack(images), as_labels(digits * len(STYLES)), is_built_in=font is None)


def open_font(font: PathLike, size: int = SIZE) -> Font:
    with naming(font):
        try:
            return ImageFont.truetype(font, size)
        except OSError:
            raise DataError("not a TrueType or OpenType font file") from None


class Installed(NamedTuple):
    family: str
    path: str


@cache
def installed_font(character: str) -> Installed | None:
    """One that can draw a character, DejaVu Sans if it can."""
    from matplotlib import font_manager

    for font in sorted(
        font_manager.fontManager.ttflist, key=lambda font: font.name != "DejaVu Sans"
    ):
        with suppress(OSError, RuntimeError):
            is_stand_in = font.name.startswith(("Last Resort", "STIXNonUnicode"))
            if not is_stand_in and font_manager.get_font(font.fname).get_char_index(ord(character)):
                return Installed(font.name, font.fname)
    return None


def has_character(face: Font, character: str) -> bool:
    """A font draws what it lacks as it draws a code that no font has."""
    drawn = render(face, character)
    return bool(drawn.any()) and not np.array_equal(drawn, render(face, "\U0010ffff"))


def render(face: Font, text: str, lean: float = 0, weight: int = 0) -> Grey:
    """Bright on black, in the middle of a frame with room to spare."""
    height = int(1.5 * face.size)
    canvas = Image.new(
        "L", (int(face.getlength(text)) + height if len(text) > 1 else height, height)
    )
    middle = (canvas.width / 2, height / 2)
    ImageDraw.Draw(canvas).text(middle, text, 255, face, "mm", stroke_width=weight)
    shear = (1, lean, -lean * height / 2, 0, 1, 0)
    return np.asarray(
        canvas.transform(canvas.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    )
