"""The keywords of `charrec.train`, for editors and type checkers. `options` checks their values."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from charrec.files import PathLike

_Names = str | Sequence[str] | None
_Count = int | None
_Number = float | None
_Word = str | None


class Keywords(TypedDict, total=False):
    data: Any
    task: Literal["letters", "templates", "digits", "printed"] | None
    text: _Word
    font: PathLike | None
    per_class: _Count

    target: _Names
    inputs: _Names
    ignore: _Names
    categorical: _Names
    sheet: str | int | None
    header: bool | None
    problem: Literal["classification", "regression"] | None

    classic: bool | None
    seed: _Count
    classifier: Literal["bp", "svm", "ridge"] | None
    noise: float | str | Sequence[float] | None
    noise_kind: Literal["gaussian", "flip"] | None
    validation: _Number
    division: PathLike | Sequence[float] | Sequence[Sequence[int]] | None
    start: Any
    scale: Literal["none", "mapminmax", "mapstd", "pca"] | None
    novelty: _Number

    features: _Names
    grid: str | tuple[int, int] | None
    smooth: Literal["none", "mean", "median"] | None
    threshold: Literal["none", "otsu", "valley", "sauvola"] | None
    distorted: _Count

    hidden: int | str | Sequence[int] | None
    solver: _Word
    transfers: _Names
    cascade: bool | None
    code: str | int | None
    output_gain: _Number
    genetic: Literal["none", "before", "after"] | None
    generations: _Count

    kernel: Literal["linear", "poly", "rbf", "sigmoid"] | None
    C: _Number
    gamma: _Number
    nu: _Number
    degree: _Count

    epochs: _Count
    goal: _Number
    time: _Number
    min_grad: _Number
    max_fail: _Count
    until_right: bool | None
    performance: Literal["mse", "sse", "sae", "crossentropy"] | None
    decay: _Number
    regularization: _Number
    normalization: Literal["none", "standard", "percent", "processed"] | None
    mu: _Number
    mu_dec: _Number
    mu_inc: _Number
    mu_max: _Number
    sigma: _Number
    lambda_: _Number
    delta0: _Number
    delt_inc: _Number
    delt_dec: _Number
    deltamax: _Number
    lr: _Number
    lr_final: _Number
    lr_inc: _Number
    lr_dec: _Number
    max_perf_inc: _Number
    mc: _Number
    weight_decay: _Number
    batch_size: _Count
    population: _Count
    crossover: _Number
    mutation: _Number
    spread: _Number
