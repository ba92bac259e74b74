"""The value in one cell of a table, or in one field of a form."""

from dataclasses import dataclass

from charrec.document.element import Element


@dataclass(frozen=True, slots=True)
class Cell(Element):
    """Its text is empty if nothing is written, or if nothing could be read; then it is doubtful."""

    span: tuple[int, int] = (1, 1)
    """The rows and columns that it covers. The other places of a merged cell are empty cells."""
