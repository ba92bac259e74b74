"""A place on a page."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Box(NamedTuple):
    """In pixels of the upright image. `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def scaled(cls, sides: Iterable[float], scale: float) -> Self:
        return cls(*(round(side * scale) for side in sides))

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> Self:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))
