"""Casts doubt where the recogniser took a blot or a smudged character for a space."""

from dataclasses import replace

import numpy as np

from charrec import _core
from charrec.reading.decoder import Decoded
from charrec.reading.recogniser import cut_strips

# In heights of the line: the least width and height of a blot. A rule is thinner one way.
_WIDTH, _HEIGHT = 0.3, 0.45
# Ink has at least this share of the depth of the characters on each side.
_DEPTH = 0.22
_DOUBT = 0.6


def with_smudges_doubted(text: Decoded) -> Decoded:
    """The characters on each side of a gap that holds ink lose confidence."""
    line, boxes = text.line, text.boxes
    gaps = np.flatnonzero(boxes[1:, 0] - boxes[:-1, 2] > 2 * _WIDTH * line.height)
    if not len(gaps):
        return text
    ends = np.column_stack([boxes[gaps, 2] - line.height, boxes[gaps + 1, 0] + line.height])
    centres = np.dstack([ends, np.interp(ends, *np.transpose(line.centre))]).tolist()
    strips = cut_strips(text.pyramid, [line._replace(centre=one, stretch=1) for one in centres])
    smudged = gaps[list(map(_has_blot, strips))]
    chances = text.chances.copy()
    chances[np.union1d(smudged, smudged + 1)] *= _DOUBT
    return replace(text, chances=chances)


def _has_blot(strip: np.ndarray) -> bool:
    """The strip reaches one height past the gap on each side."""
    height = round(_core.STRIP_TEXT_HEIGHT)
    band = strip[(len(strip) - height) // 2 :][:height]
    paper, gap = np.quantile(strip, 0.7), band[:, height + 2 : -height - 4]
    is_ink = gap < paper - _DEPTH * (paper - band.min())
    return bool((is_ink.mean(axis=0) > _HEIGHT).sum() > _WIDTH * height)
