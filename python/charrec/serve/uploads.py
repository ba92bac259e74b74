"""Files that were dropped on the page. Each stays on disk until it is read, even over a restart."""

import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from charrec import files
from charrec.errors import naming, parsing
from charrec.serve.intake import Source
from charrec.serve.settings import Settings

_FOLDER = ".uploads"


class _Ticket(Struct):
    name: str
    settings: Settings
    received: float
    """In seconds since 1970."""


class Upload(NamedTuple):
    """A folder with the file and, once that is whole, its ticket."""

    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "file"

    @property
    def _ticket_path(self) -> Path:
        return self.folder / "ticket.json"

    @classmethod
    def begin(cls, work: Path) -> "Upload":
        (work / _FOLDER).mkdir(exist_ok=True)
        return cls(Path(tempfile.mkdtemp(dir=work / _FOLDER)))

    @classmethod
    def left_in(cls, work: Path) -> list["Upload"]:
        """In the order of their coming. Those that never arrived whole are deleted."""
        whole = []
        for upload in map(cls, work.glob(f"{_FOLDER}/*/")):
            if upload._ticket_path.exists():
                whole.append(upload)
            else:
                upload.delete()
        return sorted(whole, key=lambda one: one._ticket().received)

    def finish(self, name: str, settings: Settings) -> None:
        files.write(self._ticket_path, msgspec.json.encode(_Ticket(name, settings, time.time())))

    def order(self) -> tuple[Source, Settings]:
        """What to read, and how."""
        ticket = self._ticket()
        return Source(self.file, ticket.name, is_upload=True), ticket.settings

    def delete(self) -> None:
        self._ticket_path.unlink(missing_ok=True)
        shutil.rmtree(self.folder)

    def _ticket(self) -> _Ticket:
        with naming(self._ticket_path), parsing("the ticket of an upload", msgspec.DecodeError):
            return msgspec.json.decode(self._ticket_path.read_bytes(), type=_Ticket)
