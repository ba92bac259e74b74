"""Whether two tables have one layout, by their separators, their headers and what they hold."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from rapidfuzz.distance import Indel

from charrec.arrays import Flags, Floats
from charrec.document.columns import count_header_rows
from charrec.document.table import Table
from charrec.layout.tables.formats import Format, format_of
from charrec.layout.tables.rectifier import Rectifier

# Two separators are one if they differ by less than this share of the columns beside them.
_TOLERANCE = 1 / 3
# Two tables of one layout share at least this much of their separators, even if one is misread.
_SHARED = 0.7
# A misread table may have lost or gained this many columns at each side.
_OUTER_COLUMNS = 2
# Beside their width, their rows differ in height by less than this factor.
_PITCH_RATIO = 1.5
# Two readings of a header have at least this much of their text in common.
_ALIKE = 0.6
# A column shows its format in no fewer cells than this.
_FEWEST_CELLS = 3


class Layout(NamedTuple):
    separators: Floats
    """The vertical ones, from 0 to 1 across the table."""
    pitch: float
    """The usual height of a row, as a share of the table's width."""
    formats: Sequence[Format | None]
    """Of most cells in each column, where there is one."""
    header: Sequence[Sequence[str]]

    @classmethod
    def of(cls, table: Table) -> Self:
        rectifier, texts = Rectifier(np.array(table.corners)), table.texts
        count, width = count_header_rows(texts), rectifier.xs[-1]
        formats = [_usual_format([row[x] for row in texts[count:]]) for x in range(len(texts[0]))]
        pitch = float(np.median(np.diff(rectifier.ys)) / width)
        return cls(rectifier.xs / width, pitch, formats, texts[:count])

    def is_same(self, other: "Layout") -> bool:
        """Whether their columns are the same, one for one.

        Where gaps part the columns, they move with what is written. Then the headers or the
        formats must show it.
        """
        if len(self.separators) != len(other.separators) or self._has_other_header(other):
            return False
        is_shared = shared(other.separators, self.separators)
        if is_shared.all():
            return self._holds_the_like(other, other.separators)
        if self.header and other.header:
            labels = zip(self.header[-1], other.header[-1], strict=True)
            return all(own == theirs or are_alike([own], [theirs]) for own, theirs in labels)
        moved = np.flatnonzero(~(is_shared[:-1] & is_shared[1:])).tolist()
        return bool(is_shared.mean() >= _SHARED) and all(
            self.formats[x] and self.formats[x] == other.formats[x] for x in moved
        )

    def is_misread_as(self, other: "Layout") -> bool:
        """Whether another may be this one, with a few separators lost or added."""
        separators = laid_over(other.separators, self.separators)
        count = max(len(separators), len(self.separators))
        return (
            shared(separators, self.separators).sum() >= _SHARED * count
            and self._holds_the_like(other, separators)
            and not self._has_other_header(other)
        )

    def _has_other_header(self, other: "Layout") -> bool:
        pairs = list(product(self.header, other.header))
        return bool(pairs) and not any(are_alike(*pair) for pair in pairs)

    def _holds_the_like(self, other: "Layout", separators: Floats) -> bool:
        """Rows of like height, and numbers in most of the same columns.

        `separators` are the other's, laid over this one's.
        """
        ratio = other.pitch * np.ptp(separators) / self.pitch
        columns = np.searchsorted(self.separators[1:-1], (separators[:-1] + separators[1:]) / 2)
        agree = [
            own.is_number == theirs.is_number
            for column, theirs in zip(columns.tolist(), other.formats, strict=True)
            if theirs and (own := self.formats[column])
        ]
        return bool(1 / _PITCH_RATIO < ratio < _PITCH_RATIO) and sum(agree) >= _SHARED * len(agree)


def are_alike(row: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two rows may be readings of one header, wherever its cells were parted."""
    one, another = ("".join("".join(texts).split()).casefold() for texts in (row, other))
    return bool(one) and Indel.normalized_similarity(one, another) >= _ALIKE


def agree_by_cell(row: Sequence[str], header: Sequence[str]) -> bool:
    """Whether over two thirds of their filled cells are alike. Numbers must be equal."""
    agree = [
        own == label or (not format_of(label).is_number and are_alike([own], [label]))
        for own, label in zip(row, header, strict=True)
        if own or label
    ]
    return 3 * sum(agree) > 2 * len(agree)


def shared(separators: Floats, voted: Floats) -> Flags:
    """For each voted separator, whether the others have it too."""
    distances = np.abs(voted[:, None] - separators)
    reach = _TOLERANCE * np.minimum(_narrowest(voted)[:, None], _narrowest(separators))
    return np.asarray((distances < reach).any(axis=1))


def laid_over(separators: Floats, voted: Floats) -> Floats:
    """Shifted and stretched to fit the voted ones best, since outer columns may differ."""
    fits = [separators]
    for left, right in product(range(_OUTER_COLUMNS + 1), repeat=2):
        if left + right < len(voted) - 1:
            fits.append(voted[left] + separators * (voted[-1 - right] - voted[left]))
        if left + right < len(separators) - 1:
            start, end = separators[left], separators[-1 - right]
            fits.append((separators - start) / (end - start))

    def closeness(fit: Floats) -> float:
        distances = np.abs(voted[:, None] - fit).min(axis=1) / _narrowest(voted)
        return float((_TOLERANCE - distances).clip(0).sum())

    return max(fits, key=closeness)


def _narrowest(separators: Floats) -> Floats:
    """Of the columns beside each."""
    widths = np.pad(np.diff(separators), 1, "edge")
    return np.asarray(np.minimum(widths[:-1], widths[1:]))


def _usual_format(texts: Sequence[str]) -> Format | None:
    counts = Counter(format_of(text)._replace(exact="") for text in texts if text)
    for usual, count in counts.most_common(1):
        if count >= _FEWEST_CELLS and 2 * count > counts.total():
            return usual
    return None
