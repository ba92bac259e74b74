"""The fields of a form."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import msgspec

from charrec.document.cell import Cell
from charrec.document.notes import MOST_QUOTED, doubt_in, doubt_notes
from charrec.document.table import Table

NOT_THIS_FORM = "it does not look like this form"


class Slot(NamedTuple):
    """A field of a form, whether or not its page is there."""

    name: str
    page: int
    columns: tuple[str, ...] = ()
    """If it is a table."""


class Part(NamedTuple):
    """Which page of a form of several a page is."""

    page: int | None
    """From 0. None if it is none of them."""
    page_count: int
    slots: tuple[Slot, ...]
    """Of all the form's pages."""


class Fields(dict[str, Cell | Table]):
    """The value of each field on one page, by name. If it is not this form, all are doubtful."""

    turned = 0
    """The form is fitted to the page, so the page stays as it lies."""

    def __init__(
        self,
        values: Iterable[tuple[str, Cell | Table]] = (),
        is_this_form: bool = True,
        file: str = "",
        page: int = 0,
        part: Part | None = None,
        sources: tuple[str, ...] = (),
    ) -> None:
        super().__init__(values)
        self.is_this_form, self.file, self.page = is_this_form, file, page
        self.part, self.sources = part, sources
        """Once the pages of a form are joined it has no `part`, and `sources` names them."""

    @property
    def tables(self) -> dict[str, Table]:
        """The fields that are tables."""
        return {name: one for name, one in self.items() if isinstance(one, Table)}

    @property
    def rows(self) -> list[tuple[str, list[Cell]]]:
        """One for each plain field and for each row of a table, with the field's name."""
        return [
            (name, row)
            for name, one in self.items()
            for row in (one.rows if isinstance(one, Table) else [[one]])
        ]

    @property
    def elements(self) -> list[Cell]:
        return [cell for _, row in self.rows for cell in row]

    @property
    def lines(self) -> list[str]:
        return ["\t".join([name, *(cell.text for cell in row)]) for name, row in self.rows]

    def located(self, file: str, page: int) -> Self:
        # A table of a joined form keeps its own page.
        own = {} if self.sources else self.tables
        tables = {name: replace(one, file=file, page=page) for name, one in own.items()}
        values = (self | tables).items()
        return type(self)(values, self.is_this_form, file, page, self.part, self.sources)

    def with_elements(self, new: Iterable[Cell]) -> Self:
        """In the order of `elements`."""
        cells = iter(new)

        def renewed(one: Cell | Table) -> Cell | Table:
            if isinstance(one, Table):
                return replace(one, rows=[[next(cells) for _ in row] for row in one.rows])
            return next(cells)

        values = ((name, renewed(one)) for name, one in self.items())
        return type(self)(values, self.is_this_form, self.file, self.page, self.part, self.sources)

    def page_notes(self) -> list[str]:
        if not self.is_this_form:
            return [NOT_THIS_FORM]
        notes = []
        for name, table in self.tables.items():
            if table.misfit:
                notes.append(f"every row of {name} is doubtful: {table.misfit}")
            if table.left_out:
                notes.append(table.left_out_note(name))
        return notes

    def doubt_notes(self) -> list[str]:
        """They quote each doubt or, where a table has too many for that, count them by column."""
        if not self.is_this_form:
            return []
        quoted, counts = [], []
        for name, one in self.items():
            if isinstance(one, Cell):
                quoted += [doubt_in(name, one)] if one.doubtful else []
            elif not one.misfit:
                doubts = [
                    doubt_in(f"{name}, row {y}, {column}", cell)
                    for y, row in enumerate(one.rows, 1)
                    for column, cell in zip(one.names, row, strict=True)
                    if cell.doubtful
                ]
                if len(doubts) > MOST_QUOTED:
                    counts.append(f"doubtful: {name}, {one.doubts_by_column()}")
                else:
                    quoted += doubts
        return [*doubt_notes(quoted), *counts]

    def to_dict(self) -> dict[str, Any]:
        plain = {"is_this_form": self.is_this_form, "fields": msgspec.to_builtins(dict(self))}
        return plain | {"part": self.part._asdict()} if self.part else plain

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        values: list[tuple[str, Cell | Table]] = [
            (name, Table.from_dict(one) if "rows" in one else msgspec.convert(one, Cell))
            for name, one in msgspec.convert(plain["fields"], dict[str, dict[str, Any]]).items()
        ]
        part = None
        if given := plain.get("part"):
            part = msgspec.convert([given[key] for key in Part._fields], Part)
        return cls(values, plain["is_this_form"], part=part)
