"""Turns the columns of a table into the rows and targets that a schema describes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from charrec.arrays import Floats, Labels
from charrec.checks import require_same_count
from charrec.data.dataset import Column, Dataset, Schema, TableUse
from charrec.data.images.pictures import has_image_suffix
from charrec.data.tables import bookkeeping
from charrec.data.tables.cells import Cells, Numbers
from charrec.data.tables.inference import infer_schema
from charrec.data.tables.table import Table, loose, select
from charrec.errors import DataError, listing

_LABEL_NAMES = ("label", "class", "character", "char", "digit", "letter", "text", "target")
_MISSING = "the value is missing; fill it in or delete the row"


class Inputs(NamedTuple):
    rows: Floats
    """With NaN in those that cannot be answered."""
    faults: dict[int, str]
    """By index, where and what is wrong with each such row."""


def to_dataset(table: Table, use: TableUse, schema: Schema | None = None) -> Dataset:
    """`schema` is that of a model which is to score the table. Incomplete rows are left out."""
    cells = Cells(table)
    if schema is None:
        schema = infer_schema(cells, use)
        inputs, target_names = [column.name for column in schema.inputs], list(schema.targets)
    else:
        inputs, target_names = _matched(table, schema, use, with_targets=True)
    targets = _targets(cells, target_names, schema)
    known = np.asarray(~np.isnan(targets).any(axis=1) if schema.regression else targets != "")
    if not known.any():
        raise DataError(f"no row has a value for {listing(schema.targets)}")
    rows, faults = _encoded(cells, inputs, schema)
    for index, fault in sorted(faults.items()):
        if known[index] and not fault.endswith(_MISSING):
            raise DataError(fault)
    complete = known & ~np.isnan(rows).any(axis=1)
    if not complete.any():
        raise DataError(
            f"no row has all its inputs: {faults[int(known.argmax())]}, "
            "or leave the column out with `ignore`"
        )
    counts = {"left_out": int((~known).sum()), "incomplete": int((known & ~complete).sum())}
    if not complete.all():
        rows, targets = rows[complete], targets[complete]
    return Dataset(rows, targets, schema=schema, places=table.places[complete], **counts)  # type: ignore[arg-type]


def to_inputs(table: Table, schema: Schema, use: TableUse) -> Inputs:
    """Matched by name. A text column becomes a column of 0 and 1 for each category."""
    return _encoded(Cells(table), _matched(table, schema, use, with_targets=False)[0], schema)


def with_targets(table: Table, values: Any, schema: Schema | None) -> tuple[Table, tuple[str, ...]]:
    """A frame of inputs joined with a row of targets for each, and the names of those."""
    require_same_count(table.frame.shape, values.shape)
    names = (
        schema.targets if schema else tuple(f"target[{index}]" for index in range(values.shape[1]))
    )
    if len(names) != values.shape[1]:
        raise DataError(f"the model predicts {listing(names)}; the data must too")
    targets = (
        pl.Series(name, column.tolist(), strict=False)
        for name, column in zip(names, values.T, strict=True)
    )
    return replace(table, frame=table.frame.with_columns(targets)), names


def image_columns(table: Table, use: TableUse, schema: Schema | None) -> tuple[str, str] | None:
    """If the table lists image files: the column of their paths, and that of their labels."""
    frame = table.frame
    first_rows = zip(frame.columns, *frame.head(5).rows(), strict=True)
    paths = next(
        (
            name
            for name, *some in first_rows
            if any(isinstance(one, str) and has_image_suffix(one) for one in some)
        ),
        None,
    )
    if (
        paths is None
        or paths in (use.ignore or ())
        or (schema and schema.inputs and not schema.by_position)
    ):
        return None
    others = [name for name in frame.columns if name != paths]
    if use.target:
        others = select(frame.columns, use.target)
    elif schema and schema.targets[0] in others:
        others = list(schema.targets)
    elif len(others) > 1:
        others = [name for name in others if name.lower() in _LABEL_NAMES]
    if len(others) != 1:
        raise DataError("a list of images needs one column of labels; name it with `target`")
    return paths, others[0]


def image_list(
    table: Table, use: TableUse, schema: Schema | None
) -> tuple[list[str], list[str], Schema] | None:
    """If the table lists image files: their paths, their labels, and which column those are."""
    if (names := image_columns(table, use, schema)) is None:
        return None
    cells, paths = Cells(table), table.frame[names[0]]
    labels = cells.labels(names[1])
    for name, empty in zip(names, (paths.is_null().to_numpy(), labels == ""), strict=True):
        for index in np.flatnonzero(empty)[:1]:
            raise DataError(cells.locate(name, index, "the cell is empty"))
    return paths.to_list(), labels.tolist(), Schema((), names[1:], regression=False)


def _targets(cells: Cells, names: Sequence[str], schema: Schema) -> Labels | Floats:
    if not (schema.regression or schema.one_hot):
        labels, *others = map(cells.labels, names)
        for other in others:
            labels = np.where((labels == "") | (other == ""), "", labels + ", " + other)
        return labels
    columns = []
    for name, own in zip(names, schema.targets, strict=True):
        values, faults = cells.numbers(name, schema.units.get(own))
        for index, fault in faults.items():
            raise DataError(cells.locate(name, index, fault))
        columns.append(values)
    if schema.regression:
        return np.column_stack(columns)
    flags = np.nan_to_num(np.column_stack(columns))
    return np.where(flags.any(axis=1), np.array(schema.targets)[flags.argmax(axis=1)], "")


def _encoded(cells: Cells, names: Sequence[str | None], schema: Schema) -> Inputs:
    """`names` are the table's own for the schema's inputs; None is a column of zeros."""
    if not schema.inputs:
        raise DataError("this model takes images, and the table does not list any")
    parts, wrong, missing = [], dict[int, str](), dict[int, str]()
    for name, column in zip(names, schema.inputs, strict=True):
        if name is None:
            parts.append(np.zeros(len(cells.table.frame)))
            continue
        values, faults = _encode(cells, name, column, schema.units.get(column.name))
        parts.append(values)
        for index in np.flatnonzero(
            np.isnan(values if values.ndim == 1 else values[:, 0])
        ).tolist():
            found = wrong if index in faults else missing
            if index not in found:
                found[index] = cells.locate(name, index, faults.get(index, _MISSING))
    return Inputs(np.column_stack(parts), missing | wrong)


def _encode(cells: Cells, name: str, column: Column, unit: str | None) -> Numbers:
    if column.categories is not None:
        labels = cells.labels(name, column.categories)
        flags = np.asarray(labels[:, None] == np.array(column.categories), np.float64)
        unknown = np.flatnonzero(~flags.any(axis=1))
        flags[unknown] = np.nan
        among = listing(column.categories)
        return Numbers(
            flags,
            {n: f"{str(labels[n])!r} is not among {among}" for n in unknown.tolist() if labels[n]},
        )
    if not bookkeeping.is_date(cells, name):
        return cells.numbers(name, unit)
    days = bookkeeping.days(cells, name)
    unclear = np.flatnonzero(np.isnan(days) & cells.column(name).is_not_null().to_numpy())
    return Numbers(
        days, dict.fromkeys(unclear.tolist(), "as an input, a date must be written as 2024-12-31")
    )


def _matched(
    table: Table, schema: Schema, use: TableUse, *, with_targets: bool
) -> tuple[list[Any], list[Any]]:
    """The table's names for the inputs and the targets of a model."""
    inputs, targets = [column.name for column in schema.inputs], list(schema.targets) * with_targets
    present = table.frame.columns
    given = _renamed(present, use.inputs, inputs, "inputs") | _renamed(
        present, use.target, targets, "target"
    )
    wanted = [name for name in (*inputs, *targets) if name not in given]
    if wanted and (
        not table.has_header or (schema.by_position and not set(wanted) <= set(present))
    ):
        given = (
            _by_place(
                [name for name in present if name not in given.values()],
                schema,
                wanted,
                len(table.frame),
            )
            | given
        )
    exact, loosely = (
        set(present),
        {loose(name): name for name in present} if not set(wanted) <= set(present) else {},
    )

    def own_name(name: str) -> str | None:
        found = given.get(name) or (name if name in exact else loosely.get(loose(name)))
        if found is None and not (table.is_sparse and name.isdecimal()):
            raise DataError(
                f"the model needs a column {name!r}; it has {listing(present)}. "
                "If it goes by another name, give `inputs` or `target`"
            )
        return found

    return list(map(own_name, inputs)), list(map(own_name, targets))


def _renamed(
    present: list[str], named: Sequence[str] | None, wanted: list[str], option: str
) -> dict[str, str]:
    """Columns that the user names stand in for the model's, in order."""
    if not named or not wanted:
        return {}
    chosen = select(present, named)
    if len(chosen) != len(wanted):
        raise DataError(
            f"`{option}` names {len(chosen)} columns, "
            f"and the model has {len(wanted)}: {listing(wanted)}"
        )
    return dict(zip(wanted, wanted if set(chosen) == set(wanted) else chosen, strict=True))


def _by_place(present: list[str], schema: Schema, wanted: list[str], rows: int) -> dict[str, str]:
    """They must be the training table's columns in order, with or without the targets."""
    inputs = [column.name for column in schema.inputs]
    order = list(schema.order) or [*inputs, *schema.targets]
    for names in (order, [name for name in order if name not in schema.targets], inputs, wanted):
        if len(names) == len(present):
            return dict(zip(names, present, strict=True))
    hint = "; transpose it, to a row a sample" if rows == len(inputs) else ""
    raise DataError(
        f"it has {len(present)} columns, and needs {len(wanted)}: {listing(wanted)}{hint}"
    )
