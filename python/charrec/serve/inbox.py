"""Reads the files that the page is given, one after another, in the background."""

import io
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from charrec.data.images.pages import only_page
from charrec.document.page import Page
from charrec.errors import CharrecError, about
from charrec.ocr.analysis import Analysis
from charrec.reading import PageImage, Reader
from charrec.reading.batch import Place, each_page
from charrec.reading.page_reader import PageReader
from charrec.serve import grids
from charrec.serve.carrying import with_changes_doubted
from charrec.serve.intake import Intake, Match, Source, forget_removals, with_own_text
from charrec.serve.saved import Origin, SavedPage
from charrec.serve.settings import Settings, version_of
from charrec.serve.uploads import Upload
from charrec.serve.workspace import Snapshot, StaleError, Workspace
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
        self._is_closed = self._is_vote_due = False
        # One change to a grid seldom comes alone.
        self._analyse = lru_cache(1)(self._analysis)
        self.waiting: list[Task] = []
        """With the one that is under way. After `close`, those that were not done."""
        self.notices: list[str] = []

    def add_file(self, path: Path, insists: bool = False) -> None:
        """If it `insists` on the settings, pages that were read with others are read again."""
        source, settings = Source(path, str(path)), self._workspace.choices.settings
        self._submit(Task(str(path), partial(self._read_file, source, settings, insists)))

    def add_upload(self, upload: Upload) -> None:
        """To drop a file on the page is to ask for all of it, even pages that were removed."""
        forget_removals(self._workspace, upload.order()[0])
        self._submit_upload(upload)

    def resume_uploads(self) -> None:
        for upload in Upload.left_in(self._workspace.folder):
            self._submit_upload(upload)

    def read_as_taught(self, model: str, earlier: list[Snapshot]) -> None:
        """Every page with its own settings, but this model. A value that changes is doubtful."""
        for number, entry in self._workspace.entries().items():
            work = partial(self._read_as_taught, number, model, earlier)
            self._submit(Task(entry.origin.title, work, is_repeat=True))

    def read_again(self, settings: Settings, earlier: list[Snapshot]) -> None:
        """Every page. Each is added to `earlier` as it was."""
        for number, entry in self._workspace.entries().items():
            work = partial(self._read_page, number, settings, earlier)
            self._submit(Task(entry.origin.title, work, is_repeat=True))

    def mend(self, number: int, block: int, edit: grids.Edit, earlier: list[Snapshot]) -> None:
        """Reads one table of a page again, with other separators."""

        def work() -> None:
            saved = self._workspace.saved(number)
            saved.grids = grids.edited(saved, block, edit)
            earlier.append(self._renew(number, self._on_grids(number, saved, saved.settings)))

        self._submit(Task(self._workspace.entries()[number].origin.title, work, is_repeat=True))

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
            if self._is_vote_due and len(self.waiting) == 1:
                self._vote()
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

    def _read_file(self, source: Source, settings: Settings, insists: bool = False) -> None:
        workspace, intake = self._workspace, Intake(self._workspace, source)
        reader = workspace.choices.page_reader(settings)

        def read(place: Place, page: PageImage) -> tuple[Match, tuple[SavedPage, bytes] | None]:
            if self._is_closed:
                raise _ClosedError
            match = intake.match(place, page)
            is_new = match.number is None
            return match, _read(reader, settings, match.origin, page) if is_new else None

        for _, result in each_page([source.path], read):
            if self._is_closed:
                raise _ClosedError
            if isinstance(result, CharrecError):
                self._notify(str(result).replace(str(source.path), source.name, 1))
                continue
            match, new = result
            intake.admit(match)
            if new:
                workspace.crops(workspace.add(*new))
                self._is_vote_due = True
            elif insists and match.number and self._was_read_otherwise(match.number, settings):
                self._read_page(match.number, settings, [])
        if notice := intake.conclude():
            self._notify(f"{source.name}: {notice}")

    def _was_read_otherwise(self, number: int, settings: Settings) -> bool:
        workspace = self._workspace
        return number in workspace.entries() and workspace.saved(number).settings != settings

    def _read_page(self, number: int, settings: Settings, earlier: list[Snapshot]) -> None:
        if number not in self._workspace.entries():
            return
        new, turned = self._read_anew(number, self._workspace.saved(number), settings)
        earlier.append(self._renew(number, new, turned))
        self._is_vote_due = True

    def _read_as_taught(self, number: int, model: str, earlier: list[Snapshot]) -> None:
        if number not in self._workspace.entries():
            return
        saved = self._workspace.saved(number)
        settings = msgspec.structs.replace(saved.settings, model=model)
        new, turned = self._read_anew(number, saved, settings)
        # charrec 0.2 did not store how a page was read, so its settings may give another kind.
        if turned or type(new.page.content) is not type(saved.page.content):
            return
        if not saved.grids and saved.votes and max(saved.votes) < len(new.page.tables):
            reader = self._workspace.choices.page_reader(settings)
            new.page = reader.mended(new.page, self._image(number), saved.votes)
        new.page = with_changes_doubted(saved.page, new.page)
        earlier.append(self._renew(number, new))

    def _read_anew(
        self, number: int, saved: SavedPage, settings: Settings
    ) -> tuple[SavedPage, bytes | None]:
        """Also gives its picture as JPEG, if that is now turned."""
        if saved.grids and settings.kind != "lines":
            return self._on_grids(number, saved, settings), None
        reader = self._workspace.choices.page_reader(settings)
        new, jpeg = _read(reader, settings, saved.origin, self._image(number))
        new.grids, new.votes = saved.grids, saved.votes
        if new.votes and any(table.misfit for table in new.page.fields.tables.values()):
            new.page = self._as_voted(number, new)
        return new, jpeg if new.page.content.turned else None

    def _vote(self) -> None:
        """As `read --stack` does, reads again the pages whose columns differ from those of most."""
        self._is_vote_due = False
        if self._workspace.choices.settings.kind != "stack":
            return
        from charrec.reading.stacks import outvoted

        pages = {
            Place(number, one.origin.name, one.origin.page, one.origin.pages): one.cells.page
            for number, one in self._workspace.entries().items()
            if one.cells
        }
        for place, votes in outvoted(pages).items():
            if self._is_closed:
                raise _ClosedError
            with suppress(StaleError):
                if not (saved := self._workspace.saved(number := place.source)).grids:
                    reader = self._workspace.choices.page_reader(saved.settings)
                    page = reader.mended(saved.page, self._image(number), votes)
                    kept = {index: list(map(float, own)) for index, own in votes.items()}
                    self._renew(number, replace(saved, page=page, votes=kept))

    def _as_voted(self, number: int, saved: SavedPage) -> Page:
        """A form's columns may have been named on the grid that a stack had voted for."""
        from charrec.layout.tables import values_in

        choices = self._workspace.choices
        reader = choices.reader(saved.settings)
        analysis = reader.analyse(self._image(number), may_turn=False)
        found = values_in(reader, analysis, next(iter(saved.votes.values())))
        return choices.page_reader(saved.settings).with_tables(saved.page, analysis, found)

    def _on_grids(self, number: int, saved: SavedPage, settings: Settings) -> SavedPage:
        choices, picture = self._workspace.choices, self._workspace.picture(number)
        reader = choices.reader(settings)
        analysis = self._analyse(reader, number, version_of(picture))
        found = grids.read_between(reader, analysis, saved.grids)
        page_reader = choices.page_reader(settings)
        page = page_reader.with_tables(saved.page, analysis, found)
        return replace(saved, page=page, settings=settings, choices=page_reader.choices)

    def _analysis(self, reader: Reader, number: int, version: int) -> Analysis:
        return reader.analyse(self._image(number))

    def _image(self, number: int) -> PageImage:
        saved = self._workspace.saved(number)
        if (page := with_own_text(saved.origin)) and page.picture.size == saved.size:
            return page
        return only_page(self._workspace.picture(number), "")._replace(scale=saved.scale)

    def _renew(self, number: int, new: SavedPage, jpeg: bytes | None = None) -> Snapshot:
        snapshot = self._workspace.renew(number, new, jpeg)
        self._workspace.crops(number)
        self._workspace.keep_corrections_soon(number)
        return snapshot


def _read(
    reader: PageReader, settings: Settings, origin: Origin, image: PageImage
) -> tuple[SavedPage, bytes]:
    page = reader(Place(0, origin.name, origin.page, origin.pages), image)
    picture, jpeg = image.turned(page.content.turned).picture, io.BytesIO()
    picture.save(jpeg, "JPEG", quality=93, subsampling=0)
    saved = SavedPage(origin, page, picture.size, image.scale, settings=settings)
    return replace(saved, choices=reader.choices), jpeg.getvalue()
