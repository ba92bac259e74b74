"""Trains the network behind the feature `learned`. CHARREC_DATA names the folder with the data.

It learns to tell apart the characters of many scripts, with each one's turns and mirror images as
further classes. Then its last layer is dropped: the inputs of that layer describe any script.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from charrec import files, image
from charrec.arrays import Grey, Singles
from charrec.data import load_dataset
from charrec.features import Preparation
from charrec.network.conv import ConvNetwork, Convolution, Transcript
from charrec.network.encoder import ENCODER_FILE, LAYERS, PICTURE
from charrec.synth import typefaces
from charrec.synth.sampler import Sampler, smooth_noise
from recipes import fonts
from recipes.commands import reporting
from recipes.manifest import data_folder
from recipes.sources import pen_drawings

# How often a class of each set is drawn. Those with few classes have far more writers.
_SCANS = {"omniglot": 1, "mnist": 8, "swiss-digits": 4, "emnist-capitals": 5, "emnist-small": 5}
# How often a class of Detexify's symbols is drawn, on the same scale.
_SYMBOL_WEIGHT = 0.6
# How often a printed kanji or Hangul syllable is drawn.
_PRINTED_WEIGHT = 0.2
# Samples in a round.
_SAMPLES = 60_000
# The learning rate at the start, from which it falls linearly to zero.
_PEAK_RATE = 2e-3
# The encoder learns no boxes.
_NO_BOX = np.full((1, 4), np.nan, np.float32)


class Character(NamedTuple):
    inks: list[Grey]
    weight: float
    poses: int = 8
    """Its quarter turns, then those of its mirror image."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=84, help="each takes half a minute")
    parser.add_argument("--checkpoint", type=Path, default=Path("models/encoder.npz"))
    arguments = parser.parse_args()
    with reporting(parser):
        characters = list(_characters(data_folder()))
    # A text of one character makes CTC a plain softmax. It has a blank and four sides as well.
    classes = Convolution(sum(one.poses for one in characters) + 5, (1, 1), relu=False)
    network, done = ConvNetwork.initial((*LAYERS, classes)), 0
    if arguments.checkpoint.exists():
        with np.load(arguments.checkpoint) as saved:
            network.weights, done = saved["weights"], int(saved["rounds"])
    for number in range(done, arguments.rounds):
        loss = _train_round(network, characters, number, arguments.rounds)
        with files.replacing(arguments.checkpoint) as file:
            np.savez(file, weights=network.weights, rounds=number + 1)
        print(f"Round {number + 1} of {arguments.rounds}. Loss: {loss:.3f}", flush=True)
    kept = len(ConvNetwork.initial(LAYERS).weights)
    np.save(ENCODER_FILE, network.weights[:kept].astype(np.float16))


def _train_round(
    network: ConvNetwork, characters: list[Character], number: int, rounds: int
) -> float:
    pictures, classes = _samples(characters, Sampler(number))
    first, last = (_PEAK_RATE * (1 - done / rounds) for done in (number, number + 1))
    texts = [Transcript(np.array([one], np.uint32), _NO_BOX) for one in classes]
    settings: dict[str, Any] = {
        "epochs": 1,
        "batch_size": 192,
        "weight_decay": 0.05,
        "seed": number,
    }
    record = network.train(pictures, texts, None, lr=first, lr_final=last, **settings)
    return float(record.performance[-1])


def _samples(characters: list[Character], random: Sampler) -> tuple[list[Singles], list[int]]:
    firsts = np.cumsum([1, *(one.poses for one in characters)])
    weights = [one.weight for one in characters]
    inks, classes = [], []
    for index in random.choices(range(len(characters)), weights, k=_SAMPLES):
        ink = _with_another_pen(random.choice(characters[index].inks), random)
        pose = random.randrange(characters[index].poses)
        inks.append(np.ascontiguousarray(np.rot90(ink.T if pose > 3 else ink, pose)))
        classes.append(firsts[index] + pose)
    rows = Preparation(("picture",)).measure(inks, 0, 1, random.randrange(2**32), 0.9)[0]
    return list(rows.reshape(-1, *PICTURE)), classes


