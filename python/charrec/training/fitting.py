"""Follows a recipe from a data set to a model."""

import logging
from dataclasses import replace

import numpy as np

from charrec.data import Dataset
from charrec.errors import DataError, counted, listing
from charrec.model import NOT_A_CHARACTER, History, Model, NetworkPlan, Recipe, evaluate
from charrec.model.prototypes import Prototypes
from charrec.model.scoring import positions
from charrec.network import Network
from charrec.network.committee import average
from charrec.network.initial import matlab_stream
from charrec.network.solvers import SOLVERS
from charrec.training.calibration import CALIBRATION_SAMPLES, Prior, calibrated
from charrec.training.copies import TrainingSet
from charrec.training.division import GivenDivision, as_codes, divide
from charrec.training.ridge import train_ridge
from charrec.training.schedule import Progress, Watcher, initial_network, run_stages
from charrec.training.stacking import linear_part, stacked
from charrec.training.tuning import with_tuned_penalty

log = logging.getLogger("charrec")
_PROTOTYPE_ROWS = 5000
_MAX_SPARED = 0.06


def follow(
    recipe: Recipe,
    dataset: Dataset,
    watch: Watcher = lambda _: None,
    start: Model | None = None,
    division: GivenDivision | None = None,
    may_stack: bool = False,
) -> Model:
    """From new weights or those of `start`. `division` says how a divided recipe is to divide.

    With `may_stack`, a linear model may join or replace a network whose penalty is tuned.
    """
    samples = _training_set(recipe, dataset, start)
    model, training, unseen = _fit_learner(samples, watch, start, division, may_stack)
    if recipe.novelty and not recipe.ridge:
        from charrec.training.svm import train_novelty

        model = replace(model, novelty=train_novelty(recipe.novelty, training))
    if model.takes_images and model.least_logit is None and not model.novelty:
        model = replace(model, prototypes=_prototypes(training))
    history = replace(
        model.history,
        samples=len(training.dataset),
        fingerprints=tuple(filter(None, (dataset.fingerprint(), dataset.drawn_from))),
        on_own_data=dataset.is_built_in,
        scores={
            name: repr(evaluate(model, part.dataset))
            for name, part in unseen.items()
            if len(part.rows)
        },
    )
    return replace(model, history=history)


def _fit_learner(
    samples: TrainingSet,
    watch: Watcher,
    start: Model | None,
    given: GivenDivision | None,
    may_stack: bool,
) -> tuple[Model, TrainingSet, dict[str, TrainingSet]]:
    """The model, what it was trained on, and by name the parts that it may be scored on."""
    recipe, stream = samples.recipe, matlab_stream(samples.recipe.seed)
    model = Model(
        samples.classes,
        code=recipe.network.code if recipe.network else "one-hot",
        preparation=recipe.preparation,
        takes_images=samples.dataset.has_images,
        schema=samples.dataset.schema,
        recipe=recipe,
    )
    (training, unseen), plan, division = _hold_back(samples), recipe.network, None
    if start and start.network:
        networks = [start.network.copy()]
    else:
        networks = (
            [initial_network(plan, training, stream) for _ in range(plan.members)] if plan else []
        )
    if recipe.dividerand and len(samples.rows) > 3:
        # As in MATLAB, the division comes after the scaling and the weights, from the same stream.
        parts = divide(samples.dataset, given, stream, validates=_validates(plan))
        training, unseen = (
            samples.take(parts.train),
            {"validation": samples.take(parts.validation), "test": samples.take(parts.test)},
        )
        division = as_codes(parts, samples.dataset)
    model = replace(model, history=History(parts=division))
    if recipe.ridge:
        watch(Progress("ridge regression"))
        return train_ridge(model, recipe.ridge, training), training, unseen
    if plan is None:
        # scikit-learn takes a second to load, so only an SVM pays for it.
        from charrec.training.svm import train_svm

        assert recipe.svm is not None
        watch(Progress("support vector machine"))
        svm, chosen = train_svm(recipe.svm, training)
        return replace(model, svm=svm, recipe=replace(recipe, svm=chosen)), training, unseen
    validation = next(
        (part for name, part in unseen.items() if name != "test" and len(part.rows)), None
    )
    model = _train_network(model, plan, networks, training, validation, watch, may_stack)
    return model, training, unseen


def _train_network(
    model: Model,
    plan: NetworkPlan,
    networks: list[Network],
    training: TrainingSet,
    validation: TrainingSet | None,
    watch: Watcher,
    may_stack: bool,
) -> Model:
    linear = None
    if plan.tunes_penalty:
        watch(Progress("choosing the weight decay"))
        plan, trial = with_tuned_penalty(plan, networks, training)
        if trial and may_stack:
            linear = linear_part(plan, networks, training, trial)
    if linear and linear.share == 1:
        log.info("No network did clearly better than a linear model, so the model is linear.")
        plan, networks, linear = linear.plan, [linear.network], None
    stepped, spare = _spared_for_calibration(plan, training)
    histories = [run_stages(network, plan, stepped, validation, watch) for network in networks]
    network, history = _joined(plan, networks, histories)
    if linear and linear.share:
        log.info("A linear model helps, so it gives %.0f%% of each answer.", 100 * linear.share)
        own = run_stages(linear.network, linear.plan, stepped, validation, watch)
        network = stacked(network, linear.network, linear.share)
        history = replace(history, passes=own.passes + history.passes)
    model = replace(
        model,
        network=network,
        recipe=replace(model.recipe, network=plan),
        history=replace(history, parts=model.history.parts),
    )
    if spare:
        truth = positions(spare.dataset.labels, spare.classes)
        logits = network.logits(spare.rows, np.float32)
        # Smoothed targets make a network less sure than it might be.
        model = calibrated(model, network, logits, truth, Prior(gain=1.4))
    _report_stuck_stages(model, training)
    return model


