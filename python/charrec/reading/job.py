"""One run over files and folders, as `charrec read` and `read_document` make it."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from charrec import outputs
from charrec.data.images.pages import PageImage
from charrec.document.page import Page
from charrec.errors import CharrecError, DataError
from charrec.files import PathLike
from charrec.reading.annotation import picture_paths
from charrec.reading.batch import Place, each_page
from charrec.reading.page_reader import PageReader
from charrec.reading.work_folders import files_to_read

Progress = Callable[[int, int], object]
"""Takes the pages that are done, and all of them. A file counts as one page until it is opened."""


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

    def pages(
        self, progress: Progress | None, on_fault: Callable[[CharrecError], object]
    ) -> Iterator[Page]:
        """In order, as they are read. None is kept."""
        for done, (place, page) in enumerate(each_page(self.sources, self._read), 1):
            if progress:
                unopened = len(self.sources) - place.source - 1
                progress(done, done + (place.pages - place.page - 1) + unopened)
            if isinstance(page, CharrecError):
                on_fault(page)
            else:
                yield page

    def _read(self, place: Place, image: PageImage) -> Page:
        page = self._reader(place, image)
        if self._picture_path:
            from charrec.document import drawing

            path = self._picture_path(place)
            outputs.check([(path, outputs.PICTURE)], self._reader.files)
            drawing.save_picture(drawing.of_page(page, image), path)
        return page


def _expanded(source: Any) -> list[Any]:
    return files_to_read([Path(source)]) if isinstance(source, str | os.PathLike) else [source]
