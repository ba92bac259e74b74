"""A flattened page: its characters and its rules, with lengths in heights of the text."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from charrec.arrays import Flags, Floats, Grey
from charrec.layout.tables.geometry.glyphs import Glyphs, Writing
from charrec.layout.tables.geometry.rules import RESOLUTION, SEGMENT, Ruling
from charrec.layout.tables.geometry.warp import Threads, Warp, text_threads

# In heights of the text: no table reaches further from all writing.
_REACH = 150
# In heights of the text: on a larger page the text is taken to be higher, which bounds the memory.
_MAX_DIAGONAL = 450
# In heights of the text: the warp is computed at points this far apart, and is linear between.
_MESH = 2


class Sheet(NamedTuple):
    glyphs: Glyphs
    rulings: tuple[Ruling, Ruling]
    """The vertical and the horizontal rules: those that part x, and those that part y."""
    window: Floats
    """The first and the last corner of the part that is looked at."""
    warp: Warp
    origin: Floats
    """Where the sheet's first corner lies on the flat side of the warp."""
    text_height: float
    """In pixels of the page."""

    def on_page(self, points: Floats) -> Floats:
        """In pixels."""
        return self.warp.on_page(points + self.origin) * self.text_height

    def contains(self, axis: int, start: float, end: float) -> Flags:
        """For each glyph, whether its middle lies in a stretch."""
        places = self.glyphs.middles[:, axis]
        return (places >= start) & (places < end)

    def within(self, axis: int, start: float, end: float) -> Self:
        window = self.window.copy()
        window[:, axis] = np.clip([start, end], *window[:, axis])
        glyphs = self.glyphs.take(self.contains(axis, start, end))
        return self._replace(glyphs=glyphs, window=window)


def flattened(grey: Grey, writing: Writing) -> Sheet:
    """`grey` has dark ink. The text gives the turn, and then text and rules give the bends."""
    page = _Page(grey, writing)
    turned = page.seen_through(Warp.turning(page.glyphs, page.window))
    threads = text_threads(turned.glyphs._replace(middles=turned.warp.flat(page.glyphs.middles)))
    for axis, ruling in enumerate(turned.rulings):
        points, pieces = ruling.threads()
        points = points if axis else points[:, ::-1]
        threads[axis].append(Threads.of_rules(points + turned.origin, pieces))
    return page.seen_through(turned.warp.fitted(threads))


class _Page:
    """A page at the resolution of a sheet, before it is flattened."""

    def __init__(self, grey: Grey, writing: Writing) -> None:
        is_glyph = ~writing.is_mark()
        height, boxes = float(np.median(writing.heights[is_glyph])), writing.boxes[is_glyph]
        reach = [boxes[:, :2].min(axis=0) - _REACH * height, boxes[:, 2:].max(0) + _REACH * height]
        corners = np.clip(reach, 0, grey.shape[::-1]).astype(int)
        self._height = max(height, math.dist(*corners) / _MAX_DIAGONAL)
        self.glyphs = Glyphs.of(writing, self._height)
        self.window: Floats = corners / self._height
        (left, top), (right, bottom) = corners
        scale = RESOLUTION / self._height
        self._grey = _resized(grey[top:bottom, left:right], scale)
        self._is_visible = np.full_like(self._grey, 255)
        boxes = ((boxes - (left, top, left, top)) * scale).clip(0).astype(int)
        for left, top, right, bottom in boxes.tolist():
            self._is_visible[top : bottom + 1, left : right + 1] = 0

    def seen_through(self, warp: Warp) -> Sheet:
        outline = warp.flat(np.stack(np.meshgrid(*self.window.T), axis=-1).reshape(-1, 2))
        origin, size = outline.min(axis=0), np.ptp(outline, axis=0)
        counts = np.ceil(size / _MESH).astype(int) + 2
        # Resizing puts each point of the mesh in the middle of its square, and holds the outer
        # ones constant, so a ring of squares is added and cut off again.
        mesh = np.stack(np.meshgrid(*((np.arange(n) - 0.5) * _MESH for n in counts)), axis=-1)
        sources = (warp.on_page(mesh + origin) - self.window[0]) * RESOLUTION - 0.5
        step = _MESH * RESOLUTION
        width, height = step + SEGMENT * np.ceil(size * RESOLUTION / SEGMENT).astype(int)
        x, y = (
            cv2.resize(one.astype(np.float32), None, fx=step, fy=step)[step:height, step:width]
            for one in np.moveaxis(sources, -1, 0)
        )
        grey = cv2.remap(self._grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        is_visible = cv2.remap(self._is_visible, x, y, cv2.INTER_NEAREST)
        return Sheet(
            self.glyphs._replace(middles=warp.flat(self.glyphs.middles) - origin),
            (Ruling(grey, is_visible), Ruling(cv2.transpose(grey), cv2.transpose(is_visible))),
            np.array([(0, 0), size]),
            warp,
            origin,
            self._height,
        )


def _resized(grey: Grey, scale: float) -> Grey:
    """Halving first is several times as quick as one step of averaging."""
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    while grey.shape[1] >= 2 * size[0] and grey.shape[0] >= 2 * size[1]:
        grey = np.asarray(cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(grey, size), np.uint8)
