"""How the error of a model grows with noise."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from charrec.arrays import Indices, Rows
from charrec.checks import checked, one_of, several, whole
from charrec.data.noise import KINDS, Noise, noise_level
from charrec.errors import OptionError
from charrec.model import Model
from charrec.model.scoring import positions, require_known_labels, wilson_interval
from charrec.training.tasks import scoring_data

IDEAL, NOISY, BEST = "ideal-trained", "noise-trained", "best possible"
MEANINGS = {
    IDEAL: "trained on clean samples only",
    NOISY: "trained on noisy copies too",
    BEST: "picks the nearest clean sample, which no model beats on average",
}
NOISE_MEANINGS = {
    "gaussian": "the standard deviation of what is added to each input; full ink is 1",
    "flip": "the share of pixels that are inverted",
}
_LEVELS = {"gaussian": np.arange(11) / 20, "flip": np.arange(7) / 20}
# A hundred alphabets.
_TRIALS = 2600


def misrate_curve(
    model: Model,
    data: Any = None,
    *,
    noise: Sequence[float] | None = None,
    noise_kind: str | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """A row for each noise level and classifier: the error, its 95% interval, and the trials.

    Without `data`, it takes the task's own samples. The noise is never that of training.
    A task's own rows are all there are, so at noise 0 their error is exact: low equals high.
    """
    if not model.labels:
        raise OptionError("a misrate curve needs a model that predicts classes")
    dataset = scoring_data(model, data)
    require_known_labels(model, dataset)
    kind = checked("`noise_kind`", one_of(KINDS), noise_kind or model.recipe.noise_kind)
    levels = _LEVELS[kind] if noise is None else checked("`noise`", several(noise_level), noise)
    random = np.random.default_rng([checked("`seed`", whole(), seed), 1])
    repeats = -(-_TRIALS // len(dataset))
    truth = np.tile(positions(dataset.labels, model.labels), repeats)
    clean = model.features(dataset.samples)[0]
    # Each sample is then the whole of its class, so the nearest is the likeliest.
    has_templates = dataset.is_built_in and not dataset.has_images
    rows = []
    for level in map(float, levels):
        noisy = Noise(kind, level).features(
            dataset.samples, model.preparation, random, copies=repeats
        )
        answers = {name: one.judge(noisy).winners for name, one in _classifiers(model).items()}
        if has_templates:
            answers[BEST] = truth[_nearest(noisy, clean)]
        # Repeats of a clean sample tell nothing new.
        trials = len(truth) if level else len(dataset)
        for name, winners in answers.items():
            error = float((winners != truth)[:trials].mean())
            if not has_templates:
                # The samples stand for others, about which their copies are no fresh evidence.
                interval = wilson_interval(error * len(dataset), len(dataset))
            elif level:
                interval = wilson_interval(error * trials, trials)
            else:
                interval = (error, error)
            rows.append((level, name, error, *interval, trials))
    return pl.DataFrame(
        rows, ["noise", "classifier", "error", "low", "high", "trials"], orient="row"
    )


def _classifiers(model: Model) -> dict[str, Model]:
    if not model.recipe.noise:
        return {IDEAL: model}
    first, plan = model.history.first_stage, model.recipe.network
    if first and plan and not plan.stages[0].noisy and plan.stages[0].solver != "genetic":
        return {IDEAL: replace(model, network=first), NOISY: model}
    return {NOISY: model}


def _nearest(rows: Rows, templates: Rows) -> Indices:
    return np.asarray((2 * rows @ templates.T - (templates**2).sum(axis=1)).argmax(axis=1))
