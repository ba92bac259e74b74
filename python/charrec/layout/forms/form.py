"""A form file: a reference page, and the fields on it."""

import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tomli_w

from charrec import files
from charrec.data.images.pages import PageImage, open_document
from charrec.document.box import Box
from charrec.errors import CharrecError, FileError, OptionError, naming, parsing, suggestion
from charrec.files import PathLike
from charrec.layout.forms.checks import Check, check_named
from charrec.ocr.patterns import Pattern

_MIN_SIDE = 4
_OWN_COLUMNS = ("file", "page", "doubtful")


class Field(NamedTuple):
    box: Box
    pattern: Pattern | None
    is_valid: Check | None


class Form(NamedTuple):
    reference: PageImage
    fields: dict[str, Field]
    files: tuple[Path, Path]
    """The form file and its reference."""


class _Field(msgspec.Struct):
    box: tuple[float, float, float, float]
    pattern: str | None = None
    check: str | None = None


class _Form(msgspec.Struct):
    reference: str
    fields: dict[str, Any]


def load_form(path: PathLike) -> Form:
    """Everything in it is checked before any page is read."""
    with naming(path):
        with parsing("a TOML file", tomllib.TOMLDecodeError, UnicodeDecodeError):
            form = _converted(tomllib.loads(Path(path).read_text("utf-8-sig")), _Form)
        if not form.fields:
            raise OptionError("it has no fields; add one, as [fields.NAME] with a box")
        source = Path(path).parent / form.reference
        with naming(f"its reference {form.reference}"), open_document(source) as document:
            reference = document.page(0)
        fields = {}
        for name, settings in form.fields.items():
            with naming(f"field {name!r}"):
                if name in _OWN_COLUMNS:
                    raise OptionError(
                        "the output has a column of that name already; choose another"
                    )
                fields[name] = _field(_converted(settings, _Field), reference)
        return Form(reference, fields, (Path(path), source))


def save_form(folder: Path, reference: Path, fields: Mapping[str, Mapping[str, Any]]) -> None:
    """Writes form.toml and a copy of the reference to a new folder, if they make a sound form."""
    if folder.exists():
        raise FileError(f"there is already a form {folder.name}; choose another name")
    name = "reference" + reference.suffix
    given = {
        field: {key: value for key, value in settings.items() if value}
        for field, settings in fields.items()
    }
    try:
        files.write(folder / name, reference.read_bytes())
        files.write(
            folder / "form.toml", tomli_w.dumps({"reference": name, "fields": given}).encode()
        )
        load_form(folder / "form.toml")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _converted(settings: Any, kind: type[Any]) -> Any:
    for key in settings if isinstance(settings, dict) else ():
        if key not in kind.__struct_fields__:
            raise OptionError(f"there is no key {key!r}; {suggestion(key, kind.__struct_fields__)}")
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError as error:
        raise OptionError(str(error).replace("`", "").replace("$.", "")) from None


def _field(settings: _Field, reference: PageImage) -> Field:
    left, top, right, bottom = settings.box
    width, height = (round(side * reference.scale) for side in reference.picture.size)
    if not (
        0 <= left <= right - _MIN_SIDE <= width - _MIN_SIDE
        and 0 <= top <= bottom - _MIN_SIDE <= height - _MIN_SIDE
    ):
        raise OptionError(
            "its box must be left, top, right and bottom within the reference, "
            f"which is {width} by {height}"
        )
    try:
        pattern = None if settings.pattern is None else Pattern(settings.pattern)
    except CharrecError as error:
        raise OptionError(str(error).replace("`pattern`", "its pattern")) from None
    return Field(
        Box.scaled(settings.box, 1),
        pattern,
        check_named(settings.check) if settings.check else None,
    )
