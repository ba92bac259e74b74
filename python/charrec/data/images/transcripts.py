"""Images of words or lines, each with its text: in NAME.gt.txt beside it, or in a table."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from charrec.data.dataset import TableUse
from charrec.data.images import folders
from charrec.data.images.pictures import has_image_suffix
from charrec.data.sources import TABLE_SUFFIXES, locate
from charrec.data.textfiles import read_text
from charrec.errors import CharrecError, DataError, naming

SUFFIX = ".gt.txt"


class Transcribed(NamedTuple):
    name: str
    image: Any
    """A path, or pixels."""
    text: str
    """Its lines are parted by line feeds, and its words by one space."""


@dataclass(frozen=True)
class Transcripts:
    samples: Sequence[Transcribed]
    faults: Sequence[str]
    """Why each of the others was left out."""

    def files(self) -> list[Path]:
        return [one.image for one in self.samples if isinstance(one.image, Path)]


def is_transcribed(source: Any, use: TableUse | None = None) -> bool:
    """Whether a source holds texts, and not the labels of single characters."""
    if isinstance(source, str | os.PathLike) and has_text_files(Path(source)):
        return True
    lengths = [len(text) for _, _, text in _listed(source, "train", use) if text]
    # One long label among single characters is a slip, and is then named as one.
    return sum(length > 1 for length in lengths) > 0.2 * len(lengths)


def load_transcripts(source: Any, part: str = "train", use: TableUse | None = None) -> Transcripts:
    """From a folder, a table of paths and texts, or a pair (images, texts)."""
    if isinstance(source, Transcripts):
        return source
    is_folder = isinstance(source, str | os.PathLike) and has_text_files(Path(source))
    samples, faults = [], []
    for name, image, text in _beside(Path(source)) if is_folder else _listed(source, part, use):
        lines = (
            " ".join(line.split()) for line in unicodedata.normalize("NFC", text or "").splitlines()
        )
        if tidy := "\n".join(filter(None, lines)):
            samples.append(Transcribed(name, image, tidy))
        else:
            cause = f"it has no readable {SUFFIX} file" if text is None else "its text is empty"
            faults.append(f"{name}: {cause}")
    if not samples:
        raise DataError(
            f"a reader needs images with their text: NAME{SUFFIX} beside each NAME.png, "
            "or a table of path and text"
        )
    return Transcripts(samples, faults)


def has_text_files(path: Path) -> bool:
    return any(name.endswith(SUFFIX) for _, _, names in os.walk(path) for name in names)


def _beside(folder: Path) -> Iterator[tuple[str, Path, str | None]]:
    for image in filter(has_image_suffix, folders.files_under(folder)):
        # Ocropus and Tesseract also name an image NAME.bin.png or NAME.nrm.png.
        stem = image.stem.removesuffix(".bin").removesuffix(".nrm")
        try:
            yield str(image), image, read_text(image.with_name(stem + SUFFIX))
        except (CharrecError, OSError):
            yield str(image), image, None


def _listed(source: Any, part: str, use: TableUse | None) -> list[tuple[str, Any, str | None]]:
    if not isinstance(source, str | os.PathLike):
        is_pair = isinstance(source, tuple | list) and len(source) == 2
        if not (
            is_pair
            and all(hasattr(one, "__len__") for one in source)
            and len(source[0]) == len(source[1])
        ):
            return []
        return [
            (f"image {n}", image, str(text))
            for n, (image, text) in enumerate(zip(*source, strict=True))
        ]
    with naming(source):
        path, use = locate(Path(source), part), use or TableUse()
        if path.suffix.lower() not in TABLE_SUFFIXES:
            return []
        # polars takes a tenth of a second to load, so only tables pay for it.
        from charrec.data.tables import columns, open_table

        table = open_table(path, use)
        names = columns.image_columns(table, use, None)
    rows = table.frame.select(names).rows() if names else []
    return [
        (image, path.parent / image.replace("\\", "/"), str(text or ""))
        for image, text in rows
        if image
    ]
