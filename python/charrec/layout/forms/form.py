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

TICK_TEXTS = ("yes", "no")
_MIN_SIDE = 4
_OWN_COLUMNS = ("file", "page", "doubtful")
_Sides = tuple[float, float, float, float]


class Field(NamedTuple):
    box: Box
    constraints: Constraints


class MarkField(NamedTuple):
    boxes: tuple[Box, ...]
    names: tuple[str, ...] = ()
    """Of the choices. A single tick box has none."""
    allows_several: bool = False


class Column(NamedTuple):
    name: str
    constraints: Constraints
    is_skipped: bool


class TableField(NamedTuple):
    box: Box | None
    """None if the table is found on each page."""
    columns: tuple[Column, ...]


AnyField = Field | MarkField | TableField


class Form(NamedTuple):
    references: tuple[PageImage, ...]
    """One for each of its pages. Fields that have a box need one."""
    fields: dict[str, AnyField]
    pages: dict[str, int]
    """The page of each field, from 0."""
    files: tuple[Path, ...]
    """The form file and its references."""

    @property
    def reference(self) -> PageImage | None:
        """Of its first page."""
        return next(iter(self.references), None)

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """For each field of tick boxes, the texts that it can have.

        A single box has yes and no. A field of choices has their names, and "" for none marked.
        """
        marks = {name: one for name, one in self.fields.items() if isinstance(one, MarkField)}
        return {name: (*one.names, "") if one.names else TICK_TEXTS for name, one in marks.items()}

    def fields_on(self, page: int) -> dict[str, AnyField]:
        return {name: field for name, field in self.fields.items() if self.pages[name] == page}


class _Constraints(msgspec.Struct):
    pattern: str | None = None
    values: list[str | int] | None = None
    range: tuple[float, float] | None = None
    check: str | None = None


class _Field(_Constraints):
    box: _Sides | None = None
    columns: list[dict[str, Any]] | None = None
    page: int = 0
    tick: bool = False
    choices: dict[str, Any] | None = None
    several: bool = False


class _Column(_Constraints, kw_only=True):
    name: str
    skip: bool = False


class _Form(msgspec.Struct):
    fields: dict[str, Any]
    reference: str | list[str] | None = None


def boxes_of(field: AnyField) -> tuple[Box, ...]:
    if isinstance(field, MarkField):
        return field.boxes
    return (field.box,) if field.box else ()


def load_form(path: PathLike) -> Form:
    """Everything in it is checked before any page is read."""
    with naming(path):
        with parsing("a TOML file", tomllib.TOMLDecodeError, UnicodeDecodeError):
            form = _converted(tomllib.loads(Path(path).read_text("utf-8-sig")), _Form)
        if not form.fields:
            raise OptionError("it has no fields; add one, as [fields.NAME] with a box")
        given: dict[str, _Field] = {}
        for name, settings in form.fields.items():
            with naming(f"field {name!r}"):
                given[name] = _converted(settings, _Field)
        pages = {name: settings.page for name, settings in given.items()}
        names = [form.reference] if isinstance(form.reference, str) else form.reference or []
        takes_all = isinstance(form.reference, list) or any(pages.values())
        references = _references(Path(path).parent, names, takes_all)
        fields, taken = {}, set(_OWN_COLUMNS)
        if len(references) > 1:
            taken.add("sources")
        for name, settings in given.items():
            with naming(f"field {name!r}"):
                fields[name] = field = _field(settings, _reference_of(settings.page, references))
                if not isinstance(field, TableField):
                    _take(name, taken)
                    continue
                for column in field.columns:
                    if not column.is_skipped:
                        with naming(f"column {column.name!r}"):
                            _take(column.name, taken)
        unboxed = [pages[name] for name, field in fields.items() if not boxes_of(field)]
        if len(set(unboxed)) < len(unboxed):
            raise OptionError("only one table can be found without a box; give the others theirs")
        paths = (Path(path), *(Path(path).parent / name for name in names))
        return Form(references, fields, pages, paths)


def _converted(settings: Any, kind: Any) -> Any:
    for key in settings if isinstance(settings, dict) and kind is not _Sides else ():
        if key not in kind.__struct_fields__:
            raise OptionError(f"there is no key {key!r}; {suggestion(key, kind.__struct_fields__)}")
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError as error:
        raise OptionError(str(error).replace("`", "").replace("$.", "")) from None


def _references(folder: Path, names: list[str], takes_all: bool) -> tuple[PageImage, ...]:
    """The first page of each file, unless it `takes_all`."""
    pages: list[PageImage] = []
    for name in names:
        with naming(f"its reference {name}"), open_document(folder / name) as document:
            pages += map(document.page, range(len(document) if takes_all else 1))
    return tuple(pages)


def _reference_of(page: int, references: tuple[PageImage, ...]) -> PageImage | None:
    if page and not 0 < page < len(references):
        raise OptionError(
            f"there is no page {page}; pages count from 0, and `reference` gives {len(references)}"
        )
    return references[page] if references else None


def _take(name: str, taken: set[str]) -> None:
    if name in taken:
        raise OptionError("the output has a column of that name already; choose another")
    taken.add(name)


def _field(settings: _Field, reference: PageImage | None) -> AnyField:
    box = None if settings.box is None else _box(settings.box, reference)
    constraints = _constraints(settings)
    if settings.several and settings.choices is None:
        raise OptionError("`several` is for a field with choices; leave it out")
    if settings.tick or settings.choices is not None:
        if constraints != Constraints() or settings.columns is not None:
            raise OptionError("tick boxes have no pattern, values, range, check or columns")
        return _mark_field(settings, box, reference)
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


def _mark_field(settings: _Field, box: Box | None, reference: PageImage | None) -> MarkField:
    if settings.choices is None:
        if box is None:
            raise OptionError("a tick needs a box")
        return MarkField((box,))
    if box or settings.tick:
        raise OptionError("each of its choices has a box; leave out its own `box` and `tick`")
    if not settings.choices:
        raise OptionError("its choices are empty; list them, as { tea = [10, 10, 40, 40] }")
    boxes = []
    for name, sides in settings.choices.items():
        with naming(f"choice {name!r}"):
            if not name.strip() or ", " in name:
                raise OptionError('its name must not be empty or hold ", ", which parts the names')
            boxes.append(_box(_converted(sides, _Sides), reference))
    return MarkField(tuple(boxes), tuple(settings.choices), settings.several)


def _column(given: dict[str, Any], number: int) -> Column:
    with naming(f"column {given.get('name', number)!r}"):
        settings = _converted(given, _Column)
        if not settings.name.strip():
            raise OptionError("its name is empty")
        constraints = _constraints(settings)
    return Column(settings.name, Constraints() if settings.skip else constraints, settings.skip)


def _box(sides: _Sides, reference: PageImage | None) -> Box:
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
