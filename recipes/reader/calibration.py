"""Fits the bundled reader's confidence, on samples that never taught its networks.

Run it after `recipes.reader`, or after any change to what the evidence is made from.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from charrec import _core
from charrec.data.images.pages import PageImage
from charrec.data.images.transcripts import Transcribed
from charrec.evaluation.alignment import are_right
from charrec.model.loading import READER_FILE, bundled_reader
from charrec.model.reader import ReaderModel
from charrec.ocr.calibration import Evidence
from charrec.ocr.crops import whole_line
from charrec.ocr.reader import Reader
from charrec.ocr.values import Value
from recipes import manifest, sources
from recipes.reader import validation

# The samples of each kind, as a multiple of those that score a round of training.
_SAMPLES = 3
# The inverse of the penalty on the squared weights. It only keeps rare evidence from running wild.
_INVERSE_PENALTY = 1.0


class Judged(NamedTuple):
    evidence: Evidence
    is_right: bool


def main() -> None:
    folder, model = manifest.data_folder(), bundled_reader()
    kinds = validation.validation_sets(folder, sources.materials(folder, held_back=True), _SAMPLES)
    judged = [one for samples in kinds.values() for one in judged_values(model, samples)]
    weights = fitted(judged)
    print(f"From {len(judged):,} values:", weights)
    replace(model, calibration=weights).save(READER_FILE)


def judged_values(model: ReaderModel, samples: Sequence[Transcribed]) -> Iterator[Judged]:
    """Each word as `read` gives it. An image of one value is also read whole, as a cell is."""
    reader = Reader(model)
    for sample in samples:
        lines, _ = reader.values_by_line(reader.analyse(PageImage(Image.fromarray(sample.image))))
        words = [value for line in lines for value in line]
        verdicts = are_right([value.text for value in words], sample.text.split())
        yield from map(_judged, words, verdicts)
        if (
            "(not trained on)" not in sample.name
            and len(sample.text.split()) < 2
            and len(sample.image) == 48
        ):
            pyramid = _core.Pyramid(sample.image)
            [value] = reader.read_whole(pyramid, [whole_line(pyramid)], 1)
            yield _judged(value, value.text == sample.text)


def _judged(value: Value, is_right: bool) -> Judged:
    return Judged(Evidence.of(value), is_right)


def fitted(judged: Sequence[Judged]) -> dict[str, float]:
    regression = LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, max_iter=1000)
    regression.fit(np.array([one.evidence for one in judged]), [one.is_right for one in judged])
    return dict(zip(Evidence._fields, regression.coef_[0].round(4).tolist(), strict=True))


if __name__ == "__main__":
    main()
