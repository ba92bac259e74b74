"""Draws the page of a PDF as finely as what is on it needs."""

import io
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from charrec.data.images.pdf_text import text_layer
from charrec.data.images.text_layer import TextLayer
from charrec.errors import LimitError
from charrec.image import MAX_PIXELS

# Boxes count this many pixels to the inch, and an ordinary page is drawn so.
BOX_DPI = 300
POINTS_PER_INCH = 72
# A larger page is drawn with this many pixels, unless something on it needs more.
_USUAL_PIXELS = 12_000_000
# In pixels: the least size of type, at which its digits are about 14 high.
_LEGIBLE_SIZE = 20
# In points: smaller type, which is mostly a hidden tag, is drawn no more finely than this.
_SMALLEST_TYPE = 2
# Images of one resolution are a scan if they cover this share of the page. A logo covers less.
_SCAN_COVER = 0.05
# A path of up to this many segments is a rule or a box. A longer one may be a letter's outline.
_BOX_SEGMENTS = 5
# PDFium rounds the sizes of a page and an image up, so an error in their last digit would add a
# pixel, and blur a scan. Both are shrunk by this factor.
_JUST_UNDER = 1 - 1e-5


@dataclass
class _Contents:
    """What is on a page, measured in the page's own units."""

    images: list[tuple[float, float]] = field(default_factory=list)
    """The pixels to a unit, and the area, of each."""
    smallest_type: float = math.inf
    has_drawings: bool = False
    """Outlines, annotations or masks, which may hold print of a size that is not known."""


def draw_page(
    document: pypdfium2.PdfDocument, index: int
) -> tuple[Image.Image, float, TextLayer | None]:
    """In RGB, with its pixels to the inch, and the text that it shows."""
    source = _source(document, index)
    units_per_inch = POINTS_PER_INCH / _user_unit(source)
    page = document[index]
    try:
        contents = _contents(page)
        # A compressed scan may keep its print in a mask that is far finer than its images.
        contents.has_drawings |= bool(re.search(rb"/S?Mask \d+ 0 R", source))
        dpi = _resolution(contents, page.get_size(), units_per_inch)
        _shrink_images(page)
        scale = dpi / units_per_inch * _JUST_UNDER
        bitmap = page.render(scale)
        picture = bitmap.to_pil().convert("RGB")
        bitmap.close()
        return picture, dpi, text_layer(page, picture, scale)
    finally:
        page.close()


def _shrink_images(page: pypdfium2.PdfPage) -> None:
    """Each about its middle, in the loaded page only."""
    margin = (1 - _JUST_UNDER) / 2
    shrink = pypdfium2.PdfMatrix().scale(_JUST_UNDER, _JUST_UNDER).translate(margin, margin)
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        image.set_matrix(shrink.multiply(image.get_matrix()))


def _source(document: pypdfium2.PdfDocument, index: int) -> bytes:
    """The page as a file of its own, for the entries that PDFium has no call for.

    PDFium writes dictionaries plainly, however they were compressed or encrypted.
    """
    content = io.BytesIO()
    with pypdfium2.PdfDocument.new() as copy:
        copy.import_pages(document, [index])
        copy.save(content)
    return content.getvalue()


def _user_unit(source: bytes) -> float:
    """The points to one of the page's units. PDFium takes it to be 1."""
    entry = re.search(rb"/UserUnit (\d*\.?\d+)( 0 R)?", source)
    if entry and entry[2]:
        entry = re.search(rb"\n%b 0 obj\s+(\d*\.?\d+)" % entry[1], source)
    return (float(entry[1]) if entry else 0) or 1


def _contents(page: pypdfium2.PdfPage) -> _Contents:
    contents = _Contents(has_drawings=raw.FPDFPage_GetAnnotCount(page) > 0)
    for one in page.get_objects():
        if isinstance(one, pypdfium2.PdfImage):
            (columns, rows), (width, height) = one.get_px_size(), _stretch(one)
            if columns and rows and width and height:
                contents.images.append((max(columns / width, rows / height), width * height))
        elif isinstance(one, pypdfium2.PdfTextObj):
            contents.smallest_type = min(contents.smallest_type, _type_size(one))
        elif one.type == raw.FPDF_PAGEOBJ_PATH:
            contents.has_drawings |= raw.FPDFPath_CountSegments(one) > _BOX_SEGMENTS
    return contents


def _stretch(one: pypdfium2.PdfObject | None) -> tuple[float, float]:
    """The lengths on the page of an object's two axes, through the groups that hold it."""
    matrix = pypdfium2.PdfMatrix()
    while one is not None:
        matrix, one = matrix.multiply(one.get_matrix()), one.container
    return math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)


def _type_size(text: pypdfium2.PdfTextObj) -> float:
    """Infinite for what leaves no ink, such as the text that a scanner hides behind its image."""
    left, bottom, right, top = text.get_bounds()
    thickness = min(right - left, top - bottom) * _stretch(text.container)[1]
    if (
        not thickness
        or raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    ):
        return math.inf
    # A Type 3 font has a scale of its own, so its stated size may be far too small.
    return float(max(abs(text.get_font_size()) * _stretch(text)[1], thickness))


def _resolution(contents: _Contents, size: tuple[float, float], units_per_inch: float) -> float:
    """In pixels to the inch. A page that is only a scan keeps the scan's own."""
    width, height = (side / units_per_inch for side in size)
    images = [(density * units_per_inch, area) for density, area in contents.images]
    # A scan may be stored in strips.
    cover = defaultdict[int, float](float)
    for dpi, area in images:
        cover[round(dpi)] += area / math.prod(size)
    scans = [dpi for dpi, _ in images if cover[round(dpi)] >= _SCAN_COVER]
    usual = min(BOX_DPI, math.sqrt(_USUAL_PIXELS / (width * height)))

    needs = scans.copy() or [usual]
    if contents.has_drawings or len(scans) < len(images):
        # A photo saved at 72 dpi is a huge page, and what is drawn on it is as large.
        needs.append(usual if scans else BOX_DPI)
    if contents.smallest_type < math.inf:
        inches = max(contents.smallest_type / units_per_inch, _SMALLEST_TYPE / POINTS_PER_INCH)
        needs += [usual, _LEGIBLE_SIZE / inches]

    most = math.sqrt(MAX_PIXELS / (width * height))
    if most < min(max(needs), POINTS_PER_INCH):
        raise LimitError(
            f"a page of {width:.0f} by {height:.0f} inches is over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels at 72 dpi"
        )
    return min(max(needs), most)
