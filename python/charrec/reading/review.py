"""A second look at the lines that were not read surely.

The finder sees a line coarsely, and may be off in its height, its middle or its polarity. The
recogniser's own boxes place it better. Its readings of several cuts are then pooled: where they
agree the answer is surer than any one, and where they differ it is doubtful.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from charrec.reading.choice import log_odds
from charrec.reading.decoder import Decoded
from charrec.reading.finder import Line
from charrec.reading.recogniser import skew

Read = Callable[[Sequence[Line]], list[Decoded]]

# A line is read again if one of its characters is less sure than this; and is first searched for
# afresh if they are on average less sure than the second.
_SURE, _POOR = 0.95, 0.8
# The factors of the height and of the width of each further cut.
_CUTS = ((1.0, 1.0), (0.88, 1.0), (1.1, 1.3))
_SEARCHED_HEIGHTS, _CLEAR_SKEW = (0.72, 1.35), -0.2
# A cut that has lost this much of the best one's evidence has missed the line, and has no say.
_ASTRAY = 0.5
# A character stays if the cuts see something in its place with this chance.
_PRESENT = 0.4
# In characters.
_PART = 30
_TALL = frozenset("0123456789ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")


def reviewed(
    texts: list[Decoded], read: Read, classes: Sequence[str], may_flip: bool = True
) -> list[Decoded]:
    is_tall = np.array([label in _TALL for label in classes])

    def again(lines_of: dict[int, list[Line]]) -> dict[int, list[Decoded]]:
        found = iter(
            read([line for lines in lines_of.values() for line in lines]) if lines_of else ()
        )
        return {n: [texts[n], *(next(found) for _ in lines)] for n, lines in lines_of.items()}

    texts = [part for text in texts for part in _in_parts(text)]
    poor = {n: _searched(text, may_flip) for n, text in enumerate(texts) if _is_poor(text)}
    for n, views in again(poor).items():
        texts[n] = max(views, key=log_odds)
    unsure = {
        n: _cuts(_refitted(text, is_tall))
        for n, text in enumerate(texts)
        if len(text) and text.sureness.min() < _SURE
    }
    for n, views in again(unsure).items():
        texts[n] = _pooled(views)
    return texts


def _in_parts(text: Decoded) -> list[Decoded]:
    """A long line is parted at spaces, so that one unsure word does not cost all of it again."""
    if len(text) < 2 * _PART or text.sureness.min() >= _SURE:
        return [text]
    spaces = np.flatnonzero(text.after_space[: -_PART // 2])
    starts = spaces[np.diff(spaces // _PART, prepend=0) > 0]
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


def _is_poor(text: Decoded) -> bool:
    return text.line.strength > 0.5 and (not len(text) or float(text.sureness.mean()) < _POOR)


def _searched(text: Decoded, may_flip: bool) -> list[Line]:
    """The other polarity is tried only if the strip does not clearly have this one."""
    line = text.line
    flipped = [line._replace(light=not line.light)] * (
        may_flip and skew(text.pyramid, line) > _CLEAR_SKEW
    )
    return flipped + [line._replace(height=factor * line.height) for factor in _SEARCHED_HEIGHTS]


def _cuts(line: Line) -> list[Line]:
    return [line._replace(height=height * line.height, stretch=width) for height, width in _CUTS]


def _refitted(text: Decoded, is_tall: np.ndarray) -> Line:
    """With the height and the middle of the characters that fill the line."""
    line, boxes = (
        text.line,
        text.boxes[is_tall[text.chances.argmax(axis=1)] & (text.sureness > 0.5)],
    )
    if not len(boxes):
        return line
    centre = np.array(line.centre)
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    shift = np.median(y - np.interp(x, *centre.T))
    height = float(
        np.clip(np.median(boxes[:, 3] - boxes[:, 1]), 0.6 * line.height, 1.5 * line.height)
    )
    return line._replace(centre=(centre + np.array([0, shift])).tolist(), height=height)


def _pooled(views: list[Decoded]) -> Decoded:
    """The characters of the best view, each with the mean chances of those in its place."""
    evidence = [float(view.sureness.sum()) for view in views]
    best = max(views, key=log_odds)
    if not len(best):
        return best
    views = [
        view
        for view, own in zip(views, evidence, strict=True)
        if view is best or own > _ASTRAY * max(evidence)
    ]
    middles, chances = _middles(best), np.zeros_like(best.chances)
    reach = np.maximum((best.boxes[:, 2] - best.boxes[:, 0]) / 2, 0.15 * best.line.height)
    spaces, seen = np.zeros(len(best)), np.zeros(len(best))
    for view in views:
        distances = np.abs(middles[:, None] - _middles(view))
        theirs = distances.argmin(axis=1)
        is_pair = (distances.argmin(axis=0)[theirs] == np.arange(len(best))) & (
            distances.min(axis=1) < reach
        )
        chances[is_pair] += view.chances[theirs[is_pair]]
        spaces += is_pair & view.after_space[theirs]
        seen += is_pair
    after_space = (2 * spaces > seen) | ((2 * spaces == seen) & best.after_space)
    pooled = replace(best, chances=chances / np.float32(len(views)), after_space=after_space)
    kept = np.flatnonzero(seen / len(views) > _PRESENT)
    return pooled.take(kept, parts_words=False)


def _middles(text: Decoded) -> np.ndarray:
    return np.asarray((text.boxes[:, 0] + text.boxes[:, 2]) / 2)
