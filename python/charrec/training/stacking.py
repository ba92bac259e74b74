"""Mixes a network with a linear model, in the shares that cross-validation finds best.

Weight decay cannot make a deep network linear: before it removes the noise, it removes the signal.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from charrec.arrays import Floats, Rows
from charrec.model import NetworkPlan
from charrec.network import Network
from charrec.network.processing import apply_steps
from charrec.training.copies import TrainingSet
from charrec.training.schedule import target_rows
from charrec.training.tuning import Trial, cross_validate, with_penalty

# From one that leaves little but the mean to about least squares, by half a decade.
_PENALTIES = (3000.0, 1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)
# The shares that the network may have, in tenths.
_SHARES = np.arange(11) / 10
# The least share wins whose loss is within so many standard errors of the best.
_TOLERANCE = 0.5


class LinearPart(NamedTuple):
    plan: NetworkPlan
    network: Network
    """With no hidden layer, and not yet trained."""
    share: float


def linear_part(
    plan: NetworkPlan, members: list[Network], samples: TrainingSet, rival: Trial
) -> LinearPart:
    """The best linear model, and its share beside `rival`, the members' best trial."""
    first = members[0]
    inputs, outputs = first.sizes[0], first.sizes[-1]
    linear = Network(
        [inputs, outputs], first.transfers[-1:], weights=np.zeros((1 + inputs) * outputs)
    )
    linear.input_steps, linear.output_steps = first.input_steps, first.output_steps
    plan = replace(
        plan,
        hidden=(),
        transfers=linear.transfers,
        stages=(replace(plan.stages[0], name="linear model"),),
        members=1,
        averaged=False,
    )
    trials = cross_validate(plan, [linear] * len(members), samples, _PENALTIES)
    best = min(trials, key=lambda trial: trial.error)
    targets = apply_steps(linear.output_steps, target_rows(plan, samples)[best.held_out])
    loss = _squared_errors if samples.dataset.is_regression else _log_losses
    losses = np.array(
        [loss(share * rival.logits + (1 - share) * best.logits, targets) for share in _SHARES]
    )
    return LinearPart(with_penalty(plan, best.penalty), linear, 1 - _least_share(losses))


def stacked(network: Network, linear: Network, linear_share: float) -> Network:
    """One cascade network, whose last layer reads the inputs as the linear model does."""
    layers, read = [], network.sizes[0]
    for layer in network.layers():
        unread = np.zeros((len(layer), 1 + read - layer.shape[1]))
        layers.append(np.hstack([layer[:, :1], unread, layer[:, 1:]]))
        read += len(layer)
    layers[-1] *= 1 - linear_share
    layers[-1][:, : 1 + network.sizes[0]] += linear_share * linear.layers()[0]
    weights = np.concatenate([layer.ravel("F") for layer in layers])
    joined = Network(network.sizes, network.transfers, cascade=True, weights=weights)
    joined.input_steps, joined.output_steps = network.input_steps, network.output_steps
    return joined


def _least_share(losses: Floats) -> float:
    """`losses` has a row for each share and a column for each sample."""
    excess = losses - losses[losses.mean(axis=1).argmin()]
    standard_errors = excess.std(axis=1) / np.sqrt(excess.shape[1])
    return float(_SHARES[excess.mean(axis=1) <= _TOLERANCE * standard_errors][0])


def _squared_errors(outputs: Rows, targets: Rows) -> Floats:
    return np.asarray(((outputs - targets) ** 2).sum(axis=1))


def _log_losses(logits: Rows, targets: Rows) -> Floats:
    return np.asarray(np.logaddexp.reduce(logits, axis=1) - (logits * targets).sum(axis=1))
