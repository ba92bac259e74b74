"""Printed text: fonts, and what presses, tills and screens do to them."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ImageFont

from charrec.arrays import Grey
from charrec.synth.lettering import HEIGHT, Lettering, Placed, Style, composed, supported
from charrec.synth.sampler import Sampler, smooth_noise
from charrec.synth.texts import LOWERED, RAISED

# How the file names begin of fonts that draw small letters as capitals.
_CAPITALS_ONLY = ("Bebas", "BecauseWe", "Humor", "Tomson")


class Glyph(NamedTuple):
    ink: Grey
    left: int
    top: int
    """From the baseline, downwards."""
    advance: float

    def scaled(self, across: float, down: float) -> "Glyph":
        rows, columns = self.ink.shape
        size = max(1, round(columns * across)), max(1, round(rows * down))
        ink = cv2.resize(self.ink, size, interpolation=cv2.INTER_AREA)
        return Glyph(ink, round(self.left * across), round(self.top * down), self.advance * across)

    def moved(self, down: int) -> "Glyph":
        return self._replace(top=self.top + down)


class Face:
    """A font at one height of its capitals."""

    def __init__(self, path: Path, height: int = HEIGHT) -> None:
        capital = -ImageFont.truetype(path, 200).getbbox("H", anchor="ls")[1]
        self._font = ImageFont.truetype(
            path, 200 * height / capital, layout_engine=ImageFont.Layout.BASIC
        )
        self.height, self.space = height, self._font.getlength(" ")
        self.has_small_letters = not path.name.startswith(_CAPITALS_ONLY)
        self._missing = self._rendered("\U0010ffff")
        self._glyphs: dict[str, Glyph | None] = {}

    def glyph(self, character: str) -> Glyph | None:
        if character not in self._glyphs:
            found = self._rendered(character)
            lacks = found and self._missing and np.array_equal(found.ink, self._missing.ink)
            # East Asian fonts draw the backslash as a yen or won sign, and some signs double width.
            is_odd = found and found.ink.shape[1] > self.height * (0.6 if character == "\\" else 2)
            self._glyphs[character] = None if lacks or is_odd else found
            if character in RAISED + LOWERED and (lacks or not found):
                self._glyphs[character] = self._small_digit(character)
            elif found and self._lacks_accent(character, found):
                self._glyphs[character] = None
        return self._glyphs[character]

    def _lacks_accent(self, character: str, found: Glyph) -> bool:
        """Some fonts fill the place of an accented letter with the plain one."""
        parts = unicodedata.normalize("NFD", character)
        base = self.glyph(parts[0]) if len(parts) > 1 else None
        return bool(base and np.array_equal(base.ink, found.ink))

    def _small_digit(self, character: str) -> Glyph | None:
        """Raised or lowered, as a word processor makes it."""
        digit = self.glyph(unicodedata.normalize("NFKC", character))
        baseline = -0.5 if character in RAISED else 0.2
        return digit and digit.scaled(0.6, 0.6).moved(round(baseline * self.height))

    def _rendered(self, character: str) -> Glyph | None:
        mask, (left, top) = self._font.getmask2(character, "L", anchor="ls")
        ink = np.array(mask, np.uint8).reshape(mask.size[::-1])
        if not ink.any():
            return None
        x, y, width, rows = cv2.boundingRect(ink)
        advance = self._font.getlength(character)
        return Glyph(ink[y : y + rows, x : x + width], left + x, top + y, advance)


open_face = lru_cache(1500)(Face)


def typeset(
    face: Face,
    text: str,
    tracking: float = 0,
    spacing: float = 1,
    altered: Callable[[str, Glyph], Glyph] = lambda _, glyph: glyph,
) -> Lettering:
    """`tracking` is added to every advance, in heights; `spacing` multiplies that of a space."""
    text = text if face.has_small_letters else text.upper()
    text = supported(text, lambda one: face.glyph(one) is not None)
    placed, x = [], 0.0
    for character in text:
        if glyph := face.glyph(character):
            glyph = altered(character, glyph)
            placed.append(Placed(character, glyph.ink, round(x) + glyph.left, glyph.top))
            x += glyph.advance + tracking * face.height
        else:
            placed.append(Placed(character))
            x += max(0.3 * face.height, face.space * spacing) + 2 * max(tracking, 0) * face.height
    return composed(placed, face.height)


def screen_style(font: Path, height: int) -> Style:
    """Hinted to the pixels at its final size, as in a screenshot."""
    return lambda text: typeset(open_face(font, height), text)


def printed_style(
    font: Path, random: Sampler, dotting: float = 0.1, width: float = 1, is_worn: bool = False
) -> Style:
    """`dotting` is the probability of dot-matrix print, and twice that of a stencil."""
    face, spacing = open_face(font), random.uniform(0.9, 1.4)
    tracking = random.weighted({0: 6, random.uniform(-0.06, 0.12): 3, random.uniform(0, 0.4): 0.5})
    width *= random.factor(0.15) if random.chance(0.5) else 1
    waist = random.uniform(-0.04, 0.12) if random.chance(0.3) else 0
    lean = random.maybe(random.uniform(-0.1, 0.3), 0.08)
    weight = random.weighted({0: 8, 2: 1, 3: 1})
    dots = random.maybe(random.randint(10, 18), dotting)
    is_dotted, is_stencil = random.chance(0.4), random.chance(dotting / 2)

    has_old_figures, point_rise = random.chance(0.07), random.uniform(0.35, 0.8)
    loss = random.uniform(0.3, 0.6)

    def altered(character: str, glyph: Glyph) -> Glyph:
        if character == "·" and (point := face.glyph(".")):
            narrow = point._replace(left=1, advance=point.ink.shape[1] + 2)
            return (narrow if tracking < 0 else point).moved(-round(point_rise * HEIGHT))
        if is_worn and character.isalnum() and character.isascii():
            glyph = _worn(glyph, loss, random)
        return _old_style(character, glyph) if has_old_figures else glyph

    def draw(text: str) -> Lettering:
        line = typeset(face, text, tracking, spacing, altered)
        if waist:
            line = _with_waist(line, waist)
        if weight:
            line = replace(line, ink=cv2.dilate(line.ink, np.ones((weight, weight), np.uint8)))
        if dots:
            line = replace(line, ink=_in_dots(line.ink, HEIGHT / dots, is_dotted))
        if is_stencil:
            _cut_bridges(line, random)
        line = line.widened(width) if width != 1 else line
        return line.slanted(lean) if lean else line

    return draw


def _worn(glyph: Glyph, loss: float, random: Sampler) -> Glyph:
    """Old type, or a scan's threshold, keeps the stems and breaks the hairlines.

    Ink is lost where, once blurred, it is fainter than about `loss` of the darkest.
    """
    soft = cv2.GaussianBlur(glyph.ink, (0, 0), 1.1, borderType=cv2.BORDER_CONSTANT)
    least = loss + 0.09 * smooth_noise(soft.shape, random.uniform(3, 8), random)
    kept = (0.5 + 4 * (soft / max(1, int(soft.max())) - least)).clip(0, 1)
    return glyph._replace(ink=cv2.convertScaleAbs(kept, alpha=255))


def _old_style(character: str, glyph: Glyph) -> Glyph:
    """Old-style figures: 0, 1 and 2 are as low as small letters, and 3, 4, 5, 7 and 9 descend."""
    if glyph.top > -0.9 * HEIGHT:
        return glyph
    if character in "012":
        return glyph.scaled(1, 0.72)
    return glyph.moved(round(0.27 * HEIGHT)) if character in "34579" else glyph


def _with_waist(line: Lettering, rise: float) -> Lettering:
    """Raises the x-height by `rise` heights. The capitals keep theirs."""
    levels = np.array([-2, -0.5, -0.2, 0.5, 2])
    before, after = (line.middle + HEIGHT * one for one in (levels, levels - (0, 0, rise, 0, 0)))
    rows = np.interp(np.arange(len(line.ink)), after, before).round().astype(int)
    boxes = line.boxes.copy()
    boxes[:, 1::2] = np.interp(boxes[:, 1::2], before, after)
    return replace(line, ink=line.ink[rows.clip(0, len(rows) - 1)], boxes=boxes)


def _in_dots(ink: Grey, pitch: float, is_dotted: bool) -> Grey:
    """As a till or a dot display shows it. `pitch` is in pixels."""
    rows, columns = ink.shape
    grid = (max(1, round(columns / pitch)), max(1, round(rows / pitch)))
    coarse = cv2.resize(ink, grid, interpolation=cv2.INTER_AREA)
    lit = np.uint8(255) * (coarse > 0.36 * coarse.max())
    blocks: Grey = cv2.resize(lit, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
    if is_dotted and pitch > 2.5:
        blocks[(np.arange(grid[1]) * rows / grid[1]).astype(int)] //= 4
        blocks[:, (np.arange(grid[0]) * columns / grid[0]).astype(int)] //= 4
    return blocks


def _cut_bridges(line: Lettering, random: Sampler) -> None:
    """The gaps that a stencil leaves in closed shapes."""
    width = random.randint(1, 3)
    for character, (left, _, right, _) in zip(line.text, line.boxes.tolist(), strict=True):
        if character in "02345689ABCDGOPQRSU":
            x = int(left + (right - left) * random.uniform(0.35, 0.55))
            line.ink[:, x : x + width] = 0
