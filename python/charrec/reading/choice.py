"""Which of the decoded lines are text, and which wins where two claim the same ink."""

import math
from dataclasses import replace

import numpy as np

from charrec.arrays import Flags, Singles
from charrec.reading.decoder import Decoded

# A character adds this to the log-odds that its line is text if it is sure, and takes as much off
# if it is a guess.
_EVIDENCE = 1.5
# A line that is less likely than this to be text is not reported.
_MIN_PRESENCE = 0.35
# Two characters claim the same ink if they share this much of the smaller box.
_OVERLAP = 0.5


def presence(text: Decoded) -> float:
    """The probability that a line is text at all, by the finder and the recogniser together."""
    return 1 / (1 + math.exp(min(30, -log_odds(text))))


def choose(candidates: list[Decoded]) -> tuple[list[Decoded], list[Decoded]]:
    """The lines that are read; and those that looked like text, but gave nothing that holds.

    The chances of a kept line's characters include its presence.
    """
    ranked = sorted(candidates, key=log_odds, reverse=True)
    kept: list[Decoded] = []
    unread: list[Decoded] = []
    bounds = np.empty((len(ranked), 4), np.float32)
    for text in ranked:
        is_text = len(text) and presence(text) > _MIN_PRESENCE
        boxes = text.boxes if is_text else _band(text)
        whole = _around(boxes)
        near = np.flatnonzero(_shared_areas(whole[None], bounds[: len(kept)])[0])
        taken = _claimed(boxes, [kept[index].boxes for index in near])
        if is_text and taken.mean() < 0.5:
            bounds[len(kept)] = whole
            text = text.take(np.flatnonzero(~taken)) if taken.any() else text
            kept.append(replace(text, chances=text.chances * np.float32(presence(text))))
        elif not taken.any() and text.line.strength > 0:
            unread.append(text)
    return kept, unread


def log_odds(text: Decoded) -> float:
    """That a line is text, and is read as well as it can be."""
    return text.line.strength + _EVIDENCE * float((2 * text.sureness - 1).sum())


def _claimed(boxes: Singles, others: list[Singles]) -> Flags:
    taken = np.zeros(len(boxes), bool)
    for theirs in others:
        smaller = np.minimum(_areas(boxes)[:, None], _areas(theirs))
        taken |= (_shared_areas(boxes, theirs) > _OVERLAP * smaller).any(axis=1)
    return taken


def _band(text: Decoded) -> Singles:
    centre, reach = (
        np.array(text.line.centre, np.float32),
        np.array([0, text.line.height / 2], np.float32),
    )
    return _around(np.hstack([centre - reach, centre + reach]))[None]


def _around(boxes: Singles) -> Singles:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _areas(boxes: Singles) -> Singles:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def _shared_areas(some: Singles, others: Singles) -> Singles:
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(
        some[:, None, :2], others[:, :2]
    )
    return np.asarray(np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0))
