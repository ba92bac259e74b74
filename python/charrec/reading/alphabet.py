"""From each character's chances to its answer, within an alphabet."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Singles
from charrec.model.predictions import allowed_classes
from charrec.model.reader import UNKNOWN

# What lies outside the alphabet is this much less likely. Signs stand among digits more often than
# letters do, and to take one for a digit would join two numbers.
_OUTSIDE_LETTER, _OUTSIDE_SIGN = 0.02, 0.1
# An unknown shape is shown as the nearest known character if that has this chance.
_NEAR_ENOUGH = 0.02
_ALTERNATIVES, _MIN_ALTERNATIVE = 4, 0.001


class Answer(NamedTuple):
    text: str
    confidence: float
    alternatives: tuple[tuple[str, float], ...]
    is_left_out: bool = False

    def doubted(self) -> "Answer":
        halved = tuple((text, round(chance / 2, 4)) for text, chance in self.alternatives)
        return self._replace(confidence=round(self.confidence / 2, 4), alternatives=halved)


class Alphabet:
    def __init__(
        self, classes: Sequence[str], alphabet: str | None, taught: Sequence[str] = ()
    ) -> None:
        """If only some classes are `taught`, the others are outside every alphabet."""
        self.classes, self._is_narrow = classes, alphabet is not None or bool(taught)
        self._known = np.array([label not in ("", " ", UNKNOWN) for label in classes])
        usable = self._known & np.isin(classes, taught or classes)
        self._allowed = allowed_classes(np.where(usable, classes, "").tolist(), alphabet)
        self._is_letter = np.array([label.isalnum() or label == UNKNOWN for label in classes])
        is_neutral = np.array([label in ("", " ") for label in classes])
        outside = np.where(self._is_letter, _OUTSIDE_LETTER, _OUTSIDE_SIGN)
        is_inside = self._allowed | is_neutral | (alphabet is None)
        self.priors: Singles = np.where(is_inside, 1, outside).astype(np.float32)

    def within(self, chances: Singles) -> Singles:
        """What lies outside the alphabet goes to the blank, which no pattern matches."""
        inside = chances * self._allowed
        if "" in self.classes:
            inside[:, self.classes.index("")] = chances.sum(axis=1) - inside.sum(axis=1)
        return inside

    def answers(self, chances: Singles, after_space: Flags) -> list[Answer]:
        """For one line, whose chances already include the priors."""
        inside = chances * self._allowed
        order = np.argsort(-inside, axis=1, kind="stable")[:, :_ALTERNATIVES]
        answers = []
        for classes, values in zip(
            order.tolist(),
            np.take_along_axis(inside, order, 1).astype(float).round(4).tolist(),
            strict=True,
        ):
            ranked = zip((self.classes[n] for n in classes), values, strict=True)
            best = next(ranked)
            answers.append(
                Answer(*best, (best, *(one for one in ranked if one[1] >= _MIN_ALTERNATIVE)))
            )
        if self._is_narrow:
            free = (chances / self.priors).argmax(axis=1)
            for index in np.flatnonzero(self._left_out(chances, after_space)).tolist():
                answers[index] = Answer(self.classes[free[index]], 0.0, (), is_left_out=True)
        elif UNKNOWN in self.classes:
            is_unknown = chances.argmax(axis=1) == self.classes.index(UNKNOWN)
            for index in np.flatnonzero(is_unknown & (inside.max(axis=1) < _NEAR_ENOUGH)).tolist():
                answers[index] = answers[index]._replace(text=UNKNOWN)
        return answers

    def _left_out(self, chances: Singles, after_space: Flags) -> Flags:
        """Signs and words that are plainly outside. A letter alone on its line is not: it is read
        as the nearest inside, with doubt, and so is an illegible one."""
        best, free = chances.argmax(axis=1), (chances / self.priors).argmax(axis=1)
        is_outside = ~self._allowed[best] & (chances.max(axis=1) > 0)
        left_out = is_outside & self._known[best] & (~self._is_letter[best] | (len(best) > 1))
        is_foreign = ~self._allowed[free] & self._is_letter[free]
        # Between two letters, a 0 is an O and a 1 is an I.
        between = np.pad(
            is_foreign[:-2] & is_foreign[2:] & ~after_space[1:-1] & ~after_space[2:], 1
        )
        keys = zip(
            np.cumsum(after_space).tolist(),
            (is_foreign | between[: len(best)]).tolist(),
            strict=True,
        )
        for (_, is_word), run in groupby(enumerate(keys), lambda one: one[1]):
            indices = [index for index, _ in run]
            left_out[indices] |= is_word and len(indices) > 1 and bool(is_outside[indices].any())
        return np.asarray(left_out)
