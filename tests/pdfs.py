"""PDFs that are written by hand."""

import zlib

from charrec.data.images.fonts import default_font

HELVETICA = "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"


def stream(entries, content):
    packed = zlib.compress(content)
    return f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>stream\n".encode() + (
        packed + b"\nendstream"
    )


def image(pixels, entries=""):
    rows, columns = pixels.shape
    return stream(
        f"/Subtype/Image/Width {columns}/Height {rows}/ColorSpace/DeviceGray/BitsPerComponent 8"
        + entries,
        pixels.tobytes(),
    )


def pdf(size, content, *others, entries="", fonts="", resources=""):
    """One page. The other objects are numbered from 5, and are named /X5 and so on."""
    names = "".join(f"/X{n} {n} 0 R" for n in range(5, 5 + len(others)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R{entries}"
        f"/Resources<</Font<<{HELVETICA}{fonts}>>/XObject<<{names}>>{resources}>>>>".encode(),
        stream("", content.encode("cp1252")),
        *others,
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n"


def placed(name, width, height, bottom=0):
    return f"q {width} 0 0 {height} 0 {bottom} cm /{name} Do Q "


def text(size, words="48263", mode=0, at=(10, 10)):
    return f"BT {mode} Tr /F {size} Tf {at[0]} {at[1]} Td ({words}) Tj ET "


def in_dejavu(shown, claimed=None):
    """A page that shows some lines, in a font whose code points are those of the `claimed`."""
    from fontTools.ttLib import TTFont

    font = TTFont(default_font())
    glyphs = {one: font.getBestCmap()[ord(one)] for one in "".join(shown)}
    codes = {one: font.getGlyphID(glyph) for one, glyph in glyphs.items()}
    widths = "".join(f"{codes[c]}[{font['hmtx'][g][0] / 2.048:.0f}]" for c, g in glyphs.items())
    meanings = dict(zip("".join(shown), "".join(claimed or shown), strict=True))
    pairs = "".join(f"<{codes[a]:04x}><{b.encode('utf-16-be').hex()}>" for a, b in meanings.items())
    cmap = f"begincmap {len(meanings)} beginbfchar {pairs} endbfchar endcmap"
    content = "".join(
        f"BT /D 9 Tf 10 {14 * number} Td <{''.join(f'{codes[c]:04x}' for c in line)}> Tj ET "
        for number, line in enumerate(reversed(shown), 1)
    )
    return pdf(
        (240, 14 * len(shown) + 20),
        content,
        stream("", default_font().read_bytes()),
        stream("", cmap.encode()),
        fonts="/D<</Type/Font/Subtype/Type0/BaseFont/D/Encoding/Identity-H/ToUnicode 6 0 R"
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/D/CIDToGIDMap/Identity"
        f"/W[{widths}]/FontDescriptor<</FontName/D/Flags 4/FontFile2 5 0 R>>>>]>>",
    )
