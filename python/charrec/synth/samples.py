"""A strip with its text, in the form that the recogniser learns from."""

import numpy as np

from charrec import _core
from charrec.arrays import Floats, Singles
from charrec.model.reader import UNKNOWN
from charrec.network.conv import Transcript

Sample = tuple[Singles, Transcript]


def labelled(
    strip: Singles, text: str, characters: str, boxes: Floats | None = None
) -> Sample | None:
    """None if the strip has too few columns for the text."""
    unknown = characters.index(UNKNOWN)
    labels = [1 + (characters.index(one) if one in characters else unknown) for one in text]
    sides = np.full((len(text), 4), np.nan) if boxes is None else boxes
    transcript = Transcript(np.array(labels, np.uint32), sides.astype(np.float32))
    return (strip, transcript) if transcript.fits(strip.shape[1] // _core.COLUMN_WIDTH) else None
