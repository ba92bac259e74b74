"""Lets the data choose how strongly the weights are penalised."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from charrec.model import NetworkPlan
from charrec.network import Network
from charrec.network.solvers import SOLVERS
from charrec.training.copies import TrainingSet
from charrec.training.schedule import parameters_of, target_rows

# From one that leaves about a linear model. A wide network needs stronger ones.
_PENALTIES, _WIDE_PENALTIES = (14.0, 7.0, 3.5, 1.3, 0.4), (80.0, 30.0, 10.0, 2.0, 0.4)
# If the weakest wins, or any leaves a mean error below this, the data is clean, and the preset's
# own still weaker one stays. Targets have a variance of 1.
_CLEAN = 0.15
_FOLDS, _MIN_SAMPLES = 4, 12
# A trial goes on from the one before, so it needs only this share of the stage's epochs.
_TRIAL_SHARE = 0.2
# It gets this share of the initial weights back, to wake the units that the last one flattened.
_REVIVAL = 0.3


def with_tuned_penalty(
    plan: NetworkPlan, members: list[Network], samples: TrainingSet
) -> NetworkPlan:
    """Tries ever weaker penalties. Each member is judged on a fold that it leaves out."""
    stage, *later = plan.stages
    rows, targets = samples.rows, target_rows(plan, samples)
    if len(rows) < _MIN_SAMPLES or stage.solver == "genetic":
        return plan
    folds = np.random.default_rng(samples.recipe.seed).permutation(len(rows)) % _FOLDS
    epochs = {**SOLVERS[stage.solver].defaults, **stage.parameters}["epochs"]
    trials, errors = [member.copy() for member in members[:_FOLDS]], dict[float, float]()

    def held_out_error(fold: int, penalty: float) -> float:
        held, trial = folds == fold, trials[fold]
        if errors:
            trial.weights = trial.weights + _REVIVAL * members[fold].weights
        parameters = parameters_of(replace(stage, penalty=penalty), targets[~held].size)
        parameters |= {"epochs": max(1, round(_TRIAL_SHARE * epochs)), "max_fail": 0}
        record = trial.train(
            rows[~held],
            targets[~held],
            stage.solver,
            validation=(rows[held], targets[held]),
            **parameters,
        )
        return float(record.validation[record.best_epoch])

    penalties = _WIDE_PENALTIES if SOLVERS[stage.solver].order == "mini-batch" else _PENALTIES
    for penalty in penalties:
        errors[penalty] = fmean(held_out_error(fold, penalty) for fold in range(len(trials)))
        if errors[penalty] < _CLEAN * samples.dataset.is_regression:
            return plan
    best = min(errors, key=errors.__getitem__)
    return (
        plan
        if best == penalties[-1]
        else replace(plan, stages=(replace(stage, penalty=best), *later))
    )
