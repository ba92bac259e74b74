"""Sets a softmax network's confidence and its doubt, by its answers to samples it has not seen.

The confidence is scaled by one temperature (Guo and others, 2017). A shape is unfamiliar if its
largest logit is lower than that of nearly all right answers (Vaze and others, 2022).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from charrec.arrays import Indices, Rows
from charrec.model import Model
from charrec.model.codes import softmax
from charrec.network import Network

CALIBRATION_SAMPLES = 300
_FALSE_ALARM_RATE = 0.09
# The deviation of the log of the gain about the prior's, and how far from it gains are tried.
_SPREAD, _TRIED = 0.35, np.linspace(-1.2, 1.2, 41)
# The usual limit counts as so many answers, and may rise by this factor.
_PRIOR_ANSWERS, _MAX_RISE = 20, 1.5
_MAX_NUMBERS = 2_000_000


class Prior(NamedTuple):
    """What holds without any answers, and what a few cannot overturn."""

    gain: float
    """Times the logits."""
    limit: float | None = None
    """The logit below which a shape is unfamiliar, before the gain."""


def calibrated(
    model: Model,
    network: Network,
    logits: Rows,
    truth: Indices,
    prior: Prior,
    false_alarms: float = 0,
) -> Model:
    """`logits` come from this network or from ones like it. `false_alarms` is the share of right
    answers to flag, if not the usual one."""
    step = 1 + logits.size // _MAX_NUMBERS
    logits, truth = logits[::step], truth[::step]
    gain, is_right = _gain(logits, truth, prior.gain), logits.argmax(axis=1) == truth
    limit = _limit(logits.max(axis=1)[is_right], prior.limit, false_alarms or _FALSE_ALARM_RATE)
    last = network.layers()[-1]
    last[:] = (gain * last).astype(np.float32)
    left_out = np.column_stack([softmax(gain * logits).max(axis=1), is_right]).astype(np.float16)
    return replace(
        model,
        network=network,
        least_logit=limit and gain * limit,
        history=replace(model.history, left_out=left_out),
    )


def _limit(tops: Rows, usual: float | None, share: float) -> float | None:
    """A quantile of the largest logits of right answers, drawn towards the usual limit."""
    if not len(tops):
        return usual
    found = float(np.quantile(tops, share))
    if usual is None:
        return found
    # Samples that are much alike must not make it refuse every other hand.
    found = min(found, _MAX_RISE * usual)
    return usual + (found - usual) * len(tops) / (len(tops) + _PRIOR_ANSWERS)


def _gain(logits: Rows, truth: Indices, usual: float) -> float:
    """The likeliest, given the answers and the usual one."""

    def negative_log_posterior(shift: float) -> float:
        chances = softmax(usual * np.exp(shift) * logits)[np.arange(len(truth)), truth]
        # One wrong label must not outweigh all the others.
        return float((shift / _SPREAD) ** 2 / 2 - np.log(chances + 1e-3 / logits.shape[1]).sum())

    return float(usual * np.exp(min(_TRIED, key=negative_log_posterior)))
