"""Numeric files that are not laid out as tables: MATLAB workspaces and LIBSVM text."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from charrec.data.matfiles import read_mat
from charrec.data.tables.table import loose, variable_of
from charrec.errors import DataError, listing, parsing
from charrec.files import check_file_size

# A row of zeros is a label alone, so the first lines may not show the format.
_LIBSVM_LINE = re.compile(
    r"^[-+.\deE]+([ \t]+qid:\d+)?([ \t]+\d+:[-+.\deE]+)+[ \t\r]*(#.*)?$", re.MULTILINE
)
_OTHER_LINE = re.compile(r"^(?![-+.\deE]*[ \t\r]*(#.*)?$)", re.MULTILINE)


def read_mat_columns(path: Path, wanted: Sequence[str]) -> dict[str, Any]:
    """Each variable with a value for every sample; a matrix `x` gives `x[0]`, `x[1]` and so on.

    The samples run along the side that the wanted variables share, or else that most do.
    """
    arrays = {
        name: array
        for name, value in read_mat(path).items()
        if (array := _as_matrix(value)) is not None
    }
    if not arrays:
        raise DataError("it holds no matrices; for a saved network, use charrec convert")
    by_loose_name = {loose(name): name for name in arrays}
    names = dict.fromkeys(map(variable_of, wanted))
    named = [name if name in arrays else by_loose_name.get(loose(name)) for name in names]
    count = _sample_count({name: arrays[name] for name in named if name}, arrays)
    columns: dict[str, Any] = {}
    for name, array in arrays.items():
        if count in array.shape:
            by_column = array if array.shape[1] == count else array.T
            labels = (
                [f"{name}[{n}]" for n in range(len(by_column))] if len(by_column) > 1 else [name]
            )
            columns.update(zip(labels, by_column, strict=True))
    return columns


def _as_matrix(value: Any) -> Any:
    value = value.toarray() if hasattr(value, "toarray") else value
    if value.size < 2:
        return None
    if value.dtype.kind in "biuf" and value.ndim == 2:
        return value.astype(np.float64)
    if value.dtype.kind == "U":
        return np.char.strip(value).reshape(-1, 1)
    if value.dtype == object and all(map(_is_word, value.flat)):
        return np.array([[cell[0]] for cell in value.flat])
    return None


def _is_word(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype.kind == "U" and cell.size == 1


def _sample_count(named: dict[str, Any], arrays: dict[str, Any]) -> int:
    def sides(some: dict[str, Any]) -> Counter[int]:
        return Counter(side for array in some.values() for side in set(array.shape) - {1})

    of_named, of_all = sides(named), sides(arrays)
    # With one variable named, the others settle only which of its sides is shared at all.
    count = max(
        of_named or of_all,
        key=lambda side: (of_named[side], of_all[side] > 1, 0 if named else of_all[side], side),
    )
    if of_named[count] < len(named) or (len(arrays) > 1 and of_all[count] == 1):
        shapes = listing(
            f"{name} {array.shape}" for name, array in (named if len(named) > 1 else arrays).items()
        )
        raise DataError(f"its variables do not have the same number of samples: {shapes}")
    return count


def is_libsvm(text: str) -> bool:
    first = _OTHER_LINE.search(text)
    return bool(first and _LIBSVM_LINE.match(text, first.start()))


def read_libsvm_columns(text: str) -> dict[str, Any]:
    """A column named after each index, from 1, and `label`."""
    from sklearn.datasets import load_svmlight_file

    with parsing("LIBSVM text", ValueError, OverflowError):
        sparse, labels = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    check_file_size(8 * sparse.shape[0] * sparse.shape[1])
    first = 0 if sparse[:, 0].nnz else 1
    by_column = sparse.T.toarray()
    return {str(n): by_column[n] for n in range(first, len(by_column))} | {"label": labels}
