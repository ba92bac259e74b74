"""The detector's samples: a page at some scale and turn, and the maps that it should give."""

import math
from itertools import pairwise

import cv2
import numpy as np

from charrec import _core
from charrec.arrays import Flags, Floats, Singles
from charrec.network.conv import ChannelLoss
from charrec.synth.sampler import Sampler
from charrec.synth.scene import Page, TrueLine

# The channels, as rust/core/src/page/maps.rs reads them.
BAND = 0
"""The probability that a cell lies on the centre line of some text."""
OFFSET = 1
"""From the cell down to that centre line, in heights of the text."""
HEIGHT = 2
"""log2 of the text's height over `USUAL_HEIGHT`."""
LIGHT = 3
"""The probability that the ink is lighter than its background."""
FINER = 4
"""The probability that there is text too small for this level of the pyramid."""
TURNS = 5
"""The first of four: the probability of text that needs 0, 1, 2 or 3 quarter turns."""
CELL = _core.CELL
"""The side of a cell of the maps, in pixels."""
USUAL_HEIGHT = 14
"""The height of text, in pixels, at which the channel `HEIGHT` is 0."""
# The loss of each channel, with its weight.
LOSSES = (
    ChannelLoss("logistic", 1),
    ChannelLoss("distance", 1),
    ChannelLoss("distance", 1),
    ChannelLoss("logistic", 0.2),
    ChannelLoss("logistic", 0.3),
    *[ChannelLoss("logistic", 0.15)] * 4,
)
# Text of a height in this range, in pixels, must be detected.
_MUST_DETECT = (8.5, 25)
# Text of a height outside this range, in pixels, must not be detected.
_MAY_DETECT = (6.5, 32)
# Text lower than this, in pixels, must be passed to a finer level.
_MUST_REFINE = 9.5
# Text of this height or more, in pixels, must not be passed to a finer level.
_MAY_REFINE = 12
# A gap of up to this many heights is part of its line.
_JOINING_GAP = 1.1
# A gap of this many heights or more splits its line.
_SPLITTING_GAP = 2.0
# The largest width and height of a tile, in pixels.
_MAX_SIZE = (320, 224)
# A page of more lines than this is mostly scaled down, so that small dense text is learnt.
_MANY_LINES = 12