def _spared_for_calibration(
    plan: NetworkPlan, training: TrainingSet
) -> tuple[TrainingSet, TrainingSet | None]:
    """Holds images back if they are so many that it costs nothing, and the outputs are odds."""
    share, stage = 2 * CALIBRATION_SAMPLES / len(training.rows), plan.stages[-1]
    has_logits = plan.transfers[-1] == "softmax" and stage.performance == "crossentropy"
    if not (training.dataset.has_images and has_logits and share < _MAX_SPARED):
        return training, None
    rest, spare = training.dataset.split(share, np.random.default_rng(training.recipe.seed))
    return (training.take(rest), training.take(spare)) if len(spare) else (training, None)


def _validates(plan: NetworkPlan | None) -> bool:
    """As in MATLAB, a solver that does not stop by validation trains on that part too."""
    if plan is None:
        return True
    stage = plan.stages[0]
    return bool(
        stage.parameters.get("max_fail", SOLVERS[stage.solver].defaults["max_fail"])
        or not SOLVERS[stage.solver].finds_decay
    )


def _prototypes(training: TrainingSet) -> Prototypes:
    """Distorted copies stand in for the variety that a few samples lack."""
    dataset, preparation = training.dataset, training.recipe.preparation
    assert preparation is not None
    classes = positions(dataset.labels, training.classes)
    copies = min(20, _PROTOTYPE_ROWS // len(dataset))
    if not copies:
        return Prototypes.fit(training.rows, classes, len(training.classes))
    return Prototypes.fit(
        preparation.measure(dataset.images, 1, copies)[0],
        classes.repeat(1 + copies),
        len(training.classes),
    )


def _joined(
    plan: NetworkPlan, networks: list[Network], histories: list[History]
) -> tuple[Network, History]:
    if plan.averaged:
        return average(networks), History(passes=sum((one.passes for one in histories), ()))

    def objective(member: tuple[Network, History]) -> float:
        record = member[1].passes[-1].record
        return float(
            (record.objective if len(record.objective) else record.performance)[record.best_epoch]
        )

    return min(zip(networks, histories, strict=True), key=objective)


def _hold_back(samples: TrainingSet) -> tuple[TrainingSet, dict[str, TrainingSet]]:
    recipe = samples.recipe
    if not recipe.validation:
        return samples, {}
    rest, held = samples.dataset.split(recipe.validation, np.random.default_rng(recipe.seed))
    if not len(held):
        raise DataError("there are too few samples to hold any back; leave out `validation`")
    return samples.take(rest), {"held back": samples.take(held)}


def _training_set(recipe: Recipe, dataset: Dataset, start: Model | None) -> TrainingSet:
    classes = start.labels if start else () if dataset.is_regression else dataset.classes
    if recipe.preparation is None or not dataset.has_images:
        return TrainingSet(recipe, dataset, np.asarray(dataset.samples), classes)
    rows, blank = recipe.preparation.measure(dataset.images)
    samples = TrainingSet(recipe, dataset, rows, classes)
    if not blank.any():
        return samples
    if lost := sorted(set(dataset.classes) - set(dataset.labels[~blank].tolist())):
        raise DataError(f"every image of {listing(lost)} is blank")
    names = listing(map(dataset.name, np.flatnonzero(blank).tolist()), 3)
    log.warning("left out %s: %s", counted(int(blank.sum()), "blank image"), names)
    return samples.take(np.flatnonzero(~blank))


def _report_stuck_stages(model: Model, training: TrainingSet) -> None:
    """Names the classes that a network failed to learn from its own clean samples."""
    if not model.labels:
        return
    history, dataset = model.history, training.dataset
    some = slice(None, None, 1 + len(dataset) // 20_000)
    rows, labels = training.rows[some], dataset.labels[some]
    ends = {"training": (model.network, history.passes[-1].record)}
    if history.first_stage and model.recipe.noise:
        ends = {"stage 1": (history.first_stage, history.passes[0].record)} | ends
    for name, (network, record) in ends.items():
        predictions = replace(model, network=network).judge(rows)
        # An output that has saturated at 0 can still be the largest by chance.
        learnt = (predictions.labels == labels) & (predictions.confidence > 0.01)
        missed = sorted(set(labels.tolist()) - {*labels[learnt].tolist(), NOT_A_CHARACTER})
        if missed and model.recipe.network and not model.recipe.network.hidden:
            # A linear model has no local minimum to be stuck in.
            log.warning(
                "the model never answers %s: the inputs say too little", listing(missed, 26)
            )
        elif missed:
            log.warning(
                "%s got stuck (stop: %s) and never learnt %s; try another `seed` or more `epochs`",
                name,
                record.stop,
                listing(missed, 26),
            )
