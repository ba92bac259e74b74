"""Hands a table file to the reader of its format."""

import json
from collections.abc import Sequence
from pathlib import Path

import charset_normalizer
import polars as pl

from charrec.data.dataset import TableUse
from charrec.data.tables import delimited, matrices, workbooks
from charrec.data.tables.table import Table
from charrec.errors import DataError, OptionError, parsing
from charrec.files import check_file_size

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# What spreadsheets save text in. Among all encodings, a few accents would fit almost any.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_32",
    *(f"cp{page}" for page in (1252, 1250, 1251, 1253, 1254, 1257, 932, 949, 950)),
    "gb18030",
]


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
    matches = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1)
    # Text is hardly ever valid UTF-8 by chance, however odd it looks.
    decoded = next((one for one in matches if "utf_8" in one.could_be_from_charset), matches.best())
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise DataError("it is not text, so it is not a table that charrec reads")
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
