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
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.arrays = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def factor(self, deviation: float) -> float:
        """Near 1, and log-normal."""
        return self.lognormvariate(0, deviation)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def one_of(self, options: str) -> str:
        """Of options that are parted by spaces."""
        return self.choice(options.split())


def smooth_noise(shape: tuple[int, ...], cell: float, random: Sampler) -> Singles:
    """Standard normal, and alike over about `cell` pixels."""
    coarse = random.arrays.standard_normal([int(side / cell) + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
