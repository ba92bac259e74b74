"""How well a model does on labelled data."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from charrec.arrays import Floats, Indices, Labels
from charrec.data import Dataset, load_dataset
from charrec.errors import CharrecError, listing
from charrec.model.model import Model
from charrec.model.predictions import Predictions

_Z_95 = 1.959964


class ClassScore(NamedTuple):
    label: str
    samples: int
    recall: float | None
    precision: float | None


@dataclass(frozen=True, eq=False)
class Classification:
    dataset: Dataset
    predictions: Predictions
    on_training_data: bool

    @property
    def mistakes(self) -> Indices:
        """The samples answered wrongly. A blank image counts as one."""
        return np.flatnonzero(self.predictions.labels != self.dataset.targets)

    @property
    def correct(self) -> int:
        return len(self.dataset) - len(self.mistakes)

    @property
    def accuracy(self) -> float:
        return self.correct / len(self.dataset)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy."""
        return wilson_interval(self.correct, len(self.dataset))

    @property
    def labels(self) -> list[str]:
        """Those that occur, as truth or as answer, in the model's order; a blank comes last."""
        seen = {*np.unique(self.dataset.targets), *np.unique(self.predictions.labels)}
        return [label for label in dict.fromkeys((*self.predictions.classes, "")) if label in seen]

    @property
    def confusion(self) -> Indices:
        """Counts, with a row for each true label and a column for each answer."""
        labels = self.labels
        cells = positions(self.dataset.labels, labels) * len(labels)
        cells += positions(self.predictions.labels, labels)
        return np.bincount(cells, minlength=len(labels) ** 2).reshape(len(labels), -1)

    @property
    def per_class(self) -> list[ClassScore]:
        counts = self.confusion
        totals = (counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0))
        return [
            ClassScore(label, true, right / true if true else None, right / said if said else None)
            for label, right, true, said in zip(
                self.labels, *(t.tolist() for t in totals), strict=True
            )
            if label
        ]

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"{'training ' * self.on_training_data}accuracy {self.accuracy:.2%} "
            f"({self.correct:,} of {len(self.dataset):,}; 95% interval {low:.2%} to {high:.2%})"
        )


@dataclass(frozen=True, eq=False)
class Regression:
    """`rmse` and `r2` have a value for each of the `targets`."""

    dataset: Dataset
    predicted: Floats
    targets: tuple[str, ...]
    on_training_data: bool

    @property
    def true(self) -> Floats:
        return np.asarray(self.dataset.targets, np.float64)

    @property
    def rmse(self) -> Floats:
        return np.asarray(np.sqrt(((self.predicted - self.true) ** 2).mean(axis=0)))

    @property
    def r2(self) -> Floats:
        """NaN for a constant target."""
        variance = self.true.var(axis=0)
        return np.asarray(1 - self.rmse**2 / np.where(variance > 0, variance, np.nan))

    def __repr__(self) -> str:
        return "; ".join(
            f"{name}: {'training ' * self.on_training_data}RMSE {rmse:.4g}, R2 {r2:.4f}"
            for name, rmse, r2 in zip(self.targets, self.rmse, self.r2, strict=True)
        )


def evaluate(model: Model, data: Any, alphabet: str | None = None) -> Any:
    """A `Classification` or a `Regression`. Of data in two parts, it scores the test part."""
    schema = model.table_schema
    dataset = load_dataset(data, "test", schema)
    seen = dataset.fingerprint() in model.history.fingerprints
    if not model.labels:
        predicted = model.predict(dataset.samples).reshape(len(dataset), -1)
        if predicted.shape != dataset.targets.shape:
            raise CharrecError(f"the model predicts {listing(schema.targets)}; the data must too")
        return Regression(dataset, predicted, schema.targets, seen)
    require_known_labels(model, dataset)
    return Classification(dataset, model.judge(dataset.samples, alphabet), seen)


def require_known_labels(model: Model, dataset: Dataset) -> None:
    if unknown := sorted(set(dataset.classes) - set(model.labels)):
        raise CharrecError(
            f"the data has labels that the model never saw: {listing(unknown)}. "
            f"It knows {listing(filter(None, model.labels), 40)}"
        )


def positions(labels: Labels, classes: tuple[str, ...] | list[str]) -> Indices:
    """The index of each label among the classes."""
    order = np.argsort(classes)
    return np.asarray(order[np.searchsorted(classes, labels, sorter=order)])


def wilson_interval(hits: float, count: int) -> tuple[float, float]:
    """The 95% interval of a share (Wilson, 1927), which stays sound near 0 and 1."""
    centre = (hits + _Z_95**2 / 2) / (count + _Z_95**2)
    reach = _Z_95 * math.sqrt(hits * (count - hits) / count + _Z_95**2 / 4) / (count + _Z_95**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)
