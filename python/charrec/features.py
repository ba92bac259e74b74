"""The numbers that describe a character to a classifier."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from charrec import _core
from charrec.arrays import Flags, Images, Singles
from charrec.checks import checked, one_of, several, whole
from charrec.errors import DataError
from charrec.image import as_grey_images, threshold_rule
from charrec.network.conv import ConvNetwork
from charrec.network.encoder import PICTURE, bundled_encoder

FEATURES = ("learned", "direction", "pixels", "structural", "wavelet", "size")
# The root mean square of the learned values, where that of the directions is 1. Saved models
# depend on it.
_LEARNED_GAIN = 0.7
_PICTURES_AT_ONCE = 4096


def check_features(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(several(one_of(FEATURES))(value)))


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
    encoder: ConvNetwork | None = field(default=None, compare=False, repr=False)
    """Gives the feature `learned`. A model keeps its own, whatever becomes of the bundled one."""

    def __post_init__(self) -> None:
        encoder = (self.encoder or bundled_encoder()) if "learned" in self.features else None
        object.__setattr__(self, "encoder", encoder)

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
        if self.encoder is None:
            return _core.extract(images, self._for_core(), copies)
        earlier = self.features[: self.features.index("learned")]
        place = Preparation(earlier, self.grid).width if earlier else 0
        step, rows, blank = max(1, _PICTURES_AT_ONCE // (clean + distorted)), [], []
        for start in range(0, max(1, len(images)), step):
            copies["seed"] = seed + start
            part = _core.extract(images[start : start + step], self._for_core(), copies)
            rows.append(_encoded(part[0], place, self.encoder))
            blank.append(part[1])
        return np.concatenate(rows), np.concatenate(blank)

    def _for_core(self) -> dict[str, object]:
        return {
            "features": ["picture" if name == "learned" else name for name in self.features],
            "grid": self.grid,
            "smooth": self.smooth,
            "threshold": self.threshold and threshold_rule(self.threshold),
            "polarity": self.polarity,
        }

    @property
    def width(self) -> int:
        return int(self.measure([])[0].shape[1])


def _encoded(rows: Singles, place: int, encoder: ConvNetwork) -> Singles:
    """With the picture at this place of each row replaced by what the encoder makes of it."""
    before, pictures, after = np.hsplit(rows, [place, place + PICTURE[0] * PICTURE[1]])
    # Each picture is encoded upside down too. The two views err differently, which gains a point.
    views = np.hstack([pictures, pictures[:, ::-1]]).reshape(-1, *PICTURE)
    width = 2 * encoder.layers[-1].channels
    learned = np.array(encoder(list(views)), np.float32).reshape(len(rows), width)
    learned *= _LEARNED_GAIN / np.sqrt(np.square(learned).mean(axis=1, keepdims=True) + 1e-12)
    return np.hstack([before, learned, after])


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

    learned     384  what a convolutional network has learnt to see in many scripts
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
