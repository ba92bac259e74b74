"""The characters that an answer may hold, and what becomes of the others."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from charrec.arrays import Flags, Floats, Indices, Singles
from charrec.document.box import Box
from charrec.model.predictions import allowed_classes
from charrec.model.reader import UNKNOWN
from charrec.ocr.decoding import BLANK, Decoded
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.tokens import LEAST_ALTERNATIVE, MOST_ALTERNATIVES, Token

# An unknown shape is shown as the nearest known character if that has this probability.
_NEAR_ENOUGH = 0.02


class Alphabet:
    def __init__(
        self, classes: Sequence[str], alphabet: str | None, taught: Sequence[str] = ()
    ) -> None:
        """If only some classes are `taught`, the others are outside every alphabet."""
        self.classes, self._is_narrow = classes, alphabet is not None or bool(taught)
        self._texts = np.array(classes, object)
        self._known = ~np.isin(classes, ("", " ", UNKNOWN))
        usable = self._known & np.isin(classes, taught or classes)
        self._allowed = allowed_classes(np.where(usable, classes, "").tolist(), alphabet)
        self._is_unknown = np.array(classes) == UNKNOWN
        self._is_letter = np.char.isalnum(classes) | self._is_unknown
        outside = np.where(self._is_letter, THRESHOLDS.outside_letter, THRESHOLDS.outside_sign)
        is_inside = self._allowed | np.isin(classes, ("", " ")) | (alphabet is None)
        self.weights: Singles = np.where(is_inside, 1, outside).astype(np.float32)
        """For the decoder: a factor for each class."""

    def within(self, probabilities: Singles) -> Singles:
        """What lies outside the alphabet goes to the blank, which no pattern matches."""
        inside = probabilities * self._allowed
        inside[:, BLANK] = probabilities.sum(axis=1) - inside.sum(axis=1)
        return inside

    def tokens(self, text: Decoded, boxes: Sequence[Box]) -> list[Token]:
        """For a line that was decoded under `weights`. A character outside the alphabet is either
        left out, or replaced by the nearest inside."""
        inside = np.where(self._allowed, text.probabilities * np.float32(text.presence), -1)
        # The decoder's own choice comes first, since it has weighed the whole text.
        first = np.where(self._allowed[text.labels], text.labels, inside.argmax(axis=1))
        order, likeliest = _ranked(inside, first)
        counts = 1 + (likeliest[:, 1:] >= LEAST_ALTERNATIVE).sum(axis=1)
        spaces, tokens = [True, *text.after_space[1:].tolist()], []
        rows = zip(self._texts[order].tolist(), likeliest.tolist(), counts.tolist(), strict=True)
        for place, (texts, own, count) in enumerate(rows):
            alternatives = tuple(zip(texts[:count], own, strict=False))
            tokens.append(
                Token(texts[0], own[0], alternatives, boxes[place], spaces[place], text, place)
            )
        if self._is_narrow:
            free = (text.probabilities / self.weights).argmax(axis=1)
            for place in np.flatnonzero(self._left_out(text)).tolist():
                tokens[place] = tokens[place]._replace(
                    text=self.classes[free[place]], probability=0, alternatives=(), is_left_out=True
                )
        else:
            is_unknown = self._is_unknown[text.labels] & (likeliest[:, 0] < _NEAR_ENOUGH)
            for place in np.flatnonzero(is_unknown).tolist():
                tokens[place] = tokens[place]._replace(text=UNKNOWN)
        for place, exact in enumerate(text.exact):
            if exact:
                tokens[place] = self._as_given(tokens[place], exact, text.labels[place])
        return tokens

    def _as_given(self, token: Token, exact: str, label: int) -> Token:
        """A character that a PDF gave is never replaced by the nearest inside."""
        if self._is_narrow and not self._allowed[label]:
            return token._replace(text=exact, probability=0, alternatives=(), is_left_out=True)
        text = self.classes[label] if self._is_narrow else exact
        return token._replace(
            text=text, probability=1.0, alternatives=((text, 1.0),), is_left_out=False
        )

    def _left_out(self, text: Decoded) -> Flags:
        """Signs and words that are plainly outside. A letter alone on its line is not: it is read
        as the nearest inside, with doubt, and so is an illegible one."""
        best, after_space = text.probabilities.argmax(axis=1), text.after_space
        free = (text.probabilities / self.weights).argmax(axis=1)
        is_outside = ~self._allowed[best] & (best != BLANK)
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
            places = [place for place, _ in run]
            left_out[places] |= is_word and len(places) > 1 and bool(is_outside[places].any())
        return np.asarray(left_out)


def _ranked(probabilities: Singles, first: Indices) -> tuple[Indices, Floats]:
    """For each row, its `first` class and then the likeliest others, with their probabilities.

    Taking the largest a few times is faster than sorting. It overwrites `probabilities`.
    """
    rows, order = np.arange(len(first)), np.empty((len(first), MOST_ALTERNATIVES), np.intp)
    likeliest = np.empty(order.shape)
    for rank in range(MOST_ALTERNATIVES):
        order[:, rank] = classes = probabilities.argmax(axis=1) if rank else first
        likeliest[:, rank], probabilities[rows, classes] = probabilities[rows, classes], -1
    return order, likeliest.round(4)
