"""Chooses a table's inputs and targets, and the kind of problem, from its values."""

import logging
import re

import numpy as np

from charrec.data.dataset import Column, Schema, TableUse, is_one_hot, looks_like_classes
from charrec.data.tables import bookkeeping
from charrec.data.tables.cells import Cells
from charrec.data.tables.table import Table, select, variable_of
from charrec.errors import DataError, LimitError, listing

log = logging.getLogger("charrec")
MAX_CATEGORIES = 1000


def infer_schema(cells: Cells, use: TableUse) -> Schema:
    table, names = cells.table, cells.table.frame.columns
    _check_shape(table, use)
    targets = select(names, use.target) if use.target else names[-1:]
    unused = {*targets, *select(names, use.ignore or ())}
    as_names = set(select(names, use.categorical or ()))
    inputs = [
        name for name in (select(names, use.inputs) if use.inputs else names) if name not in unused
    ]
    if not use.inputs:
        inputs = _without_bookkeeping(cells, inputs, as_names)
    if not inputs:
        raise DataError("no columns are left as inputs")
    columns = tuple(_describe(cells, name, name in as_names) for name in inputs)
    numeric = [column.name for column in columns if column.categories is None]
    units = {name: unit for name in (*numeric, *targets) if (unit := cells.unit(name))}
    one_hot = use.problem != "regression" and _is_one_hot(cells, targets)
    if use.problem:
        regression = use.problem == "regression"
    else:
        regression = not one_hot and _holds_amounts(cells, targets)
    return Schema(columns, tuple(targets), regression, one_hot, tuple(names), units=units)


def _check_shape(table: Table, use: TableUse) -> None:
    names = table.frame.columns
    if len(names) < 2:
        raise DataError("it has one column, and needs inputs and a target")
    if not table.has_header and len(names) > 10 * len(table.frame) and not use.target:
        raise DataError(
            "its samples seem to be in columns; transpose it, to a row a sample, "
            "or name its `target`"
        )
    if table.has_variables:
        variables = list(dict.fromkeys(map(variable_of, names)))
        if not (use.target and (use.inputs or len(variables) <= 1 + len(use.target))):
            raise DataError(
                f"choose `inputs` and `target` among its variables: {listing(variables)}"
            )


def _without_bookkeeping(cells: Cells, inputs: list[str], as_names: set[str]) -> list[str]:
    def role(name: str) -> str | None:
        if bookkeeping.is_date(cells, name):
            return "a date"
        if not cells.column(name).count():
            return "empty"
        return bookkeeping.role(name, cells.numbers(name).values) if cells.is_plain(name) else None

    roles = {name: found for name in inputs if name not in as_names and (found := role(name))}
    if len(roles) == len(inputs):
        # With nothing else to go by, the count is what the target depends on.
        roles = {name: found for name, found in roles.items() if found != "a row counter"}
    if roles:
        reasons = listing(f"{name!r} ({found})" for name, found in roles.items())
        log.info("Left out %s; `inputs` can name it.", reasons)
    return [name for name in inputs if name not in roles]


def _describe(cells: Cells, name: str, as_names: bool) -> Column:
    if not as_names and (bookkeeping.is_date(cells, name) or cells.holds_numbers(name)):
        return Column(name)
    categories = [label for label in np.unique(cells.labels(name)).tolist() if label]
    if len(categories) > MAX_CATEGORIES or len(categories) > max(20, len(cells.table.frame) / 2):
        raise LimitError(
            f"column {name!r} holds {len(categories):,} different texts, such as "
            f"{categories[0]!r}: too many for categories; leave it out with `ignore`"
        )
    return Column(name, tuple(categories))


def _is_one_hot(cells: Cells, targets: list[str]) -> bool:
    if len(targets) < 2 or not all(map(cells.holds_numbers, targets)):
        return False
    values = np.column_stack([cells.numbers(name).values for name in targets])
    return is_one_hot(values[~np.isnan(values).any(axis=1)])


def _holds_amounts(cells: Cells, targets: list[str]) -> bool:
    for name in targets:
        if bookkeeping.is_date(cells, name):
            raise DataError(f"the target, {name!r}, holds dates; name another with `target`")
    numeric = [cells.holds_numbers(name) or bool(cells.unit(name)) for name in targets]
    if not all(numeric):
        if any(numeric):
            raise DataError("the targets mix numbers and text; train a model for each")
        return False
    if len(targets) > 1 or cells.unit(targets[0]):
        return True
    if not cells.is_plain(targets[0]) or len(cells.column(targets[0]).head(5000).unique()) < 1000:
        labels = np.unique(cells.labels(targets[0])).tolist()
        is_coded = any(re.fullmatch(r"0\d+", label) for label in labels)
        # Such as the characters 0 to 9 beside a few letters: names, if there are few of them.
        if is_coded or (len(labels) <= 20 and any(label[-1:].isalpha() for label in labels)):
            return False
    values, faults = cells.numbers(targets[0])
    return bool(faults) or not looks_like_classes(values[~np.isnan(values)])
