"""A page with its boxes and answers drawn on it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from PIL.PngImagePlugin import PngInfo

from charrec import files, outputs
from charrec.data.images import fonts
from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.model.predictions import MARKS
from charrec.reading.jobs import Outline
from charrec.text import printable

SURE, DOUBTFUL, _OUTLINE = "#0b6fb8", "#d9590b", "#1a9850"
# Small characters are enlarged towards this height, so that their answers can be read.
_LEGIBLE, _MAX_SIDE = 40, 5000


def annotated(
    page: PageImage, cells: Sequence[Cell], outlines: Sequence[Outline] = ()
) -> Image.Image:
    """What is doubtful is orange, and has a question mark."""
    tags = [
        (one.box, one.text + "?" * one.doubtful, DOUBTFUL if one.doubtful else SURE)
        for cell in cells
        for one in cell.characters or [cell] * cell.doubtful
    ]
    return tagged(page, tags, outlines)


def tagged(
    page: PageImage, tags: list[tuple[Box, str, str]], outlines: Sequence[Outline] = ()
) -> Image.Image:
    """Each tag is a box, its text and its colour. A mark's tag goes below it."""
    heights = [(box.bottom - box.top) / page.scale for box, _, _ in tags] or [_LEGIBLE]
    zoom = max(
        1.0, min(_LEGIBLE / max(1, float(np.median(heights))), _MAX_SIDE / max(page.picture.size))
    )
    picture, margin = (
        page.picture.convert("RGB"),
        int(0.45 * max(heights) * zoom) + 8,
    )
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)))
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
        "".join(c if c.isascii() else f"{ord(c):X}" for c in text), max(9, size * 2 // 3)
    )
