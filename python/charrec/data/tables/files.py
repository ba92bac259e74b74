"""Hands a table file to the reader of its format."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from charrec.data.dataset import TableUse
from charrec.data.tables import delimited, matrices, workbooks
from charrec.data.tables.table import Table
from charrec.data.textfiles import read_text
from charrec.errors import OptionError, parsing
from charrec.files import check_file_size

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(path: Path, use: TableUse, wanted: Sequence[str]) -> Table:
    """`wanted` are the names of the columns that will be used, as far as they are known."""
    check_file_size(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        return workbooks.read_workbook(path, use, wanted)
    if use.sheet is not None:
        raise OptionError("`sheet` applies only to a workbook")
    if suffix == ".parquet":
        return _read_parquet(path)
    if suffix == ".mat":
        return Table.of(pl.DataFrame(matrices.read_mat_columns(path, wanted)), has_variables=True)
    text = read_text(path)
    if matrices.is_libsvm(text):
        return Table.of(pl.DataFrame(matrices.read_libsvm_columns(text)), is_sparse=True)
    return delimited.read_delimited(text, use.header)


def _read_parquet(path: Path) -> Table:
    """pandas saves its index as further columns, and names them in the file's metadata."""
    content = path.read_bytes()
    with parsing(
        "a Parquet file",
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        OSError,
        json.JSONDecodeError,
    ):
        frame = pl.read_parquet(content)
        index = json.loads(pl.read_parquet_metadata(content).get("pandas", "{}")).get(
            "index_columns", []
        )
    return Table.of(
        frame.drop(
            [name for name in (*index, "__index_level_0__") if isinstance(name, str)], strict=False
        )
    )
