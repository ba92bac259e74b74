"""hOCR 1.2: XHTML with the box and the confidence of every word."""

import re
from collections.abc import Callable, Sequence
from html import escape

from charrec.document.box import Box
from charrec.document.export.placing import PlacedWord, placed_lines, size_of
from charrec.document.page import Page
from charrec.document.table import Tables
from charrec.outputs import MAKER
from charrec.text import printable

_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title></title>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<meta name="ocr-system" content="{MAKER}"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf"/>
</head>
<body>
"""
_FOOT = "</body>\n</html>\n"
# XML has no such characters.
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
# Readers part a title at each semicolon, even within quotes. A file's name has these as in a URL.
_IN_TITLE = str.maketrans({";": "%3B", '"': "%22"})

Line = Sequence[PlacedWord]


class HocrExporter:
    """Each page is written at once. `close` ends the file."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write, self._count = write, 0
        write(_HEAD)

    def add_page(self, page: Page) -> None:
        size, name = size_of(page), _escaped(printable(page.file).translate(_IN_TITLE))
        title = f"image &quot;{name}&quot;; {_bbox([Box(0, 0, *size)])}; ppageno {self._count}"
        self._count += 1
        self._write(f'<div class="ocr_page" id="page_{self._count}" title="{title}">\n')
        self._write("".join(map(_block, _blocks(placed_lines(page)))) + "</div>\n")

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None:
        for page in pages:
            self.add_page(page)

    def close(self) -> None:
        self._write(_FOOT)


def _blocks(lines: Sequence[Line]) -> list[list[Line]]:
    """A new one begins where the text goes back up the page, as for a second column."""
    blocks: list[list[Line]] = []
    for line in lines:
        if not blocks or line[0].box.bottom < blocks[-1][-1][0].box.top:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _block(lines: Sequence[Line]) -> str:
    title = _bbox([word.box for line in lines for word in line])
    return (
        f'<div class="ocr_carea" title="{title}"><p class="ocr_par" title="{title}">\n'
        f"{''.join(map(_line, lines))}</p></div>\n"
    )


def _line(line: Line) -> str:
    words = " ".join(
        f'<span class="ocrx_word" title="{_bbox([word.box])}; x_wconf {_percent(word)}">'
        f"{_escaped(word.text)}</span>"
        for word in line
    )
    title = _bbox([word.box for word in line]) + _baseline(line)
    return f'<span class="ocr_line" title="{title}">{words}</span>\n'


def _baseline(line: Line) -> str:
    """Its slope, and its offset from the bottom left corner of the line's box."""
    points = [
        ((word.box.left + word.box.right) / 2, word.baseline)
        for word in line
        if word.baseline is not None
    ]
    if not points:
        return ""
    (first_x, first_y), (last_x, last_y) = min(points), max(points)
    slope = (last_y - first_y) / (last_x - first_x) if last_x > first_x else 0
    box = Box.around(word.box for word in line)
    return f"; baseline {slope:.4f} {round(first_y + slope * (box.left - first_x) - box.bottom)}"


def _percent(word: PlacedWord) -> int:
    """Rounded down, so that a doubtful word stays below the limit."""
    return int(round(100 * word.confidence, 2))


def _bbox(boxes: Sequence[Box]) -> str:
    return "bbox " + " ".join(str(max(0, side)) for side in Box.around(boxes))


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))
