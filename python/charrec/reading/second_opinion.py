"""Asks the model of single characters about the digits that the recogniser hesitates between.

It sees each at full size and by other features, so the two seldom make the same mistake.
"""

import string
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from charrec.model import Model
from charrec.model.loading import load_predictor
from charrec.reading.decoder import Decoded
from charrec.reading.glyphs import glyphs_in

# It is asked where digits have the first chance in all, and the best lacks the second share of it.
_LIKELY, _SETTLED = 0.3, 0.98
# Its chances count to this power, and never as less than the floor: a cut may hold other ink too.
_WEIGHT, _FLOOR = 0.5, 0.02


def with_second_opinion(texts: list[Decoded], classes: Sequence[str]) -> list[Decoded]:
    """The chance that a character is some digit stays. It is only shared out anew."""
    digits = np.flatnonzero(np.isin(classes, list(string.digits)))
    asked = [_hesitant(text.chances[:, digits]) for text in texts]
    glyphs = [
        glyph
        for text, places in zip(texts, asked, strict=True)
        if len(places)
        for glyph in glyphs_in(text, text.boxes[places])
    ]
    if not glyphs:
        return texts
    model = _characters()
    scores = model.rank(model.features([glyph.framed_for(model) for glyph in glyphs])[0])[1]
    scores = scores[:, [model.labels.index(classes[digit]) for digit in digits.tolist()]]
    # What it gives to other classes speaks for no digit more than for another.
    factors = (scores + (1 - scores.sum(axis=1, keepdims=True)) / len(digits) + _FLOOR) ** _WEIGHT
    revised = []
    ends = np.cumsum(list(map(len, asked)))
    for text, places, own in zip(texts, asked, np.split(factors, ends[:-1]), strict=True):
        chances, part = text.chances.copy(), np.ix_(places, digits)
        weighed = chances[part] * own
        chances[part] = weighed * (chances[part].sum(axis=1) / weighed.sum(axis=1))[:, None]
        revised.append(replace(text, chances=chances))
    return revised


def _hesitant(chances: np.ndarray) -> np.ndarray:
    total = chances.sum(axis=1)
    return np.flatnonzero((total > _LIKELY) & (chances.max(axis=1, initial=0) < _SETTLED * total))


@cache
def _characters() -> Model:
    return load_predictor()
