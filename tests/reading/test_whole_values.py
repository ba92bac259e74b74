"""A match is whole or doubtful. Text is given as a recogniser's output; meters are drawn."""

from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

import charrec
from charrec import _core
from charrec.data.images.pages import PageImage
from charrec.model import bundled_reader
from charrec.model.reader import UNKNOWN
from charrec.ocr.analysis import Analysis
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine
from charrec.ocr.reader import Reader
from tests.drawings import face_of

PAPER = np.full((60, 1200), 255, np.uint8)
LABELS = ["", "Total ", "Paid: ", "x = ", "Row 7;    "]
ENDINGS = ["", " in all", "    or 35"]


@cache
def reader(pattern, largest=False, alphabet=None):
    model = bundled_reader()
    new = "".join(one for one in "¹²³½¼é" if one not in model.characters)
    return Reader(model.with_characters(new), alphabet, pattern, largest)


def analysis(written, rivals=None):
    """Characters are 20 high and 12 apart. `rivals` gives some of them a second reading."""
    classes, (places, labels) = (
        reader(None).classes,
        zip(*((n, one) for n, one in enumerate(written) if one != " "), strict=True),
    )
    chances = np.zeros((len(labels), len(classes)), np.float32)
    for row, label in zip(chances, labels, strict=True):
        for one, chance in (rivals or {}).get(label, {label: 1}).items():
            row[classes.index(one)] = chance
    boxes = np.float32([[12 * n, 20, 12 * n + 10, 40] for n in places])
    after_space = np.diff(places, prepend=places[0]) > 1
    pyramid, line = _core.Pyramid(PAPER), TextLine([[0, 30], [1200, 30]], 20)
    text = Decoded.of_characters(line, pyramid, chances, boxes, after_space, classes.index(" "))
    return Analysis(PageImage(Image.fromarray(PAPER)), 0, pyramid, [], [[text]], [])


def found(written, pattern, rivals=None, **options):
    """The words, with a ? after each that is doubtful."""
    words = reader(pattern, **options).reading(analysis(written, rivals)).words
    return " ".join(word.text + "?" * word.doubtful for word in words)


def variants(written, expected, pattern):
    """Each # becomes a digit, and the value gets other text around it."""
    random = np.random.default_rng(0)
    for label in LABELS:
        digits = random.integers(1, 10, written.count("#"))
        text, value = (one.replace("#", "{}").format(*digits) for one in (written, expected))
        ending = random.choice(ENDINGS)
        if pattern in ("number", "integer", r"\d+"):
            value = "7 " * ("7" in label) + value + " 35" * ("35" in ending)
        yield label + text + ending, " ".join(value.split())


