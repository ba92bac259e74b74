"""The numbers that describe a character to a classifier."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from charrec import _core
from charrec.arrays import Flags, Images, Singles
from charrec.checks import checked, one_of, several, whole
from charrec.errors import (
    DataError,
)
from charrec.image import as_grey_images, threshold_rule

FEATURES = ("direction", "pixels", "structural", "wavelet", "size")
check_features = several(one_of(FEATURES))


def check_grid(value: Any) -> tuple[int, int]:
    sides = several(whole(1, 256), "[x,]")(value)
    if len(sides) != 2:
        raise DataError(f"must be a width and a height, such as 10x14, not {value!r}")
    return sides[0], sides[1]


@dataclass(frozen=True)
class Preparation:
    """How an image becomes features. Training, evaluation and reading all go through it."""

    features: tuple[str, ...] = ("direction",)
    grid: tuple[int, int] = (10, 14)
    """The width and height of the `pixels` feature."""
    smooth: str | None = None
    threshold: str | None = None
    polarity: str | None = None
    """The shade of the training strokes, for images in which the frame does not tell."""
    usual_size: float = 2 / 3
    """Of a character beside its image, so that one cut from a page can be framed alike."""

    def measure(
        self,
        images: Images,
        clean: int = 1,
        distorted: int = 0,
        seed: int = 0,
        strength: float = 0.7,
    ) -> tuple[Singles, Flags]:
        """The rows of each image together, clean before distorted; and which images are blank."""
        copies = {"clean": clean, "distorted": distorted, "strength": strength, "seed": seed}
        return _core.extract(images, self.for_core(), copies)

    def for_core(self) -> dict[str, object]:
        return asdict(self) | {"threshold": self.threshold and threshold_rule(self.threshold)}

    @property
    def width(self) -> int:
        return int(self.measure([])[0].shape[1])


def sizes(images: Images) -> Singles:
    """The long side of each character, as a share of the height of its image."""
    return np.exp(Preparation(("size",)).measure(images)[0][:, 0] / 4)


def extract(
    images: ArrayLike,
    features: str | Iterable[str] = "direction",
    *,
    grid: tuple[int, int] = (10, 14),
) -> Singles:
    """A row of features for each image of a stack (N, H, W) or a list. The ink is found first.

    direction   200  how much edge runs in each of 8 directions, at 5 by 5 places
    pixels      w*h  the ink, cropped and scaled to `grid`, row by row
    structural    9  the skeleton's crossings of eight lines, and its end points
    wavelet      36  the low band of a three-level db2 transform
    size          1  4 times the log of the character's size beside the height of its image
    """
    preparation = Preparation(
        checked("features", check_features, features), checked("grid", check_grid, grid)
    )
    return preparation.measure(as_grey_images(images)[0])[0]
