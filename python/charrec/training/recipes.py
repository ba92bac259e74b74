"""Lays the user's options over a preset, and refuses those that do not fit together."""

import logging
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from charrec.data import Dataset
from charrec.data.images.folders import LAYOUTS
from charrec.data.noise import Noise
from charrec.errors import LimitError, OptionError, listing, quoted
from charrec.features import Preparation
from charrec.model import (
    Model,
    NetworkPlan,
    Recipe,
    RidgePlan,
    Stage,
    SvmPlan,
    codes,
    load_predictor,
)
from charrec.model.scoring import require_known_labels
from charrec.network import Network, solvers
from charrec.training.classics import genetic_stage
from charrec.training.options import SCALINGS, Options, misfit
from charrec.training.presets import Preset, adapted, suits_levenberg
from charrec.training.tasks import preset_for

log = logging.getLogger("charrec")
T = TypeVar("T", Recipe, Preparation, NetworkPlan, RidgePlan, SvmPlan, Stage)
MAX_CLASSES = 5000
_SHAPE = ("hidden", "transfers", "cascade", "code", "scale")
_SHAPE_FIELDS = ("hidden", "transfers", "cascade", "code")
# What holds for a ridge network too, so naming it does not ask for back-propagation.
_PLAIN = (("scale", "none"), ("code", "one-hot"), ("genetic", "none"))
_SEARCH_PARAMETERS = ("population", "crossover", "mutation", "spread")


def build_recipe(options: Options, dataset: Dataset) -> Recipe:
    _check_data(options, dataset)
    start = starting_model(options, dataset)
    forms = preset_for(options, dataset)
    unsaid: dict[str, Any] = {name: None for name, usual in _PLAIN if vars(options)[name] == usual}
    plain = replace(options, **unsaid)
    if preset := _ridge_form(forms, plain):
        options = plain
    else:
        preset = _chosen_form(forms, options, dataset, start)
    is_divided = preset.dividerand and options.validation is None and options.classifier != "svm"
    recipe = _with(
        preset,
        task=options.task,
        seed=options.seed,
        preparation=start.preparation
        if start
        else _preparation(preset.preparation, options, dataset),
        noise=options.noise and tuple(filter(None, options.noise)),
        noise_kind=options.noise_kind,
        validation=options.validation,
        dividerand=is_divided or options.division is not None,
        novelty=options.novelty,
    )
    _check_options(options, recipe)
    if recipe.ridge:
        return replace(recipe, ridge=_with(recipe.ridge, distorted=options.distorted))
    assert preset.network is not None
    if options.classifier == "svm":
        return replace(recipe, network=None, svm=_svm(options, dataset))
    plan = _continued(preset.network, start) if start else _reshaped(preset.network, options)
    keeps_features = (
        recipe.preparation
        and preset.preparation
        and recipe.preparation.features == preset.preparation.features
    )
    if not keeps_features:
        # The noise on the features is in the units of the preset's own.
        plan = replace(plan, stages=tuple(replace(stage, jitter=0.0) for stage in plan.stages))
    return replace(recipe, network=_network(plan, options, dataset, bool(recipe.noise)))


def starting_model(options: Options, dataset: Dataset) -> Model | None:
    """The model that training goes on from, once it is known to fit the data and the options."""
    if options.start is None:
        return None
    start = load_predictor() if isinstance(options.start, str) else options.start
    if not isinstance(start, Model) or start.network is None:
        raise OptionError("`start` needs a network or a reader, not an SVM")
    fixed = (*_SHAPE, "features", "grid", "smooth", "threshold", "output_gain")
    _refuse(
        [name for name in fixed if vars(options)[name]],
        "cannot change the model that `start` names",
    )
    _refuse(["start"] * (options.classifier == "svm"), "does not apply to `classifier='svm'`")
    if dataset.is_regression == bool(start.labels) or (
        dataset.has_images and not start.preparation
    ):
        raise OptionError("`start` names a model of another kind than this data needs")
    if start.labels:
        require_known_labels(start, dataset)
    lacks_some = dataset.has_images and len(dataset.classes) < len(start.labels)
    return _narrowed(start, dataset.classes) if lacks_some else start


