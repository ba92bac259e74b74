"""What each stage that mends a network's fault gains, on validation data."""

from functools import cache

import pytest

from charrec.model import bundled_reader
from recipes import manifest, sources
from recipes.reader import validation
from tests.outside import outside

SWITCHED_OFF = {
    "reading a crop from edge to edge": ("charrec.ocr.crops.as_one_line", lambda *_: None),
    "seeking poor lines afresh": ("charrec.ocr.analysis.searched", lambda texts, *_: texts),
    "test-time augmentation": ("charrec.ocr.analysis.augmented", lambda texts, *_: texts),
    "the language model": ("charrec.ocr.analysis.bundled_ngrams", lambda: None),
}


@cache
def samples():
    outside("lines")
    folder = manifest.data_folder()
    return validation.validation_sets(folder, sources.materials(folder, held_back=True))


def measured():
    scores = validation.scores(bundled_reader(), samples())
    own = [scores[kind] for kind in samples()]
    return (
        validation.overall_error(scores),
        sum(one.right for one in own),
        sum(one.values for one in own),
    )


with_every_stage = cache(measured)


@pytest.mark.parametrize("stage", SWITCHED_OFF)
def test_without(report, monkeypatch, stage):
    error, right, count = with_every_stage()
    monkeypatch.setattr(*SWITCHED_OFF[stage])
    other_error, other_right, _ = measured()
    beside = f"{100 * error:.2f}% with it; {other_right} of {count:,} right, against {right}"
    report(f"character error without {stage}", 100 * other_error, "%", beside=beside)
