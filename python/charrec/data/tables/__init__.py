"""Table files and data frames, as the rows and targets of a Dataset."""

import os
from pathlib import Path
from typing import Any

from charrec.data.dataset import Schema, TableUse
from charrec.data.tables import files
from charrec.data.tables.table import Table, from_frame
from charrec.errors import CharrecError

_users: set[int] = set()
"""The process that has read a table. A forked child inherits this, and polars' dead threads."""


def open_table(source: Any, use: TableUse, schema: Schema | None = None) -> Table:
    """From a path, or a data frame of polars or pandas."""
    if _users - {os.getpid()}:
        raise CharrecError(
            "this process was forked after its parent had read a table, and polars would hang in "
            'it; use the start method "spawn" or "forkserver": multiprocessing.get_context("spawn")'
        )
    _users.add(os.getpid())
    if isinstance(source, str | os.PathLike):
        return files.read_table(Path(source), use, _wanted_names(use, schema))
    return from_frame(source)


def _wanted_names(use: TableUse, schema: Schema | None) -> list[str]:
    """They choose among the sheets of a workbook, and the variables of a workspace."""
    if schema is None or schema.by_position:
        return [*(use.inputs or ()), *(use.target or ())]
    return [
        *(use.inputs or (column.name for column in schema.inputs)),
        *(use.target or schema.targets),
    ]
