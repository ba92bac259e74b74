"""Support vector machines, trained by scikit-learn's LIBSVM and kept as plain arrays."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
from sklearn import svm as libsvm
from sklearn.model_selection import KFold, StratifiedKFold

from charrec import _core
from charrec.arrays import Indices, Rows
from charrec.errors import CharrecError, DataError
from charrec.model import Stage, SvmPlan
from charrec.model.scoring import positions
from charrec.model.svm import Svm
from charrec.network.processing import apply_steps, fit_steps
from charrec.training.copies import TrainingSet

log = logging.getLogger("charrec")
# The likeliest values come first, because the first wins a tie. Gamma is in units of 1 / variance.
_COSTS, _GAMMAS = (10.0, 1.0, 100.0), (0.5, 0.125, 2.0)
_MAX_SEARCH_SAMPLES, _MAX_NOVELTY_SAMPLES = 2000, 5000
_CACHE_MEGABYTES = 500
# On some kernels LIBSVM never converges.
_MAX_ITERATIONS = 10_000_000


def train_svm(plan: SvmPlan, training: TrainingSet) -> tuple[Svm, SvmPlan]:
    """The machine, and its plan with the C and gamma that were used."""
    dataset, random = training.dataset, np.random.default_rng(training.recipe.seed)
    input_steps = fit_steps(plan.input_steps, training.rows)
    targets: Any = dataset.targets
    output_steps = fit_steps("mapstd" if dataset.is_regression else (), targets)
    if dataset.is_regression:
        targets = apply_steps(output_steps, targets)
    else:
        targets = positions(dataset.labels, dataset.classes)[:, None]
    plan = _cross_validated(plan, apply_steps(input_steps, training.rows), targets, random)
    rows, sources = training.copies(
        Stage("train", "svm", distorted=plan.distorted, noisy=1), random
    )
    rows = apply_steps(input_steps, rows.astype(np.float64))
    fitted = _on_threads(lambda column: _fitted(plan, rows, column), targets[sources].T)
    return replace(
        as_arrays(fitted, rows), input_steps=input_steps, output_steps=output_steps
    ), plan


def train_novelty(share: float, training: TrainingSet) -> Svm:
    """A one-class SVM around the samples. Distorted copies widen it to other hands."""
    random = np.random.default_rng(training.recipe.seed)
    has_images, count = training.dataset.has_images, len(training.dataset)
    rows = training.copies(
        Stage("novelty", "svm", distorted=_MAX_NOVELTY_SAMPLES // count * has_images), random
    )[0]
    rows = rows[np.sort(random.permutation(len(rows))[:_MAX_NOVELTY_SAMPLES])].astype(np.float64)
    steps = fit_steps(() if has_images else "mapstd", rows)
    rows = apply_steps(steps, rows)
    fitted = libsvm.OneClassSVM(nu=share, gamma=_unit_gamma(rows)).fit(rows)
    return replace(as_arrays([fitted], rows), input_steps=steps)


def as_arrays(fitted: list[Any], rows: Rows) -> Svm:
    """From one scikit-learn classifier, or from a machine for each output."""
    first = fitted[0]
    counts = tuple(first.n_support_.tolist()) if hasattr(first, "classes_") else ()
    intercepts = np.concatenate([one.intercept_ for one in fitted])
    if counts:
        # For two classes, scikit-learn turns LIBSVM's signs round.
        sign = -1 if len(counts) == 2 else 1
        support, coefficients, intercepts = (
            first.support_,
            sign * first.dual_coef_,
            sign * intercepts,
        )
    else:
        support = np.unique(np.concatenate([one.support_ for one in fitted]))
        coefficients = np.zeros((len(fitted), len(support)))
        for row, one in zip(coefficients, fitted, strict=True):
            row[np.searchsorted(support, one.support_)] = one.dual_coef_[0]
    vectors = rows[support].astype(np.float64)
    return Svm(
        first.kernel, float(first.gamma), first.degree, vectors, coefficients, intercepts, counts
    )


def _fitted(plan: SvmPlan, rows: Rows, targets: Any) -> Any:
    shared = {"kernel": plan.kernel, "gamma": plan.gamma, "degree": plan.degree}
    shared |= {"cache_size": _CACHE_MEGABYTES, "max_iter": _MAX_ITERATIONS}
    if targets.dtype.kind == "f":
        machine = libsvm.NuSVR(C=plan.C, nu=plan.nu or 0.5, **shared)
    else:
        machine = libsvm.NuSVC(nu=plan.nu, **shared) if plan.nu else libsvm.SVC(C=plan.C, **shared)
    try:
        return machine.fit(rows, targets)
    except ValueError as error:
        raise DataError(f"LIBSVM: {error}") from None


def _on_threads(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """LIBSVM is deaf to Ctrl-C, so it runs on threads that nothing waits for after one."""
    with ThreadPool(_core.threads()) as pool:
        return pool.map(work, items, chunksize=1)


def _unit_gamma(rows: Rows) -> float:
    return 1 / (float(rows.var(axis=0).sum()) or 1.0)


def _cross_validated(
    plan: SvmPlan, rows: Rows, targets: Any, random: "np.random.Generator"
) -> SvmPlan:
    """Among samples as they are: a copy in another fold than its original would flatter."""
    has_cost = plan.nu is None or targets.dtype.kind == "f"
    unit = (
        1 / float((rows**2).sum(axis=1).mean() or 1) if plan.kernel != "rbf" else _unit_gamma(rows)
    )
    costs = _COSTS if plan.C is None and has_cost else [plan.C]
    gammas = [plan.gamma] if plan.gamma else [unit * gamma for gamma in _GAMMAS]
    if plan.kernel == "linear":
        costs, gammas = [cost * unit for cost in _COSTS] if len(costs) > 1 else costs, gammas[:1]
    plans = [replace(plan, C=cost, gamma=gamma) for gamma, cost in product(gammas, costs)]
    some = random.permutation(len(rows))[:_MAX_SEARCH_SAMPLES]
    rows, targets = rows[some], targets[some]
    folds = _folds(rows, targets)
    if len(plans) == 1 or not folds:
        return plans[0]

    def error(candidate: SvmPlan) -> float:
        total = 0.0
        for (inside, outside), column in product(folds, targets.T):
            try:
                answers = _fitted(candidate, rows[inside], column[inside]).predict(rows[outside])
            except CharrecError:
                return np.inf
            misses = answers - column[outside]
            total += (misses**2).sum() if column.dtype.kind == "f" else np.count_nonzero(misses)
        return total

    best = plans[np.argmin(_on_threads(error, plans))]
    cost = f"C {best.C:.3g} and " if best.C else ""
    log.info("Chose %sgamma %.3g by %d-fold cross-validation.", cost, best.gamma, len(folds))
    return best


def _folds(rows: Rows, targets: Any) -> list[tuple[Indices, Indices]]:
    if targets.dtype.kind == "f":
        return list(KFold(3).split(rows)) if len(rows) >= 6 else []
    count = min(3, np.unique(targets, return_counts=True)[1].min())
    if count < 2:
        return list(KFold(3).split(rows)) if len(rows) > 3 * len(np.unique(targets)) else []
    return list(StratifiedKFold(count).split(rows, targets[:, 0]))
