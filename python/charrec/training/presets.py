"""The best recipes known for each kind of data. They depend on the data alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from charrec import _core, features
from charrec.data import Dataset
from charrec.data.builtin import LETTER_GRID
from charrec.features import Preparation
from charrec.model import NetworkPlan, Recipe, RidgePlan, Stage
from charrec.network.solvers import Order
from charrec.training.options import SCALINGS

# The mean ink on an image's rim, from 0 to 255, from which its strokes count as touching it.
_INKED_RIM = 12
# A step of Levenberg-Marquardt with this many takes a few hundredths of a second.
_LM_OPERATIONS = 1.5e9
# More rows than this are passed over too few times to be learnt by heart.
_MAX_TUNED_ROWS = 20_000
# With more images, and more of each class, back-propagation is quicker.
_MAX_RIDGE_IMAGES, _MAX_RIDGE_EXAMPLES = 10_000, 30


@dataclass(frozen=True)
class Preset:
    recipe: Recipe
    others: Mapping[Order, Recipe] = field(default_factory=dict)
    """The forms that suit another solver, by its order. Their epochs count steps of `trainlm`."""
    reshaped: Recipe | None = None
    """The form for a network of another shape, if that differs."""
    for_large: Recipe | None = None
    """The form for a shape that is too large for `trainlm` to be quick."""
    ridge: Recipe | None = None
    """Images can be learnt in one step too."""
    prefers_ridge: bool = False
    """Unless an option asks for back-propagation."""


def letters(dataset: Dataset) -> Preset:
    """Weight decay keeps outputs from saturating, and the last stage stops as early as it can.

    Decay on the first layer acts as further noise on the inputs would, so most of it falls there.
    """

    def recipe(loss: dict[str, object], ideal: float, noisy: Stage, gain: float | None) -> Recipe:
        stages = (
            Stage("ideal", "trainlm", loss | {"epochs": 30}, penalty=ideal),
            replace(noisy, parameters=loss | noisy.parameters),
            Stage("ideal again", "trainlm", loss | {"until_right": True}),
        )
        plan = NetworkPlan(
            (14,),
            ("tansig", "logsig"),
            stages,
            input_range=(0.0, 1.0),
            input_gain=gain,
            output_gain=0.01,
        )
        return Recipe(plan, preparation=Preparation(("pixels",), LETTER_GRID), noise=(0.1, 0.2))

    noisy = Stage("noisy", "trainlm", {"epochs": 10}, 2, noisy=20, passes=3, penalty=0.3)
    squared = recipe({"performance": "sse"}, 1e-3, noisy, None)
    noisy = replace(noisy, parameters={"epochs": 25}, noisy=40, passes=2, penalty=1.1)
    best = recipe({"performance": "crossentropy", "min_grad": 1e-9}, 0.001, noisy, 0.12)
    return Preset(best, {"second": squared, "first": squared, "mini-batch": squared})


def templates(dataset: Dataset) -> Preset:
    """Noisy copies teach it that a count may be off by one."""

    def recipe(epochs: int) -> Recipe:
        stage = Stage(
            "templates",
            "trainlm",
            {"performance": "sse", "epochs": epochs},
            4,
            noisy=30,
            penalty=0.1,
        )
        plan = NetworkPlan(
            (14,),
            ("tansig", "softmax"),
            (stage,),
            input_steps=SCALINGS["mapminmax"],
            output_gain=0.01,
        )
        return Recipe(plan, preparation=Preparation(("structural",), smooth="mean"), noise=(0.5,))

    return Preset(recipe(20), {"first": recipe(50), "mini-batch": recipe(50)})


def images(dataset: Dataset) -> Preset:
    """Direction features and distorted copies, as many as make up for too few samples."""
    size = ("size",) if _size_tells_classes_apart(dataset) else ()
    fewest = np.clip(3000 * len(dataset.classes), 15_000, 100_000)
    copies = max(1, round(np.clip(6 * len(dataset), fewest, 360_000) / len(dataset)))
    is_large = len(dataset) > 5000
    parameters = {
        "performance": "crossentropy",
        "epochs": 4 if is_large else 5,
        "batch_size": 256 if is_large else 64,
        "lr": 0.004,
        "weight_decay": 0.05,
        "max_fail": 0,
    }
    stage = Stage(
        "train",
        "adamw",
        parameters,
        clean=max(1, copies // 10),
        distorted=copies,
        noisy=max(1, copies // 5),
        strength=0.5 if is_large else 0.75,
        jitter=0.0 if is_large else 0.2,
    )
    plan = NetworkPlan((768,), ("relu", "softmax"), (stage,), smoothing=0.05)

    def small(hidden: int) -> Recipe:
        """For a solver that takes all the samples in each step."""
        few, own = (
            2000 // len(dataset),
            {"performance": "crossentropy", "epochs": 15, "decay": 1e-6, "min_grad": 1e-9},
        )
        stages = (Stage("train", "trainlm", own, distorted=few, noisy=max(1, few // 5)),)
        plan = NetworkPlan(
            (hidden,), ("tansig", "softmax"), stages, input_range=(-3.0, 3.0), output_gain=0.1
        )
        return Recipe(plan, preparation=Preparation(("direction", *size)))

    best = Recipe(plan, preparation=Preparation(("direction", "wavelet", *size)))
    ridge = Recipe(
        ridge=RidgePlan(
            units=int(np.clip(4 * len(dataset), 200, 1500)),
            distorted=int(np.clip(15_000 // len(dataset), 3, 40)),
        ),
        preparation=Preparation(("learned", "direction", *size)),
    )
    is_few = len(dataset) <= max(_MAX_RIDGE_IMAGES, _MAX_RIDGE_EXAMPLES * len(dataset.classes))
    others: dict[Order, Recipe] = {"second": small(12), "first": small(48)}
    return Preset(best, others, ridge=ridge, prefers_ridge=is_few)


def rows(dataset: Dataset) -> Preset:
    """Standardised data, and the strongest solver that is still quick at this size."""
    samples, is_regression = len(dataset), dataset.is_regression

    def recipe(hidden: tuple[int, ...], transfer: str, stage: Stage, **shape: float) -> Recipe:
        loss = {"normalization": "processed"} if is_regression else {"performance": "crossentropy"}
        plan = NetworkPlan(
            hidden,
            (*[transfer] * len(hidden), "purelin" if is_regression else "softmax"),
            (replace(stage, parameters=stage.parameters | loss, noisy=1),),
            input_steps=SCALINGS["mapstd"],
            output_steps=SCALINGS["mapstd"] if is_regression else (),
            tunes_penalty=samples <= _MAX_TUNED_ROWS,
        )
        return Recipe(replace(plan, **shape))  # type: ignore[arg-type]

    def full_batch(epochs: int, penalty: float) -> Stage:
        parameters = {"min_grad": 1e-7, "epochs": epochs}
        return Stage("train", "trainlm", parameters, penalty=penalty if is_regression else 0.3)

    batches = {
        "epochs": int(np.clip(600_000 // samples, 3, 100)),
        "batch_size": int(np.clip(samples // 50, 16, 256)),
    }
    mini_batch = Stage(
        "train", "adamw", batches | {"lr": 0.005, "weight_decay": 0.05, "max_fail": 0}
    )
    large = recipe((256, 128), "relu", mini_batch)
    # The average of four small networks beats one large one.
    averaged = recipe(
        (10, 6), "tansig", full_batch(25, 0.04), output_gain=0.1, members=4, averaged=True
    )
    one = recipe((16,), "tansig", full_batch(50, 0.07), output_gain=0.1)
    best_of_four = recipe((10, 6), "tansig", full_batch(50, 0.07), output_gain=0.1, members=4)
    others: dict[Order, Recipe] = {"second": one, "first": one, "mini-batch": large}
    if suits_levenberg(dataset, (10, 6)):
        return Preset(averaged, others, best_of_four, large)
    return Preset(large, others, best_of_four, large)


def suits_levenberg(dataset: Dataset, hidden: tuple[int, ...]) -> bool:
    samples, inputs = np.shape(dataset.samples)
    outputs = dataset.targets.shape[1] if dataset.is_regression else len(dataset.classes)
    weights = sum((below + 1) * units for below, units in pairwise([inputs, *hidden, outputs]))
    return bool(weights**2 * (samples + weights) < _LM_OPERATIONS)


def _size_tells_classes_apart(dataset: Dataset) -> bool:
    """Whether some class is so much smaller than the usual one that it must be meant: a dot."""
    some = dataset.at_most(5000)
    sizes = np.log(features.sizes(some.images))
    by_class = [sizes[some.targets == label] for label in some.classes]
    middles = np.array([np.median(group) for group in by_class])
    scatter = np.median(
        np.concatenate([abs(g - m) for g, m in zip(by_class, middles, strict=True)])
    )
    gap = np.quantile(middles, 0.75) - middles.min()
    return bool(gap > max(0.35, 3 * scatter))


def adapted(preparation: Preparation, dataset: Dataset) -> Preparation:
    """Notes the usual size of the characters, and their shade if they are tightly cropped."""
    if not dataset.has_images:
        return preparation
    some = dataset.at_most(500)
    dark = _core.count_dark(some.images) / len(some)
    polarity = "dark" if dark > 0.7 else "light" if dark < 0.3 else None
    inks = _core.transform(some.images, {"name": "ink", "polarity": polarity})
    rims = [np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]).mean() for ink in inks]
    if np.quantile(rims, 0.7) < _INKED_RIM:
        # Samples with a margin needed no hint, and say nothing of tight crops from elsewhere.
        polarity = None
    size = np.quantile(features.sizes(some.images), 0.6)
    return replace(preparation, polarity=polarity, usual_size=round(float(size), 2))
