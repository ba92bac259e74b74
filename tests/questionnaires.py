"""Drawn forms of tick boxes, and the marks that people make in them."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tests.drawings import face_of, photographed
from tests.forms import FACES, save_form

QUESTIONS = ("Breakfast", "Journey", "Lodging", "Weather", "Service", "Payment")
CHOICES = ("good", "fair", "poor", "none")
MARKS = ("tick", "cross", "fill", "slash")
# Strokes through points, in sides of the box from its top left corner.
_STROKES = {
    "tick": [[(0.15, 0.5), (0.42, 0.82), (1.05, -0.05)]],
    "cross": [[(0.1, 0.1), (0.9, 0.9)], [(0.9, 0.1), (0.1, 0.9)]],
    "slash": [[(0.15, 0.88), (0.88, 0.12)]],
    "scribble": [[(-0.3 + 0.12 * n, 1.25 if n % 2 else -0.25) for n in range(14)]],
    "beside": [[(-0.6, 0.5), (-0.45, 0.9), (-0.2, 0.1)]],
}
# Marks are drawn this many times as large, for smooth edges.
_FINE = 4


class Questionnaire:
    """A row of choices for each question. The seed chooses the size, the face and the frames."""

    def __init__(self, seed, frame=None, is_lettered=False, tint=255):
        self.random = random = np.random.default_rng(seed)
        self.seed, self.is_lettered, self.tint = seed, is_lettered, tint
        self.frame = frame or ("square", "ring", "square", "grid")[seed % 4]
        self.side = side = int(random.integers(24, 46))
        self._rule = int(random.integers(1, 3 + side // 36))
        across, down = (1, 1) if self.frame == "grid" else random.uniform((1.6, 1.4), (4, 2))
        self.corners = {
            (question, choice): (round((7 + across * x) * side), round((4 + down * y) * side))
            for y, question in enumerate(QUESTIONS)
            for x, choice in enumerate(CHOICES)
        }

    def page(self, marks=None, ink=None):
        """`marks` maps a question and a choice to a kind of mark."""
        side = self.side
        picture = Image.new("L", (23 * side, 19 * side), 255)
        draw, face = ImageDraw.Draw(picture), face_of(FACES[self.seed % len(FACES)], 0.7 * side)
        draw.text((side, side), "How was your stay with us?", 0, face_of(size=side))
        draw.text((side, 17 * side), "Please leave this sheet at the front desk.", 0, face)
        for (question, choice), (x, y) in self.corners.items():
            outline = draw.ellipse if self.frame == "ring" else draw.rectangle
            outline((x, y, x + side, y + side), self.tint, 0, self._rule)
            if choice == CHOICES[0]:
                draw.text((side, y + side / 2), question, 0, face, "lm")
            if self.is_lettered:
                letter, small = "ABCD"[CHOICES.index(choice)], face_of(size=0.5 * side)
                draw.text((x + side / 2, y + side / 2), letter, 0, small, "mm")
        ink = int(self.random.integers(10, 130)) if ink is None else ink
        for place, kind in (marks or {}).items():
            x, y = self.corners[place]
            picture.paste(ink, (x - side, y - side), self._mark(kind))
        return picture

    def answers(self):
        """One mark of one kind for most questions."""
        kind = self.random.choice(MARKS)
        return {
            (question, self.random.choice(CHOICES)): kind
            for question in QUESTIONS
            if self.random.random() < 0.85
        }

    def scanned(self, picture):
        random = self.random
        seed, degrees, zoom = random.integers(1000), random.normal(0, 3), random.uniform(0.8, 1.4)
        blurred = picture.filter(ImageFilter.GaussianBlur(random.uniform(0, 0.8)))
        photographed(blurred, seed, degrees, 0.02, zoom).save(jpeg := io.BytesIO(), "JPEG")
        return Image.open(jpeg)

    def save(self, reference=None, settings=""):
        """The form file, with boxes as loose as a user would drag them."""
        lines = ['reference = "blank.png"']
        for question in QUESTIONS:
            boxes = ", ".join(f"{one} = {self.box(question, one)}" for one in CHOICES)
            lines += [f"[fields.{question}]", f"choices = {{ {boxes} }}", settings]
        return save_form(reference or self.page(), "\n".join(lines))

    def box(self, question, choice):
        x, y = self.corners[question, choice]
        slack = self.random.uniform(0, 0.05 if self.frame == "grid" else 0.15, 4) * (-1, -1, 1, 1)
        return (np.add((x, y, x, y), np.add(slack, (0, 0, 1, 1)) * self.side)).round().tolist()

    def _mark(self, kind):
        """Bright ink, three sides wide, with the box in its middle."""
        random, side = self.random, _FINE * self.side
        mask = Image.new("L", (3 * side, 3 * side))
        draw, width = ImageDraw.Draw(mask), round(side * random.uniform(0.05, 0.11))
        size, middle = random.uniform(0.7, 1.2), 1.5 + random.normal(0, 0.05, 2)
        if kind == "fill":
            radius = 0.45 * size
            draw.ellipse((side * np.r_[middle - radius, middle + radius]).tolist(), 255)
        if kind in ("scribble", "beside"):
            size, middle = 1, 1.5
        for stroke in _STROKES.get(kind, ()):
            points = (np.array(stroke) - 0.5 + random.normal(0, 0.05, (len(stroke), 2))) * size
            draw.line((side * (points + middle)).ravel().tolist(), 255, width, "curve")
        return mask.reduce(_FINE)


def texts_of(marks):
    """What each question should read as."""
    return {
        question: ", ".join(one for one in CHOICES if (question, one) in marks)
        for question in QUESTIONS
    }
