"""How a model is made. Tasks and their classic forms are values of these types."""

from dataclasses import dataclass, field
from typing import Any

from charrec.features import Preparation
from charrec.network.solvers import SOLVERS


@dataclass(frozen=True)
class Stage:
    """One run of a solver, or several on fresh copies of the samples."""

    name: str
    solver: str
    parameters: dict[str, Any] = field(default_factory=dict)
    clean: int = 1
    """Copies of each sample as it is."""
    distorted: int = 0
    noisy: int = 0
    """Copies of each sample at each noise level."""
    passes: int = 1
    strength: float = 0.7
    """Of the distortion."""
    jitter: float = 0.0
    """The standard deviation of noise on the features of distorted images."""
    penalty: float = 0.0
    """Times the squared weights, beside the sum of the errors. A `decay` takes its place."""

    @property
    def performance(self) -> str:
        return str(self.parameters.get("performance", SOLVERS[self.solver].defaults["performance"]))


@dataclass(frozen=True)
class NetworkPlan:
    hidden: tuple[int, ...]
    transfers: tuple[str, ...]
    stages: tuple[Stage, ...]
    cascade: bool = False
    input_steps: tuple[str, ...] = ()
    output_steps: tuple[str, ...] = ()
    input_range: tuple[float, float] | None = None
    """For the initial weights; None takes it from the samples."""
    input_gain: float | None = None
    """Centres the inputs and multiplies them. Below 1, a penalty weighs more on the first layer."""
    output_gain: float = 1.0
    """Multiplies the initial weights of the output layer."""
    code: str = "one-hot"
    smoothing: float = 0.0
    """The share of each one-hot target that is spread over all classes."""
    members: int = 1
    """So many networks are trained from different weights, and the one that fits best is kept."""
    averaged: bool = False
    """Keeps them all instead, as one network that gives their average."""
    tunes_penalty: bool = False
    """Cross-validation may choose a stronger penalty than the first stage has."""


@dataclass(frozen=True)
class SvmPlan:
    """What is None is chosen by cross-validation. `nu` makes a C-SVC a nu-SVC."""

    kernel: str = "rbf"
    C: float | None = None
    gamma: float | None = None
    nu: float | None = None
    degree: int = 3
    input_steps: tuple[str, ...] = ()
    distorted: int = 0


@dataclass(frozen=True)
class RidgePlan:
    """A network whose hidden units are centred on the samples, and whose outputs are solved for."""

    units: int
    """About so many, but one for each class at least."""
    distorted: int
    """Copies of each sample."""
    strength: float = 0.65
    sharpness: float = 6.0
    """How fast a unit's net input falls with the cosine between a sample and its centre."""
    penalty: float = 0.01


@dataclass(frozen=True)
class Recipe:
    """Exactly one of `network`, `svm` and `ridge` is set."""

    network: NetworkPlan | None = None
    svm: SvmPlan | None = None
    ridge: RidgePlan | None = None
    preparation: Preparation | None = None
    """None if the model does not take images."""
    noise: tuple[float, ...] = ()
    noise_kind: str = "gaussian"
    validation: float = 0.0
    """The share of the samples that is held back."""
    dividerand: bool = False
    """MATLAB's division instead: 70% to train, 15% to validate and 15% to test."""
    novelty: float = 0.0
    """The share of the training samples to flag; except with `ridge`, by a one-class SVM."""
    task: str | None = None
    seed: int = 0
