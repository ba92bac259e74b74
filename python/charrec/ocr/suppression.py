"""Which of the decoded lines are text, and which wins where two claim the same ink."""

from dataclasses import replace

import numpy as np

from charrec.arrays import Flags, Singles
from charrec.ocr.boxes import areas, around, shared_areas
from charrec.ocr.decoding import Decoded, sigmoid
from charrec.ocr.thresholds import THRESHOLDS


def suppress(candidates: list[Decoded]) -> tuple[list[Decoded], list[Decoded]]:
    """The lines that are read, each with its presence; and those that looked like text to the
    detector, but gave nothing that holds."""
    ranked = sorted(((log_odds(one), one) for one in candidates), key=lambda pair: -pair[0])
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


def _claimed(boxes: Singles, others: list[Singles]) -> Flags:
    taken = np.zeros(len(boxes), bool)
    for theirs in others:
        smaller = np.minimum(areas(boxes)[:, None], areas(theirs))
        taken |= (shared_areas(boxes, theirs) > THRESHOLDS.max_overlap * smaller).any(axis=1)
    return taken
