"""How a column weighs its values, and what is no part of a value. No network is asked."""

from types import SimpleNamespace

import pytest

from charrec.document.box import Box
from charrec.layout.tables.formats import weighed_by_columns
from charrec.layout.tables.spelling import tidied
from charrec.model.reader import UNKNOWN
from charrec.ocr.calibration import Calibrator
from charrec.ocr.tokens import Token
from charrec.ocr.values import Value

WHOLE = [str(number) for number in range(20, 40)]
DECIMALS = [f"{number},5" for number in range(20, 40)]
FROM_PIXELS = SimpleNamespace(exact=())


def value(candidates, space=5):
    """In print whose characters are 10 pixels wide."""
    candidates = {candidates: 1.0} if isinstance(candidates, str) else candidates
    text, tokens, x = next(iter(candidates)), [], 0
    for word in text.split():
        for index, one in enumerate(word):
            tokens.append(Token(one, 1.0, (), Box(x, 0, x + 10, 16), not index, FROM_PIXELS, 0))
            x += 10
        x += space
    return Value(text, tokens, candidates)


def last_in_column(others, candidates):
    """Its text, and whether it is sure."""
    *_, [last] = weighed_by_columns([[tidied(value(one))] for one in [*others, candidates]])
    return last.text, Calibrator({"probability": 1}).confidence(last) >= 0.9


@pytest.mark.parametrize(
    ("others", "candidates", "text"),
    [
        (WHOLE, {"l7": 0.6, "17": 0.4}, "17"),
        (WHOLE, {"17": 0.6, "1.7": 0.4}, "17"),
        (DECIMALS, {"1815": 0.55, "18,5": 0.45}, "18,5"),
        (DECIMALS, {"18,5": 0.75, "18.5": 0.25}, "18,5"),
        (["A", "B", "C"] * 5, {"8": 0.5, "B": 0.5}, "B"),
        ([f"{number} 500" for number in WHOLE], "12 250", "12 250"),
    ],
)
def test_the_column_settles_a_close_call(others, candidates, text):
    assert last_in_column(others, candidates) == (text, True)


@pytest.mark.parametrize(
    ("others", "candidates"),
    [
        (WHOLE, {"18,5": 0.93, "185": 0.03, "18": 0.04}),
        (WHOLE, {"S": 0.91, "5": 0.09}),
        (DECIMALS, "384"),
        (WHOLE, {f"1{UNKNOWN}": 0.7, "17": 0.3}),
        (WHOLE, {"x": 0.6, "": 0.4}),
    ],
)
def test_clear_ink_in_an_odd_format_is_kept_with_doubt(others, candidates):
    assert last_in_column(others, candidates) == (value(candidates).text, False)


@pytest.mark.parametrize("text", ["-27", "7", "120", "-", "none"])
def test_signs_lengths_dashes_and_words_are_not_odd(text):
    assert last_in_column(WHOLE, {text: 0.995, "27": 0.001}) == (text, True)


@pytest.mark.parametrize("rivals", [("-27", "27"), ("27", "-27"), ("", "27"), ("27", "")])
def test_the_column_has_no_say_in_a_sign_or_in_emptiness(rivals):
    assert last_in_column(WHOLE, dict(zip(rivals, (0.6, 0.4), strict=True))) == (rivals[0], False)


def test_a_header_is_not_weighed():
    header = value({"No": 0.6, "90": 0.4})
    assert weighed_by_columns([[header], *([value(text)] for text in WHOLE)])[0] == [header]


def test_the_decimal_mark_is_the_whole_sheets():
    rows = [[value(whole), value(decimal)] for whole, decimal in zip(WHOLE, DECIMALS, strict=True)]
    rows.append([value({"18.5": 0.6, "18,5": 0.4}), value("")])
    assert weighed_by_columns(rows)[-1][0].text == "18,5"


@pytest.mark.parametrize(
    ("read", "space", "text"),
    [
        ("$ 966", 40, "$966"),
        ("- 8.75", 60, "-8.75"),
        ("1 2 , 5", 20, "12,5"),
        ("12 3", 0, "123"),
        ("23 7 94", 5, "23 7 94"),
        ("1, 2, 3", 5, "1, 2, 3"),
        ("1 1/2", 5, "1 1/2"),
        ("Index . . . .", 5, "Index"),
        ("..... 215", 5, "215"),
        ("and so on...", 5, "and so on..."),
        ("----", 5, "----"),
    ],
)
def test_leaders_and_idle_spaces_are_no_part_of_a_value(read, space, text):
    tidy = tidied(value(read, space))
    assert (tidy.text, "".join(one.text for one in tidy.tokens)) == (text, text.replace(" ", ""))
