"""The recogniser's samples: strips cut from a page with errors like the detector's."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from charrec import _core
from charrec.arrays import Floats, Singles
from charrec.model.reader import UNKNOWN
from charrec.synth.sampler import Sampler
from charrec.synth.samples import Sample, labelled
from charrec.synth.scene import Page, TrueCell, TrueLine

# A page of more lines than this repeats its texts, so only one of its lines is cut.
_MANY_LINES = 12
# The height, in pixels, below which text is not legible.
_MIN_HEIGHT = 6.8
# What a character looks like upside down, if it still looks like one.
_TURNED = dict(
    zip("0869HINOSXZosxzl-+=/:nudpbq()%MW1 ", "0896HINOSXZosxzl-+=/:unpdqb)(%WM1 ", strict=True)
)
# The probability that a table is cut cell by cell, and not row by row.
_BY_CELL = 0.6

_Cut = tuple[Singles, str, Floats | None]
"""A strip, its text, and the box of each character in columns."""


def strips(page: Page, characters: str, random: Sampler) -> Iterator[Sample]:
    """`characters` are the recogniser's classes after the blank."""
    for strip, text, boxes in _cuts(page, random):
        if sample := labelled(strip, text, characters, boxes):
            yield sample


def _cuts(page: Page, random: Sampler) -> Iterator[_Cut]:
    pyramid = _core.Pyramid(page.pixels)
    # A page is blurred as far as its main text allows, which leaves little of much smaller text.
    smallest = max(_MIN_HEIGHT, 0.38 * max((line.height for line in page.lines), default=0))
    if page.cells and random.chance(_BY_CELL):
        cells = random.sample(list(page.cells), min(len(page.cells), 10))
        yield from filter(None, (_cut_cell(pyramid, page, cell, random) for cell in cells))
        return
    is_full = len(page.lines) > _MANY_LINES
    for line in random.sample(page.lines, 1) if is_full else page.lines:
        if smallest < line.height < 60:
            boxes = line.boxes()
            for span in _spans(line, boxes, random):
                if sample := _cut(pyramid, page, line, boxes, span, random):
                    yield sample
    blanks = int(random.chance(0.4)) if page.lines else 3
    for _ in range(blanks):
        if sample := _without_text(pyramid, page, random):
            yield sample


def _spans(line: TrueLine, boxes: Floats, random: Sampler) -> list[tuple[float, float]]:
    """Stretches of the line, parted at its wide gaps, with a margin at each end."""
    height, inked = line.height, boxes[~np.isnan(boxes[:, 0])]
    length = float(np.linalg.norm(line.ends[1] - line.ends[0]))
    widest = height * random.uniform(1.1, 3)
    gaps = [(a[2], b[0]) for a, b in pairwise(inked) if b[0] - a[2] > widest]
    starts, ends = [0, *(end for _, end in gaps)], [*(start for start, _ in gaps), length]
    return [
        (start - height * random.uniform(0.1, 1.2), end + height * random.uniform(0.1, 1.2))
        for start, end in zip(starts, ends, strict=True)
    ]


def _cut(
    pyramid: _core.Pyramid,
    page: Page,
    line: TrueLine,
    boxes: Floats,
    span: tuple[float, float],
    random: Sampler,
) -> _Cut | None:
    height = line.height * random.factor(0.1)
    shift, tilt = random.gauss(0, 0.06), random.gauss(0, 0.05)
    local = np.array([[span[0], (shift - tilt) * height], [span[1], (shift + tilt) * height]])
    ends = line.ends[0] + local @ line.axes
    text, corners = _visible(page, line, boxes, span)
    if text is None:
        return None
    # A few lines are cut upside down, if that shows, so that they are not read as other text.
    if (
        random.chance(0.025)
        and sum(one not in _TURNED and one.isalnum() for one in text) > 1
        and not set(text) <= set("0125689.:- ")
    ):
        ends, corners = ends[::-1], corners[::-1]
        text = "".join(_TURNED.get(one, UNKNOWN) for one in reversed(text))
    stretch, light = random.factor(0.1), line.light != random.chance(0.015)
    [strip] = pyramid.strips(
        [{"centre": ends.tolist(), "height": height, "light": light, "stretch": stretch}]
    )
    scale = _core.STRIP_TEXT_HEIGHT / height / _core.COLUMN_WIDTH * np.array([stretch, 1] * 2)
    sides = TrueLine(text, corners, ends, height, light).boxes() * scale
    return strip, text, sides


