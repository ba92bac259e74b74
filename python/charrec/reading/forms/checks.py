"""Lets a check digit choose among the likely readings of a field."""

import math
import re
import string
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from statistics import fmean

from charrec.errors import OptionError
from charrec.reading.cell import Cell

Check = Callable[[str], bool]

# How often what is written itself fails its check.
_MISWRITTEN = 0.01
# One check digit passes this share of the readings that have several errors.
_BY_CHANCE = 0.1
# A hyphen between two groups of characters.
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")


def check_named(name: str) -> Check:
    """From the name of a module of python-stdnum."""
    try:
        module = import_module(f"stdnum.{name}")
        is_valid = module.is_valid
    except (ImportError, AttributeError):
        raise OptionError(
            f"python-stdnum has no check {name!r}; "
            "it has luhn, iban, ean, isbn, verhoeff, us.ssn and others"
        ) from None
    if hasattr(module, "compact"):
        return lambda text: bool(is_valid(text.replace(" ", "")))
    # A bare algorithm, such as luhn, knows no separators.
    return lambda text: bool(is_valid(_HYPHEN.sub("", text.replace(" ", ""))))


def checked(cell: Cell, is_valid: Check, doubtful_below: float, fits: Check = bool) -> Cell:
    """Among the reading and those that differ in one character, the likeliest that `fits` the
    pattern and passes.

    Its rivals are discounted only as far as the check refuses near misses. So a check that passes
    nearly everything adds no confidence.
    """
    readings = [(1.0, cell), *cell.variants()]
    passing = [
        (odds, reading)
        for odds, reading in readings
        if fits(reading.text) and is_valid(reading.text)
    ]
    if not passing:
        return replace(cell, confidence=0.0, doubtful=True)
    odds, best = max(passing, key=lambda pair: pair[0])
    # Odds are against the reading as it stands, so those of all readings add up to this.
    total = 1 / max(math.prod(one.confidence for one in cell.characters), 1e-9)
    listed, passed = (sum(odds for odds, _ in some) for some in (readings, passing))
    pass_rate = _pass_rate(best, is_valid)
    failed = max(pass_rate, _MISWRITTEN) * (listed - passed)
    unlisted = max(pass_rate, _BY_CHANCE) * max(0.0, total - listed)
    confidence = odds / (passed + failed + unlisted)
    if best is cell:
        confidence = max(confidence, cell.confidence)
    return replace(best, confidence=round(confidence, 4), doubtful=confidence < doubtful_below)


def _pass_rate(cell: Cell, is_valid: Check) -> float:
    """The share of near misses that pass: one digit or letter changed for another. Each place
    counts by its doubt, since a check may guard only a part of a number."""
    text, rates, doubts = cell.text, [], []
    places = (place for place, character in enumerate(text) if character != " ")
    for place, one in zip(places, cell.characters, strict=False):
        if one.confidence < 1 and text[place].isalnum():
            kind = string.digits if text[place].isdigit() else string.ascii_uppercase
            others = kind.replace(text[place].upper(), "")
            rates.append(fmean(is_valid(text[:place] + new + text[place + 1 :]) for new in others))
            doubts.append(1 - one.confidence)
    return fmean(rates, doubts) if rates else 1.0
