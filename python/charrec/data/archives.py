"""Many images in one file: IDX, as MNIST comes, and NumPy's .npz."""

import gzip
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from charrec.errors import DataError, listing, naming, parsing
from charrec.files import check_file_size

_IDX_TYPES = {8: ">u1", 9: ">i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_IDX_NAME = re.compile(r"idx\d?([-._]|$)|[-.]ubyte")
_NPZ_PAIRS = (("images", "labels"), ("x", "y"), ("data", "target"), ("arr_0", "arr_1"))

Pair = tuple[NDArray[Any], NDArray[Any]]


def is_idx(path: Path) -> bool:
    return bool(_IDX_NAME.search(path.name.lower())) and not path.is_dir()


def is_idx_labels(path: Path) -> bool:
    return is_idx(path) and bool(re.search("label|idx1", path.name.lower()))


def read_idx_pair(path: Path) -> Pair:
    """The images, and the labels in the file of the same name with "labels" for "images"."""
    if is_idx_labels(path):
        raise DataError("this file holds labels; give the images, or the folder with both")
    partner = path.with_name(path.name.replace("image", "label").replace("idx3", "idx1"))
    if partner == path or not partner.exists():
        raise DataError("its labels must lie beside it, named with 'labels' for 'images'")
    images = read_idx(path)
    with naming(partner.name):
        return images, read_idx(partner)


def read_idx(path: Path) -> NDArray[Any]:
    with (
        parsing("a whole IDX file", struct.error, EOFError, gzip.BadGzipFile, zlib.error),
        (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file,
    ):
        zero, kind, rank = struct.unpack(">HBB", file.read(4))
        if zero or kind not in _IDX_TYPES or not 1 <= rank <= 4:
            raise DataError("it does not start as an IDX file does; is it gzipped without .gz?")
        shape = struct.unpack(f">{rank}I", file.read(4 * rank))
        size = math.prod(shape) * np.dtype(_IDX_TYPES[kind]).itemsize
        check_file_size(size)
        content = bytearray()
        # In pieces, so that a false header cannot claim memory that the file does not fill.
        while len(content) <= size and (piece := file.read(1 << 24)):
            content += piece
        if len(content) != size or not size:
            fault = "truncated" if len(content) < size else "damaged"
            raise DataError(f"{fault}: its header announces {size:,} bytes, not {len(content):,}")
        array = np.frombuffer(content, _IDX_TYPES[kind]).reshape(shape)
    # EMNIST stores each image column by column, and only its name says so.
    return array.swapaxes(1, 2) if rank == 3 and "emnist" in path.name.lower() else array


@contextmanager
def _npz(path: Path) -> Iterator[Any]:
    signs = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)
    with (
        parsing("an .npz of plain arrays", *signs),
        path.open("rb") as file,
        NpzFile(file) as archive,
    ):
        yield archive


def read_npz(path: Path, part: str) -> Pair:
    with _npz(path) as archive:
        check_file_size(sum(member.file_size for member in archive.zip.infolist()))
        keys = {key.lower(): key for key in archive.files}
        for form in (f"{{}}_{part}", f"{part}_{{}}", "{}"):
            for pair in _NPZ_PAIRS:
                samples, labels = (keys.get(form.format(name)) for name in pair)
                if samples and labels:
                    return archive[samples], archive[labels]
        raise DataError(f"it needs arrays named images and labels; it has {listing(keys)}")


def npz_has_test_part(path: Path) -> bool:
    with _npz(path) as archive:
        return any("test" in key.lower() for key in archive.files)