def _cut_cell(pyramid: _core.Pyramid, page: Page, cell: TrueCell, random: Sampler) -> _Cut | None:
    """From rule to rule, or a little further. What reaches in from other cells is not labelled."""
    corners, line = cell
    if corners.min() < -2 or (corners.max(axis=0) > np.add(page.pixels.shape[::-1], 2)).any():
        return None
    typical = line or random.choice(page.lines or [None])
    if typical is None:
        return None
    ends = (corners[[0, 1]] + corners[[3, 2]]) / 2
    frame = TrueLine("", corners[:0], ends, typical.height, typical.light)
    along, down = frame.axes
    drop = float((line.ends.mean(axis=0) - ends[0]) @ down) if line else 0
    if abs(drop) > 0.3 * typical.height or random.chance(0.5):
        ends = ends + down * drop
    overhangs = typical.height * random.arrays.uniform(-0.08, 0.3, (2, 1))
    ends = ends + overhangs * [-along, along] + down * typical.height * random.gauss(0, 0.06)
    height, stretch = typical.height * 1.08 * random.factor(0.15), random.factor(0.1)
    if random.chance(0.4):
        # The same cell, as an image of its own.
        margin = typical.height * random.uniform(0, 0.25)
        left, top = (corners.min(axis=0) - margin).clip(0).astype(int)
        right, bottom = (corners.max(axis=0) + margin).astype(int) + 1
        pyramid = _core.Pyramid(np.ascontiguousarray(page.pixels[top:bottom, left:right]))
        origin = np.array([left, top])
    else:
        origin = np.zeros(2)
    placed = {"centre": (ends - origin).tolist(), "height": height, "stretch": stretch}
    [strip] = pyramid.strips([placed | {"light": typical.light}])
    if line is None:
        return strip, "", None
    scale = _core.STRIP_TEXT_HEIGHT / height / _core.COLUMN_WIDTH * np.array([stretch, 1] * 2)
    return strip, line.text, TrueLine(line.text, line.corners, ends, height, False).boxes() * scale


def _visible(
    page: Page, line: TrueLine, boxes: Floats, span: tuple[float, float]
) -> tuple[str | None, Singles]:
    """The characters that lie in the span and on the page. One that is cut in two is unknown."""
    size = page.pixels.shape[::-1]
    if np.isnan(boxes).all():
        is_whole = ((line.ends > -2) & (line.ends < np.add(size, 2))).all()
        return line.text if is_whole else None, line.corners
    low, high = line.corners.min(axis=1), line.corners.max(axis=1)
    on_page = ((np.minimum(high, size) - np.maximum(low, 0)).clip(0) / (high - low)).prod(axis=1)
    in_span = (np.minimum(boxes[:, 2], span[1]) - np.maximum(boxes[:, 0], span[0])).clip(0)
    shares = np.minimum(on_page, in_span / (boxes[:, 2] - boxes[:, 0]))
    kept: list[int] = []
    for index, (character, share) in enumerate(zip(line.text, shares.tolist(), strict=True)):
        if share > 0.45 or (character == " " and kept and line.text[kept[-1]] != " "):
            kept.append(index)
    kept = kept[:-1] if kept and line.text[kept[-1]] == " " else kept
    text = "".join(UNKNOWN if shares[index] < 0.62 else line.text[index] for index in kept)
    return text or None, line.corners[kept]


def _without_text(pyramid: _core.Pyramid, page: Page, random: Sampler) -> _Cut | None:
    """A strip with an empty label: it shows only paper, rules, clutter or much smaller text."""
    rows, columns = page.pixels.shape
    height = random.log_uniform(9, max(10, 0.8 * rows))
    x, y = random.uniform(-height, 0.7 * columns), random.uniform(0, rows)
    right = min(x + height * random.log_uniform(1.8, 7), columns + height)
    for line in page.lines:
        (left_end, top), (right_end, bottom) = line.ends.min(axis=0), line.ends.max(axis=0)
        reach = 0.3 * (height + line.height)
        is_near = top - reach < y < bottom + reach and left_end < right and x < right_end
        if is_near and line.height > height / 3:
            return None
    placed = {"centre": [[x, y], [right, y + random.gauss(0, 0.1) * height]], "height": height}
    [strip] = pyramid.strips([placed | {"light": random.chance(0.3), "stretch": 1}])
    return strip, "", None
