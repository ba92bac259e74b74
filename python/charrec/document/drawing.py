"""A page with its boxes and answers drawn on it."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from PIL.PngImagePlugin import PngInfo

from charrec import files, outputs
from charrec.arrays import Floats
from charrec.data.images import fonts
from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.element import Element
from charrec.document.page import Page
from charrec.document.table import Table
from charrec.model.predictions import MARKS
from charrec.text import printable

Outline = Sequence[tuple[float, float]]
SURE, DOUBTFUL = "#0b6fb8", "#d9590b"
_OUTLINE = "#1a9850"
# Over a doubtful cell. A quarter opaque, so that its ink stays legible.
_DOUBT_WASH = "#ff8c0040"
# In pixels: small characters are enlarged towards this height, so that their answers can be read.
_LEGIBLE = 40
# In pixels: no page is enlarged beyond this.
_MAX_SIDE = 5000
# In pixels: around a table's values.
_PANEL_MARGIN = 24
# In pixels: a value is set no smaller, even if it then overflows its cell.
_SMALLEST_TYPE = 9
# The size of a value's type, in heights of a usual row.
_TYPE_SHARE = 0.6


def of_page(page: Page, image: PageImage) -> Image.Image:
    """`image` is the page as it came, before it was turned upright."""
    upright = image.turned(page.content.turned)
    if page.tables:
        return with_tables(upright, page.tables)
    if page.fields.tables and page.fields.elements:
        return with_tables(upright, [Table([page.fields.elements], [])])
    return annotated(upright, page.elements, [_outline(one.box) for one in page.fields.elements])


def annotated(
    page: PageImage, elements: Sequence[Element], outlines: Sequence[Outline] = ()
) -> Image.Image:
    """What is doubtful is orange, and has a question mark."""
    tags = [
        (one.box, f"{one.text}?", DOUBTFUL) if one.doubtful else (one.box, one.text, SURE)
        for element in elements
        for one in element.characters or ([element] if element.doubtful or element.text else [])
    ]
    return tagged(page, tags, outlines)


def with_tables(page: PageImage, tables: Sequence[Table]) -> Image.Image:
    """The page shows only the grid and the doubts. The values stand in a copy of that grid.

    The copy lies to the right of a tall page, and below a wide one.
    """
    cells = [pair for table in tables for pair in _cell_outlines(table)]
    row_height = float(np.median([math.dist(quad[0], quad[3]) for _, quad in cells])) / page.scale
    picture, zoom = _enlarged(page, row_height)
    cells = [(cell, quad * zoom / page.scale) for cell, quad in cells]
    panel = Image.new("RGB", picture.size, "white")
    for canvas in (picture, panel):
        _draw_grid(canvas, cells)
    draw = ImageDraw.Draw(panel)
    for cell, quad in cells:
        _draw_value(draw, cell, quad, round(_TYPE_SHARE * row_height * zoom))
    corners = np.concatenate([quad for _, quad in cells])
    left, top = np.maximum(corners.min(0) - _PANEL_MARGIN, 0)
    right, bottom = np.minimum(corners.max(0) + _PANEL_MARGIN, picture.size)
    if picture.width > picture.height:
        panel = panel.crop((0, top, picture.width, bottom))
        both = ImageOps.expand(picture, (0, 0, 0, panel.height))
    else:
        panel = panel.crop((left, 0, right, picture.height))
        both = ImageOps.expand(picture, (0, 0, panel.width, 0))
    both.paste(panel, (both.width - panel.width, both.height - panel.height))
    return both


def tagged(
    page: PageImage, tags: list[tuple[Box, str, str]], outlines: Sequence[Outline] = ()
) -> Image.Image:
    """Each tag is a box, its text and its colour. A mark's tag goes below it."""
    heights = [(box.bottom - box.top) / page.scale for box, _, _ in tags] or [_LEGIBLE]
    picture, zoom = _enlarged(page, float(np.median(heights)))
    margin = int(0.45 * max(heights) * zoom) + 8
    canvas = ImageOps.expand(picture, (0, margin, 0, 16), "white")
    draw = ImageDraw.Draw(canvas)
    for outline in outlines:
        points = np.array(outline) * zoom / page.scale + (0, margin)
        draw.line(points.ravel().tolist(), _OUTLINE, 2 + max(canvas.size) // 800)
    for box, text, colour in tags:
        left, top, right, bottom = np.array(box) * zoom / page.scale + (0, margin, 0, margin)
        is_mark, size = text[0] in MARKS, max(14, round(0.42 * (bottom - top)))
        draw.rectangle((left, top, right, bottom), outline=colour, width=1 + size // 16)
        shown, face = _lettering(printable(text), size)
        corner = (left + 2, bottom + size if is_mark else top - 2)
        x0, _, x1, _ = draw.textbbox(corner, shown, face, "ls")
        draw.rectangle((x0 - 2, corner[1] - 0.85 * size, x1 + 2, corner[1] + 2), fill=colour)
        draw.text(corner, shown, "white", face, "ls")
    return canvas


def save_picture(picture: Image.Image, path: Path) -> None:
    with files.replacing(path) as file:
        picture.save(
            file, Image.registered_extensions()[path.suffix.lower()], **_maker_mark(path.suffix)
        )


def _enlarged(page: PageImage, height: float) -> tuple[Image.Image, float]:
    """In colour, and so that what has this height in pixels is legible; with the factor."""
    zoom = max(1.0, min(_LEGIBLE / max(1, height), _MAX_SIDE / max(page.picture.size)))
    picture = page.picture.convert("RGB")
    return picture.resize((round(picture.width * zoom), round(picture.height * zoom))), zoom


def _outline(box: Box) -> Outline:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def _cell_outlines(table: Table) -> Iterator[tuple[Element, Floats]]:
    """Each cell's corners, clockwise from the top left. A merged cell comes once."""
    if not table.corners:
        yield from ((cell, np.array(_outline(cell.box)[:4])) for row in table.rows for cell in row)
        return
    corners, is_covered = np.array(table.corners), np.zeros(np.shape(table.texts), bool)
    for y, row in enumerate(table.rows):
        for x, cell in enumerate(row):
            if not is_covered[y, x]:
                bottom, right = y + cell.span[0], x + cell.span[1]
                is_covered[y:bottom, x:right] = True
                yield cell, corners[[y, y, bottom, bottom], [x, right, right, x]]


def _draw_grid(canvas: Image.Image, cells: Sequence[tuple[Element, Floats]]) -> None:
    draw, width = ImageDraw.Draw(canvas, "RGBA"), 1 + max(canvas.size) // 1500
    # Doubts come last, so that no neighbour's border hides theirs.
    for cell, quad in sorted(cells, key=lambda pair: pair[0].doubtful):
        points = [*quad.ravel(), *quad[0]]
        if cell.doubtful:
            draw.polygon(points, _DOUBT_WASH)
        draw.line(points, DOUBTFUL if cell.doubtful else _OUTLINE, width)


def _draw_value(draw: ImageDraw.ImageDraw, cell: Element, quad: Floats, size: int) -> None:
    """In smaller type if it would not fit its cell."""
    if text := printable(f"{cell.text}?" if cell.doubtful else cell.text):
        shown, face = _lettering(text, max(_SMALLEST_TYPE, size))
        room, needed = math.dist(quad[0], quad[1]), face.getlength(f"{shown} ")
        if needed > room:
            shown, face = _lettering(text, max(_SMALLEST_TYPE, int(size * room / needed)))
        draw.text(tuple(quad.mean(0)), shown, "black", face, "mm")


def _maker_mark(suffix: str) -> dict[str, Any]:
    """Pillow's options that write the maker's name into a PNG or a JPEG."""
    info = PngInfo()
    info.add_text("Software", outputs.MAKER)
    return {"pnginfo": info} if suffix.lower() == ".png" else {"comment": outputs.MAKER}


@lru_cache(1024)
def _lettering(text: str, size: int) -> tuple[str, fonts.Font]:
    """In a font that has it or, if none is installed, as its code in small type."""
    if text.isascii():
        return text, fonts.open_font(fonts.default_font(), size)
    if installed := fonts.installed_font(max(text)):
        return text, fonts.open_font(installed.path, size)
    return _lettering(
        "".join(c if c.isascii() else f"{ord(c):X}" for c in text),
        max(_SMALLEST_TYPE, size * 2 // 3),
    )
