"""One run over files and folders, as `charrec read` and `read_document` make it."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from charrec import outputs
from charrec.data.images.pages import PageImage
from charrec.document import Document
from charrec.document.page import Page
from charrec.errors import CharrecError, DataError
from charrec.files import PathLike
from charrec.reading.annotation import picture_paths
from charrec.reading.batch import Place, each_page
from charrec.reading.page_reader import PageReader
from charrec.reading.work_folders import files_to_read

Progress = Callable[[int, int], object]
"""Takes the pages that are done, and all of them. A file counts as one page until it is opened."""
OnFault = Callable[[CharrecError], object]


class Job:
    """Its options are checked when it is made, before any page is read."""

    def __init__(
        self, given: Sequence[Any], reader: PageReader, annotate: PathLike | None = None
    ) -> None:
        self._reader = reader
        self.sources = [source for one in given for source in _expanded(one)]
        if not self.sources:
            raise DataError("there are no images to read")
        self._picture_path = annotate and picture_paths(Path(annotate), self.sources, given)

    @property
    def files(self) -> list[Path]:
        """All that it reads, so that no output replaces one."""
        return [*self._reader.files, *(one for one in self.sources if isinstance(one, Path))]

    def pages(self, progress: Progress | None, on_fault: OnFault) -> Iterator[Page]:
        """In order, as they are read. None is kept."""
        return (page for _, page in self._first_pass(progress, on_fault))

    def document(self, progress: Progress | None, on_fault: OnFault) -> Document:
        if not self._reader.is_stacking:
            return Document(tuple(self.pages(progress, on_fault)))
        from charrec.reading.stacks import outvoted, stack_pages

        pages = dict(self._first_pass(progress, on_fault))
        votes = outvoted(pages)

        def mend(place: Place, image: PageImage) -> Page:
            return self._drawn(place, self._reader.mended(pages[place], image, votes[place]), image)

        for done, (place, page) in enumerate(each_page(self.sources, mend, only=votes), 1):
            if progress:
                progress(len(pages) + done, len(pages) + len(votes))
            if isinstance(page, CharrecError):
                on_fault(page)
            else:
                pages[place] = page
        return stack_pages(list(pages.values()))

    def _first_pass(
        self, progress: Progress | None, on_fault: OnFault
    ) -> Iterator[tuple[Place, Page]]:
        # The working folder may change before a page is saved.
        kept = [one.absolute() if isinstance(one, Path) else one for one in self.sources]

        def read(place: Place, image: PageImage) -> Page:
            page = replace(self._reader(place, image), source=kept[place.source])
            return self._drawn(place, page, image)

        for done, (place, page) in enumerate(each_page(self.sources, read), 1):
            if progress:
                unopened = len(self.sources) - place.source - 1
                progress(done, done + (place.pages - place.page - 1) + unopened)
            if isinstance(page, CharrecError):
                on_fault(page)
            else:
                yield place, page

    def _drawn(self, place: Place, page: Page, image: PageImage) -> Page:
        """The same page, once its picture is saved if one is wanted."""
        if self._picture_path:
            from charrec.document import drawing

            path = self._picture_path(place)
            outputs.check([(path, outputs.PICTURE)], self._reader.files)
            drawing.save_picture(drawing.of_page(page, image), path)
        return page


class _Rereadable:
    """An open file that gives its whole content at every read, as a pipe would not."""

    def __init__(self, name: object, read: Callable[[int], bytes]) -> None:
        self.name, self.read = name, cache(read)


def _read_pipe(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        return file.read(limit)


def _is_binary_file(source: Any) -> bool:
    return hasattr(source, "read") and not isinstance(source, io.TextIOBase)


def _expanded(source: Any) -> list[Any]:
    if isinstance(source, str | os.PathLike):
        return [
            _Rereadable(path, partial(_read_pipe, path)) if path.is_fifo() else path
            for path in files_to_read([Path(source)])
        ]
    if _is_binary_file(source):
        return [_Rereadable(getattr(source, "name", None), source.read)]
    return [source]
