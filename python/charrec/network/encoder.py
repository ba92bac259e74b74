"""The bundled network that describes the shape of a character, in any script."""

from functools import cache
from pathlib import Path

import numpy as np

from charrec.network.conv import ConvNetwork, Convolution

PICTURE = (32, 32)
"""The rows and columns of the normalised character that it takes."""
ENCODER_FILE = Path(__file__).parents[1] / "model" / "bundled" / "encoder.npy"
# 7.6 million products a character.
LAYERS = (
    Convolution(32, (4, 4), (2, 2)),
    Convolution(32, skip=1),
    Convolution(64, stride=(2, 2)),
    Convolution(64, skip=3),
    Convolution(128, stride=(2, 2)),
    Convolution(128, skip=5),
    Convolution(192, (4, 4), (4, 4), relu=False),
)


@cache
def bundled_encoder() -> ConvNetwork:
    return ConvNetwork(LAYERS, np.load(ENCODER_FILE).astype(np.float32))
