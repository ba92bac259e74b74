"""Finds and reads the text on a page."""

from collections.abc import Iterator
from typing import Any

from charrec.errors import naming
from charrec.files import PathLike
from charrec.model import Model, ReaderModel, load
from charrec.model.loading import is_bundled
from charrec.reading.pages import Page, name_of, only_page, open_document
from charrec.reading.reader import Reader
from charrec.reading.results import Box, Character, Reading, Word
from charrec.threads import own_threads

__all__ = [
    "Box",
    "Character",
    "Page",
    "Reader",
    "Reading",
    "Word",
    "open_reader",
    "read",
    "read_pages",
]

AnyModel = Model | ReaderModel | PathLike | None


def read(
    image: Any, model: AnyModel = None, alphabet: str | None = None, *, threads: int | None = None
) -> Reading:
    """Reads a path, bytes, an open file, an array or a Pillow image.

    `model` is a reader, a model trained on single characters, or the path of either; by default it
    is the bundled reader. `alphabet` is "digits" (with . , and -), "capitals", or the characters.
    """
    reader = open_reader(model, alphabet)
    with own_threads(threads):
        return reader.read(only_page(image, "use charrec.read_pages"))


def read_pages(path: Any, model: AnyModel = None, alphabet: str | None = None) -> Iterator[Reading]:
    """Reads each page of a TIFF or a PDF in turn: a path, bytes or an open file."""
    reader = open_reader(model, alphabet)

    def readings() -> Iterator[Reading]:
        with naming(name_of(path)), open_document(path) as document:
            for index in range(len(document)):
                yield reader.read(document.page(index))

    return readings()


def open_reader(model: AnyModel = None, alphabet: str | None = None) -> Reader:
    if not isinstance(model, Model | ReaderModel):
        model = None if is_bundled(model) else load(model)
    return Reader(model, alphabet)
