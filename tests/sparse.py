"""Sparse pages of lone characters and short words, and paper without any text."""

import io
import string

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from tests.drawings import face_of

A4 = (2480, 3508)
FONTS = (
    "DejaVuSans.ttf",
    "DejaVuSerif.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSans-Bold.ttf",
    "STIXGeneral.ttf",
    "STIXGeneralItalic.ttf",
    None,
)
# The thin characters are the hardest to find, so they come more often.
ITEMS = [
    *string.digits * 2,
    *string.ascii_uppercase,
    *"17I" * 4,
    *["11", "17", "42", "-3", "0.5", "no", "kg", "to", "in", "Qty", "yes", "Sum", "it", "OK"],
]
BLEMISHES = ("none", "grain", "specks", "rules", "dashes", "boxes", "blotches", "fibres")


def face_with_capitals(font, height):
    _, top, _, bottom = face_of(font, 200).getbbox("H")
    return face_of(font, round(200 * height / (bottom - top)))


def sparse_page(random, heights, size=A4, pitch=310, items=ITEMS, fonts=FONTS, ruled=False):
    """One item in each square of a lattice, and the text and box of each. `heights` are those of
    the capitals. If `ruled`, each item is two to five pixels from the rules of a cell's corner."""
    picture, placed = Image.new("L", size, 255), []
    draw = ImageDraw.Draw(picture)
    for row, column in np.ndindex(size[1] // pitch, size[0] // pitch):
        text, height = str(random.choice(items)), int(random.choice(heights))
        face = face_with_capitals(fonts[random.integers(len(fonts))], height)
        _, _, width, depth = face.getbbox(text)
        room = np.maximum(pitch - np.array([width, depth]) - height - 16, 9)
        at = (pitch * np.array([column, row]) + random.integers(8, room)).tolist()
        draw.text(at, text, 0, face)
        left, _, _, bottom = box = draw.textbbox(at, text, face)
        placed.append((text, box))
        if ruled:
            x, y = left - random.integers(3, 7), bottom + random.integers(2, 6)
            draw.rectangle((x, y - 60 - height, x + width + 80, y), outline=0)
    return picture, placed


def scanned(picture, random, grain=4):
    """Blurred, grey, unevenly lit, grainy and compressed."""
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7)), np.float32)
    pixels = (35 + 0.8 * pixels) * np.linspace(1, 0.85, picture.width, dtype=np.float32)
    pixels += grain * random.standard_normal(pixels.shape, np.float32)
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=70)
    return Image.open(file)


def paper(blemish, random, size=(1240, 1754)):
    """A scanned sheet with one of BLEMISHES, and no text."""
    picture = Image.new("L", size, 255)
    if blemish == "blotches":
        waves = ndimage.gaussian_filter(random.normal(size=size[::-1]), random.uniform(2, 6))
        picture = Image.fromarray((215 + 15 * waves / waves.std()).clip(0, 255).astype(np.uint8))
    draw, step = ImageDraw.Draw(picture), int(random.integers(30, 90))
    places = random.uniform(0, size, (size[0] * size[1] // 20_000, 2)).tolist()
    if blemish == "specks":
        for x, y in places:
            draw.ellipse((x, y, x + random.uniform(1, 7), y + random.uniform(1, 7)), 0)
    elif blemish == "fibres":
        for place in places:
            course = place + np.cumsum(random.normal(random.normal(0, 2, 2), 1, (6, 2)), axis=0)
            draw.line(course.ravel().tolist(), int(random.integers(150, 230)))
    elif blemish == "boxes":
        for y, x in np.ndindex(size[1] // 150, size[0] // 200):
            left, top = 200 * x + 50, 150 * y + 50
            draw.rectangle((left, top, left + step // 2, top + step // 2), outline=0, width=2)
    elif blemish in ("rules", "dashes"):
        for y in range(40, size[1] - 40, step):
            draw.line((40, y, size[0] - 40, y), 0, 1 + step % 2)
        dash = step // 5
        for x in range(40, size[0], 4 * step):
            for y in range(40, size[1] - 60, dash if blemish == "rules" else 2 * dash):
                draw.line((x, y, x, y + dash), 0, 1 + step % 2)
    picture = picture.rotate(random.uniform(-3, 3), Image.Resampling.BICUBIC, fillcolor=255)
    return scanned(picture, random, 14 if blemish == "grain" else 4)


def read_in(reading, box):
    """The characters whose middles lie in a box, give or take two pixels."""
    left, top, right, bottom = box
    return "".join(
        one.text
        for one in reading.characters
        if left - 2 <= (one.box.left + one.box.right) / 2 <= right + 2
        and top - 2 <= (one.box.top + one.box.bottom) / 2 <= bottom + 2
    )
