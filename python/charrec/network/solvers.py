"""The solvers, with MATLAB's parameter names and defaults."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from charrec.checks import Check, checked, flag, number, one_of, whole
from charrec.errors import OptionError, listing, suggestion

Parameters = Mapping[str, Any]

STOPPING: Parameters = {
    "epochs": 1000,
    "goal": 0.0,
    "time": math.inf,
    "min_grad": 1e-5,
    "max_fail": 6,
    "until_right": False,
}
LOSS: Parameters = {
    "performance": "mse",
    "decay": 0.0,
    "regularization": 0.0,
    "normalization": "none",
}

Order = Literal["second", "first", "mini-batch"]


class Solver(NamedTuple):
    """All that is known about a solver outside the core."""

    own: Parameters
    """Its parameters with their defaults, beside those of stopping and of the loss."""
    order: Order = "first"
    """Chooses the form of a preset: how large a network the solver can train."""
    effort: int = 20
    """The epochs in which it gets about as far as one step of `trainlm`."""
    entropy_rate: float | None = None
    """Its rate under crossentropy, whose mean over samples and classes has a small gradient."""
    finds_decay: bool = False
    """It sets its own weight decay, and needs a squared error for that."""
    precision: type[np.floating] = np.float64

    @property
    def defaults(self) -> Parameters:
        return {**STOPPING, **LOSS, **self.own}


_RATE = {"lr": 0.01, "lr_final": None}
_ADAPTIVE = {"lr": 0.01, "lr_inc": 1.05, "lr_dec": 0.7, "max_perf_inc": 1.04}
_DAMPING = {"mu": 0.001, "mu_dec": 0.1, "mu_inc": 10.0, "mu_max": 1e10, "min_grad": 1e-7}
_BREEDING = {"population": 50, "crossover": 0.7, "mutation": 0.01, "spread": 0.1}
SOLVERS: Mapping[str, Solver] = {
    "trainlm": Solver(_DAMPING, "second", 1),
    "trainbr": Solver(_DAMPING | {"mu": 0.005, "max_fail": 0}, "second", 1, finds_decay=True),
    "trainscg": Solver({"sigma": 5e-5, "lambda_": 5e-7, "min_grad": 1e-6}),
    "trainrp": Solver({"delta0": 0.07, "delt_inc": 1.2, "delt_dec": 0.5, "deltamax": 50.0}),
    "traingd": Solver(_RATE, entropy_rate=2.0),
    "traingdm": Solver(_RATE | {"mc": 0.9}, entropy_rate=2.0),
    "traingda": Solver(_ADAPTIVE),
    "traingdx": Solver(_ADAPTIVE | {"mc": 0.9}),
    "sgd": Solver(_RATE | {"mc": 0.9, "seed": 0}, effort=4, entropy_rate=0.02),
    "adamw": Solver(
        {"lr": 0.01, "weight_decay": 0.01, "batch_size": 128, "seed": 0, "epochs": 20},
        "mini-batch",
        precision=np.float32,
    ),
    "genetic": Solver(_BREEDING | {"seed": 0, "epochs": 100, "performance": "sae"}),
}


class Parameter(NamedTuple):
    check: Check[Any]
    meaning: str


_POSITIVE, _SHARE = number(exclusive=True), number(0, 1)
_SHRINKING, _GROWING = number(0, 1, exclusive=True), number(1, exclusive=True)
PARAMETERS = {
    "epochs": Parameter(whole(), "the most epochs"),
    "goal": Parameter(number(), "stop at this error"),
    "time": Parameter(number(0, math.inf), "the most seconds"),
    "min_grad": Parameter(number(), "stop at this length of the gradient"),
    "max_fail": Parameter(whole(), "stop after so many worse validation errors; 0 never does"),
    "until_right": Parameter(flag, "stop once every training sample is classed right"),
    "performance": Parameter(
        one_of(["mse", "sse", "sae", "crossentropy"]), "mse, sse, sae or crossentropy"
    ),
    "decay": Parameter(number(), "adds this times the squared weights to the error"),
    "regularization": Parameter(
        number(0, 0.999999), "the share of the mean squared weight in the error"
    ),
    "normalization": Parameter(
        one_of(["none", "standard", "percent", "processed"]),
        "errors in the targets' units (none), over their range (standard, percent), or processed",
    ),
    "mu": Parameter(_POSITIVE, "the first damping"),
    "mu_dec": Parameter(_SHRINKING, "multiplies mu after a good step"),
    "mu_inc": Parameter(_GROWING, "multiplies mu after a bad step"),
    "mu_max": Parameter(number(0, math.inf, exclusive=True), "stop above this damping"),
    "sigma": Parameter(_POSITIVE, "the probe for the second derivative"),
    "lambda_": Parameter(_POSITIVE, "the first damping of trainscg"),
    "delta0": Parameter(_POSITIVE, "the first step of each weight"),
    "delt_inc": Parameter(_GROWING, "multiplies a step while its sign holds"),
    "delt_dec": Parameter(_SHRINKING, "multiplies a step when its sign changes"),
    "deltamax": Parameter(_POSITIVE, "the largest step"),
    "lr": Parameter(_POSITIVE, "the learning rate"),
    "lr_final": Parameter(number(), "the rate falls linearly to this"),
    "lr_inc": Parameter(number(1), "multiplies the rate after a good step"),
    "lr_dec": Parameter(_SHRINKING, "multiplies the rate after a rejected step"),
    "max_perf_inc": Parameter(number(1), "a step that multiplies the error by more is rejected"),
    "mc": Parameter(_SHARE, "the momentum"),
    "weight_decay": Parameter(number(), "the decoupled decay of adamw"),
    "batch_size": Parameter(whole(1), "samples in one step"),
    "population": Parameter(whole(2), "networks in each generation"),
    "crossover": Parameter(_SHARE, "the chance that a child has two parents"),
    "mutation": Parameter(_SHARE, "the chance that a weight mutates"),
    "spread": Parameter(number(), "the standard deviation of a mutation"),
    "seed": Parameter(whole(), "seeds the order of samples, or the search"),
}


def settings(solver: str, given: Parameters) -> dict[str, Any]:
    """Every parameter of a solver: those given, checked, and the defaults of the rest."""
    result = dict(SOLVERS[checked("solver", one_of(SOLVERS), solver)].defaults)
    for name, value in given.items():
        if name not in result:
            hint = (
                f"it belongs to {listing(owners(name))}"
                if owners(name)
                else suggestion(name, result)
            )
            raise OptionError(f"{solver} has no parameter {name!r}; {hint}")
        if value is not None:
            result[name] = checked(name, PARAMETERS[name].check, value)
    return result


def accepted_by(solver: str, parameters: Parameters) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name in SOLVERS[solver].defaults}


def owners(parameter: str) -> list[str]:
    return [name for name, solver in SOLVERS.items() if parameter in solver.defaults]
