"""The pages of the batch, saved in the work folder as they change.

A page's number is never given to another, so whatever names a number means one page for good.
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock, Timeout
from PIL import Image

from charrec import files
from charrec.document import Document
from charrec.document.box import Box
from charrec.document.forms import joined
from charrec.document.table import Tables
from charrec.document.text import Reading
from charrec.errors import CharrecError, FileError, naming, parsing
from charrec.reading.work_folders import LOCK, numbered_records
from charrec.serve.carrying import carried
from charrec.serve.corrections import Sample, crop
from charrec.serve.crops import Crops
from charrec.serve.folder import upgrade, work_folder
from charrec.serve.saved import Origin, SavedPage
from charrec.serve.settings import Choices
from charrec.serve.stacking import stacked_document


class StaleError(CharrecError):
    """A tab asked for a change to something that is no longer as the tab shows it."""


class State(Enum):
    """The value is the folder of a page's JSON."""

    CURRENT = "pages"
    REPLACED = "pages/replaced"
    REMOVED = "pages/removed"


class Entry(NamedTuple):
    """All that stays in memory of a page."""

    state: State
    origin: Origin
    revision: int
    doubts: list[tuple[int, float]]
    """The index and the confidence of each."""
    unchecked: int
    expected_errors: float
    """Among the unchecked elements."""
    has_work: bool
    """Someone has checked, added or mended something on it."""
    cells: SavedPage | None
    """The page itself if it holds tables or fields, for the view by column."""
    warnings: list[str]


