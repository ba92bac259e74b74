"""Noise on samples, for training against it and for measuring what it costs."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from charrec import _core
from charrec.arrays import Grey, Images, Rows
from charrec.checks import number
from charrec.data.dataset import are_images
from charrec.errors import DataError
from charrec.features import Preparation

KINDS = ("gaussian", "flip")
noise_level = number(0, 1e6)
_IMAGES_AT_ONCE = 4096


@dataclass(frozen=True)
class Noise:
    """A level is a standard deviation, with ink at 1; or the chance that a pixel is inverted."""

    kind: str
    level: float

    def __post_init__(self) -> None:
        if self.kind == "flip" and self.level > 1:
            raise DataError(f"a flip level is a chance from 0 to 1, not {self.level:g}")

    def on_rows(self, rows: Rows, random: "np.random.Generator") -> Rows:
        """Gaussian noise is not clipped."""
        if self.kind == "gaussian":
            return rows + self.level * random.standard_normal(rows.shape, rows.dtype)
        if rows.min() < 0 or rows.max() > 1.001:
            raise DataError("flip noise needs pixels from 0 to 1; use gaussian for other rows")
        return np.where(random.random(rows.shape, rows.dtype) < self.level, 1 - rows, rows)

    def features(
        self,
        samples: Images | Rows,
        preparation: Preparation | None,
        random: "np.random.Generator",
        distort: bool = False,
        copies: int = 1,
    ) -> Rows:
        """The features of a noisy copy of each sample, then of another, and so on.

        Noise goes on the inputs where those are rows or pixels, and otherwise on each image's ink.
        """
        if preparation is None or not are_images(samples):
            return self.on_rows(np.tile(np.asarray(samples), (copies, 1)), random)
        images = cast(Images, samples)
        if preparation.features == ("pixels",) and not distort:
            return self.features(preparation.measure(images)[0], None, random, copies=copies)
        return np.concatenate(
            [self._of_images(images, preparation, random, distort) for _ in range(copies)]
        )

    def _of_images(
        self, images: Images, preparation: Preparation, random: "np.random.Generator", distort: bool
    ) -> Rows:

        def measure(how: Preparation, some: Images) -> Rows:
            return how.measure(some, int(not distort), int(distort), int(random.integers(2**32)))[0]

        if not self.level:
            return measure(preparation, images)
        if preparation.features == ("pixels",):
            return self.on_rows(measure(preparation, images), random)
        operation, parts = {"name": "ink", "polarity": preparation.polarity}, []
        for start in range(0, len(images), _IMAGES_AT_ONCE):
            ink = _core.transform(images[start : start + _IMAGES_AT_ONCE], operation)
            parts.append(measure(replace(preparation, polarity="light"), self._on_ink(ink, random)))
        return np.concatenate(parts)

    def _on_ink(self, ink: Images, random: "np.random.Generator") -> Images:
        def noisy(levels: Grey) -> Grey:
            shares = self.on_rows(levels / np.float32(255), random)
            return np.asarray(255 * shares.clip(0, 1) + 0.5, np.uint8)

        return [noisy(one) for one in ink] if isinstance(ink, list) else noisy(ink)
