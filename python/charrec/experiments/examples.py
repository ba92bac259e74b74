"""One noisy sample beside the model's answer."""

from typing import Any, NamedTuple

import numpy as np

from charrec import image
from charrec.arrays import Rows
from charrec.checks import checked
from charrec.data import Dataset
from charrec.data.noise import Noise, noise_level
from charrec.errors import OptionError, listing
from charrec.features import Preparation
from charrec.model import Model
from charrec.training.tasks import scoring_data


class Example(NamedTuple):
    """Its pictures run from 0 for paper to 1 for ink."""

    label: str
    noise: Noise
    noisy: Rows
    answer: str
    confidence: float
    answer_picture: Rows


def noisy_example(
    model: Model, label: str, noise: Noise, data: Any = None, seed: int = 0
) -> Example:
    checked("`noise`", noise_level, noise.level)
    dataset, preparation = scoring_data(model, data), model.preparation
    if preparation is None or not (dataset.has_images or preparation.features == ("pixels",)):
        raise OptionError("`example` needs samples that are pictures; give images with `data`")
    if label not in dataset.classes:
        raise OptionError(f"`example` {label!r} is none of {listing(dataset.classes, 40)}")
    random, clean = np.random.default_rng([seed, 1]), _picture(dataset, label, preparation)
    noisy = noise.on_rows(clean, random)
    is_input = preparation.features == ("pixels",)
    predictions = model.judge(noisy.reshape(1, -1) if is_input else [noisy.clip(0, 1)])
    answer = str(predictions.labels[0])
    shown = _picture(dataset, answer, preparation) if answer in dataset.classes else 0 * clean
    return Example(label, noise, noisy, answer, float(predictions.confidence[0]), shown)


def _picture(dataset: Dataset, label: str, preparation: Preparation) -> Rows:
    """Of the first sample with this label."""
    sample = dataset.samples[int(np.argmax(dataset.labels == label))]
    if preparation.features != ("pixels",):
        return np.asarray(image.ink(sample, preparation.polarity) / 255)
    row = preparation.measure([sample])[0] if dataset.has_images else sample
    return np.asarray(row, np.float64).reshape(preparation.grid[::-1])
