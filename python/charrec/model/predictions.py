"""A classifier's answers, and the alphabets that narrow them."""

import re
import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from charrec.arrays import Flags, Indices, Labels, Rows
from charrec.errors import CharrecError, listing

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
    """Unlike anything trained on, by the model's one-class SVM if it has one."""

    @property
    def labels(self) -> Labels:
        return np.where(self.blank, NOT_A_CHARACTER, np.array(self.classes)[self.winners])

    @property
    def confidence(self) -> Rows:
        return self.scores[np.arange(len(self.winners)), self.winners] * ~self.blank

    def runners_up(self, index: int, count: int = 2) -> list[tuple[str, float]]:
        order = np.argsort(-self.scores[index], kind="stable")[: count + 2]
        others = [n for n in order if n != self.winners[index] and self.classes[n]][:count]
        return (
            []
            if self.blank[index]
            else [(self.classes[n], float(self.scores[index, n])) for n in others]
        )


def allowed_classes(classes: Sequence[str], alphabet: str | None) -> Flags:
    """Which classes an answer may be. An alphabet is "digits", "capitals" or the characters."""
    if alphabet is None:
        return np.array([label != NOT_A_CHARACTER for label in classes])
    listed = _RANGE.sub(
        lambda ends: "".join(map(chr, range(ord(ends[0][0]), ord(ends[0][2]) + 1))), alphabet
    )
    wanted = set(unicodedata.normalize("NFC", ALPHABETS.get(alphabet, listed)))
    unknown = sorted(wanted - set(classes))
    if not wanted & set(classes) or (unknown and alphabet not in ALPHABETS):
        raise CharrecError(
            f"--alphabet {alphabet!r} has characters that the model lacks ({listing(unknown)}); "
            f"give some of {listing(filter(None, classes), 40)}"
        )
    return np.array([label in wanted for label in classes])
