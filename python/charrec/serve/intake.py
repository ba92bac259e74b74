"""Matches a file's pages to those that the workspace has, so that each is in the batch once.

A file is known by its content, under any name. Where other content lies at a known path, that
file has changed: a page whose pixels are the same keeps its work, and the others are set aside.
"""

import hashlib
import logging
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from charrec.data.images.pages import open_document
from charrec.errors import CharrecError, counted
from charrec.reading import PageImage
from charrec.reading.batch import Place
from charrec.serve.saved import NAMED_FINGERPRINT, Origin
from charrec.serve.workspace import Entry, State, Workspace
from charrec.text import printable

log = logging.getLogger("charrec")
PASTED = "pasted"


class Source(NamedTuple):
    path: Path
    name: str
    is_upload: bool = False
    """Then `path` is only a copy, and where the file lies is not known."""


class Match(NamedTuple):
    origin: Origin
    number: int | None
    """Of the page in the workspace, unless it is new."""


class Intake:
    """Of one file."""

    def __init__(self, workspace: Workspace, source: Source) -> None:
        self._workspace, self._entries = workspace, workspace.all_entries()
        self._name, self._is_upload = printable(source.name), source.is_upload
        self._path = "" if source.is_upload else _quoted(source.path)
        self._fingerprint, self._identical = _identical(source, self._entries)
        # The best candidate for a page comes last, and so is the one that stays.
        ranked = sorted(self._identical, key=self._preference)
        self._by_page = {self._entries[number].origin.page: number for number in ranked}
        self._earlier = [
            number
            for number, entry in self._entries.items()
            if self._path and entry.origin.path == self._path and number not in self._identical
        ]
        self._by_pixels: dict[str, list[int]] = defaultdict(list)
        for number in reversed(self._earlier):
            self._by_pixels[self._entries[number].origin.pixels].append(number)
        self._twin = self._find_twin()
        self._position = min(
            (self._entries[one].origin.position for one in self._earlier or self._by_page.values()),
            default=max(self._entries, default=0) + 1,
        )
        self._matched: list[int] = []
        self._has_begun = False

    def match(self, place: Place, page: PageImage) -> Match:
        """Any thread may call this."""
        number = self._by_page.get(place.page)
        known = "" if number is None else self._entries[number].origin.pixels
        pixels = known or _pixels(page)
        if number is None:
            with suppress(IndexError):
                number = self._by_pixels[pixels].pop()
        name, path = (self._twin.name, self._twin.path) if self._twin else (self._name, self._path)
        position = self._twin.position if self._twin else self._position
        origin = Origin(name, place.page, place.pages, self._fingerprint, position, path, pixels)
        return Match(origin, number)

    def admit(self, match: Match) -> None:
        """An earlier version of the file stays in the batch until a page of this one is ready."""
        if not self._has_begun:
            self._has_begun = True
            for number in self._earlier:
                self._workspace.set_aside(number)
        if match.number is not None:
            self._workspace.set_origin(match.number, match.origin)
            self._matched.append(match.number)

    def conclude(self) -> str | None:
        """What the user must know of the file, once all its pages are admitted."""
        if not self._has_begun:
            return None
        if removed := sum(self._entries[one].state is State.REMOVED for one in self._matched):
            log.info(
                "%s: left out %s that you removed; to undo that, drop the file on the page",
                self._name,
                counted(removed, "page"),
            )
        replaced = [self._entries[one] for one in self._earlier if one not in self._matched]
        if checked := sum(one.has_work for one in replaced if one.state is State.CURRENT):
            return (
                f"it has changed, and was read anew; check it again. Your corrections on "
                f"{counted(checked, 'earlier page')} are kept in pages/replaced, and not exported"
            )
        if self._twin and len(self._matched) - removed == self._twin.pages:
            return f"it is here already, as {self._twin.name}"
        if self._has_namesake():
            return "another file of this name is here too; remove its pages if this replaces it"
        return None

    def _preference(self, number: int) -> tuple[bool, ...]:
        """A page may be there twice, since charrec 0.2 read a file anew under each name."""
        state, origin, *_ = self._entries[number]
        return (
            state is not State.REPLACED,
            bool(self._path) and origin.path == self._path,
            origin.name == self._name,
            state is State.CURRENT,
        )

    def _find_twin(self) -> Origin | None:
        """Where this content came from before, unless this is that file, perhaps moved."""
        known = (self._entries[number] for number in self._by_page.values())
        origin = next((one.origin for one in known if one.state is not State.REPLACED), None)
        if origin is None or self._is_upload:
            return origin
        if origin.path and origin.path != self._path:
            with suppress(OSError):
                if _digest(_unquoted(origin.path)).hexdigest() == self._fingerprint:
                    return origin
        return None

    def _has_namesake(self) -> bool:
        is_new = not (self._identical or self._earlier) and self._name != PASTED
        current = (one for one in self._entries.values() if one.state is State.CURRENT)
        return is_new and any(one.origin.name == self._name for one in current)


def forget_removals(workspace: Workspace, source: Source) -> None:
    """So that the pages of this file which were removed are read again."""
    entries = workspace.all_entries()
    removed = {number: one for number, one in entries.items() if one.state is State.REMOVED}
    for number in _identical(source, removed)[1]:
        workspace.set_origin(number, replace(removed[number].origin, fingerprint="", path=""))


def with_own_text(origin: Origin) -> PageImage | None:
    """The page from its PDF, if that is still there, is unchanged, and holds text."""
    if origin.path.lower().endswith(".pdf"):
        with suppress(CharrecError, OSError), open_document(_unquoted(origin.path)) as document:
            page = document.page(origin.page) if origin.page < len(document) else None
            if page and page.text and _pixels(page) == origin.pixels:
                return page
    return None


def _pixels(page: PageImage) -> str:
    return hashlib.sha256(page.picture.tobytes()).hexdigest()


def _identical(source: Source, entries: dict[int, Entry]) -> tuple[str, set[int]]:
    """A file's fingerprint, and the pages that came from the same content."""
    digest = _digest(source.path)

    def is_of_source(origin: Origin) -> bool:
        if not origin.fingerprint.startswith(NAMED_FINGERPRINT):
            return origin.fingerprint == digest.hexdigest()
        # The stored name has its control characters spelled out.
        name = source.name if printable(source.name) == origin.name else origin.name
        named = digest.copy()
        named.update(repr(name).encode())
        return origin.fingerprint == NAMED_FINGERPRINT + named.hexdigest()

    return digest.hexdigest(), {n for n, entry in entries.items() if is_of_source(entry.origin)}


def _digest(path: Path) -> "hashlib._Hash":
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _quoted(path: Path) -> str:
    """As in a URL, since JSON cannot hold a name that is not Unicode."""
    return quote(str(path.resolve()), errors="surrogateescape")


def _unquoted(path: str) -> Path:
    return Path(unquote(path, errors="surrogateescape"))
