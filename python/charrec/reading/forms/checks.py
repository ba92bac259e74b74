"""Lets a check digit choose among the likely readings of a field."""

import math
from collections.abc import Callable
from dataclasses import replace

from charrec.reading.cell import Cell

# How often what is written itself fails its check; and how often a wrong reading passes it.
_MISWRITTEN, _BY_CHANCE = 0.01, 0.1


def checked(cell: Cell, is_valid: Callable[[str], bool], doubtful_below: float) -> Cell:
    """Among the reading and those that differ in one character, the likeliest that passes."""
    readings = [(1.0, cell), *cell.variants()]
    passing = [(odds, reading) for odds, reading in readings if is_valid(reading.text)]
    if not passing:
        return replace(cell, confidence=0.0, doubtful=True)
    odds, best = max(passing, key=lambda pair: pair[0])
    # Odds are against the reading as it stands, so those of all readings add up to this.
    total = 1 / max(math.prod(one.confidence for one in cell.characters), 1e-9)
    further = max(0.0, total - sum(odds for odds, _ in readings))
    confidence = odds / (sum(odds for odds, _ in passing) + _BY_CHANCE * further + _MISWRITTEN)
    return replace(best, confidence=round(confidence, 4), doubtful=confidence < doubtful_below)
