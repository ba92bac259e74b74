"""How well a model does on labelled data."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from charrec.arrays import Floats, Indices, Labels
from charrec.data import Dataset, load_dataset
from charrec.data.noise import Noise
from charrec.errors import DataError, listing
from charrec.model.model import Model
from charrec.model.predictions import Predictions

log = logging.getLogger("charrec")
_Z_95 = 1.959964
_SHIFTED = (
    "the labels of the data seem to count from 1, and those of this imported model count from 0; "
    "convert it again, and name its classes with `labels`, such as 1,2,3"
)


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

    def to_dict(self) -> dict[str, object]:
        """Plain values, as `charrec eval --json` prints them."""
        return {
            "accuracy": self.accuracy,
            "interval": self.interval,
            "correct": self.correct,
            "samples": len(self.dataset),
            "on_training_data": self.on_training_data,
            "per_class": [one._asdict() for one in self.per_class],
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
        }

    def rows(self) -> Iterator[Sequence[object]]:
        """A header, then a row for each sample."""
        yield ["sample", "truth", "answer", "confidence", "unfamiliar"]
        columns = (
            self.dataset.labels,
            self.predictions.labels,
            self.predictions.confidence.astype(float).round(4),
            self.predictions.unfamiliar,
        )
        yield from zip(
            map(self.dataset.name, range(len(self.dataset))),
            *(one.tolist() for one in columns),
            strict=True,
        )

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

    def to_dict(self) -> dict[str, object]:
        """Plain values, as `charrec eval --json` prints them."""
        shared = {"samples": len(self.dataset), "on_training_data": self.on_training_data}
        return shared | {
            "targets": self.targets,
            "rmse": self.rmse.tolist(),
            "r2": self.r2.tolist(),
        }

    def rows(self) -> Iterator[Sequence[object]]:
        """A header, then a row for each sample."""
        yield ["sample", *self.targets, *(f"predicted_{name}" for name in self.targets)]
        columns = np.hstack([self.true, self.predicted]).T.tolist()
        yield from zip(map(self.dataset.name, range(len(self.dataset))), *columns, strict=True)

    def __repr__(self) -> str:
        return "; ".join(
            f"{name}: {'training ' * self.on_training_data}RMSE {rmse:.4g}, R2 {r2:.4f}"
            for name, rmse, r2 in zip(self.targets, self.rmse, self.r2, strict=True)
        )


def evaluate(model: Model, data: Any, alphabet: str | None = None) -> Any:
    """A `Classification` or a `Regression`. Of data in two parts, it scores the test part."""
    schema = model.table_schema
    dataset = load_dataset(data, "test", schema=schema)
    seen = dataset.fingerprint() in model.history.fingerprints
    if not model.labels:
        predicted = model.predict(dataset.samples).reshape(len(dataset), -1)
        if predicted.shape != dataset.targets.shape:
            raise DataError(f"the model predicts {listing(schema.targets)}; the data must too")
        return Regression(dataset, predicted, schema.targets, seen)
    dataset = _in_models_spelling(model, dataset)
    require_known_labels(model, dataset)
    result = Classification(dataset, model.judge(dataset.samples, alphabet), seen)
    if result.accuracy < 0.5 and _fits_shifted(model, dataset):
        answers = np.char.mod(
            "%d", np.where(result.predictions.blank, -2, result.predictions.winners) + 1
        )
        if (answers == dataset.labels).mean() > 0.5:
            log.warning(_SHIFTED)
    return result


def evaluate_noisy(
    model: Model, dataset: Dataset, noise: Noise, alphabet: str | None = None, seed: int = 0
) -> Any:
    """As `evaluate`, on one noisy copy of each sample."""
    rows = noise.features(dataset.samples, model.preparation, np.random.default_rng([seed, 1]))
    seen = dataset.fingerprint() in model.history.fingerprints
    return replace(evaluate(model, replace(dataset, samples=rows), alphabet), on_training_data=seen)


def require_known_labels(model: Model, dataset: Dataset) -> None:
    if unknown := sorted(set(dataset.classes) - set(model.labels)):
        if _fits_shifted(model, dataset):
            raise DataError(_SHIFTED)
        raise DataError(
            f"the data has labels that the model never saw: {listing(unknown)}. "
            f"It knows {listing(filter(None, model.labels), 40)}"
        )


def _fits_shifted(model: Model, dataset: Dataset) -> bool:
    """Whether the model's labels count from 0, and the data's may count from 1, as in MATLAB."""
    counted = [str(index) for index in range(len(model.labels) + 1)]
    return (
        list(model.labels) == counted[:-1]
        and set(dataset.classes) <= set(counted[1:])
        and not model.history.samples
    )


def _in_models_spelling(model: Model, dataset: Dataset) -> Dataset:
    """Programs write TRUE, True or true."""
    own = {label.lower(): label for label in model.labels if label.lower() in ("true", "false")}
    if not own:
        return dataset
    return replace(
        dataset,
        targets=np.array([own.get(label.lower(), label) for label in dataset.labels.tolist()]),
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
