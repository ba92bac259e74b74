"""A model's answers for files of samples, each under its image's name or its row's place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from charrec.arrays import Floats, Indices
from charrec.data import TableUse, archives
from charrec.data.arrays import as_samples
from charrec.data.dataset import page_name
from charrec.data.images.pictures import has_image_suffix, read_characters
from charrec.data.sources import is_pack
from charrec.errors import CharrecError, DataError, counted, naming
from charrec.model.model import Model
from charrec.model.predictions import Predictions
from charrec.text import inert

if TYPE_CHECKING:
    import polars as pl

_FILES_AT_ONCE, _ROWS_AT_ONCE = 256, 100_000
_MOST_ROWS_NAMED = 20


@dataclass(frozen=True, eq=False)
class Answers:
    """For a batch of images, or of the rows of one file."""

    model: Model
    sources: Sequence[str]
    """A name for each image, or the one name of the file."""
    places: Indices | None
    """In a file of many samples, the index of each."""
    result: Predictions | Floats

    def __len__(self) -> int:
        return len(self.sources if self.places is None else self.places)

    @property
    def names(self) -> Sequence[str]:
        return (
            self.sources
            if self.places is None
            else [f"{self.sources[0]}[{place}]" for place in self.places.tolist()]
        )

    def to_dicts(self) -> list[dict[str, Any]]:
        """Plain values, as `charrec predict --json` prints them."""
        result = self.result
        if not isinstance(result, Predictions):
            targets = self.model.table_schema.targets
            return [
                {"input": name, "values": dict(zip(targets, row, strict=True))}
                for name, row in zip(self.names, result.tolist(), strict=True)
            ]
        others = np.where(result.blank[:, None], -1, result.next_best(2))
        scores = np.take_along_axis(result.scores, others, 1).astype(float).round(4)
        columns = (
            result.labels,
            result.confidence.astype(float).round(4),
            others,
            scores,
            result.blank,
            result.unfamiliar,
        )
        return [
            {
                "input": name,
                "label": None if blank else label,
                "confidence": confidence,
                "runners_up": [
                    {"label": result.classes[n], "confidence": score}
                    for n, score in zip(indices, own, strict=True)
                    if n >= 0
                ],
                "blank": blank,
                "unfamiliar": unfamiliar,
            }
            for name, label, confidence, indices, own, blank, unfamiliar in zip(
                self.names, *(column.tolist() for column in columns), strict=True
            )
        ]

    def to_csv(self) -> str:
        """The rows under `header_of` the model. No text in them runs as a formula."""
        import polars as pl

        sources = [
            str(inert(name)).encode(errors="backslashreplace").decode() for name in self.sources
        ]
        names = (
            pl.Series(sources)
            if self.places is None
            else f"{sources[0]}[" + pl.Series(self.places).cast(pl.String) + "]"
        )
        columns = (names, *self._columns())
        return pl.DataFrame({str(n): column for n, column in enumerate(columns)}).write_csv(
            include_header=False
        )

    def _columns(self) -> "list[pl.Series]":
        import polars as pl

        result = self.result
        if not isinstance(result, Predictions):
            return [pl.Series(column) for column in result.T]
        labels = pl.Series(
            [*(str(inert(label)) or None for label in result.classes), None], dtype=pl.String
        )
        first, second = (
            labels.gather(np.where(result.blank, -1, one))
            for one in (result.winners, result.next_best(1)[:, 0])
        )
        flags = [
            pl.Series(["False", "True"]).gather(one.astype(np.intp))
            for one in (result.blank, result.unfamiliar)
        ]
        return [first, pl.Series(result.confidence.astype(float).round(4)), second, *flags]


def header_of(model: Model) -> list[str]:
    if not model.labels:
        return ["input", *model.table_schema.targets]
    return ["input", "label", "confidence", "runner_up", "blank", "unfamiliar"]


def answer_files(
    model: Model, paths: Sequence[Path], alphabet: str | None = None, use: TableUse | None = None
) -> Iterator[Answers | CharrecError]:
    """In order, a batch at a time. What cannot be answered is an error among them."""

    def is_image(path: Path) -> bool:
        holds_many = is_pack(path) or path.suffix.lower() == ".mat"
        return has_image_suffix(path) or (model.takes_images and not holds_many)

    def answered(sources: Sequence[str], places: Indices | None, samples: Any) -> Answers:
        result = (
            model.judge(samples, alphabet)
            if model.labels
            else model.predict(samples).reshape(len(samples), -1)
        )
        return Answers(model, sources, places, result)

    for are_images, run in groupby(paths, is_image):
        some = list(run)
        batches = (
            _image_batches(some)
            if are_images
            else (one for path in some for one in _row_batches(model, path, use))
        )
        yield from (
            batch if isinstance(batch, CharrecError) else answered(*batch) for batch in batches
        )


_Batch = tuple[Sequence[str], Indices | None, Any] | CharrecError


def _image_batches(paths: list[Path]) -> Iterator[_Batch]:
    for start in range(0, len(paths), _FILES_AT_ONCE):
        some, names, images = paths[start : start + _FILES_AT_ONCE], list[str](), []
        for path, pages in zip(some, read_characters(some), strict=True):
            if isinstance(pages, CharrecError):
                yield pages
            else:
                names += (page_name(path, page, len(pages)) for page in range(len(pages)))
                images += pages
        if images:
            yield names, None, images


def _row_batches(model: Model, path: Path, use: TableUse | None) -> Iterator[_Batch]:
    try:
        samples, places, faults = _many_samples(model, path, use)
    except CharrecError as error:
        yield error
        return
    yield from (DataError(f"{path}: {fault}") for fault in faults[:_MOST_ROWS_NAMED])
    if len(faults) > _MOST_ROWS_NAMED:
        yield DataError(
            f"{path}: {counted(len(faults) - _MOST_ROWS_NAMED, 'more row')} cannot be answered"
        )
    for start in range(0, len(samples), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        yield [str(path)], places[some], samples[some]


def _many_samples(model: Model, path: Path, use: TableUse | None) -> tuple[Any, Indices, list[str]]:
    """The samples that can be answered, their places, and what is wrong with the others."""
    if archives.is_idx(path) or path.suffix.lower() == ".npz":
        with naming(path):
            samples = as_samples(
                archives.read_idx(path)
                if archives.is_idx(path)
                else archives.read_npz(path, "test")[0]
            )
        return samples, np.arange(len(samples)), []
    table, (rows, faults) = model.table_inputs(path, use)
    by_row = {int(table.row_numbers[index]): fault for index, fault in faults.items()}
    by_row |= {number: f"row {number} is empty" for number in table.empty_rows}
    places = table.places
    if faults:
        rows, places = np.delete(rows, list(faults), 0), np.delete(places, list(faults))
    return rows, places, [by_row[number] for number in sorted(by_row)]
