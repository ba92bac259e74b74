"""What is read from each page of a batch: its lines, its tables, or the fields of a form."""

from collections.abc import Callable, Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.text import turn_note
from charrec.errors import OptionError, counted, listing
from charrec.files import PathLike
from charrec.ocr.reader import Reader
from charrec.reading.batch import Place
from charrec.reading.sheets import NO_TABLE, Value

if TYPE_CHECKING:
    from charrec.layout.forms import Form
    from charrec.layout.tables import Table

Rows = Sequence[Sequence[Value]]
Outline = Sequence[tuple[float, float]]
# A note quotes no more than this many characters of a line.
_QUOTED_LENGTH = 60
_LINE_COLUMNS = ("line", "text", "confidence", "doubtful", "left", "top", "right", "bottom")


class Report(NamedTuple):
    """What was read on one page, in each of the forms that it is shown in."""

    lines: list[str]
    notes: list[str]
    doubts: list[str]
    """Each doubtful word, cell or field, with its place."""
    plain: Callable[[], dict[str, Any]]
    """For JSON."""
    blocks: list[Rows]
    """Rows that go under the job's header or, if it has none, grids of their own."""
    cells: list[Cell]
    outlines: Sequence[Outline] = ()
    turned: int = 0


class Job(Protocol):
    header: tuple[str, ...]
    files: tuple[Path, ...]
    """What it reads beside the pages."""

    def __call__(self, place: Place, page: PageImage) -> Report: ...


def choose_job(reader: Reader, table: bool = False, form: PathLike | None = None) -> Job:
    if table and form:
        raise OptionError("`table` and `form` do not go together; choose one")
    if (table or form) and (reader.pattern or reader.keeps_largest):
        raise OptionError(
            "`pattern` and `largest` pick from a whole page, so they do not go with `table` or "
            "`form`; a form file gives each field its own pattern"
        )
    if form:
        from charrec.layout.forms import load_form

        return FormJob(reader, load_form(form))
    return TableJob(reader) if table else LineJob(reader)


class LineJob:
    files: tuple[Path, ...] = ()

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.header = ("file", "page", *_LINE_COLUMNS, *["taken"] * reader.keeps_largest)

    def __call__(self, place: Place, page: PageImage) -> Report:
        reading = self._reader.read(page)
        taken = [page.taken] * self._reader.keeps_largest
        cells = Cell.of_lines(reading)
        rows: list[Sequence[Value]] = [
            (number, cell, cell.confidence, cell.doubtful, *cell.box)
            for number, cell in enumerate(cells)
        ]
        # A page without text still has a row.
        rows = rows or [[None] * len(_LINE_COLUMNS)]
        return Report(
            reading.lines,
            reading.page_notes(),
            reading.doubts(),
            lambda: (
                reading.to_dict()
                | ({"taken": page.taken and page.taken.isoformat()} if taken else {})
            ),
            [[(place.name, place.page, *row, *taken) for row in rows]],
            [Cell.of_word(word) for word in reading.words],
            turned=reading.turned,
        )


class TableJob:
    header: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def __call__(self, place: Place, page: PageImage) -> Report:
        from charrec.layout.tables import tables_in

        analysis = self._reader.analyse(page)
        tables = tables_in(self._reader, analysis)
        turned = tables[0].turned if tables else 0
        named = {
            f"{f'table {number}, ' * (len(tables) > 1)}row {y}, column {x}": cell
            for number, table in enumerate(tables, 1)
            for y, row in enumerate(table.rows, 1)
            for x, cell in enumerate(row, 1)
        }
        return Report(
            "\n\n".join(map(str, tables)).splitlines(),
            _table_notes(tables, len(analysis.unread)),
            _doubts(named),
            lambda: {"tables": [table.to_dict() for table in tables]},
            [table.rows for table in tables],
            list(named.values()),
            [line for one in tables for line in (*one.corners, *zip(*one.corners, strict=True))],
            turned,
        )


class FormJob:
    def __init__(self, reader: Reader, form: "Form") -> None:
        from charrec.layout.forms import FormReader

        self._reader = FormReader(reader, form)
        self.files: tuple[Path, ...] = form.files
        self.header = ("file", "page", *form.fields, "doubtful")

    def __call__(self, place: Place, page: PageImage) -> Report:
        fields = self._reader.read(page)
        doubtful = ", ".join(name for name, cell in fields.items() if cell.doubtful)
        return Report(
            [f"{name}\t{cell.text}" for name, cell in fields.items()],
            [] if fields.is_this_form else ["it does not look like this form"],
            _doubts(fields) if fields.is_this_form else [],
            fields.to_dict,
            [[(place.name, place.page, *fields.values(), doubtful)]],
            list(fields.values()),
            [_outline(cell.box) for cell in fields.values()],
        )


def _table_notes(tables: "list[Table]", unread: int) -> list[str]:
    if not tables:
        return [NO_TABLE]
    notes = [turn_note(tables[0].turned)] if tables[0].turned else []
    for number, table in enumerate(tables, 1):
        if table.left_out:
            name = f"table {number}" if len(tables) > 1 else "the table"
            lines = (shorten(line, _QUOTED_LENGTH, placeholder="...") for line in table.left_out)
            notes.append(f"left out, as outside {name}: {listing(map(repr, lines))}")
    if unread:
        notes.append(f"not read: {counted(unread, 'place')} with something like text")
    return notes


def _doubts(cells: dict[str, Cell]) -> list[str]:
    return [
        f"{cell.text!r} in {name} ({cell.confidence:.0%})" if cell.text else f"{name} (not read)"
        for name, cell in cells.items()
        if cell.doubtful
    ]


def _outline(box: Box) -> Outline:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
