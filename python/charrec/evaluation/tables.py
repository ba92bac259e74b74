"""Filled cells that are right and in place, flagged, or wrong without doubt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from charrec.document.table import Table
from charrec.evaluation.scores import Outcome

Truth = Sequence[Sequence[str]]
"""The texts of a table by row and column. An empty one is not scored."""

# A space that does not lie within a number.
_IDLE_SPACE = re.compile(r"(?<![\d.,]) | (?![\d.,])|(?<=\D[.,]) | (?=[.,](?!\d))")


def outcomes(tables: Iterable[Table], truth: Truth) -> list[Outcome]:
    """One for each filled cell of the truth, in the table and at the offset that fit it best.

    A cell that the table lacks is wrong without doubt.
    """
    filled = {
        (y, x): comparable(text)
        for y, row in enumerate(truth)
        for x, text in enumerate(row)
        if text.strip()
    }
    missing = [Outcome(text, "") for text in filled.values()]
    return max(
        (_at_best_offset(table, filled) for table in tables),
        key=lambda found: sum(one.is_right for one in found),
        default=missing,
    )


def comparable(text: str) -> str:
    """A space inside a number is a mistake, and other spaces do not count. ½ is 1/2."""
    return _IDLE_SPACE.sub("", " ".join(text.replace("½", "1/2").split()))


def _at_best_offset(table: Table, filled: dict[tuple[int, int], str]) -> list[Outcome]:
    read = {
        (y, x): (comparable(cell.text), cell.doubtful)
        for y, row in enumerate(table.rows)
        for x, cell in enumerate(row)
    }
    places = defaultdict[str, list[tuple[int, int]]](list)
    for place, (text, _) in read.items():
        places[text].append(place)
    votes = Counter(
        (row - y, column - x) for (y, x), text in filled.items() for row, column in places[text]
    )
    down, across = max(votes, key=votes.__getitem__, default=(0, 0))
    return [
        Outcome(text, *read.get((y + down, x + across), ("", False)))
        for (y, x), text in filled.items()
    ]
