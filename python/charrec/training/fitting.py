"""Follows a recipe from a data set to a model."""

import logging
from dataclasses import replace

import numpy as np

from charrec.data import Dataset
from charrec.errors import CharrecError, counted, listing
from charrec.model import NOT_A_CHARACTER, History, Model, NetworkPlan, Recipe, evaluate
from charrec.model.prototypes import Prototypes
from charrec.model.scoring import positions
from charrec.network import Network
from charrec.network.committee import average
from charrec.network.initial import dividerand, matlab_stream
from charrec.training.copies import TrainingSet
from charrec.training.schedule import Progress, Watcher, initial_network, run_stages

log = logging.getLogger("charrec")
_PROTOTYPE_ROWS = 5000


def fit(recipe: Recipe, dataset: Dataset, watch: Watcher = lambda _: None) -> Model:
    samples = _training_set(recipe, dataset)
    model, training, unseen = _fit_learner(samples, watch)
    if recipe.novelty:
        from charrec.training.svm import train_novelty

        model = replace(model, novelty=train_novelty(recipe.novelty, training))
    if model.takes_images:
        model = replace(model, prototypes=_prototypes(training))
    history = replace(
        model.history,
        samples=len(training.dataset),
        fingerprints=tuple(filter(None, (dataset.fingerprint(), dataset.drawn_from))),
        on_own_data=dataset.is_built_in,
        held_back_score=repr(evaluate(model, unseen.dataset)) if unseen else "",
    )
    return replace(model, history=history)


def _fit_learner(
    samples: TrainingSet, watch: Watcher
) -> tuple[Model, TrainingSet, TrainingSet | None]:
    """The model, what it was trained on, and what it may be scored on."""
    recipe = samples.recipe
    model = Model(
        samples.classes,
        code=recipe.network.code if recipe.network else "one-hot",
        preparation=recipe.preparation,
        takes_images=samples.dataset.has_images,
        schema=samples.dataset.schema,
        recipe=recipe,
    )
    training, validation = _hold_back(samples)
    if recipe.svm:
        from charrec.training.svm import train_svm

        watch(Progress("support vector machine"))
        svm, chosen = train_svm(recipe.svm, training)
        return replace(model, svm=svm, recipe=replace(recipe, svm=chosen)), training, validation

    plan, stream, unseen = recipe.network, matlab_stream(recipe.seed), validation
    assert plan is not None
    networks = [initial_network(plan, training, stream) for _ in range(plan.members)]
    if recipe.dividerand and len(samples.rows) > 3:
        # As in MATLAB, the division comes after the scaling and the weights, from the same stream.
        training, validation, unseen = map(samples.take, dividerand(len(samples.rows), stream))
    histories = [run_stages(network, plan, training, validation, watch) for network in networks]
    network, history = _joined(plan, networks, histories)
    model = replace(model, network=network, history=history)
    _report_stuck_stages(model, training)
    return model, training, unseen


def _prototypes(training: TrainingSet) -> Prototypes:
    """Distorted copies stand in for the variety that a few samples lack."""
    dataset, preparation = training.dataset, training.recipe.preparation
    assert preparation is not None
    classes = positions(dataset.labels, training.classes)
    copies = min(20, _PROTOTYPE_ROWS // len(dataset))
    if not copies:
        return Prototypes.fit(training.rows, classes)
    return Prototypes.fit(
        preparation.measure(dataset.images, 1, copies)[0], classes.repeat(1 + copies)
    )


def _joined(
    plan: NetworkPlan, networks: list[Network], histories: list[History]
) -> tuple[Network, History]:
    if plan.averaged:
        return average(networks), History(passes=sum((one.passes for one in histories), ()))

    def objective(member: tuple[Network, History]) -> float:
        weights, record = member[0].weights, member[1].passes[-1].record
        decay = plan.stages[-1].parameters.get("decay", 0)
        return float(record.performance[record.best_epoch] + decay * (weights**2).sum())

    return min(zip(networks, histories, strict=True), key=objective)


def _hold_back(samples: TrainingSet) -> tuple[TrainingSet, TrainingSet | None]:
    recipe = samples.recipe
    if not recipe.validation:
        return samples, None
    rest, held = samples.dataset.split(recipe.validation, np.random.default_rng(recipe.seed))
    if not len(held):
        raise CharrecError("there are too few samples to hold any back; leave out --validation")
    return samples.take(rest), samples.take(held)


def _training_set(recipe: Recipe, dataset: Dataset) -> TrainingSet:
    classes = () if dataset.is_regression else dataset.classes
    if recipe.preparation is None or not dataset.has_images:
        return TrainingSet(recipe, dataset, np.asarray(dataset.samples), classes)
    rows, blank = recipe.preparation.measure(dataset.images)
    samples = TrainingSet(recipe, dataset, rows, classes)
    if not blank.any():
        return samples
    if lost := sorted(set(classes) - set(dataset.labels[~blank].tolist())):
        raise CharrecError(f"every image of {listing(lost)} is blank")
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
        if missed := sorted(set(labels.tolist()) - {*labels[learnt].tolist(), NOT_A_CHARACTER}):
            log.warning(
                "%s got stuck (stop: %s) and never learnt %s; try another --seed or more --epochs",
                name,
                record.stop,
                listing(missed, 26),
            )
