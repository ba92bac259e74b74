"""What was read, as one tree that saves and loads itself.

Document -> Page -> Reading -> Word -> Character
                    Tables -> Table -> Cell -> Character
                    Fields -> Cell or Table
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from charrec import files, outputs
from charrec.document import export
from charrec.document.fields import Fields
from charrec.document.forms import joined
from charrec.document.page import Page
from charrec.document.table import Table, Tables
from charrec.errors import DataError, OptionError, counted, listing, naming, parsing
from charrec.files import PathLike

if TYPE_CHECKING:
    import polars as pl


# A file with such a suffix is often a user's own, so it is replaced only if charrec wrote it.
_GUARDED = {"hocr": outputs.HOCR, "pdf": outputs.PDF}


@dataclass(frozen=True, repr=False)
class Document:
    pages: tuple[Page, ...]
    stacks: Tables | None = None
    """If its tables were stacked, one for each layout, the longest first."""
    faults: tuple[str, ...] = ()
    """For each page or file that could not be read, its name and the cause. They are not saved."""

    @property
    def tables(self) -> list[Table]:
        if self.stacks is not None:
            return list(self.stacks.tables)
        return [table for page in self.pages for table in page.tables]

    @property
    def forms(self) -> list[Fields]:
        """The fields of each form, with its pages joined if it has several."""
        return [page.fields for page in joined(self.pages) if page.fields]

    @property
    def text(self) -> str:
        """As `charrec read` prints it."""
        return self.to_bytes("txt").decode()

    def to_frame(self, table: int | None = None) -> "pl.DataFrame":
        """A row for each line, form or row of a table, with its source and its doubt.

        `table` chooses one of `tables`. Else all are taken, and their columns matched by name;
        but of stacks only the first, since the others have another layout.
        """
        # polars takes a tenth of a second to load.
        from charrec.document.export import frames

        if table is None:
            return frames.of_document(self.pages, self.stacks)
        if not 0 <= table < len(self.tables):
            raise OptionError(f"`table` counts from 0, and there are {len(self.tables)}")
        return frames.of_table(self.tables[table])

    def to_bytes(self, kind: str) -> bytes:
        """The content of a file that ends in txt, csv, xlsx, json, hocr or pdf."""
        if kind not in export.EXPORTERS:
            raise OptionError(f"the kinds of export are {listing(export.EXPORTERS)}")
        is_batch = len(self.pages) + len(self.faults) > 1
        return export.EXPORTERS[kind](self.pages, self.stacks, is_batch)

    def save(self, path: PathLike) -> None:
        """In the kind of file that its suffix names."""
        kind = Path(path).suffix.lower().removeprefix(".")
        if kind in _GUARDED:
            sources = (page.source for page in self.pages if isinstance(page.source, Path))
            outputs.check([(path, _GUARDED[kind])], sources)
        with naming(path):
            content = self.to_bytes(kind)
        files.write(path, content)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """From the JSON that `save` wrote, or that `charrec read --json` printed."""
        with naming(path):
            content = Path(path).read_bytes()
            with parsing("the JSON of charrec read", ValueError, KeyError, TypeError):
                # PowerShell saves a command's output as UTF-16.
                lines = content.decode(json.detect_encoding(content)).split("\n")
                parts = [json.loads(line) for line in lines if line.strip()]
                pages = [Page.from_dict(one) for one in parts if export.STACKS not in one]
                paths = {page.file: Path(page.file).absolute() for page in pages}
                pages = [replace(page, source=paths[page.file]) for page in pages]
                stacks = (
                    Tables.from_dict(one[export.STACKS]) for one in parts if export.STACKS in one
                )
                document = cls(_with_page_counts(pages), next(stacks, None))
            if not pages:
                raise DataError("it holds no pages")
        return document

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Document of {counted(len(self.pages), 'page')}>"


def _with_page_counts(pages: Sequence[Page]) -> tuple[Page, ...]:
    """charrec 0.2 did not print how many pages a file has, so only its last page knows."""
    counts = {page.file: page.page_count for page in pages}
    return tuple(
        replace(page, page_count=max(page.page_count, counts[page.file])) for page in pages
    )
