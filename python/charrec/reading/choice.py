"""Which of the decoded lines are text, and which wins where two claim the same ink."""

import math
from dataclasses import replace
from statistics import median

import numpy as np

from charrec.arrays import Flags, Singles
from charrec.reading.decoder import Decoded

# A character adds this to the log-odds that its line is text if it is sure, and takes as much off
# if it is a guess.
_EVIDENCE = 1.5
# A line that is less likely than this to be text is not reported.
_MIN_PRESENCE = 0.35
# A line with these log-odds is text. About so many of them show how dark the page's ink is.
_SURE_LOG_ODDS, _SAMPLED = 5, 7
# Below this share of their contrast, a line loses so many log-odds for each factor of e.
_FAINT, _FAINTNESS = 0.4, 3
# Two characters claim the same ink if they share this much of the smaller box.
_OVERLAP = 0.5


def choose(candidates: list[Decoded]) -> tuple[list[Decoded], list[Decoded]]:
    """The lines that are read; and those that looked like text, but gave nothing that holds.

    The chances of a kept line's characters include its presence: the chance that it is text at all.
    """
    ranked = sorted(
        zip(_against_the_page(candidates), candidates, strict=True), key=lambda pair: -pair[0]
    )
    kept: list[Decoded] = []
    unread: list[Decoded] = []
    bounds = np.empty((len(ranked), 4), np.float32)
    for odds, text in ranked:
        presence = 1 / (1 + math.exp(min(30, -odds)))
        is_text = len(text) and presence > _MIN_PRESENCE
        boxes = text.boxes if is_text else text.line.bounds()[None]
        whole = _around(boxes)
        near = np.flatnonzero(shared_areas(whole[None], bounds[: len(kept)])[0])
        taken = _claimed(boxes, [kept[index].boxes for index in near])
        if is_text and taken.mean() < 0.5:
            bounds[len(kept)] = whole
            text = text.take(np.flatnonzero(~taken)) if taken.any() else text
            kept.append(replace(text, chances=text.chances * np.float32(presence)))
        elif not taken.any() and text.line.strength > 0:
            unread.append(text)
    return kept, unread


def log_odds(text: Decoded) -> float:
    """That a line is text, and is read as well as it can be."""
    return text.line.strength + _EVIDENCE * float((2 * text.sureness - 1).sum())


def _against_the_page(texts: list[Decoded]) -> list[float]:
    """The log-odds of each line. Both networks see it at full contrast. But an unsure line that is
    far fainter than the sure ones is more likely a crease, or writing on the back of the sheet."""
    odds = list(map(log_odds, texts))
    sure = [text for text, own in zip(texts, odds, strict=True) if own > _SURE_LOG_ODDS]
    if len(sure) in (0, len(texts)):
        return odds
    faint = _FAINT * median(map(_contrast, sure[:: 1 + len(sure) // _SAMPLED])) + 1
    return [
        own
        if own > _SURE_LOG_ODDS
        else own + _FAINTNESS * min(0, math.log((_contrast(text) + 1) / faint))
        for text, own in zip(texts, odds, strict=True)
    ]


def _contrast(text: Decoded) -> float:
    return text.pyramid.contrast(text.line.for_core())


def _claimed(boxes: Singles, others: list[Singles]) -> Flags:
    taken = np.zeros(len(boxes), bool)
    for theirs in others:
        smaller = np.minimum(areas(boxes)[:, None], areas(theirs))
        taken |= (shared_areas(boxes, theirs) > _OVERLAP * smaller).any(axis=1)
    return taken


def _around(boxes: Singles) -> Singles:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def areas(boxes: Singles) -> Singles:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def shared_areas(some: Singles, others: Singles) -> Singles:
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(
        some[:, None, :2], others[:, :2]
    )
    return np.asarray(np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0))
