"""The rows that one pass trains on: clean, distorted and noisy copies of the samples."""

from dataclasses import dataclass

import numpy as np

from charrec.arrays import Indices, Rows
from charrec.data import Dataset
from charrec.data.noise import Noise
from charrec.model import Recipe, Stage


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """A data set, with the features of its samples as they are."""

    recipe: Recipe
    dataset: Dataset
    rows: Rows
    classes: tuple[str, ...]
    """Of the whole data set, if this is a part of it. Empty for regression."""

    def take(self, indices: Indices) -> "TrainingSet":
        return TrainingSet(
            self.recipe, self.dataset.take(indices), self.rows[indices], self.classes
        )

    def copies(self, stage: Stage, random: "np.random.Generator") -> tuple[Rows, Indices]:
        """The rows, and the sample that each came from."""
        clean, distorted, noisy = stage.clean, stage.distorted, stage.noisy
        recipe, dataset, each = self.recipe, self.dataset, np.arange(len(self.dataset))
        if distorted and recipe.preparation:
            seed = int(random.integers(2**32))
            parts = [
                recipe.preparation.measure(dataset.images, clean, distorted, seed, stage.strength)[
                    0
                ]
            ]
            sources = [each.repeat(clean + distorted)]
            if stage.jitter:
                parts[0] += stage.jitter * random.standard_normal(parts[0].shape, np.float32)
        else:
            parts, sources = [self.rows] * clean, [each] * clean
        for level in recipe.noise * noisy:
            noise = Noise(recipe.noise_kind, level)
            parts.append(noise.features(dataset.samples, recipe.preparation, random, distorted > 0))
            sources.append(each)
        return parts[0] if len(parts) == 1 else np.concatenate(parts), np.concatenate(sources)
