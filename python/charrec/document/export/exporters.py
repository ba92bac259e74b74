"""Each takes the pages in turn. Text, CSV and JSON are written at once, and keep none of them."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from charrec.document.cell import Cell
from charrec.document.export import sheets
from charrec.document.export.sheets import Row, Sheet, Value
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


class WorkbookExporter:
    """It keeps the rows until the end, since a column's type depends on all of them."""

    def __init__(self, is_batch: bool) -> None:
        self._is_batch = is_batch
        self._sheets: list[Sheet] = []
        self._body: list[Row] = []
        """That of the last sheet."""

    def add_page(self, page: Page) -> None:
        self._add(sheets.of_page(page, self._is_batch))

    def add_stacks(self, pages: Sequence[Page], stacks: Tables) -> None:
        self._add(sheets.of_stacks(pages, stacks))

    def content(self) -> bytes:
        # Only a workbook pays for loading its writer.
        from charrec.document.export.workbook import workbook

        return workbook(self._sheets)

    def _add(self, new: Iterable[Sheet]) -> None:
        for sheet in new:
            if not (self._sheets and sheet.continues(self._sheets[-1])):
                self._body = []
                self._sheets.append(sheet._replace(body=self._body))
            self._body += ([_lean(value) for value in row] for row in sheet.body)


def _lean(value: Value) -> Value:
    """Characters take most of a cell's memory, and a workbook does not show them."""
    return replace(value, characters=()) if isinstance(value, Cell) and value.characters else value
