"""Pictures as the pages of a PDF, with no loss."""

import io
from collections.abc import Callable

import pypdfium2
from PIL import Image
from pypdfium2 import PdfMatrix

from charrec.data.images.pdf import BOX_DPI, POINTS_PER_INCH

# In pixels to the inch. A file that states less, as a camera's 72, does not know its size.
_LEAST_STATED_DPI = 90
# For each of EXIF's orientations, what sets an image upright within the unit square.
_UPRIGHT = {
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}


def append_picture(target: pypdfium2.PdfDocument, picture: Image.Image, dpi: float = 0) -> None:
    def load(image: pypdfium2.PdfImage) -> None:
        image.set_bitmap(pypdfium2.PdfBitmap.from_pil(picture))

    _append(target, load, PdfMatrix(), picture.size, dpi)


def append_jpeg(
    target: pypdfium2.PdfDocument, jpeg: bytes, size: tuple[int, int], orientation: int, dpi: float
) -> None:
    """Its bytes stay as they are. `size` is that of the upright picture."""

    def load(image: pypdfium2.PdfImage) -> None:
        image.load_jpeg(io.BytesIO(jpeg), inline=True)

    _append(target, load, PdfMatrix(*_UPRIGHT.get(orientation, ())), size, dpi)


def _append(
    target: pypdfium2.PdfDocument,
    load: Callable[[pypdfium2.PdfImage], None],
    upright: PdfMatrix,
    size: tuple[int, int],
    dpi: float,
) -> None:
    """Through a file of its own, since PDFium compresses an image only when it saves."""
    dpi = dpi if dpi >= _LEAST_STATED_DPI else BOX_DPI
    width, height = (side * POINTS_PER_INCH / dpi for side in size)
    content = io.BytesIO()
    with pypdfium2.PdfDocument.new() as single:
        page, image = single.new_page(width, height), pypdfium2.PdfImage.new(single)
        load(image)
        image.set_matrix(upright.scale(width, height))
        page.insert_obj(image)
        page.gen_content()
        single.save(content)
    with pypdfium2.PdfDocument(content) as saved:
        target.import_pages(saved)
