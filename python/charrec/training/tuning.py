"""Lets the data choose how strongly the weights are penalised."""

from dataclasses import replace

import numpy as np

from charrec.model import NetworkPlan
from charrec.network import Network
from charrec.network.solvers import SOLVERS
from charrec.training.copies import TrainingSet
from charrec.training.schedule import parameters_of, target_rows

# From one that leaves about a linear model. If the weakest wins, the data is clean, and the
# preset's own still weaker one stays.
_PENALTIES = (12.0, 4.0, 1.3, 0.4)
_FOLDS, _MIN_SAMPLES = 4, 12
# A trial goes on from the one before, so it needs only this share of the stage's epochs.
_TRIAL_SHARE = 0.17
# The path ends once the error is this many times the best.
_WORSE = 1.03


def with_tuned_penalty(
    plan: NetworkPlan, members: list[Network], samples: TrainingSet
) -> NetworkPlan:
    """Follows ever weaker penalties, while each member's error on its own held-out fold falls."""
    stage, *later = plan.stages
    rows, targets = samples.rows, target_rows(plan, samples)
    if len(rows) < _MIN_SAMPLES or stage.solver == "genetic":
        return plan
    folds = np.random.default_rng(samples.recipe.seed).permutation(len(rows)) % _FOLDS
    epochs = {**SOLVERS[stage.solver].defaults, **stage.parameters}["epochs"]
    trials, errors = [member.copy() for member in members[:_FOLDS]], dict[float, float]()

    def held_out_error(fold: int, penalty: float) -> float:
        held = folds == fold
        parameters = parameters_of(replace(stage, penalty=penalty), targets[~held].size)
        parameters |= {"epochs": max(1, round(_TRIAL_SHARE * epochs)), "max_fail": 0}
        record = trials[fold].train(
            rows[~held],
            targets[~held],
            stage.solver,
            validation=(rows[held], targets[held]),
            **parameters,
        )
        return float(record.validation[record.best_epoch])

    for penalty in _PENALTIES:
        errors[penalty] = sum(held_out_error(fold, penalty) for fold in range(len(trials)))
        if errors[penalty] > _WORSE * min(errors.values()):
            break
    best = min(errors, key=errors.__getitem__)
    return (
        plan
        if best == _PENALTIES[-1]
        else replace(plan, stages=(replace(stage, penalty=best), *later))
    )