def sample(page: Page, random: Sampler) -> tuple[Singles, Singles]:
    """A tile of the page, and its target maps, which are NaN where any output will do."""
    main = max((line.height for line in page.lines), default=USUAL_HEIGHT)
    scale = random.weighted(
        {min(1, random.log_uniform(8.5, 25) / main): 6, 1: 1.5, 0.5: 0.9, 0.25: 1.2, 2: 0.6}
    )
    if len(page.lines) > _MANY_LINES and random.chance(0.7):
        scale = random.log_uniform(0.17, 0.6)
    elif main < 11 and random.chance(0.4):
        scale = 2
    rows, columns = page.pixels.shape
    size = [max(4, round(side * scale)) for side in (columns, rows)]
    grey = cv2.resize(
        page.pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    left, top = (
        random.randint(0, max(0, side - most)) for side, most in zip(size, _MAX_SIZE, strict=True)
    )
    grey = grey[top : top + _MAX_SIZE[1], left : left + _MAX_SIZE[0]]
    matrix = np.array([[size[0] / columns, 0, -left], [0, size[1] / rows, -top], [0, 0, 1]])
    turn = random.weighted({0: 14, 1: 1.2, 2: 0.7, 3: 1.2})
    for _ in range(turn):
        matrix = np.array([[0, -1, len(grey)], [1, 0, 0], [0, 0, 1]]) @ matrix
        grey = np.rot90(grey, -1)
    is_inverted = random.chance(0.12)
    grey = np.ascontiguousarray(255 - grey if is_inverted else grey)
    contrast = _core.Pyramid(grey).tile(0, (0, 0, grey.shape[1], grey.shape[0]))
    maps = targets(
        [line.transformed(matrix) for line in page.lines], contrast.shape, grey.shape, turn
    )
    if is_inverted:
        maps[..., LIGHT] = 1 - maps[..., LIGHT]
    return contrast, maps


def targets(
    lines: list[TrueLine], padded: tuple[int, ...], shape: tuple[int, ...], turn: int = 0
) -> Singles:
    """`turn` counts the quarters anticlockwise that would set the page upright."""
    maps = np.zeros((padded[0] // CELL, padded[1] // CELL, len(LOSSES)), np.float32)
    maps[..., [OFFSET, HEIGHT, LIGHT]] = np.nan
    for line in sorted(lines, key=lambda line: line.height):
        _draw(maps, line, shape, turn)
    return maps


def _draw(maps: Singles, line: TrueLine, shape: tuple[int, ...], turn: int) -> None:
    height, axes = line.height, line.axes
    reach = 0.6 * height + 1.5 * CELL
    left, top = np.maximum((line.ends.min(axis=0) - reach) // CELL, 0).astype(int)
    right, bottom = np.maximum((line.ends.max(axis=0) + reach) // CELL + 1, 0).astype(int)
    part = maps[top:bottom, left:right]
    x = (np.arange(left, left + part.shape[1]) + 0.5) * CELL
    y = (np.arange(top, top + part.shape[0])[:, None] + 0.5) * CELL
    along, across = ((x - line.ends[0, 0]) * a + (y - line.ends[0, 1]) * b for a, b in axes)
    distance, beyond = np.abs(across), _beyond(line, along)
    near = (beyond < max(0.35 * height, CELL)) & (distance < max(0.42 * height, CELL))
    band = (beyond == 0) & (distance < max(0.3 * height, 0.55 * CELL))
    near |= np.isnan(beyond) & (distance < 0.42 * height)

    def mark(channel: int, unsure: Flags, sure: Flags | None) -> None:
        plane = part[..., channel]
        plane[unsure & (plane == 0)] = np.nan
        if sure is not None:
            plane[sure] = 1

    if height < _MAY_REFINE:
        around = (beyond < CELL) & (distance < 0.5 * height + 0.5 * CELL)
        mark(
            FINER,
            ~(beyond > 2 * CELL) & (distance < reach),
            around if 1.9 < height < _MUST_REFINE else None,
        )
    if not _MAY_DETECT[0] < height < _MAY_DETECT[1]:
        return
    # Where the centre line is, for each cell; a line that the edge cuts in two need not be found.
    level = y - across / axes[1, 1] if turn % 2 == 0 else y + 0 * x
    is_inside = (level > 0.25 * height) & (level < shape[0] - 0.25 * height) & (x < shape[1])
    sure = band & is_inside if _MUST_DETECT[0] < height < _MUST_DETECT[1] else None
    mark(TURNS + turn, near, sure)
    if turn % 2:
        mark(BAND, ~(beyond > 0.5 * height) & (distance < 0.6 * height), None)
        return
    mark(BAND, near, sure)
    part[near, OFFSET] = ((level - y) / height)[near]
    part[near, HEIGHT] = math.log2(height / USUAL_HEIGHT)
    part[near, LIGHT] = line.light


def _beyond(line: TrueLine, along: Floats) -> Floats:
    """How far each place lies outside the line's ink. NaN in a gap that may join or split it."""
    boxes, height = line.boxes(), line.height
    inked = boxes[~np.isnan(boxes[:, 0])][:, ::2].tolist()
    inked = inked or [[0, float(np.linalg.norm(line.ends[1] - line.ends[0]))]]
    gaps = [(a[1], b[0]) for a, b in pairwise(inked) if b[0] - a[1] > _JOINING_GAP * height]
    starts, ends = (
        [inked[0][0], *(end for _, end in gaps)],
        [*(start for start, _ in gaps), inked[-1][1]],
    )
    beyond = np.full(along.shape, np.inf)
    for start, end in zip(starts, ends, strict=True):
        half = max((end - start) / 2, 0.25 * height, 0.55 * CELL)
        np.minimum(beyond, (np.abs(along - (start + end) / 2) - half).clip(0), out=beyond)
    for start, end in gaps:
        if end - start < _SPLITTING_GAP * height:
            beyond[(along > start) & (along < end) & (beyond > 0)] = np.nan
    return beyond
