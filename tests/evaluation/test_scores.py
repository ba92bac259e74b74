import pytest

from charrec.evaluation.alignment import are_right, best_stretch
from charrec.evaluation.doubt import calibration_error, doubt_curve
from charrec.evaluation.scores import Outcome, Score


@pytest.mark.parametrize(
    ("truth", "answer", "errors", "is_right"),
    [
        ("1250", "1250", 0, True),
        ("1250", "12 50", 1, False),
        ("12 50", "1250", 1, False),
        ("12 50\n7", " 12  50 7\n", 0, True),
        ("1.5", "1,5", 1, False),
        ("café", "cafe", 1, False),
        ("42", "", 2, False),
        ("7", "a long invention", 1, False),
        ("", "", 0, True),
        ("", "1", 0, False),
    ],
)
def test_spaces_count_and_errors_are_capped_at_the_length(truth, answer, errors, is_right):
    outcome = Outcome(truth, answer)
    assert (outcome.errors, outcome.is_right) == (errors, is_right)


def test_only_unflagged_mistakes_are_wrong_without_doubt():
    score = Score.of(
        [
            Outcome("12", "12"),
            Outcome("34", "34", doubtful=True),
            Outcome("56", "58", doubtful=True),
            Outcome("78", ""),
            Outcome("", "1"),
        ]
    )
    assert score == Score(characters=8, errors=3, values=5, right=2, flagged=2, silent=2)
    assert str(score) == (
        "37.5% of 8 characters wrong; "
        "of 5 values, 40.0% right, 40.0% flagged, 40.0% wrong without doubt"
    )


def test_no_samples_give_a_score_of_size_zero():
    assert str(Score.of([])).startswith("0.0% of 0 characters wrong; of 0 values")


def test_only_words_that_the_alignment_keeps_are_right():
    assert are_right(["to", "12", "50", "due"], ["to", "1250", "due"]) == [True, False, False, True]


def test_the_best_stretch_leaves_out_what_is_not_labelled():
    assert "kWh 0O42.7 No5"[best_stretch("kWh 0O42.7 No5", "0042.7")] in ("0O42.7", "O42.7")


def test_the_curve_of_doubt_counts_errors_among_the_unflagged():
    confidences, right = [0.95, 0.95, 0.6, 0.6], [True, False, True, False]
    assert doubt_curve(confidences, right, [0.5, 0.9]) == [(0.5, 0, 0.5), (0.9, 0.5, 0.5)]
    assert calibration_error(confidences, right) == pytest.approx((0.45 + 0.1) / 2)
