"""Makes the bundled reader of a run's best round, by fitting its confidence.

The samples never taught its networks. Run this again, with the bundled reader as its argument,
after any change to how values are read.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from charrec import _core
from charrec.data.images.pages import PageImage
from charrec.data.images.transcripts import Transcribed
from charrec.evaluation.alignment import are_right
from charrec.layout.tables import values_in
from charrec.layout.tables.formats import weighed_by_columns
from charrec.model import ReaderModel, load
from charrec.model.loading import READER_FILE
from charrec.model.reader import UNKNOWN
from charrec.ocr.calibration import Evidence
from charrec.ocr.crops import whole_line
from charrec.ocr.reader import Reader
from charrec.ocr.values import Value
from charrec.synth.generator import generate
from charrec.synth.layouts import tables
from charrec.synth.materials import Materials
from charrec.synth.scene import Page
from recipes import manifest, sources
from recipes.commands import reporting
from recipes.reader import validation

# The samples of each kind, as a multiple of those that score a round of training.
_SAMPLES = 2
# The generated tables whose cells are read.
_TABLES = 200
# Their first seed, apart from those of training and of its validation.
_FIRST_SEED = 2 * 10**9
# Real cells are weighed by each other in columns of this many.
_COLUMN_LENGTH = 20
# A value that is less likely to be intact is doubtful whatever its evidence, so it teaches nothing.
_INTACT = 0.95


class Judged(NamedTuple):
    value: Value
    is_right: bool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", type=Path)
    arguments = parser.parse_args()
    with reporting(parser):
        model, folder = load(arguments.reader), manifest.data_folder()
        held_back = sources.materials(folder, held_back=True)
    assert isinstance(model, ReaderModel)
    kinds = validation.validation_sets(folder, held_back, _SAMPLES)
    judged = list(judged_values(Reader(model), kinds, held_back))
    weights = fitted(judged)
    print(f"From {len(judged):,} values: {weights}")
    replace(model, calibration=weights).save(READER_FILE)


def judged_values(
    reader: Reader, kinds: Mapping[str, Sequence[Transcribed]], held_back: Materials
) -> Iterator[Judged]:
    cells = {listed.name for listed in manifest.outside_sets() if listed.kind == "cells"}
    for name, samples in kinds.items():
        for sample in samples:
            yield from _words(reader, sample)
        for start in range(0, len(samples), _COLUMN_LENGTH) if name in cells else ():
            yield from _column(reader, samples[start : start + _COLUMN_LENGTH])
    for number in range(_TABLES):
        yield from _cells(reader, generate(held_back, _FIRST_SEED + number, tables.table))


def fitted(judged: Sequence[Judged]) -> dict[str, float]:
    """The weight of each piece of evidence."""
    intact = [one for one in judged if one.value.intact > _INTACT]
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit([Evidence.of(one.value) for one in intact], [one.is_right for one in intact])
    return dict(zip(Evidence._fields, regression.coef_[0].round(4).tolist(), strict=True))


def _words(reader: Reader, sample: Transcribed) -> Iterator[Judged]:
    lines, _ = reader.values_by_line(reader.analyse(PageImage(Image.fromarray(sample.image))))
    words = [value for line in lines for value in line]
    return map(Judged, words, are_right([value.text for value in words], sample.text.split()))


def _column(reader: Reader, samples: Sequence[Transcribed]) -> Iterator[Judged]:
    """Real cells, read from rule to rule as if they stood one above the other."""
    pyramids = [_core.Pyramid(sample.image) for sample in samples]
    rows = [reader.read_whole(one, [whole_line(one)._replace(light=False)], 1) for one in pyramids]
    for [value], sample in zip(weighed_by_columns(rows), samples, strict=True):
        yield Judged(value, value.text == sample.text)


def _cells(reader: Reader, page: Page) -> Iterator[Judged]:
    """Those of a table whose grid was found with the right number of cells."""
    analysis = reader.analyse(PageImage(Image.fromarray(page.pixels)), may_turn=False)
    for table in values_in(reader, analysis):
        values = [value for row in table.rows for value in row]
        middles = (table.corners[:-1, :-1] + table.corners[1:, 1:]).reshape(-1, 2) / 2
        if len(values) == len(page.cells):
            for value, middle, (corners, line) in zip(values, middles, page.cells, strict=True):
                if cv2.pointPolygonTest(corners.astype(np.float32), middle.tolist(), False) > 0:
                    truth = line.text if line else ""
                    yield Judged(value, value.text == truth and UNKNOWN not in truth)


if __name__ == "__main__":
    main()
