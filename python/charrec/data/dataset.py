"""Samples with their targets."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from charrec.arrays import Floats, Images, Indices, Labels, Rows
from charrec.errors import DataError, counted, listing


@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple[str, ...] | None = None
    """A text column becomes one input for each of these."""


@dataclass(frozen=True)
class Schema:
    """How the columns of a table became inputs and targets."""

    inputs: tuple[Column, ...]
    targets: tuple[str, ...]
    regression: bool
    one_hot: bool = False
    """Each target column stands for one class."""
    order: tuple[str, ...] = ()
    """All the columns of the table, for a later one without a header."""
    by_position: bool = False
    """The names are made up, because the model came from arrays."""
    units: dict[str, str] = field(default_factory=dict)
    """For the columns in which every value had the same unit or currency beside it."""


@dataclass(frozen=True)
class TableUse:
    """The options for a table. What they leave open is read off its values."""

    target: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None
    ignore: tuple[str, ...] | None = None
    categorical: tuple[str, ...] | None = None
    problem: str | None = None
    sheet: str | None = None
    header: bool | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    samples: Images | Rows
    targets: Labels | Floats
    """A label for each sample or, for regression, a row of values."""
    names: tuple[str, ...] | None = None
    """Where each sample came from."""
    schema: Schema | None = None
    skipped: tuple[str, ...] = ()
    """Files that are not samples."""
    unreadable: tuple[str, ...] = ()
    """A message for each image that could not be opened."""
    left_out: int = 0
    """Rows without a target."""
    incomplete: int = 0
    """Rows that were left out because they lack an input."""
    places: Indices | None = None
    """Each sample's index in its source, if some were left out."""
    is_built_in: bool = False
    drawn_from: str | None = None
    """The fingerprint of the larger set, if this is a part of one."""
    sources: tuple[Path, ...] = ()
    """The files or folders that it was read from."""

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def has_images(self) -> bool:
        return are_images(self.samples)

    @property
    def images(self) -> Images:
        return cast(Images, self.samples)

    @property
    def labels(self) -> Labels:
        return cast(Labels, self.targets)

    @property
    def is_regression(self) -> bool:
        return self.targets.dtype.kind == "f"

    @property
    def classes(self) -> tuple[str, ...]:
        """In order, with numbers by their value."""
        found = np.unique(self.targets).tolist()
        return tuple(sorted(found, key=lambda label: (label.isdecimal() and len(label), label)))

    def name(self, index: int) -> str:
        if self.names:
            return self.names[index]
        return f"sample {index if self.places is None else self.places[index]}"

    def at_most(self, count: int) -> Self:
        """Evenly spaced samples, so that data sorted by class keeps its proportions."""
        return self.take(np.arange(0, len(self), 1 + len(self) // count))

    def take(self, indices: Indices) -> Self:
        samples = self.samples
        return replace(
            self,
            samples=[samples[i] for i in indices]
            if isinstance(samples, list)
            else samples[indices],
            targets=self.targets[indices],
            names=self.names and tuple(self.names[index] for index in indices.tolist()),
            places=indices if self.places is None else self.places[indices],
        )

    def split(self, share: float, random: "np.random.Generator") -> tuple[Indices, Indices]:
        """The rest, and a share of each class. A class keeps one sample in the rest."""
        held = np.concatenate(
            [
                group[: min(max(1, round(share * len(group))), len(group) - 1)]
                for group in self._shuffled_classes(random)
            ]
        )
        return np.setdiff1d(np.arange(len(self)), held), np.sort(held)

    def draw(self, per_class: int, random: "np.random.Generator") -> tuple[Indices, Indices]:
        """So many samples of each class, and the rest."""
        groups = self._shuffled_classes(random)
        smallest = min(groups, key=len)
        if len(smallest) < per_class:
            whose = "the data" if self.is_regression else f"class {self.targets[smallest[0]]}"
            raise DataError(f"{whose} has {counted(len(smallest), 'sample')}, not {per_class}")
        chosen = np.concatenate([group[:per_class] for group in groups])
        return np.sort(chosen), np.setdiff1d(np.arange(len(self)), chosen)

    def fingerprint(self) -> str:
        """The same for the same samples, so that a score can say whether they were trained on."""
        digest = hashlib.sha256(repr(self.targets.tolist()).encode(errors="replace"))
        for part in self.samples if isinstance(self.samples, list) else [self.samples]:
            digest.update(np.ascontiguousarray(part).data)
        return digest.hexdigest()[:16]

    def files(self) -> list[Path]:
        """Those that it was read from, which no output may replace."""
        images = map(file_of, self.names or ()) if self.sources and self.has_images else ()
        return [*self.sources, *images]

    def summary(self) -> str:
        found = counted(len(self), "image" if self.has_images else "row")
        if not self.is_regression:
            classes = self.classes
            found += f" in {counted(len(classes), 'class', 'classes')} ({listing(classes)})"
        if self.schema and not self.has_images:
            kind = "regression" if self.is_regression else "classification"
            found += f", taken as {kind} of {listing(self.schema.targets)}"
            found += f" from {listing(column.name for column in self.schema.inputs)}"
        if self.left_out:
            found += f"; left out {counted(self.left_out, 'row')} without a target"
        if self.incomplete:
            found += f"; left out {counted(self.incomplete, 'row')} with a missing input"
        if self.skipped:
            found += f"; skipped {counted(len(self.skipped), 'file')} ({listing(self.skipped, 3)})"
        return found

    def _shuffled_classes(self, random: "np.random.Generator") -> list[Indices]:
        order = random.permutation(len(self))
        if self.is_regression:
            return [order]
        order = order[np.argsort(self.targets[order], kind="stable")]
        return np.split(order, np.unique(self.targets[order], return_index=True)[1][1:])


def joined(parts: Sequence[Dataset]) -> Dataset:
    if not all(part.has_images for part in parts):
        raise DataError("only images can come from several `data`; join tables into one file")
    return Dataset(
        [image for part in parts for image in part.images],
        np.concatenate([part.labels for part in parts]),
        tuple(part.name(index) for part in parts for index in range(len(part))),
        skipped=sum((part.skipped for part in parts), ()),
        unreadable=sum((part.unreadable for part in parts), ()),
        sources=sum((part.sources for part in parts), ()),
    )


def page_name(path: object, page: int, pages: int) -> str:
    return f"{path}[{page}]" if pages > 1 else str(path)


def file_of(name: str) -> Path:
    return Path(re.sub(r"\[\d+\]$", "", name))


def is_one_hot(values: Any) -> bool:
    return bool(np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all())


def are_images(samples: Images | Rows) -> bool:
    return isinstance(samples, list) or samples.ndim == 3


def as_labels(values: Iterable[Any]) -> Labels:
    """Text in one Unicode form, so that an é from a Mac's folder is the same as a typed one."""

    def label(value: object) -> str:
        if isinstance(value, bytes):
            value = value.decode(errors="replace")
        whole = isinstance(value, float) and value.is_integer()
        return unicodedata.normalize("NFC", f"{value:.0f}" if whole else str(value))

    return np.array([label(value) for value in values], dtype=np.str_)


def looks_like_classes(values: Rows) -> bool:
    """Whether numbers are labels, not amounts: a few whole ones, or an even run from 0 or 1."""
    distinct, counts = np.unique(values, return_counts=True)
    if (distinct % 1 != 0).any() or len(distinct) > max(2, len(values) // 2):
        return False
    if len(distinct) <= 6:
        return True
    is_run = distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    return bool(is_run and len(distinct) <= 62 and counts.min() >= counts.max() / 8)
