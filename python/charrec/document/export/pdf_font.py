"""The font of a searchable PDF's invisible text."""

import ctypes
import io
from collections.abc import Iterable

import pypdfium2
from fontTools import subset
from fontTools.ttLib import TTFont
from pypdfium2 import raw

from charrec.data.images.fonts import default_font
from charrec.errors import LimitError

# A code has two bytes, and 0 stands for no character.
_MAX_CHARACTERS = 0xFFFF
# A CMap allows no more entries in one block.
_BLOCK = 100
# Invisible text needs none of these tables.
_UNUSED_TABLES = ("GSUB", "GPOS", "GDEF", "MATH", "FFTM", "kern")
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}endcmap CMapName currentdict /CMap defineresource pop end end
"""


class InvisibleFont:
    """DejaVu Sans, cut down to some characters. One that it lacks keeps its code point too."""

    def __init__(self, document: pypdfium2.PdfDocument, characters: Iterable[str]) -> None:
        self._document = document
        self._codes = {one: code for code, one in enumerate(sorted({" ", *characters}), 1)}
        if len(self._codes) > _MAX_CHARACTERS:
            raise LimitError(f"a PDF may have up to {_MAX_CHARACTERS:,} different characters")
        font, content = _subset(self._codes), io.BytesIO()
        font.save(content)
        by_code_point = font.getBestCmap()
        glyphs = [".notdef", *(by_code_point.get(ord(one), ".notdef") for one in self._codes)]
        self._widths = [font["hmtx"][glyph][0] / font["head"].unitsPerEm for glyph in glyphs]
        numbers = b"".join(font.getGlyphID(glyph).to_bytes(2) for glyph in glyphs)
        self._font = raw.FPDFText_LoadCidType2Font(
            document, *_buffer(content.getvalue()), self._to_unicode(), *_buffer(numbers)
        )

    def width(self, text: str) -> float:
        """In sizes of the type."""
        return sum(self._widths[self._codes[one]] for one in text)

    def write(
        self, page: pypdfium2.PdfPage, text: str, size: float, matrix: Iterable[float]
    ) -> None:
        run = raw.FPDFPageObj_CreateTextObj(self._document, self._font, size)
        codes = (ctypes.c_uint32 * len(text))(*map(self._codes.__getitem__, text))
        raw.FPDFText_SetCharcodes(run, codes, len(codes))
        raw.FPDFTextObj_SetTextRenderMode(run, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        raw.FPDFPageObj_Transform(run, *matrix)
        raw.FPDFPage_InsertObject(page, run)

    def close(self) -> None:
        raw.FPDFFont_Close(self._font)

    def _to_unicode(self) -> bytes:
        entries = [
            f"<{code:04X}> <{one.encode('utf-16-be').hex()}>\n" for one, code in self._codes.items()
        ]
        blocks = (entries[start : start + _BLOCK] for start in range(0, len(entries), _BLOCK))
        text = "".join(f"{len(own)} beginbfchar\n{''.join(own)}endbfchar\n" for own in blocks)
        return _CMAP.format(text).encode()


def _subset(characters: Iterable[str]) -> TTFont:
    font = TTFont(io.BytesIO(default_font().read_bytes()), recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(hinting=False, drop_tables=list(_UNUSED_TABLES)))
    cutter.populate(unicodes=list(map(ord, characters)))
    cutter.subset(font)
    return font


def _buffer(content: bytes) -> tuple["ctypes.Array[ctypes.c_uint8]", int]:
    return (ctypes.c_uint8 * len(content)).from_buffer_copy(content), len(content)
