"""Reads the files that the page is given, one after another, in the background."""

import hashlib
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from charrec.errors import CharrecError, OptionError, about
from charrec.reading import Page, open_reader
from charrec.reading.batch import Place, each_page
from charrec.reading.jobs import Job, choose_job
from charrec.reading.pages import only_page
from charrec.serve.records import Kind, Record, items_of
from charrec.serve.workspace import Workspace, version_of
from charrec.text import printable

_Read = tuple[Record, bytes] | None


class Settings(Struct, frozen=True):
    """How to read. What is empty has its default."""

    kind: Kind = "lines"
    model: str = ""
    alphabet: str = ""
    pattern: str = ""
    form: str = ""


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._worker = workspace, ThreadPoolExecutor(1)
        self._waiting: list[str] = []
        self._is_closed = False
        self.faults: list[str] = []

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def job(self, settings: Settings) -> Job:
        models, forms = self._workspace.models(), self._workspace.forms()
        if settings.model and settings.model not in models:
            raise OptionError(f"there is no model {settings.model}")
        if settings.kind == "form" and settings.form not in forms:
            raise OptionError("choose a form, or make one first")
        model, form = models.get(settings.model), forms.get(settings.form)
        return _job(settings, model, form, (version_of(model), version_of(form)))

    def add(
        self, path: Path, name: str, settings: Settings, then: Callable[[], object] = lambda: None
    ) -> None:
        """A page that is there, from the same file of the same name, is not read again."""
        self._submit(name, partial(self._read_file, path, name, settings, self.job(settings)), then)

    def read_again(self, settings: Settings) -> None:
        """Every page on which nothing has been checked."""
        job = self.job(settings)
        for number, entry in self._workspace.entries().items():
            if not entry.has_work:
                self._submit(entry.title, partial(self._read_page, number, settings, job))

    def close(self) -> None:
        self._is_closed = True
        self._worker.shutdown()

    def _submit(
        self, name: str, work: Callable[[], None], then: Callable[[], object] = lambda: None
    ) -> None:
        def attempt() -> None:
            try:
                if not self._is_closed:
                    work()
            except (CharrecError, OSError) as error:
                self.faults.append(printable(about(name, error)))
            except Exception as error:
                # Else it would stay hidden in a future that nobody asks.
                self.faults.append(printable(f"{name}: charrec failed, which is a bug: {error!r}"))
            finally:
                self._waiting.pop()
                then()

        self._waiting.append(name)
        self._worker.submit(attempt)

    def _read_file(self, path: Path, name: str, settings: Settings, job: Job) -> None:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(repr(name).encode())
        mark = digest.hexdigest()
        done = {one.page for one in self._workspace.entries().values() if one.fingerprint == mark}

        if done and settings != Settings():
            self.faults.append(printable(f"{name}: it is here already; use Read again"))

        def read(place: Place, page: Page) -> _Read:
            return (
                None
                if place.page in done
                else _read(job, settings, place._replace(name=name), page, mark)
            )

        for _, result in each_page([path], read):
            if self._is_closed:
                return
            if isinstance(result, CharrecError):
                self.faults.append(printable(str(result).replace(str(path), name, 1)))
            elif result:
                self._workspace.add(*result)

    def _read_page(self, number: int, settings: Settings, job: Job) -> None:
        if number not in self._workspace.entries():
            return
        old, path = self._workspace.record(number), self._workspace.picture_path(number)
        place = Place(0, old.name, old.page, old.pages)
        record, jpeg = _read(job, settings, place, only_page(path, ""), old.fingerprint)
        self._workspace.replace_unchecked(number, record, jpeg)


@lru_cache(4)
def _job(settings: Settings, model: Path | None, form: Path | None, versions: object) -> Job:
    pattern = settings.pattern if settings.kind == "lines" else ""
    reader = open_reader(model, settings.alphabet or None, pattern or None)
    return choose_job(reader, settings.kind == "table", form if settings.kind == "form" else None)


def _read(
    job: Job, settings: Settings, place: Place, page: Page, fingerprint: str
) -> tuple[Record, bytes]:
    report = job(place, page)
    picture, jpeg = page.turned(report.turned).picture, io.BytesIO()
    picture.save(jpeg, "JPEG", quality=93, subsampling=0)
    items = items_of(report, settings.kind, job.header[2:], page.scale)
    record = Record(
        printable(place.name),
        place.page,
        place.pages,
        fingerprint,
        settings.kind,
        picture.size,
        report.notes,
        items,
    )
    return record, jpeg.getvalue()
