"""Characters wrong, values right, and values wrong without doubt, each with its sample size."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from rapidfuzz.distance import Levenshtein


class Outcome(NamedTuple):
    """What was read for one value: a cell, a field, a line, or all the text of an image."""

    truth: str
    answer: str
    doubtful: bool = False

    @property
    def length(self) -> int:
        return len(spaced(self.truth))

    @property
    def is_right(self) -> bool:
        return spaced(self.answer) == spaced(self.truth)

    @property
    def errors(self) -> int:
        """The edit distance, but at most one for each character of the truth."""
        return min(Levenshtein.distance(spaced(self.answer), spaced(self.truth)), self.length)


class Score(NamedTuple):
    """Counts, from which the shares follow."""

    characters: int
    errors: int
    values: int
    right: int
    flagged: int
    silent: int
    """Values that are wrong or missing without doubt."""

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> Self:
        outcomes = list(outcomes)
        return cls(
            sum(one.length for one in outcomes),
            sum(one.errors for one in outcomes),
            len(outcomes),
            sum(one.is_right for one in outcomes),
            sum(one.doubtful for one in outcomes),
            sum(not (one.is_right or one.doubtful) for one in outcomes),
        )

    @property
    def character_error(self) -> float:
        return self.errors / max(1, self.characters)

    def share(self, count: int) -> float:
        """Of the values."""
        return count / max(1, self.values)

    def __str__(self) -> str:
        return (
            f"{self.character_error:.1%} of {self.characters:,} characters wrong; "
            f"of {self.values:,} values, {self.share(self.right):.1%} right, "
            f"{self.share(self.flagged):.1%} flagged, "
            f"{self.share(self.silent):.1%} wrong without doubt"
        )


def spaced(text: str) -> str:
    """Any run of white space counts as one space, so `12 50` is not `1250`."""
    return " ".join(text.split())
