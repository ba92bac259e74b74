"""The only ways from a Document to a file. The command line feeds the same exporters by page."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol

from charrec.document.export.exporters import (
    STACKS,
    CsvExporter,
    JsonExporter,
    TextExporter,
    WorkbookExporter,
    Write,
)
from charrec.document.export.hocr import HocrExporter
from charrec.document.forms import joined
from charrec.document.page import Page
from charrec.document.table import Tables

__all__ = [
    "EXPORTERS",
    "STACKS",
    "CsvExporter",
    "Exporter",
    "HocrExporter",
    "JsonExporter",
    "TextExporter",
    "WorkbookExporter",
    "fed",
]

# These write a form of several pages as one. The others keep each page.
_BY_FORM = (TextExporter, CsvExporter, WorkbookExporter)


class Exporter(Protocol):
    """It takes each page in turn, or else all at once with their stacks.

    It is told whether they are a batch, in which each page is named.
    """

    def add_page(self, page: Page) -> None: ...

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None: ...


def fed(exporters: Sequence[Exporter], pages: Iterable[Page]) -> Iterator[Page]:
    """Each page once they have it. Forms of several pages come last, joined."""
    parts = []
    for page in pages:
        for exporter in exporters:
            if not (page.fields.part and isinstance(exporter, _BY_FORM)):
                exporter.add_page(page)
        if page.fields.part:
            parts.append(page)
        else:
            yield page
    for form in joined(parts):
        for exporter in exporters:
            if isinstance(exporter, _BY_FORM):
                exporter.add_page(form)
        yield form


def _feed(exporter: Exporter, pages: Sequence[Page], stacks: Tables | None) -> None:
    if stacks is not None:
        exporter.add_stacks(pages, stacks)
        return
    deque(fed([exporter], pages), maxlen=0)


def _encoded(
    kind: Callable[[Write, bool], Exporter],
    encoding: str,
    pages: Sequence[Page],
    stacks: Tables | None,
    is_batch: bool,
) -> bytes:
    parts: list[str] = []
    _feed(kind(parts.append, is_batch), pages, stacks)
    return "".join(parts).encode(encoding, "backslashreplace")


def _workbook(pages: Sequence[Page], stacks: Tables | None, is_batch: bool) -> bytes:
    _feed(exporter := WorkbookExporter(is_batch), pages, stacks)
    return exporter.content()


def _hocr(pages: Sequence[Page], stacks: Tables | None, is_batch: bool) -> bytes:
    parts: list[str] = []
    _feed(exporter := HocrExporter(parts.append), pages, stacks)
    exporter.close()
    return "".join(parts).encode()


def _pdf(pages: Sequence[Page], stacks: Tables | None, is_batch: bool) -> bytes:
    # Only a PDF pays for loading PDFium and fontTools.
    from charrec.document.export.searchable import PdfExporter

    _feed(exporter := PdfExporter(), pages, stacks)
    return exporter.content()


EXPORTERS: dict[str, Callable[[Sequence[Page], Tables | None, bool], bytes]] = {
    "txt": partial(_encoded, TextExporter, "utf-8"),
    # Without a byte-order mark, Excel garbles € and °.
    "csv": partial(_encoded, CsvExporter, "utf-8-sig"),
    "xlsx": _workbook,
    "json": partial(_encoded, JsonExporter, "utf-8"),
    "hocr": _hocr,
    "pdf": _pdf,
}
"""By suffix. Each makes a whole file of the pages and their stacks, as a batch or not."""
