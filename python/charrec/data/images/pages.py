"""The pages of image files and PDFs, upright and at their full size."""

import io
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Protocol

from PIL import Image

from charrec import files
from charrec.data.images import pictures
from charrec.data.images.text_layer import TextLayer
from charrec.errors import DataError, LimitError, naming, parsing
from charrec.files import PathLike

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

MAX_PAGES = 20_000
# PDFium cannot be used from two threads at once.
PDF_LOCK = threading.RLock()


class PageImage(NamedTuple):
    picture: Image.Image
    """In mode L or RGB."""
    scale: float = 1.0
    """The units of a box to one pixel."""
    taken: datetime | None = None
    """When the photo was taken, if its file says."""
    text: TextLayer | None = None
    """What a PDF's page holds as text. The picture shows that too."""

    def within(self, side: int | None) -> "PageImage":
        """Shrunk by a whole factor, if it is larger."""
        factor = -(-max(self.picture.size) // side) if side else 1
        return (
            PageImage(self.picture.reduce(factor), self.scale * factor, self.taken)
            if factor > 1
            else self
        )

    def turned(self, degrees: int) -> "PageImage":
        """Anticlockwise, by a multiple of 90."""
        if not degrees:
            return self
        return PageImage(self.picture.rotate(degrees, expand=True), self.scale, self.taken)


class PageFile(Protocol):
    """An open file of pages. It is parsed once, however many there are."""

    def __len__(self) -> int: ...

    def page(self, index: int) -> PageImage: ...

    def append_to(self, target: "PdfDocument", indices: Sequence[int]) -> None:
        """Some of its pages as they are, to a PDF. The caller holds `PDF_LOCK`."""


def is_page_file(path: PathLike) -> bool:
    return pictures.has_image_suffix(path) or Path(path).suffix.lower() == ".pdf"


def is_file(source: Any) -> bool:
    """A path, bytes or an open file, and not pixels."""
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(
        source, "read"
    )


def name_of(source: Any, default: str = "the image") -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if isinstance(name, str | os.PathLike) else default


@contextmanager
def open_document(source: Any) -> Iterator[PageFile]:
    """From a path, bytes, an open binary file or pixels. Its errors do not name the source."""
    if not is_file(source):
        yield _Pixels(source)
        return
    with ExitStack() as stack:
        file = stack.enter_context(_binary(source))
        is_pdf = b"%PDF-" in file.read(1024) and not pictures.has_image_suffix(name_of(source))
        file.seek(0)
        document = stack.enter_context(_pdf(file) if is_pdf else _frames(file))
        if len(document) > MAX_PAGES:
            raise LimitError(
                f"{len(document):,} pages are over the limit of {MAX_PAGES:,}; split it"
            )
        yield document


def only_page(source: Any, advice: str) -> PageImage:
    """Of a file, an array or a Pillow image. `advice` is for a file that has several."""
    if not is_file(source):
        return _Pixels(source).page(0)
    with naming(name_of(source)), open_document(source) as document:
        if len(document) > 1:
            raise DataError(f"it has {len(document)} pages; {advice}")
        return document.page(0)


def _binary(source: Any) -> AbstractContextManager[BinaryIO]:
    if isinstance(source, str | os.PathLike):
        # A pipe cannot be read twice, as the decoders need.
        return (
            Path(source).open("rb")
            if Path(source).is_file()
            else _binary(Path(source).read_bytes())
        )
    if isinstance(source, io.TextIOBase):
        raise DataError('it is open as text; open it with "rb"')
    content = source.read(files.MAX_BYTES + 1) if hasattr(source, "read") else source
    files.check_file_size(len(content))
    return io.BytesIO(content)


class _Pixels:
    """An array or a Pillow image."""

    def __init__(self, pixels: Any) -> None:
        self._pixels = pixels

    def __len__(self) -> int:
        return 1

    def page(self, index: int) -> PageImage:
        return PageImage(pictures.upright(pictures.as_picture(self._pixels)))

    def append_to(self, target: "PdfDocument", indices: Sequence[int]) -> None:
        from charrec.data.images import scans

        for index in indices:
            scans.append_picture(target, self.page(index).picture)


class _Frames:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._picture = file, pictures.open_picture(file)
        self._frames = pictures.page_frames(self._picture)

    def __len__(self) -> int:
        return len(self._frames)

    def page(self, index: int) -> PageImage:
        with pictures.decoding():
            self._picture.seek(self._frames[index])
            upright = pictures.upright(self._picture)
            # The next frame is decoded into the same memory.
            is_shared = upright is self._picture and len(self) > 1
            return PageImage(
                upright.copy() if is_shared else upright, taken=pictures.time_taken(self._picture)
            )

    def append_to(self, target: "PdfDocument", indices: Sequence[int]) -> None:
        from charrec.data.images import scans

        stored = self._picture
        for index in indices:
            picture, dpi = self.page(index).picture, float(max(stored.info.get("dpi", [0])))
            if stored.format in ("JPEG", "MPO") and stored.mode in ("L", "RGB"):
                self._file.seek(0)
                jpeg = self._file.read()
                scans.append_jpeg(target, jpeg, picture.size, pictures.orientation(stored), dpi)
            else:
                scans.append_picture(target, picture, dpi)


@contextmanager
def _frames(file: BinaryIO) -> Iterator[PageFile]:
    with pictures.decoding():
        document = _Frames(file)
    yield document


class _Pdf:
    def __init__(self, document: Any, error: type[Exception]) -> None:
        self._document, self._count, self._error = document, len(document), error

    def __len__(self) -> int:
        return self._count

    def page(self, index: int) -> PageImage:
        from charrec.data.images.pdf import BOX_DPI, draw_page

        with PDF_LOCK, parsing("a whole PDF", self._error):
            picture, dpi, text = draw_page(self._document, index)
        return PageImage(picture, BOX_DPI / dpi, text=text)

    def append_to(self, target: "PdfDocument", indices: Sequence[int]) -> None:
        # Loading a page gives an appearance to the form fields that lack one.
        for index in indices:
            self._document[index].close()
        target.import_pages(self._document, list(indices))


@contextmanager
def _pdf(file: BinaryIO) -> Iterator[PageFile]:
    import pypdfium2

    with PDF_LOCK, parsing("a PDF that opens without a password", pypdfium2.PdfiumError):
        opened = pypdfium2.PdfDocument(file)
        # Without this, what was typed into a form's fields is not drawn.
        opened.init_forms()
        document = _Pdf(opened, pypdfium2.PdfiumError)
    try:
        yield document
    finally:
        with PDF_LOCK:
            opened.close()
