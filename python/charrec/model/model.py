"""Everything between a sample and its answer."""

import logging
import os
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from charrec.arrays import Flags, Floats, Grey, Images, Rows
from charrec.checks import require_width
from charrec.data import Column, Schema, TableUse
from charrec.data.arrays import as_samples
from charrec.data.dataset import are_images
from charrec.data.images.pictures import has_image_suffix
from charrec.data.sources import is_frame
from charrec.errors import DataError, listing, naming
from charrec.features import Preparation
from charrec.files import PathLike
from charrec.model import codes, storage
from charrec.model.predictions import NOT_A_CHARACTER, Predictions, allowed_classes
from charrec.model.prototypes import Prototypes
from charrec.model.recipe import Recipe
from charrec.model.svm import Svm
from charrec.network import Network, Record
from charrec.network.initial import Division

if TYPE_CHECKING:
    from charrec.data.tables.columns import Inputs
    from charrec.data.tables.table import Table

log = logging.getLogger("charrec")


@dataclass(frozen=True, eq=False)
class Pass:
    stage: str
    record: Record


@dataclass(frozen=True, eq=False)
class History:
    samples: int = 0
    fingerprints: tuple[str, ...] = ()
    """Of the samples, and of any data that they were drawn from. The data is not kept."""
    on_own_data: bool = False
    """The data was the task's."""
    passes: tuple[Pass, ...] = ()
    first_stage: Network | None = None
    """The network as it stood after the first of several stages."""
    scores: dict[str, str] = field(default_factory=dict)
    """On each part that the solver did not step on: "held back", or "validation" and "test"."""
    parts: Grey | None = None
    """If the samples were divided, for each the index of its part in a `Division`; 3 if none."""
    left_out: Rows | None = None
    """For each answer that calibrated the model: its confidence, and 1 if it was right."""

    @property
    def division(self) -> Division | None:
        """The indices of the samples in each of MATLAB's three parts."""
        if self.parts is None:
            return None
        return Division(*(np.flatnonzero(self.parts == part) for part in range(3)))


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier if it has `labels`; otherwise it predicts numbers."""

    labels: tuple[str, ...]
    network: Network | None = None
    svm: Svm | None = None
    code: str = "one-hot"
    """How the network's outputs spell a class."""
    preparation: Preparation | None = None
    """How an image becomes a row; None if the model takes only rows."""
    takes_images: bool = False
    """Whether it learnt from images. If not, a bitmap of the preparation's grid is a row."""
    schema: Schema | None = None
    novelty: Svm | None = None
    prototypes: Prototypes | None = None
    least_logit: float | None = None
    """Of a calibrated network: if no class reaches it, the shape is none that was taught."""
    recipe: Recipe = field(default_factory=Recipe)
    history: History = field(default_factory=History)

    @classmethod
    def from_saved(cls, saved: storage.SavedModel) -> Self:
        parts = msgspec.structs.asdict(saved.content)
        model: Self = saved.build(parts | parts.pop("training") | {"schema": parts["table"]}, cls)
        return replace(model, recipe=replace(model.recipe, preparation=model.preparation))

    def predict(self, samples: Any, alphabet: str | None = None) -> Any:
        """An array of labels, "" for a blank image; or of values, a column for each target.

        `samples` is (N, features) rows, (N, H, W) images, a list of images or paths, or a table.
        """
        if self.labels:
            return self.judge(samples, alphabet).labels
        values = self._learner.predict(self.features(samples)[0])
        return values[:, 0] if values.shape[1] == 1 else values

    def judge(self, samples: Any, alphabet: str | None = None) -> Predictions:
        """The labels with their confidence, and the score of every class."""
        if not self.labels:
            raise DataError("this model predicts numbers, not classes")
        allowed = allowed_classes(self.labels, alphabet)
        rows, blank = self.features(samples)
        ranks, scores = self.rank(rows)
        if alphabet is not None:
            scores = scores * (allowed | (np.array(self.labels) == NOT_A_CHARACTER))
            scores /= scores.sum(axis=1, keepdims=True).clip(1e-30)
        winners = np.where(allowed, ranks, -np.inf).argmax(axis=1)
        unfamiliar = (self.novelty_score(rows, ranks) > 0) & ~blank
        return Predictions(self.labels, winners, scores, blank, unfamiliar)

    def features(self, samples: Any) -> tuple[Rows, Flags]:
        """What the network or SVM sees of each sample, and which samples are blank images."""
        samples = self._as_samples(samples)
        if not are_images(samples):
            rows = np.asarray(samples)
            hint = "one image goes in a list, [image]; " if self.preparation else ""
            require_width(rows, self.inputs, f"{hint}rows")
            return rows, np.zeros(len(rows), bool)
        if self.preparation is None:
            raise DataError(f"this model takes rows of {self.inputs} numbers, not images")
        return self.preparation.measure(samples)

    def table_inputs(self, source: Any, use: TableUse | None = None) -> "tuple[Table, Inputs]":
        """A table file or a data frame, and its inputs, matched by name."""
        # polars takes a tenth of a second to load, so only tables pay for it.
        from charrec.data.tables import columns, open_table

        use, schema = use or TableUse(), self.table_schema
        with naming("the table" if is_frame(source) else source):
            table = open_table(source, use, schema)
            return table, columns.to_inputs(table, schema, use)

    def _table_rows(self, source: Any) -> Rows:
        """An array of answers cannot skip a row, so one without an answer is an error."""
        table, (rows, faults) = self.table_inputs(source)
        if faults:
            raise DataError(f"{'the table' if is_frame(source) else source}: {faults[min(faults)]}")
        if table.empty_rows:
            log.warning("there is no answer for row %s, which is empty", listing(table.empty_rows))
        return rows

    def rank(self, rows: Rows) -> tuple[Rows, Rows]:
        """For rows of features: what orders the classes, and their scores from 0 to 1."""
        if self.network is None:
            assert self.svm is not None
            return self.svm.rank(rows)
        if self.least_logit is not None:
            logits = self.network.logits(rows, rows.dtype)
            return logits, codes.softmax(logits)
        return codes.decode(self.code, self.labels, self.network.predict(rows, rows.dtype))

    def novelty_score(self, rows: Rows, ranks: Rows) -> Floats:
        """The log of the odds that each sample is of no class that was taught."""
        if self.novelty:
            return np.where(self.novelty.predict(rows)[:, 0] <= 0, 1.0, -np.inf)
        if self.least_logit is not None:
            return np.asarray(self.least_logit - ranks.max(axis=1), float)
        if self.prototypes:
            return self.prototypes.novelty_score(rows, ranks.argmax(axis=1))
        return np.full(len(rows), -np.inf)

    def save(self, path: PathLike) -> None:
        """Writes one file, all at once or not at all."""
        parts = {one.name: getattr(self, one.name) for one in fields(self)}
        training = {name: parts.pop(name) for name in ("recipe", "history")}
        parts["table"] = parts.pop("schema")
        storage.write({"kind": "predictor", **parts, "training": training}, path)

    @property
    def inputs(self) -> int:
        return self._learner.inputs

    @property
    def table_schema(self) -> Schema:
        """A model that was not made from a table takes one's columns in order."""
        if self.schema:
            return self.schema
        count = 1 if self.labels else self._learner.predict(np.zeros((1, self.inputs))).shape[1]
        return Schema(
            tuple(Column(f"x[{index}]") for index in range(self.inputs)),
            tuple(f"t[{index}]" for index in range(count)) if count > 1 else ("t",),
            regression=not self.labels,
            by_position=True,
        )

    def __repr__(self) -> str:
        learner = self.network or f"SVM({self.svm and self.svm.kernel})"
        return (
            f"<Model: {learner}, {f'{len(self.labels)} classes' if self.labels else 'regression'}>"
        )

    @property
    def _learner(self) -> Network | Svm:
        learner = self.network or self.svm
        assert learner is not None
        return learner

    def _as_samples(self, samples: Any) -> Images | Rows:
        is_path = isinstance(samples, str | os.PathLike)
        if is_frame(samples) or (
            is_path and not has_image_suffix(samples) and not self.takes_images
        ):
            return self._table_rows(samples)
        preparation = self.preparation
        # A model that learnt from bitmaps takes bitmaps of that size as they are.
        is_bitmap = preparation and getattr(samples, "shape", ())[1:] == preparation.grid[::-1]
        if is_bitmap and not self.takes_images and self.inputs == np.prod(samples.shape[1:]):
            samples = samples.reshape(len(samples), self.inputs)
        return as_samples(samples)
