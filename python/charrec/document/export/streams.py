"""Text, CSV and JSON. Each is written as the pages come, and keeps none of them."""

import json
from collections.abc import Callable, Iterable, Sequence

from charrec.document.export import sheets
from charrec.document.export.sheets import Sheet
from charrec.document.page import Page
from charrec.document.table import Tables
from charrec.text import csv_text, printable

Write = Callable[[str], object]
STACKS = "stacks"
"""The only key of the JSON line that follows the pages of a stack."""


class TextExporter:
    """Control characters are spelled out, so that no text can steer a terminal."""

    def __init__(self, write: Write, is_batch: bool) -> None:
        self._write, self._is_batch = write, is_batch

    def add_page(self, page: Page) -> None:
        if caption := sheets.caption_of(page, self._is_batch):
            self._write_rows([[f"==> {caption} <=="]])
        self._write_rows(line.split("\t") for line in page.content.lines)

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None:
        for number, sheet in enumerate(sheets.of_stacks(pages, stacks)):
            if number:
                self._write("\n")
            self._write_rows(sheet.text_rows())

    def _write_rows(self, rows: Iterable[Iterable[object]]) -> None:
        self._write("".join("\t".join(map(printable, row)) + "\n" for row in rows))


class CsvExporter:
    """An empty row parts two sheets."""

    def __init__(self, write: Write, is_batch: bool) -> None:
        self._write, self._is_batch = write, is_batch
        self._last: Sheet | None = None

    def add_page(self, page: Page) -> None:
        self._add(sheets.of_page(page, self._is_batch))

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None:
        self._add(sheets.of_stacks(pages, stacks))

    def _add(self, new: Iterable[Sheet]) -> None:
        for sheet in new:
            begins = not sheet.continues(self._last)
            if begins and self._last:
                self._write("\n")
            if sheet.caption:
                self._write(csv_text([[sheet.caption]]))
            self._write(csv_text(sheet.text_rows(with_header=begins)))
            self._last = sheet


class JsonExporter:
    """A line for each page."""

    def __init__(self, write: Write, is_batch: bool) -> None:
        self._write = write

    def add_page(self, page: Page) -> None:
        self._write(json.dumps(page.to_dict()) + "\n")

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None:
        for page in pages:
            self.add_page(page)
        self._write(json.dumps({STACKS: stacks.to_dict()}) + "\n")