def _narrowed(start: Model, classes: tuple[str, ...]) -> Model:
    """With only these classes. It would forget the others, and still seem sure of its answers."""
    old, kept = start.network, [n for n, label in enumerate(start.labels) if label in classes]
    assert old is not None
    labels = tuple(start.labels[n] for n in kept)
    if start.code != "one-hot":
        return replace(start, labels=labels)
    if old.output_steps:
        lacking = listing(label for label in start.labels if label not in classes)
        raise OptionError(f"the data needs samples of {lacking} too, or `start` would forget them")
    *hidden, last = old.layers()
    weights = np.concatenate([layer.ravel("F") for layer in (*hidden, last[kept])])
    network = Network(
        [*old.sizes[:-1], len(kept)], old.transfers, cascade=old.cascade, weights=weights
    )
    network.input_steps = old.input_steps
    return replace(start, labels=labels, network=network)


def _ridge_form(preset: Preset, options: Options) -> Recipe | None:
    """If it is asked for; or if it suits the data, and no option needs another classifier."""
    obstacles = [quoted(name) for name in ("start", "scale", "classic") if vars(options)[name]]
    if "learned" not in (options.features or ["learned"]):
        obstacles.append("`features` without learned")
    if options.classifier == "ridge":
        if obstacles or not preset.ridge:
            reason = obstacles[0] if obstacles else "this data; it learns from images"
            raise OptionError(f"`classifier='ridge'` does not go with {reason}")
        return preset.ridge
    asks_for_other = options.classifier or obstacles or options.given("Network", "Solver")
    return preset.ridge if preset.prefers_ridge and not asks_for_other else None


def _chosen_form(preset: Preset, options: Options, dataset: Dataset, start: Model | None) -> Recipe:
    """The preset's own form, unless the options really change its solver or its shape."""
    own = preset.recipe.network
    assert own is not None
    plan = _continued(own, start) if start else _reshaped(own, options)
    is_reshaped = start is not None or any(
        getattr(plan, name) != getattr(own, name) for name in _SHAPE_FIELDS
    )
    solver = options.solver or own.stages[0].solver
    if solver != own.stages[0].solver:
        return _for_solver(preset, solver)
    if not (is_reshaped and preset.reshaped and preset.for_large):
        return preset.recipe
    forms = [preset.reshaped if suits_levenberg(dataset, plan.hidden) else preset.for_large]
    # A solver that is named stays, whatever the size.
    forms += [preset.reshaped, preset.for_large]
    return next(
        form
        for form in forms
        if options.solver is None or (form.network and form.network.stages[0].solver == solver)
    )


def _for_solver(preset: Preset, name: str) -> Recipe:
    solver = solvers.SOLVERS[name]
    form = preset.others.get(solver.order)
    if form is None or form.network is None:
        return preset.recipe

    def converted(stage: Stage) -> Stage:
        parameters = dict(stage.parameters)
        if "epochs" in parameters and stage.solver != name:
            parameters["epochs"] *= solver.effort
        if solver.entropy_rate and stage.performance == "crossentropy":
            parameters["lr"] = solver.entropy_rate
        return replace(stage, parameters=parameters)

    return replace(
        form, network=replace(form.network, stages=tuple(map(converted, form.network.stages)))
    )


def _check_options(options: Options, recipe: Recipe) -> None:
    chosen = vars(options) | {"features": recipe.preparation and recipe.preparation.features}
    for name in options.given("Images", "Network", "Solver", "SVM"):
        reason = misfit(name, chosen)
        if reason and name in ("gamma", "degree") and options.classifier == "svm":
            # LIBSVM's users give these whatever the kernel.
            log.warning("%s %s, and has no effect", quoted(name), reason)
        elif reason:
            _refuse([name], reason)
    _refuse(
        ["division"] * bool(options.division is not None and options.validation),
        "takes the place of `validation`",
    )
    for level in recipe.noise:
        Noise(recipe.noise_kind, level)


