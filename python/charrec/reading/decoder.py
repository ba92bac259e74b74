"""The third stage: from the scores of a line's columns to its characters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from charrec import _core
from charrec.arrays import Flags, Indices, Singles
from charrec.model import ReaderModel
from charrec.reading.finder import Line


@dataclass(frozen=True, eq=False)
class Decoded:
    """One line's characters. The arrays have a row for each."""

    line: Line
    pyramid: _core.Pyramid
    """The shade of the page in which it was read."""
    chances: Singles
    """For each class, the probability that it is what is written there."""
    boxes: Singles
    after_space: Flags

    def __len__(self) -> int:
        return len(self.chances)

    @property
    def sureness(self) -> Singles:
        return np.asarray(self.chances.max(axis=1, initial=0))

    def take(self, indices: Indices, parts_words: bool = True) -> Self:
        """A character that is left out between two others `parts_words`, or else just goes."""
        spaces = np.cumsum(self.after_space)[indices] + parts_words * (
            indices - np.arange(len(indices))
        )
        after_space = np.diff(spaces, prepend=spaces[:1]) > 0
        return replace(
            self, chances=self.chances[indices], boxes=self.boxes[indices], after_space=after_space
        )


class Decoder:
    def __init__(self, model: ReaderModel, priors: Singles | None = None) -> None:
        """`priors` weighs each of `classes`, every time that it occurs."""
        self.classes = classes_of(model)
        self._priors = np.ones(len(self.classes), np.float32) if priors is None else priors
        self._lexicons = [(lexicon.words.tobytes(), lexicon.bonus) for lexicon in model.lexicons]
        self._model = model

    def __call__(
        self, pyramid: _core.Pyramid, lines: Sequence[Line], scores: Sequence[Singles]
    ) -> list[Decoded]:
        found = _core.decode(
            scores,
            [line.for_core() for line in lines],
            "\0" + self._model.characters,
            self._priors,
            self._lexicons,
            self._model.temperature,
        )
        return [Decoded(line, pyramid, *arrays) for line, arrays in zip(lines, found, strict=True)]


def classes_of(model: ReaderModel) -> tuple[str, ...]:
    """The blank, which is empty, and the characters."""
    return ("", *model.characters)
