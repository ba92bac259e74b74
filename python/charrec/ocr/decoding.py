"""The third stage: from the scores of columns to characters, and to whole values."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from charrec import _core
from charrec.arrays import Flags, Indices, Singles
from charrec.ocr.detection import TextLine
from charrec.ocr.thresholds import THRESHOLDS, Thresholds

BLANK = 0
"""The class of a column in which nothing is written. Its text is empty."""

Candidates = dict[str, float]
"""Whole texts with their probabilities, the likeliest first. The rest of 1 is for all others."""


@dataclass(frozen=True, eq=False)
class Decoded:
    """One line's characters. The arrays after `columns` have a row for each."""

    line: TextLine
    pyramid: _core.Pyramid
    """The channel of the page in which it was read."""
    columns: Singles
    """For each column of its strip, the probability of every class."""
    labels: Indices
    """The classes of the likeliest text."""
    probabilities: Singles
    """For each class, the probability that it is what is written there."""
    boxes: Singles
    spans: Indices
    """The first of the columns that belong to it, and the one after the last."""
    after_space: Flags
    space_probability: Singles
    """That a space comes before it."""
    presence: float = 1.0
    """The probability that the line is text at all."""
    exact: tuple[str, ...] = ()
    """Its characters, if a PDF gave them. They need be in no class. Any that it did not is ""."""
    views: tuple["Decoded", ...] = ()
    """Other readings of the same line, at other heights."""

    @classmethod
    def of_characters(
        cls,
        line: TextLine,
        pyramid: _core.Pyramid,
        probabilities: Singles,
        boxes: Singles,
        after_space: Flags,
        space: int = BLANK,
    ) -> Self:
        """For characters that were classified one by one. Each gets a column, after an empty one.

        `space` is the class of that column where a word begins.
        """
        count, classes = probabilities.shape
        columns = np.zeros((2 * count, classes), np.float32)
        columns[1::2] = probabilities
        columns[2 * np.flatnonzero(after_space), space] = 1
        columns[:, BLANK] += 1 - columns.sum(axis=1)
        spans = 2 * np.arange(count)[:, None] + (0, 2)
        labels, spaces = probabilities.argmax(axis=1), after_space.astype(np.float32)
        return cls(line, pyramid, columns, labels, probabilities, boxes, spans, after_space, spaces)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def label_probabilities(self) -> Singles:
        return np.asarray(self.probabilities[np.arange(len(self)), self.labels])

    @cached_property
    def mean_doubt(self) -> float:
        """The mean probability that one of its characters is wrong."""
        return max(0.0, 1 - float(self.label_probabilities.mean())) if len(self) else 0.0

    def take(self, indices: Indices, parts_words: bool = True) -> Self:
        """A character that is left out between two others `parts_words`, or else just goes."""
        words = np.cumsum(self.after_space, dtype=np.intp)[indices]
        if parts_words:
            words = words + indices - np.arange(len(indices))
        return replace(
            self,
            labels=self.labels[indices],
            probabilities=self.probabilities[indices],
            boxes=self.boxes[indices],
            spans=self.spans[indices],
            after_space=np.diff(words, prepend=words[:1]) > 0,
            space_probability=self.space_probability[indices],
            exact=self.exact and tuple(self.exact[index] for index in indices),
        )

    def in_other_views(self, start: int, end: int) -> list[Singles]:
        """For a stretch of its columns, those that belong to the same characters in each view."""
        stretches = []
        for view in self.views:
            middles = view.spans.mean(axis=1) * len(self.columns) / len(view.columns)
            spans = view.spans[(middles >= start) & (middles < end)]
            is_all = (start, end) == (0, len(self.columns))
            first, last = (spans[0, 0], spans[-1, 1]) if len(spans) else (0, 0)
            stretches.append(view.columns if is_all else view.columns[first:last])
        return stretches

    def followed_by(self, other: "Decoded") -> Self:
        """With another line's characters after its own, and no space between."""
        after_space = np.concatenate([self.after_space, other.after_space])
        after_space[len(self) : len(self) + 1] = False
        exact = tuple(one for part in (self, other) for one in part.exact or [""] * len(part))
        return replace(
            self,
            columns=np.vstack([self.columns, other.columns]),
            labels=np.concatenate([self.labels, other.labels]),
            probabilities=np.vstack([self.probabilities, other.probabilities]),
            boxes=np.vstack([self.boxes, other.boxes]),
            spans=np.vstack([self.spans, other.spans + len(self.columns)]),
            after_space=after_space,
            space_probability=np.concatenate([self.space_probability, other.space_probability]),
            exact=exact if any(exact) else (),
            views=(),
        )

    def with_character(self, place: int, label: int, box: Sequence[float]) -> Self:
        """With one that is known to be there, such as a printed point, and no space beside it."""
        certain = np.eye(1, self.columns.shape[1], label, np.float32)
        sides = np.array([box], np.float32)
        known = Decoded.of_characters(self.line, self.pyramid, certain, sides, np.zeros(1, bool))
        before, after = map(self.take, np.split(np.arange(len(self)), [place]))
        return before.followed_by(known).followed_by(after)