def _with(value: T, **changes: Any) -> T:
    return replace(value, **{name: new for name, new in changes.items() if new is not None})


def _refuse(names: list[str], reason: str) -> None:
    if names:
        raise OptionError(f"{quoted(names[0])} {reason}")


def _check_data(options: Options, dataset: Dataset) -> None:
    if options.task and not (dataset.has_images or dataset.is_built_in):
        raise OptionError(f"`task` {options.task} learns from images; for rows, leave it out")
    if not dataset.has_images:
        _refuse(options.given("Images"), "applies only when training on images")
    if dataset.is_regression:
        if dataset.has_images:
            raise OptionError("images are classified; `problem='regression'` is for rows")
        _refuse([name for name in ("code", "novelty") if vars(options)[name]], "needs classes")
        return
    classes = dataset.classes
    if len(classes) < 2:
        layouts = f" {LAYOUTS}" if dataset.names and dataset.has_images else ""
        raise OptionError(
            f"the data has only one class, {classes[0]!r}, and needs two or more.{layouts}"
        )
    if len(classes) > MAX_CLASSES:
        raise LimitError(f"{len(classes):,} classes are over the limit of {MAX_CLASSES:,}")


def _preparation(
    preset: Preparation | None, options: Options, dataset: Dataset
) -> Preparation | None:
    if preset is None:
        return None
    preparation = _with(preset, features=options.features, grid=options.grid)
    if not preparation.features:
        raise OptionError("`features` needs at least one name")
    for name in ("smooth", "threshold"):
        if choice := vars(options)[name]:
            changes: dict[str, Any] = {name: None if choice == "none" else choice}
            preparation = replace(preparation, **changes)
    return adapted(preparation, dataset)


