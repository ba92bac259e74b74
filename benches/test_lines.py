"""Real cells and lines, and accents, by `read` with no options."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import charrec
from charrec.evaluation.doubt import calibration_error, doubt_curve
from charrec.evaluation.scores import Score
from charrec.evaluation.transcripts import outcome_of
from recipes import frequencies
from recipes.fonts import families
from recipes.manifest import outside_sets
from recipes.reader.crops import crops_of
from tests.drawings import typeset
from tests.outside import outside

EXACT = {
    "survey-cells": 98.5,
    "jungle-weather-cells": 93,
    "lectaurep-numbers": 82,
    "copiste-numbers": 90,
}
CHARACTER_ERROR = {"copiste-lines": 13, "csafe-lines": 5, "tapus-typed": 1.5}


@cache
def crops(name):
    [listed] = [one for one in outside_sets() if one.name == name]
    return crops_of(pl.read_parquet(outside(f"lines/{name}/test.parquet")), listed.margin)


@cache
def read(name):
    """The outcome of each crop, and its confidence: that of its least sure word."""
    outcomes, confidences = [], []
    for crop in crops(name):
        reading = charrec.read(crop.as_shown())
        outcomes.append(with_either_mark(name, outcome_of(reading, crop.text)))
        confidences.append(min((one.confidence for one in reading.words), default=1))
    return outcomes, np.where(
        [one.doubtful for one in outcomes], np.minimum(confidences, 0.8999), confidences
    )


def with_either_mark(name, outcome):
    """The volunteers of Jungle Weather typed each value, and not its decimal mark."""
    if name != "jungle-weather-cells":
        return outcome
    return outcome._replace(
        truth=outcome.truth.replace(",", "."), answer=outcome.answer.replace(",", ".")
    )


@pytest.mark.parametrize("name", EXACT)
def test_values(report, name):
    score = Score.of(read(name)[0])
    report(
        f"{name}: exact",
        100 * score.share(score.right),
        "%",
        at_least=EXACT[name],
        beside=str(score),
    )


@pytest.mark.parametrize("name", CHARACTER_ERROR)
def test_lines(report, name):
    score = Score.of(read(name)[0])
    report(
        f"{name}: character error",
        100 * score.character_error,
        "%",
        at_most=CHARACTER_ERROR[name],
        beside=f"{score.characters:,} characters",
    )


def test_the_curve_of_doubt(report):
    right = [one.is_right for name in EXACT for one in read(name)[0]]
    confidences = np.concatenate([read(name)[1] for name in EXACT])
    for point in doubt_curve(confidences, right, (0.5, 0.8, 0.9, 0.95, 0.98)):
        what, is_default = (
            f"{len(right):,} values, doubtful below {point.threshold}",
            point.threshold == 0.9,
        )
        report(f"{what}: flagged", 100 * point.flagged, "%", at_most=25 if is_default else None)
        report(
            f"{what}: wrong among the rest",
            100 * point.unflagged_error,
            "%",
            at_most=1 if is_default else None,
        )
    report("their expected calibration error", 100 * calibration_error(confidences, right), "%")


def test_printed_accents_in_unseen_fonts(report):
    from charrec.synth.typefaces import open_face
    from charrec.synth.vocabulary import Vocabulary

    random, right = np.random.default_rng(0), []
    lists = [list(frequencies.word_counts(one, 20_000)) for one in ("fr", "de", "es", "pt", "it")]
    lists += [Vocabulary().languages[one].words for one in ("pl", "cs", "tr", "nordic")]
    accented = [[word for word in words if not word.isascii()] for words in lists]
    for font in (path for family in families("held_back") for path in family[:2]):
        for words, with_accents in zip(2 * lists, 2 * accented, strict=True):
            text = " ".join(
                own[random.integers(len(own))] for own in (with_accents, words, with_accents)
            )
            text = text[0].upper() + text[1:]
            if all(open_face(font).glyph(one) for one in text.replace(" ", "")):
                right.append(
                    charrec.read(typeset(text, int(random.integers(20, 49)), font)).text == text
                )
    report(
        "printed lines with accents in unseen fonts: exact",
        100 * np.mean(right),
        "%",
        at_least=95,
        beside=f"{len(right)} lines",
    )
