"""A table that has been read, before calibration."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from charrec.arrays import Floats
from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.table import Table
from charrec.ocr.calibration import Calibrator
from charrec.ocr.values import Value


class TableValues(NamedTuple):
    rows: list[list[Value]]
    corners: Floats
    spans: Mapping[tuple[int, int], tuple[int, int]]
    left_out: tuple[str, ...] = ()

    @property
    def texts(self) -> list[list[str]]:
        return [[value.text for value in row] for row in self.rows]

    def scaled(self, scale: float) -> Self:
        return self if scale == 1 else self.moved(lambda points: points * scale)

    def moved(self, move: Callable[[Floats], Floats]) -> Self:
        """Into other pixels. `move` takes points of any shape, with x and y along the last axis."""
        boxes = np.array([one.box for row in self.rows for value in row for one in value.tokens])
        quads = move(boxes.reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(float))
        sides = iter(np.hstack([quads.min(axis=1), quads.max(axis=1)]).tolist())

        def with_boxes(value: Value) -> Value:
            tokens = [one._replace(box=Box.scaled(next(sides), 1)) for one in value.tokens]
            return replace(value, tokens=tokens) if tokens else value

        rows = [list(map(with_boxes, row)) for row in self.rows]
        return self._replace(rows=rows, corners=move(self.corners))

    def calibrated(self, calibrator: Calibrator, turned: int = 0) -> Table:
        corners = [[(x, y) for x, y in row] for row in self.corners.round(1).tolist()]

        def cell(y: int, x: int) -> Cell:
            down, across = span = self.spans.get((y, x), (1, 1))
            points = (corners[row][column] for row in (y, y + down) for column in (x, x + across))
            xs, ys = zip(*points, strict=True)
            box = Box.scaled((min(xs), min(ys), max(xs), max(ys)), 1)
            found = calibrator.cell(self.rows[y][x], box)
            return found if span == (1, 1) else replace(found, span=span)

        rows = [[cell(y, x) for x in range(len(row))] for y, row in enumerate(self.rows)]
        return Table(rows, corners, turned, self.left_out)
