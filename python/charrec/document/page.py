"""One page: where it came from, and what was read on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

import msgspec

from charrec.document.element import Element
from charrec.document.fields import Fields
from charrec.document.table import Table, Tables
from charrec.document.text import Reading, Word

Content = Reading | Tables | Fields


@dataclass(frozen=True)
class Page:
    file: str
    number: int
    """From 0, within its file."""
    content: Content
    notes: tuple[str, ...] = ()
    """What someone who takes it on trust should know, apart from its doubts."""
    page_count: int = 1
    """Of its file."""
    size: tuple[int, int] | None = None
    """Its width and height when upright, in the units of its boxes. charrec 0.2 printed none."""
    is_largest_only: bool = False
    """Whether only its largest text was kept, as from the photo of a meter."""
    taken: datetime | None = None
    """When such a photo was taken, if its file says."""
    source: Any = field(default=None, compare=False, repr=False)
    """The path, bytes or pixels that it was read from. A searchable PDF is made of them."""

    def __post_init__(self) -> None:
        if not isinstance(self.content, Reading):
            object.__setattr__(self, "content", self.content.located(self.file, self.number))

    @property
    def title(self) -> str:
        return page_title(self.file, self.number, self.page_count)

    @property
    def text(self) -> str:
        """Tabs part the cells of a row, and a field from its name."""
        return "\n".join(self.content.lines)

    @property
    def words(self) -> tuple[Word, ...]:
        words = self.content.words if isinstance(self.content, Reading) else ()
        return tuple(word for word in words if word.text)

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.content.tables if isinstance(self.content, Tables) else ()

    @property
    def fields(self) -> Fields:
        return self.content if isinstance(self.content, Fields) else Fields()

    @property
    def elements(self) -> Sequence[Element]:
        """Its words, cells or fields. Each keeps its index through all corrections."""
        return self.content.elements

    def corrected(self, index: int, text: str | None) -> Self:
        """With a user's text for one of its `elements`. None takes a correction back."""
        elements = list(self.elements)
        elements[index] = elements[index].corrected(text)
        return self.with_elements(elements)

    def with_elements(self, elements: Sequence[Any]) -> Self:
        """With another in the place of each of its `elements`, and of the same type."""
        return replace(self, content=self.content.with_elements(elements))

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `charrec read --json` prints them."""
        plain = {"file": self.file, "page": self.number, **self.content.to_dict()}
        if self.is_largest_only:
            plain["taken"] = self.taken and self.taken.isoformat()
        return plain | {"pages": self.page_count, "size": self.size, "notes": self.notes}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        """Also takes what charrec 0.2 printed, which has no `pages`, `size` or `notes`."""
        content, head = _content(plain), msgspec.convert(plain, _Head)
        notes = tuple(content.page_notes()) if head.notes is None else head.notes
        count = max(head.pages, head.page + 1)
        return cls(
            head.file, head.page, content, notes, count, head.size, "taken" in plain, head.taken
        )


def page_title(file: str, number: int, page_count: int) -> str:
    return f"{file}, page {number + 1}" if page_count > 1 else file


class _Head(msgspec.Struct):
    """A page's JSON, less its content."""

    file: str
    page: int
    pages: int = 1
    size: tuple[int, int] | None = None
    notes: tuple[str, ...] | None = None
    taken: datetime | None = None


def _content(plain: Mapping[str, Any]) -> Content:
    if "tables" in plain:
        return Tables.from_dict(plain)
    return Fields.from_dict(plain) if "fields" in plain else Reading.from_dict(plain)
