"""The forms that the page makes, reopens and tries out. `load_form` is the judge of each."""

import io
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import tomli_w
from msgspec import Meta, Struct
from msgspec.structs import replace

from charrec import files
from charrec.data.images.pages import PageImage, only_page
from charrec.document.table import Table
from charrec.errors import CharrecError, DataError, FileError, OptionError, counted
from charrec.serve.workspace import Workspace

# OpenCV takes a tenth of a second to load, so `layout.forms` is imported where it is used.
if TYPE_CHECKING:
    from charrec.layout.forms import Form

_FILE, _REFERENCE = "form.toml", "reference.jpg"


class Draft(Struct):
    fields: list[dict[str, Any]]
    """Each as in a form file, with its `name`. What is empty is left out."""
    reference: int | str | None = None
    """The number of a page, or the name of the form whose reference it takes."""


class NamedDraft(Draft, kw_only=True):
    name: Annotated[str, Meta(pattern=r"\A\w[\w -]{0,39}\Z")]
    replaces: bool = False
    """Whether it is meant to take the place of the form of that name."""


class Forms:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def view(self, name: str) -> dict[str, Any]:
        reference, path = self._reference(name), self._path(name)
        fields = tomllib.loads(path.read_text("utf-8-sig"))["fields"]
        return {
            "size": reference
            and [round(side * reference.scale) for side in reference.picture.size],
            "fields": [{"name": field, **settings} for field, settings in fields.items()],
        }

    def picture(self, name: str) -> bytes:
        """Of its reference, as JPEG."""
        if not (reference := self._reference(name)):
            raise DataError(f"the form {name} has no reference")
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
        """What each field reads on a page."""
        from charrec.layout.forms import FormReader

        choices = self._workspace.choices
        reader = choices.reader(replace(choices.settings, kind="form"))
        with self._written(draft) as form:
            fields = FormReader(reader, form).read(only_page(self._workspace.picture(number), ""))
        values = [
            {"text": _summary(one), "doubtful": bool(one.misfit)}
            if isinstance(one, Table)
            else {"text": one.text, "doubtful": one.doubtful}
            for one in fields.values()
        ]
        return {"values": values, "notes": fields.page_notes()}

    @contextmanager
    def _written(self, draft: Draft) -> Iterator["Form"]:
        """In a folder that lasts as long as the block."""
        from charrec.layout.forms import load_form

        names = [one.get("name") for one in draft.fields]
        if not all(name and isinstance(name, str) and names.count(name) == 1 for name in names):
            raise DataError("each field needs a name of its own")
        fields = {one["name"]: _filled(one | {"name": None}) for one in draft.fields}
        with tempfile.TemporaryDirectory(dir=self._workspace.folder, prefix=".") as folder:
            path, content = Path(folder, _FILE), dict[str, Any]()
            if source := self._source(draft.reference):
                content["reference"] = _REFERENCE if source.suffix == ".jpg" else source.name
                shutil.copyfile(source, path.with_name(content["reference"]))
            path.write_text(tomli_w.dumps(content | {"fields": fields}), "utf-8")
            try:
                form = load_form(path)
            except CharrecError as error:
                raise OptionError(str(error).removeprefix(f"{path}: ")) from None
            yield form

    def _source(self, reference: int | str | None) -> Path | None:
        from charrec.layout.forms import load_form

        if isinstance(reference, str):
            return next(iter(load_form(self._path(reference)).files[1:]), None)
        return None if reference is None else self._workspace.picture(reference)

    def _reference(self, name: str) -> PageImage | None:
        from charrec.layout.forms import load_form

        return load_form(self._path(name)).reference

    def _path(self, name: str) -> Path:
        if not (path := self._workspace.choices.forms().get(name)):
            raise OptionError(f"there is no form {name}")
        return path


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