def _with_another_pen(ink: Grey, random: Sampler) -> Grey:
    """Perhaps with a wider pen, a brush or a stray stroke, and perhaps at a low resolution."""
    side = max(ink.shape)
    ink = cv2.copyMakeBorder(ink, *[side // 6 + 1] * 4, cv2.BORDER_CONSTANT)
    if random.chance(0.5):
        width = side * random.uniform(0, 0.11)
        nib = [1 + round(width * random.uniform(0.4, 1)) for _ in range(2)]
        ink = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, nib))
    if random.chance(0.3):
        ink = _brushed(ink, side, random)
    if random.chance(0.08):
        ink = _with_neighbour(ink, side, random)
    scale = random.uniform(18, 44) / side
    if scale > 1:
        return ink
    size = [max(3, round(length * scale)) for length in ink.shape[::-1]]
    return np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), np.uint8)


def _brushed(ink: Grey, side: int, random: Sampler) -> Grey:
    """Heavy in places, and a hairline or a gap in others."""
    soft = cv2.GaussianBlur(np.float32(ink), (0, 0), 0.035 * side)
    pressure = np.exp(0.45 * smooth_noise(ink.shape, 0.35 * side, random))
    strength = (soft * pressure / soft.max() - 0.3).clip(0)
    return np.asarray(cv2.convertScaleAbs(strength, alpha=700), np.uint8)


def _with_neighbour(ink: Grey, side: int, random: Sampler) -> Grey:
    """A stroke from the margin, as of the next character or of a join."""
    size = np.array(ink.shape[::-1])
    start = size * np.roll([random.random(), random.choice([0.08, 0.92])], random.randrange(2))
    end = start + 0.15 * side * random.arrays.standard_normal(2)
    width = 1 + round(side * random.uniform(0, 0.06))
    cv2.line(ink, np.int32(start).tolist(), np.int32(end).tolist(), 255, width)
    return ink


def _characters(folder: Path) -> Iterator[Character]:
    for name, weight in _SCANS.items():
        dataset = load_dataset(folder / name, "train")
        for label in dataset.classes:
            if name == "emnist-small" and label in "cijklmopsuvwxyz":
                continue  # They look like the capitals.
            some = dataset.take(np.flatnonzero(dataset.labels == label)[:3000])
            yield Character(list(image.crop(image.ink(some.images))), weight)
    symbols = defaultdict(list)
    for label, strokes in pen_drawings(folder / "detexify-symbols/train.npz"):
        symbols[label].append(_inked(strokes))
    yield from (Character(inks, _SYMBOL_WEIGHT) for inks in symbols.values())
    yield from _ideographs()


def _inked(strokes: list[Singles]) -> Grey:
    ink, corner = np.zeros((72, 72), np.uint8), np.vstack(strokes).min(axis=0) - 4
    lines = [np.int32(np.vstack([stroke, stroke[-1:]]) - corner) for stroke in strokes]
    cv2.polylines(ink, lines, False, 255, 2, cv2.LINE_AA)
    return np.asarray(image.crop(ink), np.uint8)


def _ideographs() -> Iterator[Character]:
    """Common kanji and Hangul syllables, in those of the pages' fonts that have them."""
    paths = {path for group in ("hand", "other") for one in fonts.families(group) for path in one}
    faces = [typefaces.Face(path) for path in sorted(paths)]
    for encoding, rows, step in (
        ("euc_jp", range(0xB0, 0xCF), 3),
        ("euc_kr", range(0xB0, 0xC9), 6),
    ):
        codes = [bytes([row, cell]).decode(encoding) for row in rows for cell in range(0xA1, 0xFF)]
        able = [face for face in faces if face.glyph(codes[0])]
        for character in codes[::step]:
            inks = [glyph.ink for face in able if (glyph := face.glyph(character))]
            yield Character(inks, _PRINTED_WEIGHT, poses=1)


if __name__ == "__main__":
    main()
