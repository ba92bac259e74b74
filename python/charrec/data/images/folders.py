"""Folders of character images, labelled by their subfolders or their names."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from charrec.data.dataset import Dataset, as_labels, page_name
from charrec.data.images.pictures import has_image_suffix, read_characters
from charrec.errors import CharrecError, DataError, listing, naming

LAYOUTS = """The accepted layouts are:
  a folder for each class      digits/7/anything.png
  the label in each name       num7_2.jpg, 7-11.bmp, A_01.png, A.png
  a CSV of path and label      labels.csv
  IDX files, or an .npz of images and labels
  any of these in two parts    train/ and test/"""

_SERIAL = r"(?:[ _-]+\d+| ?\(\d+\))"
_NAME_RULES = (
    re.compile(rf"num_?(?P<label>\d+|[a-z]|dot|hyphen|comma)(?P<serial>{_SERIAL}*)", re.IGNORECASE),
    # More than five digits are a camera's date, not a label.
    re.compile(rf"(?!\d{{6}})(?P<label>[^ _-]+)(?P<serial>{_SERIAL}(?: ?\(\d+\))?)"),
    re.compile(r"(?P<label>\D|\d(?!\d))(?P<serial>)"),
)
SPELLED_MARKS = {"dot": ".", "hyphen": "-", "comma": ","}
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")

log = logging.getLogger("charrec")


def entries(folder: Path) -> list[Path]:
    """In natural order, without what an operating system leaves behind."""

    def natural(path: Path) -> list[tuple[int, str]]:
        return [(part.isdecimal() and len(part), part) for part in re.split(r"(\d+)", path.name)]

    found = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted((path for path in found if path.name.lower() not in _CLUTTER), key=natural)


def files_under(folder: Path, _above: frozenset[str] = frozenset()) -> list[Path]:
    real = os.path.realpath(folder)
    if real in _above:
        return []
    try:
        found = entries(folder)
    except PermissionError:
        # It fails again when it is opened, and is then named among the unreadable files.
        return [folder]
    return [
        file
        for path in found
        for file in (files_under(path, _above | {real}) if path.is_dir() else [path])
    ]


def load_folder(folder: Path) -> Dataset:
    found = entries(folder)
    subfolders = sum(path.is_dir() for path in found)
    by_class = subfolders > 1 or (subfolders and not any(map(has_image_suffix, found)))
    return _load_class_folders(folder, found) if by_class else _load_named_files(folder, found)


def _load_class_folders(folder: Path, found: list[Path]) -> Dataset:
    pairs = [(file, path.name) for path in found if path.is_dir() for file in files_under(path)]
    loose = [path.name for path in found if not path.is_dir()]
    return load_files([file for file, _ in pairs], [label for _, label in pairs], folder, loose)


def _load_named_files(folder: Path, found: list[Path]) -> Dataset:
    files = [path for path in found if not path.is_dir()]
    named = [path for path in files if has_image_suffix(path) or _match(path)]
    others = sorted(path.name for path in {*found} - {*named})
    return load_files(named, labels_from_names(named), folder, others)


def labels_from_names(paths: Sequence[Path]) -> list[str]:
    matches = [match for path in paths if (match := _match(path))]
    if len(matches) < len(paths):
        unfit = [path.name for path in paths if not _match(path)]
        raise DataError(f"no label can be told from {listing(unfit, 3)}. {LAYOUTS}")
    labels = [SPELLED_MARKS.get(match["label"], match["label"]) for match in matches]
    serials = {match["serial"] for match in matches}
    if len(set(labels)) == len(labels) > 2 * len(serials) > 2 and "".join(labels).isdecimal():
        raise DataError(f"names such as {paths[0].name} seem to end in the label. {LAYOUTS}")
    return labels


def _match(path: Path) -> re.Match[str] | None:
    stem = str(as_labels([path.stem])[0])
    return next(filter(None, (rule.fullmatch(stem) for rule in _NAME_RULES)), None)


def load_files(
    paths: Sequence[Path], labels: Sequence[str], folder: Path, skipped: Sequence[str] = ()
) -> Dataset:
    """A file that does not open is unreadable if it is named like an image; else it is skipped."""
    images, kept, names, others, unreadable = [], [], list[str](), [*skipped], []
    for path, label, image in zip(paths, labels, read_characters(paths), strict=True):
        if not isinstance(image, CharrecError):
            images += image
            kept += [label] * len(image)
            names += (page_name(path, page, len(image)) for page in range(len(image)))
        elif has_image_suffix(path) or path.is_dir():
            unreadable.append(str(image))
        else:
            others.append(os.path.relpath(path, folder))
    if not images:
        raise DataError(unreadable[0] if unreadable else f"it holds no images. {LAYOUTS}")
    return Dataset(
        images, as_labels(kept), tuple(names), skipped=tuple(others), unreadable=tuple(unreadable)
    )


def expand(paths: Sequence[Path], wanted: Callable[[Path], bool]) -> list[Path]:
    """Each file as it is, and for each folder the wanted files within it. The rest are named."""
    found = []
    for path in paths:
        with naming(path):
            found += _wanted_under(path, wanted) if path.is_dir() else [path]
    return found


def _wanted_under(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    # By suffix, so that one video is not lost in a list of many text files.
    found, skipped = [], defaultdict[str, list[Path]](list)
    for path in files_under(folder):
        if wanted(path) or path.is_dir():
            found.append(path)
        else:
            skipped[path.suffix.lower()].append(path)
    for paths in skipped.values():
        log.warning("skipped, as not images: %s", listing(paths, 5))
    if not found:
        raise DataError("it holds no images")
    return found
