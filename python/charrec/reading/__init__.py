"""Finds and reads the text on a page."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from charrec.data.images.pages import PageImage, is_file, name_of, only_page, open_document
from charrec.document import Document
from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.element import Character
from charrec.document.fields import Fields
from charrec.document.forms import joined
from charrec.document.table import Table
from charrec.document.text import Reading, Word
from charrec.errors import CharrecError, DataError, naming
from charrec.files import PathLike
from charrec.layout.reading_order import read_text
from charrec.model import Model, ReaderModel, load
from charrec.model.loading import is_bundled
from charrec.ocr.reader import Reader
from charrec.reading.job import Job, Progress
from charrec.reading.page_reader import PageReader
from charrec.threads import own_threads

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
    "read_document",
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
    pixels: bool = False,
    threads: int | None = None,
) -> Reading:
    """Reads a path, bytes, an open file, an array or a Pillow image.

    `model` is a reader, a model trained on single characters, or the path of either; by default it
    is the bundled reader. `alphabet` is "digits" (with . , and -), "capitals", or the characters.
    `pattern` is a regular expression, or "number", "date" or "time"; only its matches are read.
    `largest` keeps only the largest text. `pixels` reads a PDF as a picture, whatever text it has.
    """
    reader = open_reader(model, alphabet, pattern, largest, pixels)
    with own_threads(threads):
        return read_text(reader, only_page(image, "use charrec.read_pages"))


def read_document(
    sources: Any,
    model: AnyModel = None,
    alphabet: str | None = None,
    pattern: str | None = None,
    *,
    largest: bool = False,
    pixels: bool = False,
    table: bool = False,
    stack: bool = False,
    form: PathLike | None = None,
    annotate: PathLike | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Document:
    """Reads every page of a folder, of whatever `read` takes, or of a list of those.

    The options are those of `charrec read`. `progress` is called with the number of pages that are
    done, and of all. A page that fails is logged and named in `faults`; if all fail, it raises.
    """
    is_several = isinstance(sources, list | tuple | Iterator) and not is_file(sources)
    reader = PageReader(open_reader(model, alphabet, pattern, largest, pixels), table, form, stack)
    job = Job(list(sources) if is_several else [sources], reader, annotate)
    faults: list[CharrecError] = []
    with own_threads(threads):
        document = job.document(progress, faults.append)
    if not document.pages:
        raise faults[0]
    for fault in faults:
        log.warning("%s", fault)
    return replace(document, faults=tuple(map(str, faults)))


def read_pages(
    path: Any,
    model: AnyModel = None,
    alphabet: str | None = None,
    pattern: str | None = None,
    *,
    pixels: bool = False,
) -> Iterator[Reading]:
    """Reads each page of a TIFF or a PDF in turn: a path, bytes or an open file."""
    reader = open_reader(model, alphabet, pattern, pixels=pixels)
    return map(partial(read_text, reader), _pages(path))


def read_tables(
    image: Any,
    model: AnyModel = None,
    alphabet: str | None = None,
    *,
    pixels: bool = False,
    threads: int | None = None,
) -> list[Table]:
    """The tables of an image from the top, or of every page of a file."""
    # OpenCV takes a tenth of a second to load, so only tables and forms pay for it.
    from charrec.layout.tables import find_tables

    reader = open_reader(model, alphabet, pixels=pixels)
    with own_threads(threads):
        return [
            replace(table, file=name_of(image), page=number)
            for number, page in enumerate(_pages(image))
            for table in find_tables(reader, page)
        ]


def read_form(
    image: Any,
    form: PathLike,
    model: AnyModel = None,
    *,
    pixels: bool = False,
    threads: int | None = None,
) -> Fields:
    """The value of each field that a form file names. On another page, every field is doubtful.

    A form of several pages is one file that holds them, or a list of them.
    """
    from charrec.layout.forms import FormReader, load_form

    loaded = load_form(form)
    if len(loaded.references) > 1:
        return _only_form(read_document(image, model, pixels=pixels, form=form, threads=threads))
    reader = FormReader(open_reader(model, pixels=pixels), loaded)
    with own_threads(threads):
        fields = reader.read(only_page(image, "give one page at a time"))
    if not fields.is_this_form:
        log.warning("%s does not look like the form %s", name_of(image), form)
    return fields.located(name_of(image), 0)


def open_reader(
    model: AnyModel = None,
    alphabet: str | None = None,
    pattern: str | None = None,
    largest: bool = False,
    pixels: bool = False,
) -> Reader:
    if not isinstance(model, Model | ReaderModel):
        model = None if is_bundled(model) else load(model)
    return Reader(model, alphabet, pattern, largest, pixels)


def _only_form(document: Document) -> Fields:
    rows = joined(document.pages)
    forms = [row for row in rows if row.fields.is_this_form] or rows[:1]
    if len(forms) > 1:
        raise DataError(f"these are pages of {len(forms)} forms; use charrec.read_document")
    for row in rows:
        for note in row.notes:
            log.warning("%s: %s", row.title, note)
    return forms[0].fields


def _pages(source: Any) -> Iterator[PageImage]:
    if not is_file(source):
        yield only_page(source, "")
        return
    with naming(name_of(source)), open_document(source) as document:
        for index in range(len(document)):
            yield document.page(index)
