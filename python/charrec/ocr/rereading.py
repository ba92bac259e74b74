"""Reads again the lines that were not read surely.

The detector sees a line coarsely, and may be off in its height, its middle or its polarity. The
recogniser's own boxes place it better, and test-time augmentation evens out what is left.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

import numpy as np

from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine
from charrec.ocr.recognition import skewness
from charrec.ocr.suppression import log_odds
from charrec.ocr.thresholds import THRESHOLDS

AUGMENTED_HEIGHTS = (0.86, 1.16)
"""The factors of a line's height at which it is also read, for test-time augmentation."""
# The factors of its height at which a poorly read line is sought.
_SEARCHED_HEIGHTS = (0.72, 1.35)
# A strip with a lower skewness clearly has dark ink, so the other polarity is not tried.
_CLEARLY_DARK = -0.2
# A long line is read again in parts of about this many characters.
_PART_LENGTH = 30
# These reach from the baseline to the height of the capitals.
_TALL = frozenset("0123456789ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")


class Read(Protocol):
    def __call__(
        self, lines: Sequence[TextLine], other_heights: Sequence[float] = ()
    ) -> list[Decoded]: ...


def reread(
    texts: list[Decoded], read: Read, classes: Sequence[str], may_flip: bool = True
) -> list[Decoded]:
    """A long line may come back in several parts."""
    texts = [part for text in texts for part in _in_parts(text)]
    searched = [
        (index, line)
        for index, text in enumerate(texts)
        if _is_poor(text)
        for line in _searched(text, may_flip)
    ]
    for (index, _), rival in zip(searched, read([line for _, line in searched]), strict=True):
        texts[index] = max(texts[index], rival, key=log_odds)
    unsure = [index for index, text in enumerate(texts) if _is_unsure(text)]
    lines = [_refitted(texts[index], classes) for index in unsure]
    for index, text in zip(unsure, read(lines, AUGMENTED_HEIGHTS), strict=True):
        texts[index] = text
    return texts


def _is_unsure(text: Decoded) -> bool:
    return bool(text.label_probabilities.min(initial=1) < THRESHOLDS.reread_below)


def _is_poor(text: Decoded) -> bool:
    mean = text.label_probabilities.mean() if len(text) else 0
    return bool(text.line.strength > 0.5 and mean < THRESHOLDS.search_below)


def _in_parts(text: Decoded) -> list[Decoded]:
    """A long line is parted at spaces, so that one unsure word does not cost all of it again."""
    if len(text) < 2 * _PART_LENGTH or not _is_unsure(text):
        return [text]
    spaces = np.flatnonzero(text.after_space[: -_PART_LENGTH // 2])
    starts = spaces[np.diff(spaces // _PART_LENGTH, prepend=0) > 0]
    xs, ys = np.transpose(text.line.centre)
    ends = [xs[0], *(text.boxes[starts - 1, 2] + text.boxes[starts, 0]) / 2, xs[-1]]
    if (np.diff(ends) < text.line.height).any():
        return [text]
    parts = []
    for indices, (left, right) in zip(
        np.split(np.arange(len(text)), starts), pairwise(ends), strict=True
    ):
        own = np.array([left, *xs[(xs > left + 1) & (xs < right - 1)], right])
        centre = np.column_stack([own, np.interp(own, xs, ys)]).tolist()
        parts.append(replace(text.take(indices), line=text.line._replace(centre=centre)))
    return parts


def _searched(text: Decoded, may_flip: bool) -> list[TextLine]:
    line = text.line
    lines = [line._replace(height=factor * line.height) for factor in _SEARCHED_HEIGHTS]
    if may_flip and skewness(text.pyramid, line) > _CLEARLY_DARK:
        lines.append(line._replace(light=not line.light))
    return lines


def _refitted(text: Decoded, classes: Sequence[str]) -> TextLine:
    """With the height and the middle of the characters that fill the line."""
    is_tall = np.array([classes[label] in _TALL for label in text.labels.tolist()])
    line, boxes = text.line, text.boxes[is_tall & (text.label_probabilities > 0.5)]
    if not len(boxes):
        return line
    centre = np.array(line.centre)
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    centre[:, 1] += np.median(y - np.interp(x, *centre.T))
    height = np.clip(np.median(boxes[:, 3] - boxes[:, 1]), 0.6 * line.height, 1.5 * line.height)
    return line._replace(centre=centre.tolist(), height=float(height))
