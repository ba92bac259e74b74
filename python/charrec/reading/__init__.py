"""Finds and reads the text on a page."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from charrec.data.images.pages import PageImage, is_file, name_of, only_page, open_document
from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.text import Character, Reading, Word
from charrec.errors import naming
from charrec.files import PathLike
from charrec.model import Model, ReaderModel, load
from charrec.model.loading import is_bundled
from charrec.ocr.reader import Reader
from charrec.threads import own_threads

if TYPE_CHECKING:
    from charrec.layout.forms import Fields
    from charrec.layout.tables import Table

__all__ = [
    "Box",
    "Cell",
    "Character",
    "PageImage",
    "Reader",
    "Reading",
    "Word",
    "open_reader",
    "read",
    "read_form",
    "read_pages",
    "read_tables",
]

AnyModel = Model | ReaderModel | PathLike | None
log = logging.getLogger("charrec")


def read(
    image: Any,
    model: AnyModel = None,
    alphabet: str | None = None,
    pattern: str | None = None,
    *,
    largest: bool = False,
    threads: int | None = None,
) -> Reading:
    """Reads a path, bytes, an open file, an array or a Pillow image.

    `model` is a reader, a model trained on single characters, or the path of either; by default it
    is the bundled reader. `alphabet` is "digits" (with . , and -), "capitals", or the characters.
    `pattern` is a regular expression, or "number", "date" or "time"; only its matches are read.
    `largest` keeps only the largest text.
    """
    reader = open_reader(model, alphabet, pattern, largest)
    with own_threads(threads):
        return reader.read(only_page(image, "use charrec.read_pages"))


def read_pages(
    path: Any, model: AnyModel = None, alphabet: str | None = None, pattern: str | None = None
) -> Iterator[Reading]:
    """Reads each page of a TIFF or a PDF in turn: a path, bytes or an open file."""
    return map(open_reader(model, alphabet, pattern).read, _pages(path))


def read_tables(
    image: Any, model: AnyModel = None, alphabet: str | None = None, *, threads: int | None = None
) -> "list[Table]":
    """The tables of an image from the top, or of every page of a file."""
    # OpenCV takes a tenth of a second to load, so only tables and forms pay for it.
    from charrec.layout.tables import find_tables

    reader = open_reader(model, alphabet)
    with own_threads(threads):
        return [table for page in _pages(image) for table in find_tables(reader, page)]


def read_form(
    image: Any, form: PathLike, model: AnyModel = None, *, threads: int | None = None
) -> "Fields":
    """The value of each field that a form file names. On another page, every field is doubtful."""
    from charrec.layout.forms import FormReader, load_form

    reader = FormReader(open_reader(model), load_form(form))
    with own_threads(threads):
        fields = reader.read(only_page(image, "give one page at a time"))
    if not fields.is_this_form:
        log.warning("%s does not look like the form %s", name_of(image), form)
    return fields


def open_reader(
    model: AnyModel = None,
    alphabet: str | None = None,
    pattern: str | None = None,
    largest: bool = False,
) -> Reader:
    if not isinstance(model, Model | ReaderModel):
        model = None if is_bundled(model) else load(model)
    return Reader(model, alphabet, pattern, largest)


def _pages(source: Any) -> Iterator[PageImage]:
    if not is_file(source):
        yield only_page(source, "")
        return
    with naming(name_of(source)), open_document(source) as document:
        for index in range(len(document)):
            yield document.page(index)
