"""Lets a check digit choose among the likely readings of a field."""

import re
import string
from collections.abc import Callable
from importlib import import_module
from statistics import fmean

from charrec.errors import OptionError
from charrec.ocr.values import Value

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


def checked(value: Value, is_valid: Check, fits: Check = bool) -> Value:
    """The likeliest candidate that `fits` the pattern and passes, or else the value with no trust.

    Its rivals are discounted only as far as the check refuses near misses. So a check that passes
    nearly everything adds no confidence.
    """
    passing = {text for text in value.candidates if fits(text) and is_valid(text)}
    if not passing:
        return value.if_intact(0)
    pass_rate = _pass_rate(value.weighed(lambda text: text in passing, 0), is_valid)
    failing = max(pass_rate, _MISWRITTEN)
    weighed = value.weighed(
        lambda text: 1 if text in passing else failing, max(pass_rate, _BY_CHANCE)
    )
    return weighed if weighed.text in passing else weighed.if_intact(0)


def _pass_rate(value: Value, is_valid: Check) -> float:
    """The share of near misses that pass: one digit or letter changed for another. Each place
    counts by its doubt, since a check may guard only a part of a number."""
    text, rates, doubts = value.text, [], []
    places = (place for place, character in enumerate(text) if character != " ")
    for place, one in zip(places, value.tokens, strict=False):
        if one.probability < 1 and text[place].isalnum():
            kind = string.digits if text[place].isdigit() else string.ascii_uppercase
            others = kind.replace(text[place].upper(), "")
            rates.append(fmean(is_valid(text[:place] + new + text[place + 1 :]) for new in others))
            doubts.append(1 - one.probability)
    return fmean(rates, doubts) if rates else 1.0
