"""Real cells and lines with their text, and the varied samples that are cut from them."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import polars as pl

from charrec import _core
from charrec.arrays import Grey, Singles
from charrec.network.conv import ConvNetwork
from charrec.ocr.crops import USUAL_SHARE
from charrec.synth.sampler import Sampler, smooth_noise
from charrec.synth.samples import Sample, labelled
from charrec.synth.scene import Page, TrueLine
from recipes.manifest import OutsideSet

# Of a set that teaches, every nth source is held back. A source is a page or a writer.
_HELD_BACK_EVERY = 20
# The pixels kept around a cell for validation: at each side, and above and below.
_CELL_SURROUND = (2, 4)


class Crop(NamedTuple):
    pixels: Grey
    text: str
    margin: int = 0
    """Pixels around the cell, which show its neighbours."""
    middle: tuple[float, float] | None = None
    """The row half way up the capitals at the left and the right edge, if it has been located."""
    height: float = 0

    def trimmed(self, across: Sequence[int], down: Sequence[int]) -> "Crop":
        """Keeps `across` pixels left and right of the cell, and `down` above and below it."""
        if not self.margin:
            return self
        left, right, top, bottom = (self.margin - kept for kept in (*across, *down))
        middle = self.middle and (self.middle[0] - top, self.middle[1] - top)
        pixels = np.ascontiguousarray(self.pixels[top:-bottom, left:-right])
        return self._replace(pixels=pixels, margin=0, middle=middle)

    def as_shown(self) -> Grey:
        across, down = _CELL_SURROUND
        return self.trimmed((across, across), (down, down)).pixels


def load_crops(folder: Path, listed: OutsideSet, held_back: bool = False) -> list[Crop]:
    """All of a validation set is held back."""
    table = pl.read_parquet(folder / listed.path)
    sources = sorted(set(table["source"]), key=lambda name: zlib.crc32(name.encode()))
    held = sources[::_HELD_BACK_EVERY] if listed.split == "train" else sources
    return crops_of(table.filter(pl.col("source").is_in(held) == held_back), listed.margin)


def crops_of(table: pl.DataFrame, margin: int) -> list[Crop]:
    return [
        Crop(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE), text, margin)
        for image, text in table.select("image", "text").iter_rows()
    ]


def located(crops: list[Crop], detector: ConvNetwork) -> list[Crop]:
    """Labels give no place, so each text gets the middle and height that a detector sees."""
    found = []
    for crop in crops:
        pyramid = _core.Pyramid(crop.pixels)
        tiles = [pyramid.tile(level, (0, 0, *pyramid.sizes()[level])) for level in (0, 1)]
        regions = [(maps, (0, 0), level) for level, maps in enumerate(detector(tiles))]
        rows, columns = crop.pixels.shape
        lines = [
            (np.array(line["centre"]), line["height"])
            for line in _core.find_lines(regions)
            if abs(np.mean(line["centre"], axis=0)[1] / rows - 0.5) < 0.22
            and 0.2 < line["height"] / rows < 0.9
            and line["strength"] > 0
        ]
        if lines and crop.text:
            lengths = [np.ptp(centre[:, 0]) for centre, _ in lines]
            x, y = np.vstack([centre for centre, _ in lines]).T
            # A short line tells little of the slope.
            slope = np.cov(x, y)[0, 1] / (np.var(x, ddof=1) + rows**2)
            left, right = y.mean() + slope * (np.array([0, columns]) - x.mean())
            height = float(np.average([height for _, height in lines], weights=lengths))
            crop = crop._replace(middle=(left, right), height=height)
        found.append(crop)
    return found


def drawn(crops: Sequence[Crop], random: Sampler) -> Iterator[Crop]:
    """Without end, and each once before any comes again."""
    while True:
        yield from random.sample(crops, len(crops))


def strip_of(crop: Crop, characters: str, random: Sampler) -> Sample | None:
    """Cut along its located line, or through its middle as when a crop is read whole."""
    crop = crop.trimmed(
        [random.randint(0, 7) for _ in range(2)], [random.randint(1, 12) for _ in range(2)]
    )
    rows, columns = crop.pixels.shape
    if crop.middle and random.chance(0.7 if columns > 3 * rows else 0.5):
        middle, height = crop.middle, crop.height * random.factor(0.11)
    else:
        middle, height = (rows / 2, rows / 2), USUAL_SHARE * rows * random.factor(0.13)
    shift, tilt = random.gauss(0, 0.06) * height, random.gauss(0, 0.05) * height
    left, right = (random.maybe(height * random.uniform(0, 0.6), 0.7) for _ in range(2))
    centre = [[-left, middle[0] + shift - tilt], [columns + right, middle[1] + shift + tilt]]
    line = {"centre": centre, "height": height, "light": False, "stretch": random.factor(0.13)}
    [strip] = _core.Pyramid(_varied(crop.pixels, random)).strips([line])
    return labelled(strip, crop.text, characters)


def page_of(crops: Iterator[Crop], random: Sampler) -> Page:
    """For the detector: a few located lines, one above the other."""
    some = [next(crops) for _ in range(random.randint(1, 4))]
    width = min(crop.pixels.shape[1] for crop in some)
    lines, top = [], 0
    for crop in some:
        assert crop.middle
        ends = np.array([[0, crop.middle[0]], [crop.pixels.shape[1], crop.middle[1]]], np.float32)
        ends += np.array([[0.3 * crop.height, top], [-0.3 * crop.height, top]])
        corners = np.full((len(crop.text), 4, 2), np.nan, np.float32)
        lines.append(TrueLine(crop.text, corners, ends, crop.height, light=False))
        top += len(crop.pixels)
    # Even out the paper, or the detector would learn to find lines by the seams between crops.
    papers = [crop.pixels[:, :width] for crop in some]
    level = random.uniform(150, 255)
    evened = [cv2.convertScaleAbs(one, alpha=level / np.median(one)) for one in papers]
    return Page(_with_other_pen(np.vstack(evened), random), lines)


def _varied(pixels: Grey, random: Sampler) -> Grey:
    """As another hand, pen and scanner might have made it."""
    rows = len(pixels)
    y, x = np.indices(pixels.shape, np.float32)
    # Only a long line has room at its ends to lean further.
    lean = random.gauss(0, 0.22 if pixels.shape[1] > 3 * rows else 0.1)
    reach, cell = rows * random.uniform(0, 0.028), rows * random.uniform(0.25, 0.6)
    across, down = (reach * smooth_noise(pixels.shape, cell, random) for _ in range(2))
    moved: Singles = x + across + np.float32(lean) * (y - rows / 2)
    pixels = cv2.remap(pixels, moved, y + down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return _with_other_pen(pixels, random)


def _with_other_pen(pixels: Grey, random: Sampler) -> Grey:
    if random.chance(0.4):
        operation = random.choice([cv2.erode, cv2.dilate, cv2.dilate])
        changed = operation(pixels, np.ones(random.choice([(2, 2), (1, 2), (2, 1)]), np.uint8))
        pixels = cv2.addWeighted(pixels, 0.3, changed, 0.7, 0)
    if random.chance(0.25):
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 1.2))
    paper, darkest = float(np.median(pixels)), float(pixels.min())
    depth = ((paper - pixels.astype(np.float32)) / max(paper - darkest, 40)).clip(-0.3, 1)
    if random.chance(0.3):
        # A scanner that whitens the paper.
        depth = (depth - random.uniform(0.03, 0.2)).clip(0)
    if random.chance(0.4):
        depth = np.sign(depth) * np.abs(depth) ** random.log_uniform(0.65, 1.5)
    if random.chance(0.12):
        level = round(len(pixels) * random.uniform(0.66, 0.9))
        depth[level] = np.maximum(depth[level], random.uniform(0.2, 0.9))
    if random.chance(0.4):
        depth += random.uniform(0, 0.06) * smooth_noise(depth.shape, random.uniform(1, 3), random)
    contrast = max(paper - darkest, 40) * random.uniform(0.5, 1)
    return np.asarray((paper - contrast * depth).clip(0, 255), np.uint8)
