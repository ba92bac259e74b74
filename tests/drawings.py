"""Characters and pages with known text, from the project's own strokes and matplotlib's font."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from charrec import image
from charrec.data import builtin
from charrec.data.images import fonts
from tests import styles
from tests.pages import Troubles, draw_page

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
digits = cache(builtin.digits)


def handwritten(text, seed=0):
    """A distorted form of each digit, bright on black, and the labels."""
    random, forms = np.random.default_rng(seed), digits()
    chosen = [random.choice(np.flatnonzero(forms.labels == label)) for label in text]
    return image.distort(forms.images[chosen], 0.5, seed), list(text)


def page(text, kind="print", seed=0, **troubles):
    """RGB pixels of the lines parted by |."""
    random = np.random.default_rng(seed)
    if kind == "hand":
        style = _handwriting().style(random)
    elif kind == "display":
        style = styles.display_style(random)
    else:
        style = styles.printed_style(fonts.default_font(), random)
    return draw_page(text.split("|"), style, Troubles(**troubles), random)[0]


def typeset(text, size=32, font="DejaVuSans.ttf", ink=0, paper=255):
    """Lines parted by |, as a font spaces them. matplotlib brings the fonts."""
    face, lines = face_of(font, size), text.replace("|", "\n")
    _, _, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox(
        (0, 0), lines, face, spacing=size // 2
    )
    picture = Image.new("L", (width + 2 * size, height + 2 * size), paper)
    ImageDraw.Draw(picture).text((size, size), lines, ink, face, spacing=size // 2)
    return picture


def face_of(font="DejaVuSans.ttf", size=32):
    """None is Pillow's own font, Aileron."""
    return fonts.open_font(FONTS / font, size) if font else ImageFont.load_default(size)


def table_picture(rows, rules="both", cell=(150, 56), heading=None):
    """`rules` is both, across, down or none. A cell that is None joins the one before it."""
    (width, height), left, top = cell, 40, 100
    picture = Image.new("L", (2 * left + width * len(rows[0]), top + 40 + height * len(rows)), 255)
    draw, face = ImageDraw.Draw(picture), face_of(size=26)
    draw.text((left, 25), heading or "", 0, face)
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            a, b = left + x * width, top + y * height
            draw.text((a + width / 2, b + height / 2), text or "", 0, face, "mm")
            if rules in ("both", "across"):
                draw.line((a, b, a + width, b), 0, 2)
                draw.line((a, b + height, a + width, b + height), 0, 2)
            for side in [a] * (text is not None) + [a + width] * (x + 1 == len(row)):
                if rules in ("both", "down"):
                    draw.line((side, b, side, b + height), 0, 2)
    return picture


def photographed(picture, seed=0, degrees=3.0, keystone=0.04, zoom=1.0):
    """Turned, in perspective, unevenly lit and grainy."""
    random, margin = np.random.default_rng(seed), 0.08 * max(picture.size)
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * picture.size
    moved = corners + margin + random.uniform(-keystone, keystone, (4, 2)) * min(picture.size)
    size = [round(zoom * (side + 2 * margin)) for side in picture.size]
    matrix = cv2.getPerspectiveTransform(np.float32(corners), np.float32(zoom * moved))
    warped = cv2.warpPerspective(np.asarray(picture), matrix, size, borderValue=255)
    turned = Image.fromarray(warped).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
    pixels = (30 + 0.85 * np.asarray(turned)) * np.linspace(1, 0.75, turned.width)
    return Image.fromarray((pixels + random.normal(0, 2, pixels.shape)).clip(0, 255).astype("u1"))


def picture(text):
    """A mask from rows of # and . parted by spaces."""
    return np.array([[pixel == "#" for pixel in row] for row in text.split()])


@cache
def _handwriting():
    return styles.Handwriting([(digits(), 1)])
