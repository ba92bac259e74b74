"""Trains the bundled model of single characters. CHARREC_DATA names the folder with the data."""

import argparse
import string
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

import charrec
from charrec.arrays import Grey
from charrec.data import Dataset
from charrec.data.dataset import as_labels
from charrec.model import NOT_A_CHARACTER, Model
from charrec.model.loading import CHARACTERS_FILE
from charrec.model.predictions import MARKS
from charrec.model.scoring import positions
from charrec.synth.author import Author
from charrec.synth.lettering import Style
from charrec.synth.materials import Materials
from charrec.synth.sampler import Sampler
from charrec.synth.segments import display_style
from charrec.training import build_recipe, check_options
from charrec.training.calibration import Prior, calibrated
from charrec.training.fitting import follow
from recipes.commands import reporting
from recipes.manifest import data_folder
from recipes.sources import materials

# The classes, besides the marks and "not a character".
_CHARACTERS = string.digits + string.ascii_uppercase
# How many generated hands, typefaces and displays teach.
_STYLES = 2500
# Pixels of black around each sample.
_MARGIN = 6
# What is drawn in each style. The scans are mostly digits, so digits are drawn twice to match.
_DRAWN = string.digits + _CHARACTERS + MARKS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    with reporting(parser):
        folder = data_folder()
        teaching, held_back = materials(folder), materials(folder, held_back=True)
    trained(teaching, held_back, _STYLES).save(CHARACTERS_FILE)


def trained(teaching: Materials, unseen: Materials, styles: int) -> Model:
    """Calibrated on the `unseen` materials, on which it prints its accuracy."""
    dataset = _dataset(teaching, styles)
    options = {"features": "direction,wavelet", "hidden": (768, 384), "distorted": 3, "epochs": 5}
    recipe = build_recipe(check_options(options | {"batch_size": 512, "lr": 0.003}), dataset)
    assert recipe.network
    model = follow(replace(recipe, network=replace(recipe.network, smoothing=0.002)), dataset)
    held_back = _dataset(unseen, styles // 20)
    model = _calibrated(model, held_back)
    characters = held_back.take(np.flatnonzero(held_back.labels != NOT_A_CHARACTER))
    print("On writers and fonts held back:", charrec.evaluate(model, characters))
    return model


def _dataset(sources: Materials, styles: int) -> Dataset:
    samples = [
        (ink, label)
        for label, sets in sources.scans.items()
        for inks in {id(one): one for one in sets}.values()
        for ink in inks
    ]
    samples += [sample for seed in range(styles) for sample in _drawn(sources, Sampler(seed))]
    images = [np.pad(ink, _MARGIN) for ink, _ in samples]
    return Dataset(images, as_labels(label for _, label in samples))


def _drawn(sources: Materials, random: Sampler) -> Iterator[tuple[Grey, str]]:
    """Each character in one style; and a few words, labelled "not a character"."""
    author = Author(sources, random)
    author.is_screen = False
    makers: dict[Callable[[], Style], float] = {
        author.hand: 4,
        author.typeface: 5,
        lambda: display_style(random): 1,
    }
    style = random.weighted(makers)()
    for text in [*_DRAWN, author.texts.digits(random.randint(2, 4)), author.texts.word().upper()]:
        line = style(text)
        is_word = len(text) > 1 and line.aspect > 1.3
        if line.text == text and (len(text) == 1 or is_word):
            ink = cv2.GaussianBlur(line.ink, (0, 0), random.uniform(0.3, 1.3))
            yield ink, NOT_A_CHARACTER if is_word else text


def _calibrated(model: Model, held_back: Dataset) -> Model:
    """In half precision. Its class "not a character" makes novelty detection needless."""
    assert model.network
    logits = model.network.logits(model.features(held_back.images)[0])
    truth = positions(held_back.labels, model.labels)
    network = calibrated(model, model.network, logits, truth, Prior(gain=1)).network
    assert network
    network.weights = network.weights.astype(np.float16)
    return replace(model, network=network, prototypes=None, least_logit=None)


if __name__ == "__main__":
    main()
