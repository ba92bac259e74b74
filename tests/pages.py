"""Pages with known text, and the troubles of real ones."""

import io
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from charrec.arrays import Grey
from tests.styles import HEIGHT, Random, Style

MARKS = ".,-"


@dataclass(frozen=True)
class Troubles:
    height: float = 48
    """Of the characters, in pixels."""
    gap: float = 0.25
    """Between characters, in heights; below 0 they touch."""
    unevenness: float = 0.0
    """The spread of each character's size and place."""
    leading: float = 1.8
    degrees: float = 0.0
    furniture: str | None = None
    """One of "rules", "grid" and "boxes"."""
    furniture_depth: float = 1.0
    blur: float = 0.0
    """In heights."""
    shadow: float = 0.0
    grain: float = 0.0
    specks: int = 0
    paper: tuple[int, int, int] = (255, 255, 255)
    ink: tuple[int, int, int] = (0, 0, 0)
    jpeg: int | None = None
    margin: float = 0.7


class Drawn(NamedTuple):
    label: str
    box: tuple[float, float, float, float]


@dataclass
class _Sheet:
    canvas: Image.Image
    drawn: list[Drawn] = field(default_factory=list)


def draw_page(
    lines: list[str], style: Style, troubles: Troubles, random: Random
) -> tuple[Grey, list[Drawn]]:
    """RGB pixels, and where each character lies unless the page is turned."""
    in_cells = troubles.furniture in ("grid", "boxes")
    pitch, margin = troubles.leading * HEIGHT, int(troubles.margin * HEIGHT) + 4
    room = max(map(len, lines)) * (pitch if in_cells else (1.7 + max(0, troubles.gap)) * HEIGHT)
    sheet = _Sheet(Image.new("L", (int(room) + 2 * margin, int(pitch * len(lines)) + 2 * margin)))
    ends = [
        _write(sheet, text, style, (margin, margin + pitch * (row + 0.5)), troubles, random)
        for row, text in enumerate(lines)
    ]
    ink = sheet.canvas.crop((0, 0, int(max(ends)) + margin, sheet.canvas.height))
    if troubles.furniture:
        _furnish(ink, (max(map(len, lines)), len(lines)), margin, troubles, random)
    for _ in range(troubles.specks):
        ImageDraw.Draw(ink).circle(
            tuple(random.random(2) * ink.size),
            random.uniform(0.5, 2),
            int(random.integers(60, 255)),
        )
    if troubles.degrees:
        ink = ink.rotate(troubles.degrees, Image.Resampling.BILINEAR, expand=True)
    scale = troubles.height / HEIGHT
    ink = ink.resize(
        (max(1, round(ink.width * scale)), max(1, round(ink.height * scale))),
        Image.Resampling.BILINEAR,
    )
    drawn = [
        Drawn(label, (a * scale, b * scale, c * scale, d * scale))
        for label, (a, b, c, d) in sheet.drawn
    ]
    return _photographed(ink, troubles, random), drawn


def _write(
    sheet: _Sheet,
    text: str,
    style: Style,
    start: tuple[float, float],
    troubles: Troubles,
    random: Random,
) -> float:
    """Returns where the line ends."""
    (x, middle), cell = start, troubles.leading * HEIGHT * (troubles.furniture in ("grid", "boxes"))
    for label in text:
        if label == " ":
            x += cell or (0.7 + troubles.gap) * HEIGHT
            continue
        size, rise, spacing = random.normal(0, troubles.unevenness, 3).clip(-0.25, 0.25)
        glyph = _mark(label, style) if label in MARKS else style(label)
        glyph = glyph.resize(
            (max(1, round(glyph.width * math.exp(size))), round(glyph.height * math.exp(size)))
        )
        x -= 0.1 * HEIGHT * (label == "." and not cell)
        left = x + ((cell - glyph.width) / 2 + spacing * HEIGHT if cell else 0)
        corner = (round(left), round(middle - glyph.height / 2 + 0.7 * rise * HEIGHT))
        sheet.canvas.paste(255, corner, glyph)
        a, b, c, d = glyph.point(lambda level: 255 * (level > 80)).getbbox() or (0, 0, 1, 1)
        sheet.drawn.append(
            Drawn(label, (corner[0] + a, corner[1] + b, corner[0] + c, corner[1] + d))
        )
        gap = max(troubles.gap, 0.1) if label in MARKS else troubles.gap + 0.6 * spacing
        x += cell or c + gap * HEIGHT
    return x


def _mark(label: str, style: Style) -> Image.Image:
    """As heavy as the style's own 0."""
    nought = np.asarray(style("0")) > 100
    stroke = float(np.clip(nought[len(nought) // 3].sum() / 2, 4, 13))
    canvas = Image.new(
        "L", (int(0.5 * HEIGHT if label == "-" else 2 * stroke + 8), int(1.5 * HEIGHT))
    )
    draw, x, base = ImageDraw.Draw(canvas), stroke + 6, 1.25 * HEIGHT - 0.7 * stroke
    if label == "-":
        draw.line((4, 0.77 * HEIGHT, canvas.width, 0.77 * HEIGHT), 255, int(stroke))
        return canvas
    draw.circle((x, base), 0.65 * stroke, 255)
    if label == ",":
        draw.line(
            (x + 0.2 * stroke, base, x - 0.5 * stroke, base + 0.2 * HEIGHT + 0.4 * stroke),
            255,
            int(0.8 * stroke),
        )
    return canvas


def _furnish(
    ink: Image.Image, cells: tuple[int, int], margin: int, troubles: Troubles, random: Random
) -> None:
    layer, pitch = Image.new("L", ink.size), troubles.leading * HEIGHT
    draw, width = ImageDraw.Draw(layer), int(random.integers(2, 6))
    xs, ys = (margin + pitch * np.arange(count + 1) for count in cells)
    if troubles.furniture == "rules":
        for y in ys + pitch / 2 + HEIGHT * random.uniform(0.4, 0.6) - pitch:
            draw.line((0, y, ink.width, y), 255, width)
    else:
        inset = 0.06 * pitch * (troubles.furniture == "boxes") - width / 2
        for x, y in ((x, y) for x in xs[:-1] for y in ys[:-1]):
            draw.rectangle(
                (x + inset, y + inset, x + pitch - inset, y + pitch - inset), None, 255, width
            )
    ink.paste(255, mask=layer.point(lambda level: int(level * troubles.furniture_depth)))


def _photographed(ink: Image.Image, troubles: Troubles, random: Random) -> Grey:
    cover = np.asarray(
        ink.filter(ImageFilter.GaussianBlur(troubles.blur * troubles.height)), np.float32
    )
    paper = np.array(troubles.paper, np.float32)
    pixels = paper + cover[..., None] / 255 * (np.array(troubles.ink, np.float32) - paper)
    if troubles.shadow:
        knots = Image.fromarray(random.random((3, 4), np.float32))
        light = np.asarray(knots.resize(ink.size, Image.Resampling.BICUBIC))
        edge = np.tanh(random.uniform(1, 30) * (light - 0.5))
        pixels *= 1 - troubles.shadow * (0.5 + 0.5 * edge[..., None])
    if troubles.grain:
        pixels += troubles.grain * random.standard_normal((*cover.shape, 1), np.float32)
    picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    if troubles.jpeg:
        picture.save(compressed := io.BytesIO(), "JPEG", quality=troubles.jpeg)
        picture = Image.open(compressed).convert("RGB")
    return np.asarray(picture)
