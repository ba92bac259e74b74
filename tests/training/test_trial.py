import pytest

from charrec.data.images.transcripts import Transcribed
from charrec.document.box import Box
from charrec.document.text import Reading, Word
from charrec.training.adapting.trial import Trial, Tried


def trial(*groups, truth="17"):
    """Each group is a count, what was read before and after, and the confidence after."""

    def reading(text, confidence):
        return Reading((Word(text, confidence, False, Box(0, 0, 1, 1)),))

    return Trial(
        [
            Tried(Transcribed("", None, truth), reading(before, 0.5), reading(after, confidence))
            for count, before, after, confidence in groups
            for _ in range(count)
        ]
    )


def test_a_gain_is_reported_only_if_it_is_more_than_chance():
    few, many = (trial((count, "11", "17", 0.9), (9, "17", "17", 0.9)) for count in (4, 5))
    assert few.summary() == "On 13 held back, 4 got better and 0 worse, which may be chance."
    assert many.summary() == "On 14 held back: character error 17.9% before, 0.0% after."
    assert "chance" in trial((8, "11", "17", 0.9), (4, "17", "11", 0.9)).summary()


def test_harm_is_reported_however_small():
    harmed = trial((1, "17", "11", 0.9), (9, "17", "17", 0.9))
    assert harmed.is_worse
    assert "made them worse" in harmed.summary()
    assert trial((3, "11", "17", 0.9), (3, "17", "99", 0.9)).is_worse
    assert trial((1, "", "1", 0.9), truth="").is_worse


@pytest.mark.parametrize(("right", "excess"), [(500, 2.2), (900, 0), (1000, 0)])
def test_many_samples_set_the_confidence_but_never_raise_it(right, excess):
    tried = trial((right, "17", "17", 0.9), (1000 - right, "17", "11", 0.9))
    calibration = tried.calibration({"bias": 1, "probability": 0.8})
    assert calibration == pytest.approx({"bias": 1 - excess, "probability": 0.8}, abs=0.06)


def test_without_samples_the_confidence_falls_as_usual():
    assert trial().calibration({"bias": 1})["bias"] < 0.8