def _svm(options: Options, dataset: Dataset) -> SvmPlan:
    plan = _with(
        SvmPlan(
            input_steps=SCALINGS[options.scale or ("none" if dataset.has_images else "mapstd")]
        ),
        **{name: vars(options)[name] for name in options.given("SVM")},
        distorted=min(20, 1000 // len(dataset))
        if dataset.has_images and not options.classic
        else 0,
    )
    if dataset.is_regression:
        return plan
    if plan.nu is not None:
        _refuse(["C"] if plan.C else [], "does not apply to a nu-SVC; give `C` or `nu`")
        counts = np.unique(dataset.targets, return_counts=True)[1]
        limit = 2 * counts.min() / (counts.min() + counts.max())
        if plan.nu >= limit:
            raise LimitError(
                f"`nu` {plan.nu:g} is infeasible for classes of {counts.min():,} and "
                f"{counts.max():,} samples; it must be below {limit:.3g}"
            )
    return _with(plan, distorted=options.distorted)


def _reshaped(preset: NetworkPlan, options: Options) -> NetworkPlan:
    plan = _with(
        preset,
        hidden=options.hidden,
        cascade=options.cascade,
        code=options.code,
        output_gain=options.output_gain,
        input_steps=options.scale and SCALINGS[options.scale],
    )
    return replace(plan, transfers=_transfers(plan, options))


def _continued(preset: NetworkPlan, start: Model) -> NetworkPlan:
    network = start.network
    assert network is not None
    return replace(
        preset,
        hidden=network.sizes[1:-1],
        transfers=network.transfers,
        cascade=network.cascade,
        code=start.code,
        output_steps=("as started",) * bool(network.output_steps),
        members=1,
        averaged=False,
        tunes_penalty=False,
    )


def _network(plan: NetworkPlan, options: Options, dataset: Dataset, noisy: bool) -> NetworkPlan:
    finds_decay = solvers.SOLVERS[options.solver or plan.stages[0].solver].finds_decay
    if finds_decay and options.output_gain is None:
        # From small weights it infers a large decay, which keeps them small.
        plan = replace(plan, output_gain=1.0)
    if (
        finds_decay
        or options.solver == "genetic"
        or "decay" in options.parameters
        or options.parameters.get("regularization")
    ):
        plan = replace(plan, tunes_penalty=False)
    if plan.code != "one-hot":
        codes.words(plan.code, dataset.classes)
    if plan.input_steps:
        plan = replace(plan, input_range=None, input_gain=None)
    last = plan.transfers[-1]
    if last in ("tansig", "hardlims") and options.start is None:
        plan = replace(plan, output_steps=SCALINGS["mapminmax"])
    if dataset.is_regression and last in ("logsig", "softmax"):
        raise OptionError(f"`transfers`: a {last} output cannot reach every target; use purelin")
    if last != "softmax":
        plan = replace(plan, smoothing=0.0)
    return replace(plan, stages=_stages(plan, options, noisy))


def _transfers(plan: NetworkPlan, options: Options) -> tuple[str, ...]:
    """One name stands for the hidden layers; a second, for the output layer."""
    last = plan.transfers[-1]
    if last == "softmax" and plan.code != "one-hot":
        last = "logsig"
    names = options.transfers or plan.transfers[:1]
    names = tuple("relu" if name == "poslin" else name for name in names)
    if len(names) <= 2:
        return (*names[:1] * len(plan.hidden), names[1] if len(names) == 2 else last)
    if len(names) != len(plan.hidden) + 1:
        raise OptionError(f"`transfers` needs one name, two, or all {len(plan.hidden) + 1}")
    return names


def _stages(plan: NetworkPlan, options: Options, noisy: bool) -> tuple[Stage, ...]:
    searches = [stage for stage in plan.stages if stage.name == genetic_stage().name]
    # Without noise, the stages that repeat on noisy copies, and what mends their harm, fall away.
    main = [stage for stage in plan.stages if stage not in searches][: None if noisy else 1]
    stages = [_stage(stage, plan, options) for stage in main]

    place = options.genetic or ("after" if searches else "none")
    given = {
        name: value for name, value in options.parameters.items() if name in _SEARCH_PARAMETERS
    }
    known = {*solvers.SOLVERS[stages[0].solver].defaults, *(given if place != "none" else ())}
    for name in options.parameters.keys() - known:
        _refuse(
            [name],
            f"does not apply to {stages[0].solver}; it belongs to {listing(solvers.owners(name))}",
        )
    if place == "none":
        _refuse(["generations"] if options.generations else [], "needs `genetic` before or after")
        return tuple(stages)
    search = genetic_stage()
    given |= {"epochs": options.generations} if options.generations else {}
    search = replace(search, parameters=search.parameters | given)
    return (search, *stages) if place == "before" else (*stages, search)


def _stage(stage: Stage, plan: NetworkPlan, options: Options) -> Stage:
    """The preset's parameters stay where they still make sense."""
    name = options.solver or stage.solver
    solver, parameters = solvers.SOLVERS[name], solvers.accepted_by(name, stage.parameters)
    gives_shares = plan.transfers[-1] in ("softmax", "logsig") and not plan.output_steps
    if parameters.get("performance") == "crossentropy" and (solver.finds_decay or not gives_shares):
        parameters["performance"] = "mse"
    if solver.finds_decay:
        parameters.pop("decay", None)
    if solver.precision is not np.float64 or plan.code != "one-hot":
        parameters.pop("until_right", None)
    parameters |= solvers.accepted_by(name, options.parameters)
    if solver.finds_decay or parameters.get("regularization") or "decay" in parameters:
        stage = replace(stage, penalty=0.0)
    return _with(stage, solver=name, parameters=parameters, distorted=options.distorted)
