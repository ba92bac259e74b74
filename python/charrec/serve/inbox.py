"""Reads the files that the page is given, one after another, in the background."""

import io
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from charrec.data.images.pages import only_page
from charrec.errors import CharrecError, OptionError, about
from charrec.reading import PageImage, open_reader
from charrec.reading.batch import Place, each_page
from charrec.reading.page_reader import PageReader
from charrec.serve.intake import Intake, Match, Source, forget_removals
from charrec.serve.saved import Origin, SavedPage, Settings
from charrec.serve.uploads import Upload
from charrec.serve.workspace import Workspace, version_of
from charrec.text import printable

log = logging.getLogger("charrec")


class Task(NamedTuple):
    name: str
    work: Callable[[], None]
    upload: Upload | None = None
    """It is deleted once the work has ended, well or badly, but not if that was cut short."""
    is_repeat: bool = False
    """It reads a page of the batch again."""


class _ClosedError(Exception):
    """Ends a task that is under way."""


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._worker = workspace, ThreadPoolExecutor(1)
        self._is_closed = False
        self.waiting: list[Task] = []
        """With the one that is under way. After `close`, those that were not done."""
        self.notices: list[str] = []

    def reader(self, settings: Settings) -> PageReader:
        models, forms = self._workspace.models(), self._workspace.forms()
        if settings.model and settings.model not in models:
            raise OptionError(f"there is no model {settings.model}")
        if settings.kind == "form" and settings.form not in forms:
            raise OptionError("choose a form, or make one first")
        model, form = models.get(settings.model), forms.get(settings.form)
        return _reader(settings, model, form, (version_of(model), version_of(form)))

    def add_file(self, path: Path) -> None:
        self._submit(Task(str(path), partial(self._read_file, Source(path, str(path)), Settings())))

    def add_upload(self, upload: Upload) -> None:
        """To drop a file on the page is to ask for all of it, even pages that were removed."""
        forget_removals(self._workspace, upload.order()[0])
        self._submit_upload(upload)

    def resume_uploads(self) -> None:
        for upload in Upload.left_in(self._workspace.folder):
            self._submit_upload(upload)

    def read_again(self, settings: Settings) -> None:
        """Every page on which nothing has been checked."""
        reader = self.reader(settings)
        for number, entry in self._workspace.entries().items():
            if not entry.has_work:
                work = partial(self._read_page, number, reader)
                self._submit(Task(entry.origin.title, work, is_repeat=True))

    def close(self) -> None:
        """Waits only for the pages that are being read."""
        self._is_closed = True
        self._worker.shutdown(cancel_futures=True)

    def _submit_upload(self, upload: Upload) -> None:
        source, settings = upload.order()
        self._submit(Task(source.name, partial(self._read_file, source, settings), upload))

    def _submit(self, task: Task) -> None:
        self.waiting.append(task)
        self._worker.submit(self._attempt, task)

    def _attempt(self, task: Task) -> None:
        try:
            task.work()
        except _ClosedError:
            return
        except (CharrecError, OSError) as error:
            self._notify(about(task.name, error))
        except Exception as error:
            # Else it would stay hidden in a future that nobody asks.
            self._notify(f"{task.name}: charrec failed, which is a bug: {error!r}")
        self.waiting.remove(task)
        if task.upload:
            task.upload.delete()

    def _notify(self, notice: object) -> None:
        """On the page and in the terminal."""
        self.notices.append(printable(notice))
        log.warning("%s", self.notices[-1])

    def _read_file(self, source: Source, settings: Settings) -> None:
        reader, intake = self.reader(settings), Intake(self._workspace, source)

        def read(place: Place, page: PageImage) -> tuple[Match, tuple[SavedPage, bytes] | None]:
            if self._is_closed:
                raise _ClosedError
            match = intake.match(place, page)
            is_new = match.number is None
            return match, _read(reader, match.origin, page) if is_new else None

        for _, result in each_page([source.path], read):
            if self._is_closed:
                raise _ClosedError
            if isinstance(result, CharrecError):
                self._notify(str(result).replace(str(source.path), source.name, 1))
                continue
            match, new = result
            intake.admit(match)
            if new:
                self._workspace.add(*new)
        if notice := intake.conclude():
            self._notify(f"{source.name}: {notice}")

    def _read_page(self, number: int, reader: PageReader) -> None:
        if entry := self._workspace.entries().get(number):
            image = only_page(self._workspace.picture(number), "")
            image = image._replace(scale=self._workspace.saved(number).scale)
            self._workspace.replace_unchecked(number, *_read(reader, entry.origin, image))


@lru_cache(4)
def _reader(
    settings: Settings, model: Path | None, form: Path | None, versions: object
) -> PageReader:
    pattern = settings.pattern if settings.kind == "lines" else ""
    reader = open_reader(model, settings.alphabet or None, pattern or None)
    return PageReader(reader, settings.kind == "table", form if settings.kind == "form" else None)


def _read(reader: PageReader, origin: Origin, image: PageImage) -> tuple[SavedPage, bytes]:
    page = reader(Place(0, origin.name, origin.page, origin.pages), image)
    picture, jpeg = image.turned(page.content.turned).picture, io.BytesIO()
    picture.save(jpeg, "JPEG", quality=93, subsampling=0)
    return SavedPage(origin, page, picture.size, image.scale), jpeg.getvalue()
