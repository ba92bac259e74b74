"""The shapes of the bundled reader's two networks, and how smaller ones grow into them."""

import unicodedata

import numpy as np

from charrec.arrays import Singles
from charrec.model.reader import UNKNOWN, ReaderModel
from charrec.network.conv import ConvNetwork, Convolution

# A kernel that only mixes channels.
POINT = (1, 1)
# A kernel along the line.
ROW = (1, 3)
# A stride that halves both sides.
HALVE = (2, 2)
# A new class starts this far below the one that it is copied from, in nats.
_NEW_CLASS_PENALTY = 3


def detector_layers(outputs: int) -> tuple[Convolution, ...]:
    """Down to a sixteenth for context, and back up to a quarter. 2,200 products a pixel."""
    return (
        Convolution(32, (8, 8), (4, 4)),
        Convolution(64, stride=HALVE),
        Convolution(64),
        Convolution(64, stride=HALVE),
        Convolution(64),
        Convolution(64, dilation=2, skip=4),
        Convolution(64, skip=6),
        Convolution(64, POINT, upscale=2, skip=3),
        Convolution(64),
        Convolution(outputs, POINT, upscale=2, relu=False),
    )


def recogniser_layers(outputs: int) -> tuple[Convolution, ...]:
    """Down to one row, then along it, 20 columns each way. 2.7 million products a column."""
    return (
        Convolution(32, (4, 4), HALVE),
        Convolution(64, stride=HALVE),
        Convolution(64, skip=2),
        Convolution(128, stride=(2, 1)),
        Convolution(128, skip=4),
        Convolution(192, (4, 1), (4, 1)),
        Convolution(192, ROW),
        Convolution(192, ROW, dilation=2, skip=6),
        Convolution(192, ROW, dilation=4),
        Convolution(192, ROW, skip=8),
        Convolution(192, ROW, dilation=8),
        Convolution(192, ROW, skip=10),
        Convolution(384, ROW, dilation=2),
        Convolution(192, POINT, skip=12),
        Convolution(384, ROW),
        Convolution(192, POINT, skip=14),
        Convolution(outputs, POINT, relu=False),
    )


def initial_networks(outputs: int, characters: str, seed: int) -> tuple[ConvNetwork, ConvNetwork]:
    """A detector of `outputs` channels and a recogniser of `characters`, with random weights."""
    return (
        ConvNetwork.initial(detector_layers(outputs), seed),
        ConvNetwork.initial(recogniser_layers(_recogniser_outputs(characters)), seed),
    )


def grown_recogniser(old: ReaderModel, characters: str) -> ConvNetwork:
    """With all the layers of `recogniser_layers`, and the classes `characters`.

    Its scores stay the same. A new block adds nothing at first, and a new class starts as a
    weaker copy of its plain letter, or else of the unknown shape.
    """
    *hidden, last = old.recogniser.layer_weights()
    layers = recogniser_layers(_recogniser_outputs(characters))
    initial = ConvNetwork.initial(layers).layer_weights()
    for layer, weights in list(zip(layers, initial, strict=True))[len(hidden) : -1]:
        hidden.append(np.zeros_like(weights) if layer.skip else weights)
    columns = [last[:, 0]]
    for character in characters:
        plain = unicodedata.normalize("NFD", character)[0]
        source = next(one for one in (character, plain, UNKNOWN) if one in old.characters)
        columns.append(last[:, 1 + old.characters.index(source)].copy())
        if source != character:
            columns[-1][0] -= _NEW_CLASS_PENALTY
    return _joined(list(layers), [*hidden, np.column_stack([*columns, last[:, -4:]])])


def _recogniser_outputs(characters: str) -> int:
    """The blank, the classes, and the four sides of a box."""
    return 1 + len(characters) + 4


def _joined(layers: list[Convolution], weights: list[Singles]) -> ConvNetwork:
    return ConvNetwork(layers, np.concatenate([one.ravel() for one in weights]))
