"""What the work folder keeps of a page, beside what was read and corrected on it."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from charrec.document.box import Box
from charrec.document.element import Element
from charrec.document.page import Page, page_title
from charrec.errors import listing
from charrec.serve.settings import Settings

Kind = Literal["lines", "table", "form"]
Corners = list[list[tuple[float, float]]]
# Marks a fingerprint from version 1 of the folder, which hashed a file's name after its content.
NAMED_FINGERPRINT = "named:"


class Correction(Struct, frozen=True):
    """A check, apart from the element on which it was made."""

    box: Box
    text: str
    read: str
    """What had been read there."""
    is_added: bool
    """Whether the user drew the box, around a word that was missed."""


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
    read_at: int = 0
    """The revision with which its present reading began."""
    settings: Settings = field(default_factory=Settings)
    """Those of that reading."""
    grids: tuple[Corners, ...] = ()
    """Those of all its tables, once a user has mended one. Every later reading keeps to them."""
    unplaced: tuple[Correction, ...] = ()
    """Made on an earlier reading, where this one has no word or cell."""
    votes: dict[int, list[float]] = field(default_factory=dict)
    """For each of its tables that a stack has outvoted, where most pages have their separators."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """As `Form.choices`."""

    def pixel_box(self, element: Element) -> Box:
        return Box.scaled(element.box, 1 / self.scale)

    def choices_of(self, element: Element) -> tuple[str, ...]:
        """Only tick boxes have any. Their text is written nowhere, so it teaches nothing."""
        fields = self.page.fields
        return next((own for name, own in self.choices.items() if fields.get(name) is element), ())

    def unplaced_notes(self) -> list[str]:
        texts = [
            f"{one.text!r} for {one.read!r}"
            for one in self.unplaced
            if one.is_added or one.text != one.read
        ]
        if not texts:
            return []
        return [
            f"these corrections have no place in the new reading, and are not exported: "
            f"{listing(texts)}. They return if it is undone"
        ]

    def encode(self) -> bytes:
        return msgspec.json.encode(vars(self) | {"page": self.page.to_dict()})

    @classmethod
    def decode(cls, content: bytes) -> Self:
        """Its origin names the page, since its file may have moved after it was read."""
        stored = msgspec.json.decode(content, type=_Stored)
        origin = stored.origin
        place = {"file": origin.name, "page": origin.page, "pages": origin.pages}
        page = Page.from_dict(stored.page | place)
        fields: dict[str, Any] = msgspec.structs.asdict(stored)
        fields["page"] = page
        return cls(**fields)


class _Stored(Struct):
    origin: Origin
    page: dict[str, Any]
    size: tuple[int, int]
    scale: float
    revision: int
    read_at: int = 0
    settings: Settings = Settings()
    grids: tuple[Corners, ...] = ()
    unplaced: tuple[Correction, ...] = ()
    votes: dict[int, list[float]] = {}
    choices: dict[str, tuple[str, ...]] = {}
