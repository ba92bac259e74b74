"""Takes a network through the stages of its plan."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from charrec.arrays import Rows
from charrec.model import History, NetworkPlan, Pass, Stage, codes
from charrec.model.scoring import positions
from charrec.network import Epoch, Network, Record
from charrec.network.processing import Scale
from charrec.network.solvers import SOLVERS
from charrec.training.copies import TrainingSet


class Progress(NamedTuple):
    stage: str
    now: Epoch | None = None
    """None while the stage prepares its samples."""
    record: Record | None = None
    """Set once the stage, or one pass of it, has ended."""


Watcher = Callable[[Progress], object]


def initial_network(
    plan: NetworkPlan, samples: TrainingSet, random: "np.random.RandomState"
) -> Network:
    rows, targets = samples.rows, target_rows(plan, samples)
    if plan.input_range:
        rows = np.full((2, rows.shape[1]), np.array(plan.input_range)[:, None])
        targets = np.stack([targets.min(axis=0), targets.max(axis=0)])
    network = Network.for_data(
        rows,
        targets,
        plan.hidden,
        plan.transfers,
        random,
        inputs=plan.input_steps,
        outputs=plan.output_steps,
        cascade=plan.cascade,
    )
    if plan.input_gain:
        ones = np.ones(network.sizes[0])
        network.input_steps = (
            Scale(samples.rows.mean(axis=0, dtype=float), plan.input_gain * ones, 0 * ones),
        )
        network.layers()[0] *= plan.input_gain
    network.layers()[-1] *= plan.output_gain
    return network


def run_stages(
    network: Network,
    plan: NetworkPlan,
    training: TrainingSet,
    held_back: TrainingSet | None,
    watch: Watcher,
) -> History:
    random, targets = np.random.default_rng(training.recipe.seed), target_rows(plan, training)
    validation = (held_back.rows, target_rows(plan, held_back)) if held_back else None
    first_stage = None
    passes: list[Pass] = []
    for stage in plan.stages:
        if passes and first_stage is None:
            first_stage = network.copy()
        for number in range(1, stage.passes + 1):
            name = f"{stage.name} {number}/{stage.passes}" if stage.passes > 1 else stage.name
            watch(Progress(name))
            rows, sources = training.copies(stage, random)
            own_seed = (
                {"seed": random.integers(2**32)} if "seed" in SOLVERS[stage.solver].defaults else {}
            )
            record = network.train(
                rows,
                targets[sources],
                stage.solver,
                validation=validation,
                progress=partial(_report, watch, name),
                **parameters_of(stage, len(rows) * network.outputs) | own_seed,
            )
            passes.append(Pass(stage.name, record))
            watch(Progress(name, record=record))
    return History(passes=tuple(passes), first_stage=first_stage)


def parameters_of(stage: Stage, errors: int) -> dict[str, Any]:
    """A penalty is beside the sum of the errors, so beside their mean it is shared out."""
    divisor = 1 if stage.performance in ("sse", "sae") else errors
    return stage.parameters | ({"decay": stage.penalty / divisor} if stage.penalty else {})


def _report(watch: Watcher, stage: str, now: Epoch) -> None:
    watch(Progress(stage, now))


def target_rows(plan: NetworkPlan, samples: TrainingSet) -> Rows:
    dataset, classes = samples.dataset, samples.classes
    if dataset.is_regression:
        return np.asarray(dataset.targets, np.float64)
    words = codes.words(plan.code, classes) * (1 - plan.smoothing) + plan.smoothing / len(classes)
    return np.asarray(words[positions(dataset.labels, classes)])
