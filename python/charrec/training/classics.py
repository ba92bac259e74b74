"""The published methods, as `--classic` runs them."""

from charrec.data import Dataset
from charrec.data.builtin import LETTER_GRID
from charrec.features import Preparation
from charrec.model import NetworkPlan, Recipe, Stage
from charrec.training.options import SCALINGS


def letters(dataset: Dataset) -> Recipe:
    parameters = {"performance": "sse", "goal": 1e-5, "min_grad": 1e-10, "epochs": 1000}
    stages = (
        Stage("ideal", "trainlm", parameters),
        Stage("noisy", "trainlm", parameters, clean=2, noisy=1, passes=10),
        Stage("ideal again", "trainlm", parameters),
    )
    plan = NetworkPlan(
        (14,), ("tansig", "logsig"), stages, input_range=(0.0, 1.0), output_gain=0.01
    )
    return Recipe(plan, preparation=Preparation(("pixels",), LETTER_GRID), noise=(0.1, 0.2))


def templates(dataset: Dataset) -> Recipe:
    stage = Stage("templates", "trainlm", {"goal": 1e-5}, noisy=1)
    plan = NetworkPlan(
        (14,), ("tansig", "logsig"), (stage,), input_steps=SCALINGS["mapminmax"], output_gain=0.01
    )
    return Recipe(plan, preparation=Preparation(("structural",), smooth="mean", threshold="valley"))


def printed(dataset: Dataset) -> Recipe:
    parameters = {"performance": "sse", "goal": 0.01, "lr": 0.3, "mc": 0.0, "epochs": 5000}
    stage = Stage("train", "sgd", parameters, noisy=1)
    plan = NetworkPlan(
        (24,), ("logsig", "logsig"), (stage,), input_range=(0.0, 1.0), output_gain=0.1, code="8421"
    )
    return Recipe(plan, preparation=Preparation(("pixels",), (8, 16), threshold="otsu"))


def digits(dataset: Dataset) -> Recipe:
    stages = (
        Stage("train", "traingda", {"performance": "sse", "epochs": 100}, noisy=1),
        genetic_stage(),
    )
    plan = NetworkPlan((17,), ("logsig", "logsig"), stages, input_range=(0.0, 1.0), output_gain=0.1)
    return Recipe(
        plan, preparation=Preparation(("pixels",), (8, 10), threshold="otsu"), noise_kind="flip"
    )


def rows(dataset: Dataset) -> Recipe:
    """MATLAB's fitnet or patternnet."""
    scaling = SCALINGS["mapminmax"]
    if dataset.is_regression:
        stage = Stage("train", "trainlm", noisy=1)
        plan = NetworkPlan((10,), ("tansig", "purelin"), (stage,), False, scaling, scaling)
    else:
        stage = Stage("train", "trainscg", {"performance": "crossentropy"}, noisy=1)
        plan = NetworkPlan((10,), ("tansig", "softmax"), (stage,), False, scaling)
    return Recipe(plan, dividerand=True)


def genetic_stage() -> Stage:
    return Stage("genetic search", "genetic", {"epochs": 50, "population": 30})