WHOLE = [
    ("number", "-$#,###.##", "-#,###.##"),
    ("number", "-€ ##,##", "-##,##"),
    ("number", "-US$##", "-##"),
    ("number", "$-##.#", "-##.#"),
    ("number", "##.##-", "-##.##"),
    ("number", "#.#E##", "#.#E##"),
    ("number", "#e-###", "#e-###"),
    ("number", "#,##,###.##", "#,##,###.##"),
    ("number", "##.#%", "##.#%"),
    ("number", "-## %", "-##%"),
    ("number", "Rs.###", "###"),
    ("number", "Soil......##", "##"),
    ("integer", "-###", "-###"),
    ("integer", "##,###", "##,###"),
    ("integer", "-£##", "-##"),
    *(
        ("date", date, date)
        for date in (
            *("0#/11/1###", "1###-0#-1#", "1#.0#.3###", "1st March 20##", "22nd of May, 17##"),
            *("March 3rd, 18##", "Sept. 1# 20##", "1#. Juli 19##", "1#MAR20##", "1# Mar '##"),
            *("1#th June", "April 19##", "20##-Mar-1#"),
        )
    ),
    *(
        ("time", time, time)
        for time in ("#:3# p.m.", "#:3#A.M.", "#:3# pm", "# am", "#.3#pm", "1#:3#:0#.###")
    ),
    ("time", "#:00-1#:30", "#:00 1#:30"),
    ("date", "1#/0#/20## - 2#/10/20##", "1#/0#/20## 2#/10/20##"),
    ("date", "Due - 1#/0#/20##", "1#/0#/20##"),
    ("date", "1#/0#/2# 1#:3#", "1#/0#/2#"),
    ("date", "1#.0#.20 1#:3#", "1#.0#.20"),
    ("date", "April 19## 1# boxes", "April 19##"),
    ("number", "$#,", "#"),
    (r"\d\d\SC", "##°C", "##°C"),
    (r"\d\d\D", "##€", "##€"),
    (r"Caf\w", "Café", "Café"),
]
UNITS = [
    *("##.# kg", "##kg", "$##.##", "##.## €", "##°C", "### m²", "##-fold", "##,-", "USD ###"),
    *("(## mm)", "T=##.#", "##.", "###, and", "## - Bolts", "##V/m", "No.##", "'##'"),
]
CUT = [
    ("number", "(##)", "-##?"),
    ("number", "($#,###.##)", "-#,###.##?"),
    ("number", "##-", "-##?"),
    ("number", "- #.#", "#.#?"),
    ("number", "- $##", "##?"),
    ("number", "##.## CR", "##.##?"),
    ("number", "<#.#", "#.#?"),
    ("number", "## ### ###", "##? ###? ###?"),
    ("number", "##-##", "##? ##?"),
    ("number", "## - ##", "##? ##?"),
    ("number", "$#-$##", "#? ##?"),
    ("number", "# #/#", "#? #? #?"),
    ("number", "#½", "#?"),
    ("number", "## ¼", "##?"),
    ("number", "##²", "##?"),
    ("number", "# × 10³", "#? 10?"),
    ("number", "## .#", "##? .#?"),
    ("number", "##.s", "##?"),
    ("number", "#.# million", "#.#?"),
    ("number", "AB-##", "##?"),
    ("integer", "##:##", "##? ##?"),
    (r"\d+", "-##", "##?"),
    (r"\d+", "(##)", "##?"),
    (r"\d+", "##%", "##?"),
    (r"\d+", "##³", "##?"),
    (r"\d+", ".##", "##?"),
    (r"\d+\.\d\d", "-$##.##", "##.##?"),
    (r"\d+\.\d\d", "##.##-", "##.##?"),
    (r"\d\.\d", "#.#e-#", "#.#?"),
    (r"\d\d/\d\d", "##/##/####", "##/##?"),
    (r"\d:\d\d", "#:## p.m.", "#:##?"),
    (r"[A-Z]{2}\d{4}", "KX####B", "KX####?"),
    (r"[A-Z]{2}\d{4}", "KX####-B", "KX####?"),
    (r"\d{4}", "KX####B", "####?"),
    ("date", "1#/0#/###", "1#/0#?"),
    ("date", "1-3 March 20##", "3? March? 20##?"),
    ("date", "1#/0#/20 2#", "1#/0#/20?"),
    ("date", "20##-0#-1 #", "20##-0#-1?"),
    ("number", "(#)", "-#?"),
    ("time", "1#:3#:7#", "1#:3#?"),
]


@pytest.mark.parametrize(("pattern", "written", "expected"), WHOLE + CUT)
def test_a_match_is_whole_or_doubtful(pattern, written, expected):
    for text, value in variants(written, expected, pattern):
        assert found(text, pattern) == value, text


@pytest.mark.parametrize("written", UNITS)
def test_a_unit_or_a_label_makes_no_doubt(written):
    number = written[written.index("#") : written.rindex("#") + 1]
    for text, value in variants(written, number, "number"):
        assert found(text, "number") == value, text


@pytest.mark.parametrize("small", "²½")
def test_a_small_numeral_is_never_surely_a_digit(small):
    assert found(f"12{small}", r"\d+", {small: {small: 0.6, "2": 0.4}}).endswith("?")


@pytest.mark.parametrize("written", ["-$1,234.56", "48.20-", "($17.50)", "-$12 %"])
def test_what_a_number_takes_in_is_not_left_out(written):
    assert reader("number").reading(analysis(f"Fee {written} paid")).left_out == ("Fee", "paid")