class Expected(NamedTuple):
    """A pattern that a value should fit, with the weights of the ways in which it may not."""

    pattern: _core.Pattern
    misfit: float
    closed_space: float


class Decoder:
    """One beam search serves lines and values, under an alphabet, a language and a pattern."""

    def __init__(
        self,
        classes: Sequence[str],
        weights: Singles | None = None,
        ngrams: _core.Ngrams | None = None,
        thresholds: Thresholds = THRESHOLDS,
    ) -> None:
        """`classes` start with the blank. Each has its weight every time that it occurs."""
        self.classes = tuple(classes)
        influence = {
            name.removeprefix("language_"): value for name, value in asdict(thresholds).items()
        }
        self._core = _core.Decoder(
            self.classes,
            [1.0] * len(classes) if weights is None else weights.tolist(),
            (ngrams, influence) if ngrams else None,
        )

    def __call__(
        self,
        pyramid: _core.Pyramid,
        lines: Sequence[TextLine],
        scores: Sequence[Singles],
        expected: Expected | None = None,
    ) -> list[Decoded]:
        """The likeliest text of each line. `scores` are what `recognise` gave."""
        found = self._core.decode(scores, [line.for_core() for line in lines], expected)
        return [Decoded(line, pyramid, *arrays) for line, arrays in zip(lines, found, strict=True)]

    def candidates(
        self, stretches: Sequence[Singles], expected: Expected | None = None
    ) -> list[Candidates]:
        """For each stretch of columns, the whole values that it may spell."""
        merged = []
        for listed in self._core.candidates(stretches, expected):
            candidates: Candidates = {}
            for text, probability in listed:
                candidates[text] = candidates.get(text, 0) + probability
            merged.append(candidates)
        return merged

    def pooled_candidates(
        self, views: Sequence[Sequence[Singles]], expected: Expected | None = None
    ) -> list[Candidates]:
        """For each value, from the stretch of columns that it has in each of its views."""
        lists = iter(self.candidates([stretch for own in views for stretch in own], expected))
        return [pooled([next(lists) for _ in own]) for own in views]

    def text(self, decoded: Decoded) -> str:
        pairs = zip(decoded.labels.tolist(), decoded.after_space.tolist(), strict=True)
        return "".join(f" {self.classes[n]}" if spaced else self.classes[n] for n, spaced in pairs)

    def spelt(self, texts: Sequence[Decoded]) -> str:
        """Their characters, without spaces."""
        return "".join(self.classes[label] for text in texts for label in text.labels.tolist())


def pooled(views: Sequence[Candidates]) -> Candidates:
    """The mean of each text's probabilities."""
    if len(views) == 1:
        return views[0]
    means: Candidates = {}
    for text, probability in chain.from_iterable(view.items() for view in views):
        means[text] = means.get(text, 0) + probability / len(views)
    return dict(sorted(means.items(), key=lambda pair: -pair[1]))


def sigmoid(logit: float) -> float:
    """In a form that cannot overflow."""
    return (1 + math.tanh(logit / 2)) / 2
