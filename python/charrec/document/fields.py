"""The fields of a form."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import msgspec

from charrec.document.cell import Cell
from charrec.document.element import with_correction
from charrec.document.notes import doubt_in, doubt_notes

NOT_THIS_FORM = "it does not look like this form"


class Fields(dict[str, Cell]):
    """The value of each field on one page, by name. If it is not this form, all are doubtful."""

    turned = 0
    """The form is fitted to the page, so the page stays as it lies."""

    def __init__(
        self,
        cells: Iterable[tuple[str, Cell]] = (),
        is_this_form: bool = True,
        file: str = "",
        page: int = 0,
    ) -> None:
        super().__init__(cells)
        self.is_this_form, self.file, self.page = is_this_form, file, page

    @property
    def elements(self) -> list[Cell]:
        return list(self.values())

    @property
    def lines(self) -> list[str]:
        return [f"{name}\t{cell.text}" for name, cell in self.items()]

    def located(self, file: str, page: int) -> Self:
        return type(self)(self.items(), self.is_this_form, file, page)

    def corrected(self, index: int, text: str | None) -> Self:
        cells = zip(self, with_correction(self.elements, index, text), strict=True)
        return type(self)(cells, self.is_this_form, self.file, self.page)

    def page_notes(self) -> list[str]:
        return [] if self.is_this_form else [NOT_THIS_FORM]

    def doubt_notes(self) -> list[str]:
        if not self.is_this_form:
            return []
        return doubt_notes([doubt_in(name, cell) for name, cell in self.items() if cell.doubtful])

    def to_dict(self) -> dict[str, Any]:
        return {"is_this_form": self.is_this_form, "fields": msgspec.to_builtins(dict(self))}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        return cls(msgspec.convert(plain["fields"], dict[str, Cell]).items(), plain["is_this_form"])
