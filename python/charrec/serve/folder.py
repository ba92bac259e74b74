"""Which folders and files are the page's own, and bringing an older folder up to date.

charrec-work.json            the version of this layout
pages/1.jpg, pages/1.json    each page, upright, with what was read and corrected
pages/replaced/1.json        the same, for a page whose file has changed since
pages/removed/1.json         only where a removed page came from
corrections/                 each checked word as an image, with its .gt.txt
drawings/                    what was drawn on the pad, each with its label in a .txt
forms/, models/              what was made on the page
.uploads/                    files that were dropped on the page, until they are read
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from charrec import files
from charrec.data.images import folders
from charrec.data.images.pages import is_page_file
from charrec.errors import FileError, naming, parsing
from charrec.serve.records import NAMED_FINGERPRINT, Origin

# Raise it with each change to what is stored, and add a step to `upgrade`.
VERSION = 2
LOCK = ".lock"
_MARKER = "charrec-work.json"
_INNER_FOLDER = "charrec-work"
# The page takes whatever has one of these names for its own.
_RESERVED = ("pages", "corrections", "drawings", LOCK)
# Each kind of file that the page writes, and the files of which one must be there if it is ours.
_OWN_FILES = {
    r"pages/(\d+)\.(jpg|json)": ("pages/{}.json", "pages/replaced/{}.json"),
    r"corrections/(\d+)-\d+\.(png|gt\.txt)": ("pages/{}.json", "pages/replaced/{}.json"),
    r"drawings/(\d+)\.(png|txt)": ("drawings/{}.txt",),
    r"forms/([^/]+)/(reference\.jpg|form\.toml)": ("forms/{}/form.toml",),
    r"(charrec-work\.json|pages/(replaced|removed)/\d+\.json|models/[^/]+\.charrec)": ("{}",),
}


class _Marker(Struct):
    version: int


def work_folder(named: Path) -> Path:
    """`named` itself, or one within it if the user's own files are in the way."""
    inner = named / _INNER_FOLDER
    if _holds_work(named):
        return named
    if _holds_work(inner) or any((named / name).exists() for name in _RESERVED):
        return work_folder(inner)
    return named


def files_to_read(paths: Sequence[Path]) -> list[Path]:
    """Each file as it is, and those in each folder, less what the page itself wrote there."""
    return [file for path in paths for file in _files_in(path)]


def numbered_records(folder: Path) -> dict[int, Path]:
    return {int(path.stem): path for path in folder.glob("*.json") if path.stem.isdecimal()}


def upgrade(folder: Path) -> None:
    """To the present version. If this is cut short, the next call finishes it."""
    version = _version(folder)
    if version > VERSION:
        raise FileError(
            f"{folder} was written by a newer charrec; upgrade, or name another `folder`"
        )
    if version == 1:
        for number, path in numbered_records(folder / "pages").items():
            _add_origin(number, path)
    if version < VERSION:
        files.write(folder / _MARKER, msgspec.json.encode(_Marker(VERSION)))


def _version(folder: Path) -> int:
    """Version 1, of charrec 0.2, has no marker."""
    if not (path := folder / _MARKER).exists():
        return 1
    with naming(path), parsing("the marker of a work folder", msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=_Marker).version


def _add_origin(number: int, path: Path) -> None:
    with naming(path), parsing("a saved page", msgspec.DecodeError, KeyError):
        record = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if "origin" in record:
            return
        record["origin"] = Origin(
            name=record.pop("name"),
            page=record.pop("page"),
            pages=record.pop("pages"),
            fingerprint=NAMED_FINGERPRINT + record.pop("fingerprint"),
            position=number,
        )
    files.write(path, msgspec.json.encode(record))


def _holds_work(folder: Path) -> bool:
    """Version 1 is known by its pages/, with a saved page in it or the lock beside it."""
    pages, lock = folder / "pages", folder / LOCK
    if (folder / _MARKER).exists():
        return True
    return pages.is_dir() and (
        (lock.exists() and not lock.stat().st_size)
        or not any(pages.iterdir())
        or any(map(_is_saved_page, numbered_records(pages).values()))
    )


def _is_saved_page(path: Path) -> bool:
    with suppress(OSError, msgspec.DecodeError):
        keys = msgspec.json.decode(path.read_bytes(), type=dict[str, Any]).keys()
        return {"kind", "size", "notes", "items"} <= keys
    return False


def _files_in(path: Path) -> list[Path]:
    # Our own files count as wanted at first, so that none is reported as skipped.
    found = folders.expand([path], lambda file: is_page_file(file) or _is_own(file, within=path))
    return [file for file in found if not _is_own(file, within=path)]


def _is_own(file: Path, within: Path) -> bool:
    for folder in (one for one in file.parents if one.is_relative_to(within)):
        for pattern, witnesses in _OWN_FILES.items():
            if match := re.fullmatch(pattern, file.relative_to(folder).as_posix()):
                is_vouched = any((folder / one.format(match[1])).exists() for one in witnesses)
                return is_vouched and _holds_work(folder)
    return False
