"""From the pixels of a PDF's page to its own coordinates."""

import ctypes

import numpy as np
import pypdfium2
from pypdfium2 import raw

from charrec.arrays import Floats


def pixels_to_page(page: pypdfium2.PdfPage, size: tuple[int, int], turned: int = 0) -> Floats:
    """A 3 by 3 matrix. The picture has this `size` once it is `turned` degrees anticlockwise."""
    corners = []
    for corner in ((0, 0), (size[0], 0), (0, size[1])):
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDF_DeviceToPage(page, 0, 0, *size, -turned // 90 % 4, *corner, x, y)
        corners.append([x.value, y.value, 1])
    origin, right, bottom = np.array(corners)
    return np.column_stack([(right - origin) / size[0], (bottom - origin) / size[1], origin])
