"""Reads a line with a model of single characters, in the boxes that the recogniser has found.

The recogniser may take one character of another script for two or three of its own. So runs of
neighbouring boxes are tried as one character too, and the best way through the line wins.
"""

from collections.abc import Sequence

import numpy as np

from charrec.arrays import Floats, Singles
from charrec.data.images.folders import SPELLED_MARKS
from charrec.errors import ModelError
from charrec.model import Model
from charrec.model.predictions import MARKS
from charrec.model.reader import UNKNOWN
from charrec.ocr.decoding import Decoded
from charrec.ocr.glyphs import glyphs_in
from charrec.ocr.taught.patches import spaces_between, with_all_ink
from charrec.ocr.thresholds import THRESHOLDS

# A character is cut into no more than this many boxes.
_MAX_PIECES = 3
# The widest gap within one character, in heights of the line.
_MAX_GAP = 0.35
# The widest character, in heights of the line.
_MAX_WIDTH = 1.8
# In nats: the cost of joining two boxes.
_JOIN_COST = 0.3
# In nats: the further cost of each height of gap between them.
_GAP_COST = 4.0
# In nats: the cost of taking a piece for a mark, when it may be the dot of a taught character.
_MARK_COST = 0.8
# A mark or a piece with a higher probability is taken as settled.
_SURE = 0.8


class TaughtReader:
    def __init__(self, model: Model, reader_classes: Sequence[str]) -> None:
        if model.preparation is None or not model.labels:
            raise ModelError("this model was not trained on images, so it cannot read; use predict")
        self._model = model
        # No folder can be named for a point, so its name stands for it.
        spelled = {name: mark for name, mark in SPELLED_MARKS.items() if mark not in model.labels}
        self.labels = tuple(spelled.get(label, label) for label in model.labels)
        # The recogniser sees the size and place of a mark, which a model of shapes hardly does.
        # But in another script, a dash may be a letter.
        is_latin = set(self.labels) <= set(reader_classes)
        marks = [mark for mark in MARKS if mark != "-" or is_latin or mark in self.labels]
        untaught = (mark for mark in marks if mark not in self.labels)
        self.classes = ("", *self.labels, *untaught, " ")
        self._marks = [(reader_classes.index(mark), self.classes.index(mark)) for mark in marks]
        self._is_word = np.array(
            [len(label) > 1 and label.isascii() and label.isalpha() for label in self.classes]
        )
        self._unknown = reader_classes.index(UNKNOWN)

    def __call__(self, row: Sequence[Decoded], weights: Singles) -> list[Decoded]:
        """The lines of a row, in this model's `classes`. `weights` are an alphabet's."""
        return [self._classified(text, weights) for text in with_all_ink(row)]

    def familiarity(self, text: Decoded) -> float:
        """About the number of characters in a line that the model is sure of."""
        [whole] = self([text], np.ones(len(self.classes), np.float32))
        return float(whole.label_probabilities.sum())

    def _classified(self, text: Decoded, weights: Singles) -> Decoded:
        spans, boxes, costs = _runs(text)
        glyphs = glyphs_in(text, boxes)
        probabilities = self._probabilities([glyph.framed_for(self._model) for glyph in glyphs])
        for theirs, ours in self._marks:
            marks = np.flatnonzero(text.probabilities[:, theirs] > _SURE)
            probabilities[marks] = 0
            probabilities[marks, ours] = text.probabilities[marks, theirs]
        best, highest = probabilities.argmax(axis=1), probabilities.max(axis=1)
        is_mark = np.isin(best[: len(text)], [ours for _, ours in self._marks])
        known = np.delete(text.probabilities, self._unknown, axis=1).max(axis=1) * ~is_mark
        costs -= np.log(highest + 0.01)
        costs[: len(text)] += _MARK_COST * is_mark
        for n, (start, end) in list(enumerate(spans))[len(text) :]:
            pieces = slice(start, end)
            # A model of shapes hardly notices a point beside a letter, or that a letter is doubled.
            is_same = best[pieces] == best[n]
            swallows_mark = (is_same & (highest[pieces] > _SURE)).any() and is_mark[pieces].any()
            is_doubled = (is_same & (highest[pieces] > _SURE / 2)).all()
            costs[n] += np.inf if swallows_mark or is_doubled else _JOIN_COST * known[pieces].sum()
        path = _cheapest_path(spans, costs)
        weighed = probabilities[path] * weights
        weighed *= probabilities[path].sum(axis=1, keepdims=True) / weighed.sum(
            axis=1, keepdims=True
        ).clip(1e-30)
        after_space = spaces_between(boxes[path], text.line.height)
        is_word = self._is_word[weighed.argmax(axis=1)]
        after_space[1:] |= is_word[1:] | is_word[:-1]
        return Decoded.of_characters(
            text.line, text.pyramid, weighed, boxes[path], after_space, self.classes.index(" ")
        )

    def _probabilities(self, images: list[np.ndarray]) -> Singles:
        model = self._model
        rows, blank = model.features(images)
        ranks, scores = model.rank(rows)
        # A shape becomes doubtful just where `predict` would call it unfamiliar.
        odds = np.exp(np.minimum(2 * model.novelty_score(rows, ranks), 20))
        familiarity = ~blank / (1 + odds * (1 / THRESHOLDS.taught_doubtful_below - 1))
        probabilities = np.zeros((len(images), len(self.classes)), np.float32)
        probabilities[:, 1 : 1 + len(model.labels)] = scores * familiarity[:, None]
        return probabilities


def _runs(text: Decoded) -> tuple[list[tuple[int, int]], Singles, Floats]:
    """Each box alone, then the runs that may be one character: their spans, boxes and costs."""
    boxes, height = text.boxes, text.line.height
    gaps = ((boxes[1:, 0] - boxes[:-1, 2]) / height).clip(0)
    spans = [(n, n + 1) for n in range(len(boxes))]
    for count in range(2, _MAX_PIECES + 1):
        spans += [
            (start, start + count)
            for start in range(len(boxes) - count + 1)
            if gaps[start : start + count - 1].max() < _MAX_GAP
            and boxes[start + count - 1, 2] - boxes[start, 0] < _MAX_WIDTH * height
        ]
    joined = [(*boxes[a:b, :2].min(axis=0), *boxes[a:b, 2:].max(axis=0)) for a, b in spans]
    costs = [(_JOIN_COST + _GAP_COST * gaps[a : b - 1]).sum() for a, b in spans]
    return spans, np.array(joined, np.float32), np.array(costs, np.float64)


def _cheapest_path(spans: list[tuple[int, int]], costs: Floats) -> list[int]:
    """The indices of the spans that cover every box once, at the lowest cost in all."""
    best: dict[int, tuple[float, int]] = {0: (0.0, -1)}
    for index in sorted(range(len(spans)), key=spans.__getitem__):
        start, end = spans[index]
        best[end] = min(best.get(end, (np.inf, -1)), (best[start][0] + costs[index], index))
    path, end = [], max(best)
    while end:
        path.append(best[end][1])
        end = spans[path[-1]][0]
    return path[::-1]
