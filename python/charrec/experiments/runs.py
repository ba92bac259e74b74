"""One run of a sweep. It stands outside `sweeps`, so that a worker need not import polars."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from charrec.data import Dataset
from charrec.data.noise import Noise
from charrec.errors import CharrecError
from charrec.model import Model, evaluate
from charrec.threads import own_threads
from charrec.training import Options, fit

_VALIDATION_SHARE = 0.2
_MAX_VALIDATION = 10_000
# Noisy or distorted copies are drawn until there are this many.
_MIN_TRIALS = 500

Outcome = dict[str, Any]


class Parts(NamedTuple):
    """`validation` lies within `training` if samples had to be held back for it."""

    training: Dataset
    fitting: Dataset
    validation: Dataset | None
    """None if the samples are too few or built in; altered copies of them then stand in."""
    test: Dataset | None


@dataclass(frozen=True, eq=False)
class Source:
    """What all the runs share."""

    data: Dataset
    test: Dataset | None
    test_per_class: int | None
    levels: tuple[float, ...]
    seed: int

    def parts(self, per_class: int | None, repeat: int) -> Parts:
        """The same for every recipe, so that they are compared on equal terms."""
        random, pool, test = np.random.default_rng([self.seed, repeat]), self.data, self.test
        if self.test_per_class:
            test, pool = map(pool.take, pool.draw(self.test_per_class, random))
        if per_class:
            chosen, rest = pool.draw(per_class, random)
            spare, pool = pool.take(random.permutation(rest)[:_MAX_VALIDATION]), pool.take(chosen)
            if len(spare) and (spare.is_regression or spare.classes == pool.classes):
                return Parts(pool, pool, spare, test)
        rest, held = pool.split(_VALIDATION_SHARE, random)
        if pool.is_built_in or not len(held):
            return Parts(pool, pool, None, test)
        return Parts(pool, pool.take(rest), pool.take(held), test)


@dataclass(frozen=True)
class Run:
    key: str
    """Changes with anything that could change the outcome."""
    options: Options
    repeat: int


def perform(run: Run, source: Source) -> Outcome:
    """On one thread. A failure is an outcome too."""
    started = time.perf_counter()
    try:
        with own_threads(1), _quietly():
            outcome = _train_and_score(run, source)
    except Exception as error:
        cause = str(error) if isinstance(error, CharrecError) else repr(error)
        outcome = {"error": cause}
    return {"key": run.key, "seconds": time.perf_counter() - started, **outcome}


def _train_and_score(run: Run, source: Source) -> Outcome:
    parts = source.parts(run.options.per_class, run.repeat)
    options = replace(run.options, seed=(source.seed + run.repeat) % 2**32)

    def scores(model: Model, dataset: Dataset, stream: int, distort: bool = False) -> list[float]:
        random = np.random.default_rng([source.seed, run.repeat, stream])
        return [_score(model, dataset, level, random, distort) for level in source.levels]

    model = fit(options, parts.fitting)
    outcome: Outcome = {
        "validation": scores(model, parts.validation or parts.fitting, 1, parts.validation is None),
        "epochs": sum(one.record.epochs for one in model.history.passes) if model.network else None,
    }
    if parts.test:
        if parts.fitting is not parts.training:
            model = fit(options, parts.training)
        outcome["test"] = scores(model, parts.test, 2)
    return outcome


def _score(
    model: Model, dataset: Dataset, level: float, random: "np.random.Generator", distort: bool
) -> float:
    """The accuracy or, for regression, the RMSE over all targets."""
    if level or distort:
        noise, repeats = Noise(model.recipe.noise_kind, level), -(-_MIN_TRIALS // len(dataset))
        rows = noise.features(dataset.samples, model.preparation, random, distort, repeats)
        dataset = replace(dataset.take(np.tile(np.arange(len(dataset)), repeats)), samples=rows)
    result = evaluate(model, dataset)
    return float(result.accuracy if model.labels else np.sqrt(np.mean(result.rmse**2)))


@contextmanager
def _quietly() -> Iterator[None]:
    log = logging.getLogger("charrec")
    before, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = before
