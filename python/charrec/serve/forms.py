"""The forms that the page makes, reopens and tries out. `load_form` is the judge of each."""

import io
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import tomli_w
from msgspec import Meta, Struct
from msgspec.structs import replace

from charrec import files
from charrec.data.images.pages import only_page, open_document
from charrec.document.table import Table
from charrec.errors import CharrecError, DataError, FileError, OptionError, counted
from charrec.serve.workspace import Workspace

# OpenCV takes a tenth of a second to load, so `layout.forms` is imported where it is used.
if TYPE_CHECKING:
    from charrec.layout.forms import Form

_FILE = "form.toml"
_TOGETHER = "each page needs a reference of its own, and those of one PDF stay together, in order"


class OwnPage(Struct):
    """Of the reference of a saved form."""

    form: str
    page: Annotated[int, Meta(ge=0)]


class Draft(Struct):
    fields: list[dict[str, Any]]
    """Each as in a form file, but with its `name`, and with `choices` as a list of a `name` and a
    `box`. What is empty is left out."""
    references: list[int | OwnPage] = []
    """One for each page of the form. A number is that of a page of the batch."""


class _Choice(Struct):
    name: str
    box: list[float]


class NamedDraft(Draft, kw_only=True):
    name: Annotated[str, Meta(pattern=r"\A\w[\w -]{0,39}\Z")]
    replaces: bool = False
    """Whether it is meant to take the place of the form of that name."""


class Forms:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def view(self, name: str) -> dict[str, Any]:
        references = self._form(name).references
        fields = tomllib.loads(self._path(name).read_text("utf-8-sig"))["fields"]
        for settings in fields.values():
            if "choices" in settings:
                settings["choices"] = [_Choice(*one) for one in settings["choices"].items()]
        return {
            "sizes": [[round(side * one.scale) for side in one.picture.size] for one in references],
            "fields": [{"name": field, **settings} for field, settings in fields.items()],
        }

    def picture(self, own: OwnPage) -> bytes:
        """As JPEG."""
        reference = self._form_with(own).references[own.page]
        reference.picture.save(jpeg := io.BytesIO(), "JPEG", quality=93)
        return jpeg.getvalue()

    def save(self, draft: NamedDraft) -> Path:
        folder = self._workspace.folder / "forms" / draft.name
        if folder.exists() and not draft.replaces:
            raise FileError(f"there is already a form {draft.name}; choose another name")
        with self._written(draft) as form:
            # The form file comes last, so it never names a reference that is not there.
            for path in reversed(form.files):
                files.write(folder / path.name, path.read_bytes())
        return folder / _FILE

    def tried(self, draft: Draft, number: int) -> dict[str, Any]:
        """What the fields read on a page of the batch."""
        from charrec.layout.forms import FormReader

        choices = self._workspace.choices
        reader = choices.reader(replace(choices.settings, kind="form"))
        with self._written(draft) as form:
            fields = FormReader(reader, form).read(only_page(self._workspace.picture(number), ""))
        values = [
            {"name": name, "text": _summary(one), "doubtful": bool(one.misfit)}
            if isinstance(one, Table)
            else {"name": name, "text": one.text, "doubtful": one.doubtful}
            for name, one in fields.items()
        ]
        return {"values": values, "notes": fields.page_notes()}

    @contextmanager
    def _written(self, draft: Draft) -> Iterator["Form"]:
        """In a folder that lasts as long as the block."""
        from charrec.layout.forms import load_form

        names = [one.get("name") for one in draft.fields]
        if not all(name and isinstance(name, str) and names.count(name) == 1 for name in names):
            raise DataError("each field needs a name of its own")
        fields = {one["name"]: _settings(one) for one in draft.fields}
        with tempfile.TemporaryDirectory(dir=self._workspace.folder, prefix=".") as folder:
            path, content = Path(folder, _FILE), dict[str, Any]()
            if copies := self._copied(draft.references, path.parent):
                content["reference"] = copies if len(draft.references) > 1 else copies[0]
            path.write_text(tomli_w.dumps(content | {"fields": fields}), "utf-8")
            try:
                form = load_form(path)
            except CharrecError as error:
                raise OptionError(str(error).removeprefix(f"{path}: ")) from None
            if len(form.references) != len(draft.references):
                raise DataError(_TOGETHER)
            yield form

    def _copied(self, references: list[int | OwnPage], folder: Path) -> list[str]:
        """The names that their files have in the folder."""
        names: list[str] = []
        for source, places in groupby(map(self._source, references), itemgetter(0)):
            if any(page != wanted for wanted, (_, page) in enumerate(places)):
                raise DataError(_TOGETHER)
            number = f"-{len(names) + 1}" if names else ""
            names.append(f"reference{number}{source.suffix}")
            shutil.copyfile(source, folder / names[-1])
        return names

    def _source(self, reference: int | OwnPage) -> tuple[Path, int]:
        """A file, and the page within it."""
        if isinstance(reference, int):
            return self._workspace.picture(reference), 0
        pages: list[tuple[Path, int]] = []
        for path in self._form_with(reference).files[1:]:
            with open_document(path) as document:
                pages += ((path, page) for page in range(len(document)))
        return pages[reference.page]

    def _form_with(self, own: OwnPage) -> "Form":
        if own.page >= len((form := self._form(own.form)).references):
            raise DataError(f"the form {own.form} has no reference for page {own.page + 1}")
        return form

    def _form(self, name: str) -> "Form":
        from charrec.layout.forms import load_form

        return load_form(self._path(name))

    def _path(self, name: str) -> Path:
        if not (path := self._workspace.choices.forms().get(name)):
            raise OptionError(f"there is no form {name}")
        return path


def _settings(field: dict[str, Any]) -> Any:
    """As a form file has them."""
    settings = _filled(field | {"name": None})
    if "choices" in field:
        choices = msgspec.convert(field["choices"], list[_Choice])
        settings["choices"] = {one.name: one.box for one in choices}
        if len(settings["choices"]) < len(choices):
            raise DataError(f"each choice of {field['name']} needs a name of its own")
    return settings


def _filled(value: Any) -> Any:
    """Without what is empty. TOML has no null."""
    if isinstance(value, list):
        return [_filled(one) for one in value if one is not None]
    if isinstance(value, dict):
        return {key: _filled(one) for key, one in value.items() if one}
    return value


def _summary(table: Table) -> str:
    first = ", ".join(table.texts[0]) if table.rows else ""
    return f"{counted(len(table.rows), 'row')}: {first}"
