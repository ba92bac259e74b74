"""Drawn forms, and copies of them that are filled in."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import charrec
from tests.drawings import face_of, photographed

FORM = r"""
reference = "blank.png"

[fields.card]
box = [260, 150, 660, 206]
pattern = '\d{8}'
check = "luhn"

[fields.amount]
box = [260, 250, 660, 306]
pattern = "number"

[fields.room]
box = [260, 350, 460, 406]
"""


def filled(card="", amount="", room="", write=None):
    """`write` gives the ink of a text, bright and about 32 pixels high. Else it is typed."""
    picture = Image.new("L", (760, 560), 255)
    draw, face = ImageDraw.Draw(picture), face_of("DejaVuSerif.ttf", 26)
    draw.text((40, 50), "Claim for the cost of a journey", 0, face_of("DejaVuSerif-Bold.ttf", 34))
    draw.text((40, 480), "Hand this in at the front desk by Friday.", 0, face)
    for label, y in (("Card number", 165), ("Amount", 265), ("Room", 365)):
        draw.text((40, y), label, 0, face)
    for x in range(260, 660, 50):
        draw.rectangle((x, 150, x + 50, 206), None, 0, 2)
    draw.line((260, 304, 660, 304), 0, 2)
    draw.rectangle((260, 350, 460, 406), None, 0, 2)
    places = [(one, 285 + 50 * n, 178) for n, one in enumerate(card)]
    for text, x, y in [*places, (amount, 440, 278), (room, 360, 378)]:
        if write and text:
            ink = write(text)
            picture.paste(20, (x - ink.width // 2, y - ink.height // 2), ink)
        else:
            draw.text((x, y), text, 20, face_of(size=38), "mm")
    return picture


def save_form(reference=None, text=FORM):
    (reference or filled()).save("blank.png")
    Path("form.toml").write_text(text)
    return "form.toml"


def save_boxes(reference, boxes, pattern):
    """A form whose fields are named f0, f1 and so on."""
    rule = f"pattern = '{pattern}'\n" if pattern else ""
    fields = (f"[fields.f{n}]\nbox = {list(box)}\n{rule}" for n, box in enumerate(boxes))
    return save_form(reference, 'reference = "blank.png"\n' + "".join(fields))


FACES = ("DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf", "STIXGeneral.ttf")
LABELS = ("Amount", "Postage", "Deposit", "Balance", "Refund")


class Column:
    """A form of like boxes, one below the other, in a face and size that the seed chooses."""

    def __init__(self, seed, labels=LABELS, title="Statement of account"):
        random = np.random.default_rng(seed)
        self.seed, self.labels, self.title = seed, labels, title
        self.unit = unit = int(random.integers(44, 72))
        self.face = face_of(FACES[seed % len(FACES)], round(0.58 * unit))
        self.pitch = round(unit * random.uniform(1.3, 1.6))
        self.boxes = [
            (5 * unit, top, 12 * unit, top + unit)
            for top in range(3 * unit, 3 * unit + len(labels) * self.pitch, self.pitch)
        ]

    def page(self, values=(), lowered=0):
        """The boxes and their labels may be `lowered`, as on a reprint."""
        unit = self.unit
        picture = Image.new("L", (18 * unit, 14 * unit), 255)
        draw = ImageDraw.Draw(picture)
        draw.text((unit / 2, unit / 2), self.title, 0, face_of("DejaVuSans-Bold.ttf", 0.7 * unit))
        draw.text((unit / 2, 13 * unit), "Keep a copy for your own records.", 0, self.face)
        for row, (left, top, right, bottom) in enumerate(self.boxes):
            self.write(picture, self.labels[row], unit / 2, row, lowered)
            draw.rectangle((left, top + lowered, right, bottom + lowered), None, 0, 2)
        for row, value in enumerate(values):
            self.write(picture, value, 5.3 * unit, row, lowered)
        return picture

    def write(self, picture, text, x, row, lowered=0):
        y = self.boxes[row][1] + self.unit / 2 + lowered
        ImageDraw.Draw(picture).text((x, y), text, 0, self.face, "lm")

    def read(self, picture, reference=None, boxes=None, pattern="number"):
        """The fields of a photo of a page."""
        form = save_boxes(reference or self.page(), boxes or self.boxes, pattern)
        return charrec.read_form(photographed(picture, self.seed, 2, 0.02), form)

    def comb(self, template, digits="", gap=0.45, write=None):
        """A page with a comb below the boxes, and the comb's box. Each # is a cell.

        `write` is as for `filled`.
        """
        picture, unit, written = self.page(), self.unit, iter(digits)
        draw, x, top = ImageDraw.Draw(picture), 5 * unit, round(11.4 * unit)
        for mark in template:
            width = unit * (0.75 if mark == "#" else gap)
            if mark == "#":
                draw.rectangle((x, top, x + width, top + unit), None, 0, 2)
            text = next(written, "") if mark == "#" else mark
            face = face_of("DejaVuSans.ttf", 0.7 * unit)
            if write and mark == "#" and text.strip():
                ink = write(text)
                corner = (round(x + (width - ink.width) / 2), top + (unit - ink.height) // 2)
                picture.paste(20, corner, ink)
            else:
                draw.text((x + width / 2, top + 0.78 * unit), text, 0, face, "ms")
            x += width
        return picture, (5 * unit, top, round(x), top + unit)
