"""Which of the decoded lines are text, and which wins where two claim the same ink."""

import math
from dataclasses import replace

import numpy as np

from charrec.arrays import Flags, Singles
from charrec.ocr.boxes import areas, around, shared_areas
from charrec.ocr.decoding import Decoded, sigmoid
from charrec.ocr.thresholds import THRESHOLDS


def suppress(candidates: list[Decoded]) -> tuple[list[Decoded], list[Decoded]]:
    """The lines that are read, each with its presence; and those that looked like text to the
    detector, but gave nothing that holds."""
    ranked = sorted(
        zip(_against_the_page(candidates), candidates, strict=True), key=lambda pair: -pair[0]
    )
    kept: list[Decoded] = []
    unread: list[Decoded] = []
    bounds = np.empty((len(ranked), 4), np.float32)
    for odds, text in ranked:
        presence = sigmoid(odds)
        is_text = len(text) > 0 and presence > THRESHOLDS.min_presence
        boxes = text.boxes if is_text else text.line.bounds()[None]
        whole = around(boxes)
        near = np.flatnonzero(shared_areas(whole[None], bounds[: len(kept)])[0])
        taken = _claimed(boxes, [kept[index].boxes for index in near])
        if is_text and taken.mean() < 0.5:
            bounds[len(kept)] = whole
            text = text.take(np.flatnonzero(~taken)) if taken.any() else text
            kept.append(replace(text, presence=presence))
        elif not taken.any() and text.line.strength > 0:
            unread.append(text)
    return kept, unread


def log_odds(text: Decoded) -> float:
    """That a line is text, and is read as well as it can be."""
    votes = float((2 * text.label_probabilities - 1).sum())
    return text.line.strength + THRESHOLDS.character_log_odds * votes


# A line with these log-odds is text. About so many of them show how dark the page's ink is.
_SURE_LOG_ODDS, _SAMPLED = 5, 7
# Below this share of their contrast, a line loses so many log-odds for each factor of e.
_FAINT, _FAINTNESS = 0.4, 3


def _against_the_page(texts: list[Decoded]) -> list[float]:
    odds = list(map(log_odds, texts))
    sure = [text for text, own in zip(texts, odds, strict=True) if own > _SURE_LOG_ODDS]
    if len(sure) in (0, len(texts)):
        return odds
    faint = _FAINT * float(np.median(list(map(_contrast, sure[:: 1 + len(sure) // _SAMPLED])))) + 1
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
        taken |= (shared_areas(boxes, theirs) > THRESHOLDS.max_overlap * smaller).any(axis=1)
    return taken