class Snapshot(NamedTuple):
    """A page before it was read again or removed."""

    number: int
    encoded: bytes
    jpeg: bytes | None
    """Only if its picture was turned or deleted."""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self._lock, self._entries = threading.RLock(), dict[int, Entry]()
        with naming(folder):
            self.folder = work_folder(folder).resolve()
            (self.folder / "pages").mkdir(parents=True, exist_ok=True)
            self._claim = FileLock(self.folder / LOCK, timeout=0, thread_local=False)
        self._corrections = self.folder / "corrections"
        self._cutter, self._uncut = ThreadPoolExecutor(1), set[int]()
        try:
            self._claim.acquire()
        except Timeout:
            raise FileError(
                f"another charrec serve is using {folder}; stop it, or name another `folder`"
            ) from None
        try:
            upgrade(self.folder)
            self.choices = Choices(self.folder)
            self._load()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Samples that are still to be cut are left to the next start."""
        self._cutter.shutdown(cancel_futures=True)
        self._claim.release()

    def entries(self) -> dict[int, Entry]:
        """The pages of the batch, in their order."""
        current = [pair for pair in self.all_entries().items() if pair[1].state is State.CURRENT]
        return dict(sorted(current, key=lambda pair: pair[1].origin.order))

    def all_entries(self) -> dict[int, Entry]:
        """With those that were replaced or removed."""
        with self._lock:
            return dict(self._entries)

    @property
    def is_stacked(self) -> bool:
        """Whether the export joins the tables. That would drop pages that were read otherwise."""
        entries = self.entries().values()
        pages = [one.cells for one in entries if one.cells]
        are_tables = len(pages) == len(entries) > 0
        are_tables &= all(isinstance(one.page.content, Tables) for one in pages)
        kind = self.choices.settings.kind
        # Choosing form or text does not part a stack. Reading the pages again as that does.
        is_kept = kind != "table" and all(one.settings.kind == "stack" for one in pages)
        return are_tables and (kind == "stack" or is_kept)

    def warnings(self) -> list[str]:
        """What is amiss in the batch as it is now: corrections that are not exported, and forms
        whose pages are missing or out of order."""
        entries = self.entries().values()
        notes = [(one.origin.title, note) for one in entries for note in one.warnings]
        parts = (one.cells.page for one in entries if one.cells and one.cells.page.fields.part)
        forms = joined(replace(page, notes=()) for page in parts)
        notes += [(form.title, note) for form in forms for note in form.notes]
        return [f"{title}: {note}" for title, note in notes]

    def document(self) -> Document:
        """The whole batch, with its corrections."""
        with self._lock:
            pages = tuple(self.saved(number).page for number in self.entries())
        return stacked_document(pages) if self.is_stacked else Document(pages)

    def saved(self, number: int) -> SavedPage:
        with self._lock:
            self._check_current(number)
            return self._read(number, State.CURRENT)

    def picture(self, number: int) -> Path:
        self._check_current(number)
        return self._picture_path(number)

    def crops(self, number: int, boxes: Sequence[Box] | None = None) -> list[bytes]:
        """Of some cells of a page or of all, as JPEG."""
        self._check_current(number)
        if not (saved := self._entries[number].cells):
            if boxes:
                raise StaleError("this page was read again meanwhile")
            return []
        try:
            return self._crops(number).get(saved, boxes)
        finally:
            if not self._is_current(number):
                self._crops(number).delete()

    def add(self, saved: SavedPage, jpeg: bytes) -> int:
        with self._lock:
            number = next(filter(self._is_free, count(max(self._entries, default=0) + 1)))
            # The JSON comes first, since it is what shows the picture to be ours.
            self._save(number, saved)
            try:
                files.write(self._picture_path(number), jpeg)
            except BaseException:
                self._discard(number)
                raise
            return number

    def renew(self, number: int, new: SavedPage, jpeg: bytes | None = None) -> Snapshot:
        """Gives a page another reading, with all its corrections. `jpeg` is its turned picture."""
        with self._lock:
            old, picture = self.saved(number), self._picture_path(number)
            if jpeg and self._entries[number].has_work:
                raise StaleError("it would be turned under its corrections, so it stays as it is")
            snapshot = Snapshot(number, old.encode(), picture.read_bytes() if jpeg else None)
            for index in range(len(old.page.elements)):
                self._sample(number, index).delete()
            if jpeg:
                self._crops(number).delete()
                files.write(picture, jpeg)
            revision = old.revision + 1
            new = replace(new, origin=old.origin, revision=revision, read_at=revision)
            self._save(number, carried(old, new))
            return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        number, saved = snapshot.number, SavedPage.decode(snapshot.encoded)
        with self._lock:
            if self._is_current(number):
                self.renew(number, saved, snapshot.jpeg)
            elif self._entries[number].state is State.REMOVED and snapshot.jpeg:
                if self._entries[number].origin.fingerprint != saved.origin.fingerprint:
                    raise StaleError("its file was dropped again meanwhile")
                self._save(number, saved)
                files.write(self._picture_path(number), snapshot.jpeg)
                self._path(number, State.REMOVED).unlink()
        self.keep_corrections_soon(number)

    @contextmanager
    def editing(self, number: int) -> Iterator[SavedPage]:
        """The samples of elements that change are deleted; `keep_corrections` cuts them anew."""
        with self._lock:
            saved = self.saved(number)
            before = saved.page.elements
            yield saved
            for index, (old, new) in enumerate(zip(before, saved.page.elements, strict=False)):
                if (old.text, old.checked) != (new.text, new.checked):
                    self._sample(number, index).delete()
            saved.revision += 1
            self._save(number, saved)

    def remove(self, number: int, revision: int) -> Snapshot:
        """With its corrections. Its origin is kept, so that its file does not bring it back."""
        with self._lock:
            saved = self.saved(number)
            if saved.revision != revision:
                raise StaleError("the page was changed in another tab, so it was not removed")
            blank = replace(saved.page, content=Reading(()), notes=())
            snapshot = Snapshot(number, saved.encode(), self._picture_path(number).read_bytes())
            self._save(number, replace(saved, page=blank, unplaced=()), State.REMOVED)
            self._delete_files(number)
            return snapshot

    def set_aside(self, number: int) -> None:
        """Takes a page out of the batch, and keeps it whole."""
        with self._lock:
            if self._is_current(number):
                self._move(number, State.REPLACED)

    def set_origin(self, number: int, origin: Origin) -> None:
        """A page that was set aside returns to the batch. One that was removed does not."""
        with self._lock:
            entry = self._entries[number]
            if origin != entry.origin:
                saved = self._read(number, entry.state)
                self._save(number, replace(saved, origin=origin), entry.state)
            if entry.state is State.REPLACED:
                self._move(number, State.CURRENT)

    def _keep_all_corrections(self) -> None:
        with self._lock:
            numbers = {name.stem.partition("-")[0] for name in self._corrections.glob("*-*")}
            for number, entry in self.entries().items():
                if entry.has_work or str(number) in numbers:
                    self.keep_corrections(number)

    def keep_corrections_soon(self, number: int) -> None:
        """In the background, and once for all the changes that come meanwhile."""

        def keep() -> None:
            self._uncut.discard(number)
            self.keep_corrections(number)

        if number not in self._uncut:
            self._uncut.add(number)
            self._cutter.submit(keep)

    def keep_corrections(self, number: int) -> None:
        """Makes a page's samples agree with it. That is slow, so other changes go on meanwhile.

        It stops at such a change, after which it is called anew.
        """
        # The page may have been removed.
        with suppress(StaleError, FileNotFoundError):
            saved = self.saved(number)
            with Image.open(self._picture_path(number), formats=["JPEG"]) as picture:
                for index, element in enumerate(saved.page.elements):
                    is_sample = element.checked and not saved.choices_of(element)
                    text = element.text.strip() if is_sample else ""
                    if (sample := self._sample(number, index)).agrees_with(text):
                        continue
                    image = crop(picture, saved.pixel_box(element)) if text else None
                    with self._lock:
                        self._check_current(number)
                        if self._entries[number].revision != saved.revision:
                            return
                        sample.delete()
                        if image:
                            sample.write(text, image)

    def new_path(self, pattern: str) -> Path:
        """The first that is free under any suffix, with a number in place of {}."""
        paths = (self.folder / pattern.format(number) for number in count(1))
        return next(path for path in paths if not any(path.parent.glob(f"{path.stem}.*")))

    def _load(self) -> None:
        """Also finishes whatever a kill cut short."""
        for state in State:
            for number in sorted(numbered_records(self.folder / state.value)):
                if state is State.REMOVED and self._is_current(number):
                    self._delete_files(number)
                self._entries[number] = _entry(self._read(number, state), state)
        last = max(self._entries, default=0)
        is_untouched = self._is_current(last) and not self._entries[last].has_work
        if is_untouched and not self._picture_path(last).exists():
            self._discard(last)
        self._keep_all_corrections()

    def _is_current(self, number: int) -> bool:
        return number in self._entries and self._entries[number].state is State.CURRENT

    def _check_current(self, number: int) -> None:
        if not self._is_current(number):
            raise StaleError("this page is no longer in the batch")

    def _is_free(self, number: int) -> bool:
        """The user may have put files of their own among ours."""
        return not (
            self._picture_path(number).exists()
            or self._path(number, State.CURRENT).exists()
            or any(self._corrections.glob(f"{number}-*"))
        )

    def _read(self, number: int, state: State) -> SavedPage:
        path = self._path(number, state)
        with naming(path), parsing("a saved page", msgspec.DecodeError, KeyError):
            return SavedPage.decode(path.read_bytes())

    def _save(self, number: int, saved: SavedPage, state: State = State.CURRENT) -> None:
        files.write(self._path(number, state), saved.encode())
        self._entries[number] = _entry(saved, state)

    def _move(self, number: int, state: State) -> None:
        entry = self._entries[number]
        (self.folder / state.value).mkdir(exist_ok=True)
        self._path(number, entry.state).replace(self._path(number, state))
        self._entries[number] = entry._replace(state=state)

    def _discard(self, number: int) -> None:
        """A page that never got its picture, and so was never shown."""
        self._path(number, State.CURRENT).unlink()
        del self._entries[number]

    def _delete_files(self, number: int) -> None:
        for index in range(len(self._read(number, State.CURRENT).page.elements)):
            self._sample(number, index).delete()
        self._crops(number).delete()
        self._picture_path(number).unlink(missing_ok=True)
        self._path(number, State.CURRENT).unlink()

    def _sample(self, number: int, index: int) -> Sample:
        return Sample(self._corrections, number, index)

    def _crops(self, number: int) -> Crops:
        return Crops(self.folder / ".crops" / str(number), self._picture_path(number))

    def _picture_path(self, number: int) -> Path:
        return self.folder / "pages" / f"{number}.jpg"

    def _path(self, number: int, state: State) -> Path:
        return self.folder / state.value / f"{number}.json"


def _entry(saved: SavedPage, state: State) -> Entry:
    content, elements = saved.page.content, saved.page.elements
    doubts = [(index, one.confidence) for index, one in enumerate(elements) if one.doubtful]
    errors = [1 - one.confidence for one in elements if not one.checked]
    has_added = isinstance(content, Reading) and any(word.added for word in content.words)
    has_work = has_added or len(errors) < len(elements) or bool(saved.unplaced or saved.grids)
    cells = None
    if state is not State.REMOVED and not isinstance(content, Reading):
        light = content.without_characters() if isinstance(content, Tables) else content
        cells = replace(saved, page=replace(saved.page, content=light))
    origin, revision, warnings = saved.origin, saved.revision, saved.unplaced_notes()
    return Entry(
        state, origin, revision, doubts, len(errors), sum(errors), has_work, cells, warnings
    )
