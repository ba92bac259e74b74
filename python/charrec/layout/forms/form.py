"""A form file: a reference page, and the fields and tables on it."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from charrec.data.images.pages import PageImage, open_document
from charrec.document.box import Box
from charrec.errors import CharrecError, OptionError, naming, parsing, suggestion
from charrec.files import PathLike
from charrec.layout.forms.checks import check_named
from charrec.layout.forms.constraints import Constraints
from charrec.ocr.patterns import Pattern

_MIN_SIDE = 4
_OWN_COLUMNS = ("file", "page", "doubtful")


class Field(NamedTuple):
    box: Box
    constraints: Constraints


class Column(NamedTuple):
    name: str
    constraints: Constraints
    is_skipped: bool


class TableField(NamedTuple):
    box: Box | None
    """None if the table is found on each page."""
    columns: tuple[Column, ...]


class Form(NamedTuple):
    reference: PageImage | None
    """Fields that have a box need one."""
    fields: dict[str, Field | TableField]
    files: tuple[Path, ...]
    """The form file and its reference."""


class _Constraints(msgspec.Struct):
    pattern: str | None = None
    values: list[str | int] | None = None
    range: tuple[float, float] | None = None
    check: str | None = None


class _Field(_Constraints):
    box: tuple[float, float, float, float] | None = None
    columns: list[dict[str, Any]] | None = None


class _Column(_Constraints, kw_only=True):
    name: str
    skip: bool = False


class _Form(msgspec.Struct):
    fields: dict[str, Any]
    reference: str | None = None


def load_form(path: PathLike) -> Form:
    """Everything in it is checked before any page is read."""
    with naming(path):
        with parsing("a TOML file", tomllib.TOMLDecodeError, UnicodeDecodeError):
            form = _converted(tomllib.loads(Path(path).read_text("utf-8-sig")), _Form)
        if not form.fields:
            raise OptionError("it has no fields; add one, as [fields.NAME] with a box")
        reference, paths = None, [Path(path)]
        if form.reference is not None:
            paths.append(Path(path).parent / form.reference)
            with naming(f"its reference {form.reference}"), open_document(paths[1]) as document:
                reference = document.page(0)
        fields, taken = {}, set(_OWN_COLUMNS)
        for name, settings in form.fields.items():
            with naming(f"field {name!r}"):
                fields[name] = field = _field(_converted(settings, _Field), reference)
                if isinstance(field, Field):
                    _take(name, taken)
                    continue
                for column in field.columns:
                    if not column.is_skipped:
                        with naming(f"column {column.name!r}"):
                            _take(column.name, taken)
        if sum(field.box is None for field in fields.values()) > 1:
            raise OptionError("only one table can be found without a box; give the others theirs")
        return Form(reference, fields, tuple(paths))


def _converted(settings: Any, kind: type[Any]) -> Any:
    for key in settings if isinstance(settings, dict) else ():
        if key not in kind.__struct_fields__:
            raise OptionError(f"there is no key {key!r}; {suggestion(key, kind.__struct_fields__)}")
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError as error:
        raise OptionError(str(error).replace("`", "").replace("$.", "")) from None


def _take(name: str, taken: set[str]) -> None:
    if name in taken:
        raise OptionError("the output has a column of that name already; choose another")
    taken.add(name)


def _field(settings: _Field, reference: PageImage | None) -> Field | TableField:
    box = None if settings.box is None else _box(settings.box, reference)
    constraints = _constraints(settings)
    if settings.columns is None:
        if box is None:
            raise OptionError("it needs a box or, if it is a table, its columns")
        return Field(box, constraints)
    if constraints != Constraints():
        raise OptionError("a table has no pattern, values, range or check; give them to a column")
    columns = tuple(_column(one, number) for number, one in enumerate(settings.columns, 1))
    if all(column.is_skipped for column in columns):
        raise OptionError('it has no column to read; add one, as { name = "height" }')
    return TableField(box, columns)


def _column(given: dict[str, Any], number: int) -> Column:
    with naming(f"column {given.get('name', number)!r}"):
        settings = _converted(given, _Column)
        if not settings.name.strip():
            raise OptionError("its name is empty")
        constraints = _constraints(settings)
    return Column(settings.name, Constraints() if settings.skip else constraints, settings.skip)


def _box(sides: tuple[float, float, float, float], reference: PageImage | None) -> Box:
    if reference is None:
        raise OptionError('its box needs a page to lie on; begin the file with reference = "FILE"')
    left, top, right, bottom = sides
    width, height = (round(side * reference.scale) for side in reference.picture.size)
    if not (
        0 <= left <= right - _MIN_SIDE <= width - _MIN_SIDE
        and 0 <= top <= bottom - _MIN_SIDE <= height - _MIN_SIDE
    ):
        raise OptionError(
            "its box must be left, top, right and bottom within the reference, "
            f"which is {width} by {height}"
        )
    return Box.scaled(sides, 1)


def _constraints(settings: _Constraints) -> Constraints:
    try:
        pattern = None if settings.pattern is None else Pattern(settings.pattern)
    except CharrecError as error:
        raise OptionError(str(error).replace("`pattern`", "its pattern")) from None
    if settings.range and not settings.range[0] <= settings.range[1]:
        raise OptionError("its range must be the least number and then the greatest, as [1, 200]")
    if settings.range and settings.pattern in ("date", "time"):
        raise OptionError(f"a range is for numbers, not for a {settings.pattern}; leave it out")
    constraints = Constraints(
        pattern, None, settings.range, check_named(settings.check) if settings.check else None
    )
    if settings.values is None:
        return constraints
    values = [" ".join(str(one).split()) for one in settings.values]
    if not any(values):
        raise OptionError('its values are empty; list them, as ["A", "B"], or leave them out')
    if odd := [text for text in values if text and not constraints.fits(text)]:
        raise OptionError(f"its value {odd[0]!r} does not fit its pattern or range; change either")
    return constraints._replace(values=frozenset(values))
