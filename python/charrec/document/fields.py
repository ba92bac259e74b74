"""The fields of a form."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import msgspec

from charrec.document.cell import Cell
from charrec.document.element import with_correction
from charrec.document.notes import MOST_QUOTED, doubt_in, doubt_notes
from charrec.document.table import Table

NOT_THIS_FORM = "it does not look like this form"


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
    ) -> None:
        super().__init__(values)
        self.is_this_form, self.file, self.page = is_this_form, file, page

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
        tables = {name: replace(one, file=file, page=page) for name, one in self.tables.items()}
        return type(self)((self | tables).items(), self.is_this_form, file, page)

    def corrected(self, index: int, text: str | None) -> Self:
        cells = iter(with_correction(self.elements, index, text))

        def renewed(one: Cell | Table) -> Cell | Table:
            if isinstance(one, Table):
                return replace(one, rows=[[next(cells) for _ in row] for row in one.rows])
            return next(cells)

        values = ((name, renewed(one)) for name, one in self.items())
        return type(self)(values, self.is_this_form, self.file, self.page)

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
        return {"is_this_form": self.is_this_form, "fields": msgspec.to_builtins(dict(self))}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        values: list[tuple[str, Cell | Table]] = [
            (name, Table.from_dict(one) if "rows" in one else msgspec.convert(one, Cell))
            for name, one in msgspec.convert(plain["fields"], dict[str, dict[str, Any]]).items()
        ]
        return cls(values, plain["is_this_form"])
