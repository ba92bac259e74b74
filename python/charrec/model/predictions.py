"""A classifier's answers, and the alphabets that narrow them."""

import re
import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from charrec.arrays import Flags, Indices, Labels, Rows
from charrec.errors import OptionError, listing

NOT_A_CHARACTER = ""
"""The label of a blank image, and of the class that learns stray ink and wrong cuts."""
MARKS = ".,-"
_RANGE = re.compile("[0-9]-[0-9]|[A-Z]-[A-Z]|[a-z]-[a-z]")
ALPHABETS = {"digits": string.digits + MARKS, "capitals": string.ascii_uppercase}


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]
    winners: Indices
    scores: Rows
    """From 0 to 1, with a row for each sample and a column for each class."""
    blank: Flags
    unfamiliar: Flags
    """Unlike anything that the model was taught."""

    @property
    def labels(self) -> Labels:
        return np.where(self.blank, NOT_A_CHARACTER, np.array(self.classes)[self.winners])

    @property
    def confidence(self) -> Rows:
        return self.scores[np.arange(len(self.winners)), self.winners] * ~self.blank

    def runners_up(self, index: int, count: int = 2) -> list[tuple[str, float]]:
        others = self.next_best(count, slice(index, index + 1 or None))[0].tolist()
        return (
            []
            if self.blank[index]
            else [(self.classes[n], float(self.scores[index, n])) for n in others if n >= 0]
        )

    def next_best(self, count: int, samples: slice = slice(None)) -> Indices:
        """For each sample, the classes that come after its answer; -1 where there are no more."""
        scores = np.where(np.array(self.classes) == NOT_A_CHARACTER, -1, self.scores[samples])
        each, best = np.arange(len(scores)), [self.winners[samples]]
        for _ in range(count):
            scores[each, best[-1]] = -1
            best.append(np.where(scores.max(axis=1) < 0, -1, scores.argmax(axis=1)))
        return np.column_stack(best)[:, 1:]


def allowed_classes(classes: Sequence[str], alphabet: str | None) -> Flags:
    """Which classes an answer may be. An alphabet is "digits", "capitals", the characters, or
    labels that are words, parted by commas or spaces."""
    if alphabet is None:
        return np.array([label != NOT_A_CHARACTER for label in classes])
    listed = _RANGE.sub(
        lambda ends: "".join(map(chr, range(ord(ends[0][0]), ord(ends[0][2]) + 1))), alphabet
    )
    wanted = set(unicodedata.normalize("NFC", ALPHABETS.get(alphabet, listed)))
    words = set(alphabet.replace(",", " ").split())
    if not wanted <= set(classes) and words and words <= set(classes):
        wanted = words
    unknown = sorted(wanted - set(classes))
    if not wanted & set(classes) or (unknown and alphabet not in ALPHABETS):
        raise OptionError(
            f"`alphabet` {alphabet!r} has characters that the model lacks ({listing(unknown)}); "
            f"give some of {listing(filter(None, classes), 40)}"
        )
    return np.array([label in wanted for label in classes])
