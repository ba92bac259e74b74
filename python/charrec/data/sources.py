"""Tells what kind of source the user gave, and hands it to its reader."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from charrec.data import archives
from charrec.data.arrays import from_arrays, target_rows
from charrec.data.dataset import Dataset, Schema, TableUse
from charrec.data.images import folders
from charrec.data.images.pictures import has_image_suffix
from charrec.errors import DataError, listing, naming

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
_PART_NAMES = {
    "train": re.compile(r"(?<![a-z])train(ing)?(set|data)?(?![a-z])"),
    "test": re.compile(r"(?<![a-z])(test(ing)?(set|data)?|t10k)(?![a-z])"),
}


def load_dataset(
    source: Any, part: str = "train", use: TableUse | None = None, schema: Schema | None = None
) -> Dataset:
    """From a path, a data frame, or a pair (samples, targets).

    `part` picks "train" or "test" from a source that has both. `use` holds the options for a table,
    and `schema` is that of a model which is to score the data.
    """
    use = use or TableUse()
    if schema:
        use = replace(use, problem="regression" if schema.regression else "classification")
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str | os.PathLike):
        with naming(source):
            path = locate(Path(source), part)
        with naming(path):
            return replace(_load(path, part, use, schema), sources=(path,))
    is_pair = isinstance(source, tuple | list) and len(source) == 2
    if is_frame(source) or (is_pair and is_frame(source[0])):
        # polars takes a tenth of a second to load, so only tables pay for it.
        from charrec.data.tables import columns, open_table

        table = open_table(source[0] if is_pair else source, use)
        if is_pair:
            table, names = columns.with_targets(table, target_rows(source[1]), schema)
            use = replace(use, target=names)
        return columns.to_dataset(table, use, schema)
    if is_pair:
        return from_arrays(source[0], source[1], use.problem)
    raise DataError("data must be a path, a data frame, or a pair (samples, labels)")


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "dtypes")


def has_test_part(source: Any) -> bool:
    """Whether `load_dataset` has other samples for "test" than for "train"."""
    if not isinstance(source, str | os.PathLike):
        return False
    with naming(source):
        test = locate(Path(source), "test")
        is_split_within = test.suffix.lower() == ".npz" and archives.npz_has_test_part(test)
        return is_split_within or test != locate(Path(source), "train")


def locate(path: Path, part: str) -> Path:
    """The file or the folder of images that holds a part; failing that, the training part."""
    path.stat()
    if not path.is_dir():
        return path
    found = folders.entries(path)
    subfolders = [entry for entry in found if entry.is_dir()]
    packs = [entry for entry in found if is_pack(entry)]
    has_images = any(map(has_image_suffix, found))
    parts = [] if _are_classes(subfolders) else subfolders
    for name in (part, "train"):
        if chosen := _named(packs, name) or _named(parts, name):
            return locate(chosen, part)
    if len(packs) == 1 and len(subfolders) < 2:
        return packs[0]
    if len(subfolders) == 1 and not has_images and _is_wrapper(subfolders[0]):
        return locate(subfolders[0], part)
    if packs and not has_images and not subfolders:
        raise DataError(f"it holds several data files; name one of {listing(packs)}")
    return path


def is_pack(path: Path) -> bool:
    """Whether a file holds, or lists, many samples."""
    if archives.is_idx(path):
        return not archives.is_idx_labels(path)
    return path.suffix.lower() in (".npz", *TABLE_SUFFIXES)


def _load(path: Path, part: str, use: TableUse, schema: Schema | None) -> Dataset:
    if path.is_dir():
        return folders.load_folder(path)
    if archives.is_idx(path):
        return from_arrays(*archives.read_idx_pair(path), use.problem)
    if path.suffix.lower() == ".npz":
        return from_arrays(*archives.read_npz(path, part), use.problem)
    if has_image_suffix(path):
        raise DataError("one image is not a data set; for a sheet of samples, give `text`")
    from charrec.data.tables import columns, open_table

    table = open_table(path, use, schema)
    if listed := columns.image_list(table, use, schema):
        names, labels, own = listed
        files = [path.parent / name.replace("\\", "/") for name in names]
        return replace(folders.load_files(files, labels, path.parent), schema=own)
    return columns.to_dataset(table, use, schema)


def _are_classes(subfolders: list[Path]) -> bool:
    """As in bus, car and train: one is named as a part is, but all are alike."""
    named = [
        one for one in subfolders for name in _PART_NAMES.values() if name.search(one.name.lower())
    ]
    return (
        len(named) == 1
        and len(subfolders) > 2
        and all(any(map(has_image_suffix, folders.entries(one))) for one in subfolders)
    )


def _is_wrapper(folder: Path) -> bool:
    """Whether a lone subfolder is what unpacking an archive leaves, and not a class."""
    return any(path.is_dir() or is_pack(path) for path in folders.entries(folder))


def _named(candidates: list[Path], part: str) -> Path | None:
    fitting = [path for path in candidates if _PART_NAMES[part].search(path.name.lower())]
    # A file and its unpacked copy are one part.
    if len({path.name.removesuffix(".gz") for path in fitting}) > 1:
        raise DataError(f"it has several {part} parts; name one of {listing(fitting)}")
    return fitting[0] if fitting else None