@pytest.mark.parametrize(
    ("written", "rivals"),
    [("86?", {"?": {"?": 0.06, UNKNOWN: 0.9}}), (f"86 {UNKNOWN}", {}), ("€ 86", {"€": {"€": 0.8}})],
)
def test_an_unclear_neighbour_that_may_change_the_value_makes_doubt(written, rivals):
    assert found(written, "number", rivals) == "86?"


def test_a_sign_outside_the_alphabet_is_not_read_but_makes_doubt():
    assert found("-$48", "number", alphabet="0123456789") == "48?"


@pytest.mark.parametrize(
    ("written", "expected"), [("- 5.2", "-5.2"), ("45%", "45"), ("48.20-", "-48.20")]
)
def test_a_value_that_stands_alone_has_its_minus_and_no_unit(written, expected):
    assert found(written, "number", largest=True) == expected
    number = reader("number")
    [value] = number.find(analysis(written).rows, 1, number.pattern).values
    assert (value.text, value.probability, value.intact) == (expected, pytest.approx(1), 1)


def meter(random, *parts):
    """Each part is its text, its size, its rise and the gap before it, in sizes of the first."""
    size = int(random.integers(60, 150))
    font = random.choice(["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf"])
    picture = Image.new("L", (7 * size, 3 * size), int(random.integers(160, 256)))
    draw, x = ImageDraw.Draw(picture), size / 2
    draw.text((20, 10), "Model 2200 230 V", 0, face_of(size=size // 4))
    for text, share, rise, gap in parts:
        face, x = face_of(font, round(share * size)), x + gap * size
        draw.text((x, (2.2 - rise) * size), text, 0, face, "ls")
        x += draw.textlength(text, face)
    [word] = charrec.read(picture, pattern="number", largest=True).words
    return word


def meters(parts_of, count=8):
    """Each true value, and the word that is read."""
    for seed in range(count):
        random = np.random.default_rng(seed)
        value, parts = parts_of(random, str(random.integers(10, 100)), str(random.integers(10)))
        yield value, meter(random, *parts)


def minus_apart(random, units, tenth):
    number = f"{units}.{tenth}"
    return f"-{number}", [("-", 1, 0, 0), (number, 1, 0, random.uniform(0.2, 1.8))]


def smaller_tenth(random, units, tenth):
    return f"{units}.{tenth}", [(units, 1, 0, 0), (f".{tenth}", random.uniform(0.35, 0.7), 0, 0)]


def raised_tenth(random, units, tenth):
    share = random.uniform(0.35, 0.6)
    return f"{units}.{tenth}", [(units, 1, 0, 0), (tenth, share, 0.73 * (1 - share), 0.05)]


def smaller_unit(random, units, tenth):
    unit = random.choice(["kg", "°C", "V", "%", "kWh", "mm"])
    number = f"{units}.{tenth}"
    return number, [(number, 1, 0, 0), (unit, random.uniform(0.3, 0.6), 0, 0.15)]


@pytest.mark.parametrize(
    ("kind", "least_right"), [(minus_apart, 0.5), (smaller_tenth, 0.5), (raised_tenth, 0)]
)
def test_a_meter_never_loses_its_minus_or_its_tenth_without_doubt(kind, least_right):
    right, doubtful = np.transpose(
        [(word.text == value, word.doubtful) for value, word in meters(kind)]
    )
    assert (right | doubtful).all()
    assert right.mean() >= least_right


def test_a_meters_unit_makes_no_doubt():
    """The recogniser may be unsure of the digit beside the unit. A cut would put doubt on all."""
    readings = meters(smaller_unit)
    assert (
        sum(word.text == value and not word.characters[0].doubtful for value, word in readings) >= 6
    )


def test_a_shorter_stroke_is_no_sure_digit_of_a_meter():
    assert meter(np.random.default_rng(0), ("1", 0.6, 0.1, 0), ("176.4", 1, 0, 0)).doubtful
