"""The folder of plain files in which the page keeps its work, as it happens.

pages/1.jpg, pages/1.json    each page, upright, with what was read and corrected
corrections/                 each checked word as an image, with its .gt.txt
drawings/                    what was drawn on the pad, each with its label in a .txt
forms/, models/              what was made on the page
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock, Timeout
from PIL import Image

from charrec import files
from charrec.data.images import transcripts
from charrec.errors import FileError, naming, parsing
from charrec.reading import Box
from charrec.serve.records import Record

# Around a word that is cut out, in heights of its box.
_MARGIN = 0.3


class Entry(NamedTuple):
    """All that stays in memory of a page."""

    title: str
    page: int
    fingerprint: str
    doubts: int
    has_work: bool
    """Someone has checked or added something on it."""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder.resolve(), threading.RLock()
        self._cutting = threading.Lock()
        with naming(folder):
            (self.folder / "pages").mkdir(parents=True, exist_ok=True)
        self._claim = FileLock(self.folder / ".lock", timeout=0, thread_local=False)
        try:
            self._claim.acquire()
        except Timeout:
            raise FileError(
                f"another charrec serve is using {folder}; stop it, or name another `folder`"
            ) from None
        numbers = sorted(
            int(path.stem) for path in self.folder.glob("pages/*.json") if path.stem.isdecimal()
        )
        self._entries = {number: _entry(self.record(number)) for number in numbers}

    def close(self) -> None:
        self._claim.release()

    def entries(self) -> dict[int, Entry]:
        with self._lock:
            return dict(self._entries)

    def record(self, number: int) -> Record:
        with (
            naming(path := self._path(number, ".json")),
            parsing("a saved page", msgspec.DecodeError),
        ):
            return msgspec.json.decode(path.read_bytes(), type=Record)

    def picture_path(self, number: int) -> Path:
        return self._path(number, ".jpg")

    def add(self, record: Record, jpeg: bytes) -> None:
        with self._lock:
            number = max(self._entries, default=0) + 1
            files.write(self.picture_path(number), jpeg)
            self._save(number, record)

    def replace_unchecked(self, number: int, record: Record, jpeg: bytes) -> None:
        """A page that someone has checked or removed in the meantime stays as it is."""
        with self._lock:
            old = self._entries.get(number)
            source = record.fingerprint, record.page
            if old and not old.has_work and (old.fingerprint, old.page) == source:
                files.write(self.picture_path(number), jpeg)
                self._save(number, record)

    def remove(self, number: int) -> None:
        """With its corrections, since a later page may get its number."""
        with self._cutting, self._lock:
            self._entries.pop(number, None)
            samples = self.folder.glob(f"corrections/{number}-*")
            for path in (self._path(number, ".json"), self.picture_path(number), *samples):
                path.unlink(missing_ok=True)

    @contextmanager
    def editing(self, number: int) -> Iterator[Record]:
        with self._lock:
            yield (record := self.record(number))
            self._save(number, record)

    def corrections(self) -> Path:
        """Their folder, once each that is saved has its image there."""
        for number in (number for number, entry in self.entries().items() if entry.has_work):
            for index, item in enumerate(self.record(number).items):
                if (
                    item.checked
                    and not self._sample_path(number, index, transcripts.SUFFIX).exists()
                ):
                    self.keep_correction(number, index)
        return self.folder / "corrections"

    def keep_correction(self, number: int, index: int) -> None:
        """As a sample to adapt the reader on; or no longer, if its check was undone."""
        with self._cutting:
            if number not in self._entries:
                return
            item = self.record(number).items[index]
            image, text = (
                self._sample_path(number, index, end) for end in (".png", transcripts.SUFFIX)
            )
            if item.checked and item.text.strip():
                with files.replacing(image) as file:
                    self.crop(number, item.box).save(file, "PNG")
                files.write(text, f"{item.text}\n".encode())
            else:
                image.unlink(missing_ok=True)
                text.unlink(missing_ok=True)

    def crop(self, number: int, box: Box) -> Image.Image:
        margin = round(_MARGIN * (box.bottom - box.top))
        with Image.open(self.picture_path(number), formats=["JPEG"]) as picture:
            left, top = (
                max(0, min(side - margin, most - 1))
                for side, most in zip(box, picture.size, strict=False)
            )
            right, bottom = (
                min(box.right + margin, picture.width),
                min(box.bottom + margin, picture.height),
            )
            return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))

    def models(self) -> dict[str, Path]:
        """Those made here, and those that `charrec train` left in models/."""
        paths = sorted([*self.folder.glob("models/*.charrec"), *Path("models").glob("*.charrec")])
        return {path.name: path for path in paths}

    def forms(self) -> dict[str, Path]:
        return {path.parent.name: path for path in sorted(self.folder.glob("forms/*/form.toml"))}

    def new_path(self, pattern: str) -> Path:
        """The first that is free, with a number in place of {}."""
        return next(
            path for n in count(1) if not (path := self.folder / pattern.format(n)).exists()
        )

    def _save(self, number: int, record: Record) -> None:
        files.write(self._path(number, ".json"), msgspec.json.encode(record))
        self._entries[number] = _entry(record)

    def _sample_path(self, number: int, index: int, suffix: str) -> Path:
        return self.folder / "corrections" / f"{number}-{index}{suffix}"

    def _path(self, number: int, suffix: str) -> Path:
        return self.folder / "pages" / f"{number}{suffix}"


def version_of(path: Path | None) -> int:
    """Changes when the file does, so that a cache does not keep an old one."""
    return path.stat().st_mtime_ns if path else 0


def _entry(record: Record) -> Entry:
    doubts = sum(one.is_open for one in record.items)
    has_work = any(one.checked or one.is_added for one in record.items)
    return Entry(record.title, record.page, record.fingerprint, doubts, has_work)
