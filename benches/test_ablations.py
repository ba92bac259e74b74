"""What each stage that mends a network's fault gains, on validation data."""

from functools import cache

import polars as pl
import pytest

import charrec
from benches.accuracy import accuracy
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


def on_street_photos():
    """The even rows, which are for choosing settings. No other validation data is like them."""
    crops = pl.read_parquet(outside("scene-words/test.parquet"))[::4]
    texts = (charrec.read(image).text for image in crops["image"])
    return accuracy(zip(texts, crops["text"], strict=True))


@cache
def with_every_stage():
    return measured(), on_street_photos()


@pytest.mark.parametrize("stage", SWITCHED_OFF)
def test_without(report, monkeypatch, stage):
    (error, right, count), on_photos = with_every_stage()
    monkeypatch.setattr(*SWITCHED_OFF[stage])
    other_error, other_right, _ = measured()
    beside = f"{100 * error:.2f}% with it; {other_right} of {count:,} right, against {right}"
    report(f"character error without {stage}", 100 * other_error, "%", beside=beside)
    beside = f"{on_photos:.1f}% with it"
    report(f"scene-words, even rows, without {stage}", on_street_photos(), "%", beside=beside)
