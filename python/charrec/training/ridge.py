"""Learns from few images in one step, as a radial basis network does (Broomhead and Lowe, 1988).

Each hidden unit has a centre: the mean of a few copies of one class. The output layer is their
ridge regression, whose outputs all stay low for a shape that is near no unit.
"""

from collections.abc import Iterator

import numpy as np

from charrec import _core
from charrec.arrays import Flags, Indices, Rows, Singles
from charrec.model import Model, RidgePlan, Stage
from charrec.model.scoring import positions
from charrec.network import Network
from charrec.training.calibration import CALIBRATION_SAMPLES, Prior, calibrated
from charrec.training.copies import TrainingSet

_FOLDS = 5
# Samples whose features have this cosine are duplicates.
_SAME = 0.99
# Fitted to four scripts: the usual gain of the outputs; more for each nat of the number of classes;
# and the share more with one example of each.
_GAIN, _GAIN_PER_NAT, _ONE_SHOT_GAIN = 10, 2, 0.5
# And the usual output below which a shape is unfamiliar, with many examples and with one.
_LIMIT, _ONE_SHOT_LIMIT = 0.355, 0.13


def train_ridge(model: Model, plan: RidgePlan, training: TrainingSet) -> Model:
    """The model with its network, calibrated on samples that are left out in turn."""
    random = np.random.default_rng(training.recipe.seed)
    stage = Stage(
        "ridge", "", distorted=plan.distorted, noisy=1 + plan.distorted // 5, strength=plan.strength
    )
    classes = positions(training.dataset.labels, training.classes)
    balanced = _balanced(classes)
    rows, sources = training.take(balanced).copies(stage, random)
    sources = balanced[sources]
    order = np.lexsort((sources, classes[sources]))
    rows, sources, count = np.asarray(rows[order], np.float32), sources[order], len(model.labels)
    logits: list[Rows] = [np.zeros((0, count), np.float32)]
    truth = [classes[:0]]
    for is_out in _folds(classes, _originals(training.rows, classes), random):
        kept = ~is_out[sources]
        network = solve(plan, rows[kept], classes[sources[kept]], count)
        logits.append(network.logits(training.rows[is_out], np.float32))
        truth.append(classes[is_out])
    network = solve(plan, rows, classes[sources], count)
    return calibrated(
        model,
        network,
        np.concatenate(logits),
        np.concatenate(truth),
        _prior(classes),
        training.recipe.novelty,
    )


def _balanced(classes: Indices) -> Indices:
    """The samples, with those of a small class repeated, so that large ones do not drown it."""
    counts = np.bincount(classes)
    repeats = np.round(counts.mean() / counts[classes]).clip(1).astype(int)
    return np.arange(len(classes)).repeat(repeats)


def _prior(classes: Indices) -> Prior:
    """An output is near 1 for a sample that was learnt. For a new one it is lower, the more so the
    more classes and the fewer examples there are."""
    counts = np.bincount(classes)
    gain = (_GAIN + _GAIN_PER_NAT * np.log(len(counts))) * (1 + _ONE_SHOT_GAIN / counts.mean())
    return Prior(float(gain), float(_LIMIT + (_ONE_SHOT_LIMIT - _LIMIT) / counts.mean()))


def solve(plan: RidgePlan, rows: Singles, classes: Indices, count: int) -> Network:
    """`rows` are sorted by class, with the copies of each sample together."""
    centres = _centres(rows, classes, plan.units)
    length = np.sqrt(np.einsum("ij,ij->i", rows, rows).mean())
    hidden = np.column_stack([np.full(len(centres), -1), centres / length]) * plan.sharpness
    weights = hidden.astype(np.float16).astype(np.float32).ravel("F")
    sizes = [rows.shape[1], len(centres), count]
    shape = {"sizes": sizes[:2], "transfers": ["logsig"], "cascade": False}
    solved = _core.ridge(shape, weights, rows, classes.astype(np.uint32), plan.penalty)
    outputs = np.zeros((1 + len(centres), count), np.float32)
    outputs[1:, : classes[-1] + 1] = solved.reshape(-1, len(centres)).T
    return Network(sizes, ["logsig", "softmax"], weights=np.append(weights, outputs))


def _centres(rows: Singles, classes: Indices, units: int) -> Singles:
    """The mean directions of runs of rows. Each class has runs in proportion to its rows."""
    _, starts, counts = np.unique(classes, return_index=True, return_counts=True)
    runs = np.clip(np.round(counts * units / len(rows)), 1, counts).astype(int)
    firsts = [
        start + np.arange(n) * count // n
        for start, count, n in zip(starts, counts, runs, strict=True)
    ]
    sums = np.add.reduceat(rows, np.concatenate(firsts))
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def _originals(rows: Rows, classes: Indices) -> Indices:
    """For each sample, the first of its class that is all but the same: mostly itself."""
    units, firsts = rows / np.linalg.norm(rows, axis=1, keepdims=True), np.arange(len(rows))
    for own in (np.flatnonzero(classes == one) for one in np.unique(classes)):
        firsts[own] = own[(units[own] @ units[own].T > _SAME).argmax(axis=1)]
    return firsts


def _folds(classes: Indices, originals: Indices, random: "np.random.Generator") -> Iterator[Flags]:
    """Each leaves out every fifth sample of the classes that have several, with its duplicates.
    They stop once enough samples to calibrate by have been left out."""
    distinct, of_sample = np.unique(originals, return_inverse=True)
    classes = classes[distinct]
    order = np.lexsort((random.random(len(classes)), classes))
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    has_others = np.bincount(classes)[classes] > 1
    answers = 0
    for fold in range(_FOLDS):
        is_out = has_others & (places % _FOLDS == fold)
        if is_out.any() and answers < CALIBRATION_SAMPLES:
            answers += int(is_out.sum())
            yield is_out[of_sample]
