"""Whole values: their probabilities, further priors, and their one confidence."""

from dataclasses import replace

import numpy as np
import pytest

from charrec.document.box import Box
from charrec.model.loading import bundled_ngrams
from charrec.ocr.calibration import Calibrator, TaughtCalibrator
from charrec.ocr.decoding import Decoder
from charrec.ocr.patterns import Pattern
from charrec.ocr.tokens import columns_of, spaced
from charrec.ocr.values import Value
from tests.ocr.fakes import CLASSES, decoded, spelt, tokens_of, value_of

BOX = Box(0, 0, 9, 9)
PLAIN = Calibrator({"probability": 1})
SPACE = CLASSES.index(" ")


def with_language(columns):
    spread = [one for column in columns for one in (column, "_")]
    return spelt(decoded(spread, decoder=Decoder(CLASSES, ngrams=bundled_ngrams())))


def test_a_character_that_may_be_lost_lowers_the_confidence_of_its_value():
    value = value_of(["3", "8", {"_": 0.7, ".": 0.3}, "4"])
    assert value.candidates == pytest.approx({"384": 0.7, "38.4": 0.3}, abs=1e-3)
    cell = PLAIN.cell(value, BOX)
    assert (cell.text, cell.doubtful, cell.alternatives[0][0]) == ("384", True, "38.4")
    assert any(one.doubtful for one in cell.characters)


def test_a_space_that_may_be_there_counts_too():
    value = value_of(["1", "2", {"_": 0.6, " ": 0.4}, "5", "0"])
    assert value.candidates == pytest.approx({"1250": 0.6, "12 50": 0.4}, abs=1e-3)


def test_many_small_doubts_add_up():
    cell = PLAIN.cell(value_of([{"1": 0.96, "7": 0.04}] * 4), BOX)
    assert (cell.confidence, cell.doubtful) == (pytest.approx(0.96**4, abs=0.01), True)


def test_a_pattern_weighs_whole_values():
    columns = decoded(["1", "_", {"O": 0.8, "0": 0.2}, "_", " ", "5"]).columns
    expected = Pattern(r"\d{3}").expected(is_one_value=True)
    [candidates] = Decoder(CLASSES).candidates([columns], expected)
    assert candidates["105"] == pytest.approx(0.2 / (0.2 + 0.8 * expected.misfit), abs=1e-3)


@pytest.mark.parametrize("is_spaced", [False, True])
def test_tokens_that_layout_joins_or_parts_keep_their_probability(is_spaced):
    first, second = tokens_of(decoded("_1__7_" if is_spaced else "_1_ _7_"))
    tokens = [first, second._replace(after_space=is_spaced)]
    [candidates] = Decoder(CLASSES).candidates([columns_of(tokens, SPACE)])
    assert candidates[spaced(tokens)] == pytest.approx(1)


def test_a_known_character_is_put_in_its_place():
    text = decoded("_1_ _7_").with_character(1, CLASSES.index("."), [8, 50, 10, 52])
    [candidates] = Decoder(CLASSES).candidates([columns_of(tokens_of(text), SPACE)])
    assert (spelt(text), candidates["1.7"]) == ("1.7", pytest.approx(1))


def test_a_further_prior_settles_a_close_call_and_respells_the_value():
    def has_point(text):
        return 1 if "." in text else 0.02

    close = value_of(["3", {"_": 0.6, ".": 0.4}, "4"]).weighed(has_point, 0.02)
    assert (close.text, spaced(close.tokens)) == ("3.4", "3.4")
    assert (close.probability, close.unweighed) == pytest.approx((0.4 / 0.412, 0.4), abs=1e-3)
    assert value_of(["3", {"_": 0.999, ".": 0.001}, "4"]).weighed(has_point, 0.02).text == "34"


def test_the_confidence_follows_the_weights_and_the_chance_of_being_intact():
    value = value_of([{"1": 0.8, "7": 0.2}])
    calibrator = Calibrator({"bias": 1, "probability": 2})
    expected = 1 / (1 + np.exp(-1 - 2 * np.log(4)))
    assert calibrator.confidence(value) == pytest.approx(expected, abs=1e-3)
    assert calibrator.confidence(value.if_intact(0.5)) == pytest.approx(expected / 2, abs=1e-3)
    assert PLAIN.cell(Value.unread(), BOX).doubtful
    assert not PLAIN.cell(Value.empty(0.99), BOX).doubtful


def test_a_taught_word_is_doubtful_only_for_one_of_its_characters():
    calibrator = TaughtCalibrator()
    assert not calibrator.cell(value_of([{"1": 0.8, "7": 0.2}] * 3), BOX).doubtful
    assert calibrator.cell(value_of(["1", {"1": 0.6, "7": 0.4}]), BOX).doubtful
    assert calibrator.cell(replace(value_of("11"), intact=0.5), BOX).doubtful


def test_the_language_settles_a_close_call_in_a_word():
    assert with_language(["t", "h", {"c": 0.6, "e": 0.4}]) == "the"
    assert with_language(["t", "h", {"c": 0.999, "e": 0.001}]) == "thc"


def test_the_language_never_changes_a_number_or_a_code(random):
    twins = {"0": "oO", "1": "lt", "5": "S", "8": "B", "4": "A", "A": "4", "B": "8", "S": "5"}
    for _ in range(300):
        code = "".join(random.choice(list(twins), random.integers(1, 6))) + random.choice(
            list("015")
        )
        columns = [{one: 0.51, random.choice(list(twins[one])): 0.49} for one in code]
        assert with_language([*"the ", *columns, *" cat"]) == f"the {code} cat"
