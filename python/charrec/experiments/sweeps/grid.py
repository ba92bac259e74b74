"""From options with several values each to the combinations that make sense."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from charrec.errors import LimitError, OptionError, quoted
from charrec.training.options import OPTIONS, check_option, misfit

MAX_RUNS = 100_000
Choice = dict[str, Any]
# These say what the data and the test are, so they have one value.
FIXED = {name for name, option in OPTIONS.items() if option.group in ("Data", "Tables")}
FIXED = FIXED - {"per_class"} | {"seed", "noise_kind", "division", "start"}


def alternatives(name: str, value: Any) -> list[Any]:
    """In text, a comma parts choices, + joins the parts of one, and 8:17 or 8:24:2 is a range."""
    if isinstance(value, str):
        values = [one for part in value.split(",") for one in _expand(name, part.strip())]
    else:
        values = list(value) if isinstance(value, Iterable) else [value]
    if not values:
        raise OptionError(f"{quoted(name)} has no values to try")
    return list(dict.fromkeys(check_option(name, one) for one in values))


def hidden_sizes(inputs: int, outputs: int) -> list[int]:
    """The rules of thumb: sqrt(n + m) plus 0 to 10, log2(n) and sqrt(n m), all below n - 1."""
    base = round(math.sqrt(inputs + outputs))
    sizes = {*range(base, base + 11), round(math.log2(inputs)), round(math.sqrt(inputs * outputs))}
    return sorted(size for size in sizes if 0 < size < inputs - 1) or [base]


def combinations(choices: Mapping[str, list[Any]], repeats: int) -> list[Choice]:
    """An option that applies to only some of the combinations is dropped from the others."""
    if (count := math.prod(map(len, choices.values())) * repeats) > MAX_RUNS:
        raise LimitError(f"{count:,} runs are over the limit of {MAX_RUNS:,}")
    full = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    useful = {name for choice in full for name in choice if not misfit(name, choice)}
    pruned = (
        {
            name: value
            for name, value in choice.items()
            if not misfit(name, choice) or name not in useful
        }
        for choice in full
    )
    return list({tuple(choice.items()): choice for choice in pruned}.values())


def _expand(name: str, text: str) -> Iterable[Any]:
    if ":" not in text:
        return [text]
    bounds = re.fullmatch(r"(\d{1,9}):(\d{1,9})(?::([1-9]\d{0,8}))?", text)
    if not bounds or not 0 <= int(bounds[2]) - int(bounds[1]) < MAX_RUNS:
        raise OptionError(f"{quoted(name)} {text}: a range runs upwards, as in 8:17 or 8:24:2")
    return range(int(bounds[1]), int(bounds[2]) + 1, int(bounds[3] or 1))
