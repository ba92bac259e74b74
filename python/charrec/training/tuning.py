"""Lets the data choose how strongly the weights are penalised."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from charrec.arrays import Indices, Rows
from charrec.model import NetworkPlan, Stage
from charrec.network import Network
from charrec.network.solvers import SOLVERS
from charrec.training.copies import TrainingSet
from charrec.training.schedule import parameters_of, target_rows

# From one that leaves about a linear model to one that clean data needs.
_PENALTIES = (14.0, 7.0, 3.5, 1.3, 0.4)
# The same for a wide network, which needs stronger ones.
_WIDE_PENALTIES = (80.0, 30.0, 10.0, 2.0, 0.4)
# A mean squared error below this shows clean data. Targets have a variance of 1.
_CLEAN = 0.15
# Of cross-validation: one for each member of the default committee.
_FOLDS = 4
# Three to a fold.
_MIN_SAMPLES = 12
# A trial goes on from the one before, so it needs only this share of the stage's epochs.
_TRIAL_SHARE = 0.2
# It gets this share of the initial weights back, to wake the units that the last one flattened.
_REVIVAL = 0.3


class Trial(NamedTuple):
    """How a penalty did on samples that were left out of training."""

    penalty: float
    error: float
    held_out: Indices
    logits: Rows
    """The net inputs of the last layer, a row for each of those samples."""


def with_tuned_penalty(
    plan: NetworkPlan, members: list[Network], samples: TrainingSet
) -> tuple[NetworkPlan, Trial | None]:
    """Also gives the best trial, unless the data is clean or cannot be cross-validated."""
    stage = plan.stages[0]
    if len(samples.rows) < _MIN_SAMPLES or stage.solver == "genetic":
        return plan, None
    penalties = _WIDE_PENALTIES if SOLVERS[stage.solver].order == "mini-batch" else _PENALTIES
    trials = []
    for trial in cross_validate(plan, members, samples, penalties):
        if samples.dataset.is_regression and trial.error < _CLEAN:
            return plan, None
        trials.append(trial)
    best = min(trials, key=lambda trial: trial.error)
    # If the weakest wins, the preset's own still weaker one stays.
    return (plan if best is trials[-1] else with_penalty(plan, best.penalty)), best


def with_penalty(plan: NetworkPlan, penalty: float) -> NetworkPlan:
    return replace(plan, stages=(replace(plan.stages[0], penalty=penalty), *plan.stages[1:]))


def cross_validate(
    plan: NetworkPlan, members: list[Network], samples: TrainingSet, penalties: Sequence[float]
) -> Iterator[Trial]:
    """Tries ever weaker penalties. Each member is judged on a fold that it leaves out."""
    rows, targets = samples.rows, target_rows(plan, samples)
    folds = np.random.default_rng(samples.recipe.seed).permutation(len(rows)) % _FOLDS
    networks = [member.copy() for member in members[:_FOLDS]]
    for number, penalty in enumerate(penalties):
        stage = replace(plan.stages[0], penalty=penalty)
        errors, held_out, logits = [], [], []
        for fold, network in enumerate(networks):
            held = folds == fold
            if number:
                network.weights = network.weights + _REVIVAL * members[fold].weights
            record = network.train(
                rows[~held],
                targets[~held],
                stage.solver,
                validation=(rows[held], targets[held]),
                **parameters_of(_shortened(stage), targets[~held].size),
            )
            errors.append(record.validation[record.best_epoch])
            held_out.append(np.flatnonzero(held))
            logits.append(network.logits(rows[held]))
        yield Trial(penalty, fmean(errors), np.concatenate(held_out), np.concatenate(logits))


def _shortened(stage: Stage) -> Stage:
    epochs = {**SOLVERS[stage.solver].defaults, **stage.parameters}["epochs"]
    own = {"epochs": max(1, round(_TRIAL_SHARE * epochs)), "max_fail": 0}
    return replace(stage, parameters=stage.parameters | own)
