"""Ways of drawing a character. A style gives the ink of each one in a line, bright on black."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from charrec import image
from charrec.arrays import Grey
from charrec.data import Dataset
from charrec.data.images import fonts

T = TypeVar("T")
Random = np.random.Generator
Style = Callable[[str], Image.Image]
HEIGHT = 64
"""Of every glyph, before it is scaled to the page."""

_SEGMENTS = {
    "0": ["abcdef"],
    "1": ["bc"],
    "2": ["abged"],
    "3": ["abgcd"],
    "4": ["fgbc"],
    "5": ["afgcd"],
    "6": ["afgedc", "afgedc", "fgedc"],
    "7": ["abc", "fabc"],
    "8": ["abcdefg"],
    "9": ["abcdfg", "abcdfg", "abcfg"],
}
# The corners that each segment joins, as (column, row).
_ENDS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 1)),
    "c": ((1, 1), (1, 2)),
    "d": ((0, 2), (1, 2)),
    "e": ((0, 1), (0, 2)),
    "f": ((0, 0), (0, 1)),
    "g": ((0, 1), (1, 1)),
}


class Handwriting:
    """Samples by label. Each data set comes with how often it is drawn from."""

    def __init__(self, weighted: Iterable[tuple[Dataset, int]]) -> None:
        self._pools: dict[str, list[list[Grey]]] = defaultdict(list)
        for dataset, weight in weighted:
            inks = image.crop(image.ink(dataset.images))
            for label in dataset.classes:
                own = [inks[n] for n in np.flatnonzero(dataset.labels == label) if inks[n].any()]
                self._pools[label] += [own] * weight

    def style(self, random: Random) -> Style:
        pen = int(random.integers(1, 5)) if random.random() < 0.45 else None
        lean, width = random.normal(0.03, 0.1), math.exp(random.normal(-0.05, 0.12))

        def draw(label: str) -> Image.Image:
            pool = pick(self._pools[label], random)
            ink = Image.fromarray(pool[random.integers(len(pool))])
            glyph = _fitted(ink, width * math.exp(random.normal(0, 0.08)))
            if pen:
                glyph = _with_pen(glyph, pen)
            return _leaned(glyph, lean).rotate(random.normal(0, 4), Image.Resampling.BILINEAR, True)

        return draw


def printed_style(font: Path, random: Random) -> Style:
    width = math.exp(random.normal(-0.05, 0.15))
    lean, weight = random.normal(0, 0.12) * (random.random() < 0.3), int(random.random() < 0.2) * 2
    stencil = random.random() < 0.1

    def draw(label: str) -> Image.Image:
        glyph = _fitted(Image.fromarray(_printed(font, label, weight)), width)
        for _ in range(random.integers(1, 3) * (stencil and glyph.width > HEIGHT / 3)):
            x, y = glyph.width * random.uniform(0.3, 0.7), random.choice([0, HEIGHT])
            bridge = (x, y, x + random.normal(0, 4), HEIGHT * random.uniform(0, 1))
            ImageDraw.Draw(glyph).line(bridge, 0, int(random.integers(2, 7)))
        return _leaned(glyph, lean)

    return draw


def display_style(random: Random) -> Style:
    """Seven segments with pointed ends. Every digit is as wide as an 8."""
    half, gap = random.uniform(1.8, 5.2), random.uniform(0, 2.2)
    width, lean = (
        HEIGHT * random.uniform(0.38, 0.62),
        random.uniform(0, 0.2) * (random.random() < 0.7),
    )
    variant, point = int(random.integers(6)), random.uniform(0.4, 1)

    def draw(label: str) -> Image.Image:
        canvas = Image.new("L", (int(2 * width), 2 * HEIGHT))
        steps = np.array([width - 2 * half, HEIGHT / 2 - half])
        for segment in _SEGMENTS[label][variant % len(_SEGMENTS[label])]:
            start, end = half + steps * np.array(_ENDS[segment])
            along = (end - start) / np.linalg.norm(end - start)
            start, end, side, tip = (
                start + gap * along,
                end - gap * along,
                half * along[::-1],
                point * half * along,
            )
            outline = [
                start,
                start + tip + side,
                end - tip + side,
                end,
                end - tip - side,
                start + tip - side,
            ]
            ImageDraw.Draw(canvas).polygon([tuple(2 * corner) for corner in outline], 255)
        return _leaned(canvas.reduce(2), lean)

    return draw


def pick(choices: Sequence[T], random: Random) -> T:
    return choices[random.integers(len(choices))]


@cache
def _printed(font: Path, label: str, weight: int) -> Grey:
    return np.asarray(image.crop(fonts.render(_face(font), label, 0, weight)))


@cache
def _face(font: Path) -> fonts.Font:
    return fonts.open_font(font, 88)


def _fitted(ink: Image.Image, widening: float) -> Image.Image:
    width = int(np.clip(ink.width * HEIGHT / ink.height * widening, 3, 1.5 * HEIGHT))
    return ink.resize((width, HEIGHT), Image.Resampling.BICUBIC)


def _with_pen(glyph: Image.Image, radius: int) -> Image.Image:
    """Its skeleton, drawn again with a round pen."""
    skeleton = image.thin(np.pad(np.asarray(glyph) > 90, radius + 1))
    spread = Image.fromarray(255 * skeleton.astype(np.uint8)).filter(
        ImageFilter.GaussianBlur(0.6 * radius)
    )
    return spread.point(lambda level: min(255, max(0, int(level * radius * 3.5) - 60)))


def _leaned(glyph: Image.Image, lean: float) -> Image.Image:
    size = (glyph.width + math.ceil(abs(lean) * glyph.height), glyph.height)
    shear = (1, lean, -max(lean, 0) * glyph.height, 0, 1, 0)
    return glyph.transform(size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
