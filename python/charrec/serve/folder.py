"""Which folder the page works in, and bringing an older one up to date.

charrec-work.json            the version of this layout
pages/1.jpg, pages/1.json    each page, upright, with what was read and corrected
pages/replaced/1.json        the same, for a page whose file has changed since
pages/removed/1.json         only where a removed page came from
corrections/                 each checked word as an image, with its .gt.txt
drawings/                    what was drawn on the pad, each with its label in a .txt
.settings.json               how pages are read
.crops/1                     a small picture of each cell; it is made again if it is missing
forms/, models/              what was made on the page
.uploads/                    files that were dropped on the page, until they are read
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from charrec import files
from charrec.errors import FileError, naming, parsing
from charrec.reading.work_folders import LOCK, MARKER, holds_work, numbered_records
from charrec.serve import version_1

# Raise it with each change to what is stored, and add a step to `upgrade`.
VERSION = 2
_INNER_FOLDER = "charrec-work"
# The page takes whatever has one of these names for its own.
_RESERVED = ("pages", "corrections", "drawings", LOCK)


class _Marker(Struct):
    version: int


def work_folder(named: Path) -> Path:
    """`named` itself, or one within it if the user's own files are in the way."""
    inner = named / _INNER_FOLDER
    if holds_work(named):
        return named
    if holds_work(inner) or any((named / name).exists() for name in _RESERVED):
        return work_folder(inner)
    return named


def upgrade(folder: Path) -> None:
    """To the present version. If this is cut short, the next call finishes it."""
    version = _version(folder)
    if version > VERSION:
        raise FileError(
            f"{folder} was written by a newer charrec; upgrade, or name another `folder`"
        )
    if version == 1:
        for number, path in numbered_records(folder / "pages").items():
            version_1.upgrade_page(number, path)
    if version < VERSION:
        files.write(folder / MARKER, msgspec.json.encode(_Marker(VERSION)))


def _version(folder: Path) -> int:
    """Version 1, of charrec 0.2, has no marker."""
    if not (path := folder / MARKER).exists():
        return 1
    with naming(path), parsing("the marker of a work folder", msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=_Marker).version
