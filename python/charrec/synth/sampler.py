"""Seeded random choices, in the forms that the generator needs."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

import cv2
import numpy as np

from charrec.arrays import Singles

T = TypeVar("T")


class Sampler(random.Random):
    """Python's generator for single values, and NumPy's, as `arrays`, from the same seed."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.arrays = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def maybe(self, value: float, probability: float, otherwise: float = 0) -> float:
        return value if self.chance(probability) else otherwise

    def maybe_text(self, text: str, probability: float) -> str:
        return text if self.chance(probability) else ""

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def factor(self, deviation: float) -> float:
        """A log-normal multiplier whose median is 1."""
        return self.lognormvariate(0, deviation)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def one_of(self, options: str) -> str:
        """One of the space-separated `options`."""
        return self.choice(options.split())


def smooth_noise(shape: tuple[int, ...], cell: float, random: Sampler) -> Singles:
    """Roughly standard normal noise that is correlated over about `cell` pixels."""
    coarse = random.arrays.standard_normal([int(side / cell) + 2 for side in shape], np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
