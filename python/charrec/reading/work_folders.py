"""Tells what `charrec serve` wrote from a user's scans, so that it is never read as one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from charrec.data.images import folders
from charrec.data.images.pages import is_page_file

LOCK = ".lock"
MARKER = "charrec-work.json"
# Each kind of file that it writes, and the files of which one must be there if it is ours.
_OWN_FILES = {
    r"pages/(\d+)\.(jpg|json)": ("pages/{}.json", "pages/replaced/{}.json"),
    r"corrections/(\d+)-\d+\.(png|gt\.txt)": ("pages/{}.json", "pages/replaced/{}.json"),
    r"drawings/(\d+)\.(png|txt)": ("drawings/{}.txt",),
    r"forms/([^/]+)/(reference\.jpg|form\.toml)": ("forms/{}/form.toml",),
    r"(charrec-work\.json|pages/(replaced|removed)/\d+\.json|models/[^/]+\.charrec)": ("{}",),
}


def files_to_read(paths: Sequence[Path]) -> list[Path]:
    """Each file as it is, and those in each folder, less what `charrec serve` wrote there."""
    return [file for path in paths for file in _files_in(path)]


def numbered_records(folder: Path) -> dict[int, Path]:
    return {int(path.stem): path for path in folder.glob("*.json") if path.stem.isdecimal()}


def holds_work(folder: Path) -> bool:
    """Version 1 is known by its pages/, with a saved page in it or the lock beside it."""
    pages, lock = folder / "pages", folder / LOCK
    if (folder / MARKER).exists():
        return True
    return pages.is_dir() and (
        (lock.exists() and not lock.stat().st_size)
        or not any(pages.iterdir())
        or any(map(_is_saved_page, numbered_records(pages).values()))
    )


def _is_saved_page(path: Path) -> bool:
    with suppress(OSError, msgspec.DecodeError):
        keys = msgspec.json.decode(path.read_bytes(), type=dict[str, Any]).keys()
        return keys >= {"kind", "size", "notes", "items"} or keys >= {"origin", "size", "page"}
    return False


def _files_in(path: Path) -> list[Path]:
    # Our own files count as wanted at first, so that none is reported as skipped.
    found = folders.expand([path], lambda file: is_page_file(file) or _is_own(file, within=path))
    return [file for file in found if not _is_own(file, within=path)]


def _is_own(file: Path, within: Path) -> bool:
    inner = file.parts[len(within.parts) :]
    for depth in reversed(range(len(inner))):
        for pattern, witnesses in _OWN_FILES.items():
            if match := re.fullmatch(pattern, "/".join(inner[depth:])):
                folder = within.joinpath(*inner[:depth])
                is_vouched = any((folder / one.format(match[1])).exists() for one in witnesses)
                return is_vouched and holds_work(folder)
    return False
