"""What the work folder keeps of a page, beside what was read and corrected on it."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from charrec.document.box import Box
from charrec.document.element import Element
from charrec.document.page import Page, page_title

Kind = Literal["lines", "table", "form"]
# Marks a fingerprint from version 1 of the folder, which hashed a file's name after its content.
NAMED_FINGERPRINT = "named:"


class Settings(Struct, frozen=True):
    """How to read. What is empty has its default."""

    kind: Kind = "lines"
    model: str = ""
    alphabet: str = ""
    pattern: str = ""
    form: str = ""


class Origin(Struct, frozen=True):
    """Where a page came from."""

    name: str
    page: int
    pages: int
    """Of its file."""
    fingerprint: str
    """The SHA-256 of its file."""
    position: int
    """Of its file in the batch."""
    path: str = ""
    """Of its file, with links followed. An upload has none."""
    pixels: str = ""
    """The SHA-256 of the page as it was decoded."""

    @property
    def title(self) -> str:
        return page_title(self.name, self.page, self.pages)

    @property
    def order(self) -> tuple[int, int]:
        return self.position, self.page


@dataclass
class SavedPage:
    origin: Origin
    page: Page
    size: tuple[int, int]
    """Of the saved picture, in pixels."""
    scale: float = 1.0
    """The units of the page's boxes to one of those pixels."""
    revision: int = 0
    """Rises with each change to the page, so that a tab can tell that it is behind."""

    def pixel_box(self, element: Element) -> Box:
        return Box.scaled(element.box, 1 / self.scale)

    def encode(self) -> bytes:
        return msgspec.json.encode(vars(self) | {"page": self.page.to_dict()})

    @classmethod
    def decode(cls, content: bytes) -> Self:
        """Its origin names the page, since its file may have moved after it was read."""
        stored = msgspec.json.decode(content, type=_Stored)
        origin = stored.origin
        place = {"file": origin.name, "page": origin.page, "pages": origin.pages}
        page = Page.from_dict(stored.page | place)
        return cls(origin, page, stored.size, stored.scale, stored.revision)


class _Stored(Struct):
    origin: Origin
    page: dict[str, Any]
    size: tuple[int, int]
    scale: float
    revision: int
