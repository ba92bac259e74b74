"""How pages are read. It is kept in the work folder, so a reload or a restart finds it again."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from charrec import files
from charrec.errors import OptionError, naming, parsing
from charrec.reading import Reader, open_reader
from charrec.reading.page_reader import PageReader

_FILE = ".settings.json"


class Settings(Struct, frozen=True):
    """What is empty has its default."""

    kind: Literal["lines", "table", "stack", "form"] = "lines"
    model: str = ""
    alphabet: str = ""
    pattern: str = ""
    largest: bool = False
    pixels: bool = False
    form: str = ""


class _Stored(Struct):
    settings: Settings = Settings()
    models: list[str] = []
    """The paths that a command line has named, like `forms`. The page can name no others."""
    forms: list[str] = []
    taught_from: dict[str, str] = {}
    """For each reader that was taught here, the model that it started from."""


class Choices:
    """The present settings of a work folder, and the models and forms that they may name."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._stored = folder, _Stored()
        if (path := folder / _FILE).exists():
            with naming(path), parsing("the settings of a work folder", msgspec.DecodeError):
                self._stored = msgspec.json.decode(path.read_bytes(), type=_Stored)

    @property
    def settings(self) -> Settings:
        return self._stored.settings

    def choose(self, settings: Settings) -> None:
        """Refuses settings with which nothing could be read."""
        self.page_reader(settings)
        self._stored.settings = settings
        files.write(self._folder / _FILE, msgspec.json.encode(self._stored))

    def choose_taught(self, model: str) -> None:
        self._stored.taught_from[model] = self.untaught().model
        self.choose(msgspec.structs.replace(self.settings, model=model))

    def choose_with_paths(self, settings: Settings) -> None:
        """Its model and form are absolute paths, which the page offers from now on."""
        stored = self._stored
        for paths, path in ((stored.models, settings.model), (stored.forms, settings.form)):
            if path and path not in paths:
                paths.append(path)
        self.choose(settings)

    def models(self) -> dict[str, Path]:
        """Those made here, those that `charrec train` left in models/, and those once named."""
        paths = sorted([*self._folder.glob("models/*.charrec"), *Path("models").glob("*.charrec")])
        return {path.name: path for path in paths} | _existing(self._stored.models)

    def untaught(self) -> Settings:
        """The present settings, with the model that was chosen before any teaching."""
        model = self.settings.model
        if (path := self.models().get(model)) and path.parent == self._folder / "models":
            model = self._stored.taught_from.get(path.name, "")
        return msgspec.structs.replace(self.settings, model=model)

    def forms(self) -> dict[str, Path]:
        paths = sorted(self._folder.glob("forms/*/form.toml"))
        return {path.parent.name: path for path in paths} | _existing(self._stored.forms)

    def reader(self, settings: Settings) -> Reader:
        model = self.models().get(settings.model)
        if settings.model and not model:
            raise OptionError(f"there is no model {settings.model}")
        return _reader(settings, model, version_of(model))

    def page_reader(self, settings: Settings) -> PageReader:
        form = self.forms().get(settings.form) if settings.kind == "form" else None
        if settings.kind == "form" and not form:
            raise OptionError("choose a form, or make one first")
        return _page_reader(self.reader(settings), settings.kind, form, version_of(form))


def version_of(path: Path | None) -> int:
    """Changes when the file does, so that a cache does not keep an old one."""
    return path.stat().st_mtime_ns if path else 0


def _existing(paths: list[str]) -> dict[str, Path]:
    return {path: Path(path) for path in paths if Path(path).exists()}


@lru_cache(4)
def _reader(settings: Settings, model: Path | None, version: int) -> Reader:
    is_text = settings.kind == "lines"
    pattern, largest = (settings.pattern, settings.largest) if is_text else ("", False)
    return open_reader(model, settings.alphabet or None, pattern or None, largest, settings.pixels)


@lru_cache(4)
def _page_reader(reader: Reader, kind: str, form: Path | None, version: int) -> PageReader:
    return PageReader(reader, kind == "table", form, kind == "stack")
