"""A strip with its text, in the form that the recogniser learns from."""

from collections.abc import Iterable, Iterator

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


def count_columns(samples: Iterable[Sample]) -> int:
    """The time of training goes by this, and not by the number of strips."""
    return sum(int(strip.shape[1]) for strip, _ in samples) // _core.COLUMN_WIDTH


def up_to_columns(columns: float, samples: Iterator[Sample]) -> Iterator[Sample]:
    """The first samples, until they have so many columns together."""
    while columns > 0 and (sample := next(samples, None)):
        yield sample
        columns -= count_columns([sample])
