"""Which way up a page is."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from charrec import _core
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import Region, turn_votes
from charrec.ocr.suppression import log_odds
from charrec.ocr.thresholds import THRESHOLDS

# Any lattice or row of holes is read as these, so they count neither for a turn nor against it.
_ROUND = ("0", "O", "o")
# Quarter turns are tried if the detector gives them this share of its votes for upright.
_SIDEWAYS_VOTES = 0.2
# A turned page must score this share of what counts as upright. Less is nonsense either way.
_LEGIBLE = 0.7


class OrientationCandidate(NamedTuple):
    """A page in one turn, with each line read once. Its picture is not kept, to save memory."""

    turned: int
    """In degrees anticlockwise."""
    regions: list[Region]
    channels: list[tuple[_core.Pyramid, list[Decoded]]]

    @property
    def texts(self) -> list[Decoded]:
        return [text for _, own in self.channels for text in own if len(text)]


def upright(
    as_given: OrientationCandidate,
    turned: Callable[[int], OrientationCandidate],
    classes: Sequence[str],
) -> OrientationCandidate:
    """A page is turned only if it reads well that way, and clearly better than as it is."""
    best, votes = as_given, turn_votes(as_given.regions)
    score, count = _score(as_given, classes)
    if score > THRESHOLDS.upright_above * count and votes[0] >= votes.max():
        return best
    # The detector tells sideways text from horizontal text, but hardly which way up either is.
    turns = [180] if count else []
    if votes[1] + votes[3] > max(_SIDEWAYS_VOTES * votes[0], 1):
        turns += [90, 270]
    needed = score + THRESHOLDS.turn_gain * math.sqrt(count + 1)
    for rival in map(turned, turns):
        score, count = _score(rival, classes)
        if score > max(needed, _LEGIBLE * THRESHOLDS.upright_above * count):
            best, needed = rival, score
        # Else its pyramids would stay in memory while the next turn is read.
        del rival
    return best


def _score(candidate: OrientationCandidate, classes: Sequence[str]) -> tuple[float, int]:
    """About the number of sure letters and digits; and the number of characters."""
    score, count = 0.0, 0
    is_round, is_alphanumeric = np.isin(classes, _ROUND), np.char.isalnum(classes)
    for text in candidate.texts:
        if log_odds(text) > 0:
            probabilities = text.probabilities[~is_round[text.labels]]
            score += float(((probabilities * is_alphanumeric).max(axis=1) ** 2).sum())
            count += len(probabilities)
    return score, count
