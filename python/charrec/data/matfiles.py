"""The variables of a MATLAB .mat file."""

import struct
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from charrec.errors import parsing


def is_hdf5(path: Path) -> bool:
    """Version 7.3 is HDF5, and the earlier ones are MATLAB's own format."""
    with path.open("rb") as file:
        return file.read(10) == b"MATLAB 7.3"


def read_mat(path: Path) -> dict[str, Any]:
    """As SciPy gives them. Of a version 7.3 file, only the matrices and the lists of words."""
    if is_hdf5(path):
        return _read_hdf5(path)
    from scipy.io import loadmat, matlab

    # SciPy trusts the sizes in the file, and fails in as many ways as they can be wrong.
    signs = (
        matlab.MatReadError,
        ValueError,
        TypeError,
        IndexError,
        OSError,
        zlib.error,
        struct.error,
    )
    with parsing("a .mat file", *signs), path.open("rb") as file, warnings.catch_warnings():
        # Tables and other objects that it cannot read all come under one name.
        warnings.simplefilter("ignore", matlab.MatReadWarning)
        return {name: value for name, value in loadmat(file).items() if not name.startswith("__")}


def _read_hdf5(path: Path) -> dict[str, Any]:
    import mat73

    with parsing("a .mat file", OSError, TypeError, KeyError):
        variables = mat73.loadmat(path, verbose=False)
    found = {}
    for name, value in variables.items():
        cells = np.ravel(np.array(value, object)) if isinstance(value, list) else ()
        if len(cells) and all(isinstance(cell, str) for cell in cells):
            found[name] = np.array(cells, str)
        elif hasattr(value, "dtype"):
            found[name] = value if value.ndim > 1 else value.reshape(-1, 1)
    return found
