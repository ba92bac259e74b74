import csv
import io
import re
from itertools import product

import numpy as np
import pytest
from PIL import ExifTags, Image

import charrec
from charrec import OptionError
from charrec.document.box import Box
from charrec.ocr.patterns import Pattern
from charrec.ocr.tokens import Token, spelt
from tests.drawings import page, typeset


@pytest.mark.parametrize(
    ("written", "pattern", "found"),
    [
        ("Total: 48.20 EUR", "number", "48.20"),
        ("from -7 to 1,234.5", "number", "-7 1,234.5"),
        ("2026-03-11", "number", "2026 03 11"),
        ("10-20 or 3+4", "number", "10 20 3 4"),
        ("Due 03/11/2026 at 14:35", "date", "03/11/2026"),
        ("Due 03/11/2026 at 14:35", "time", "14:35"),
        ("Plate KX 4729|Bay 12", r"[A-Z]{2} \d{4}", "KX 4729"),
    ],
)
def test_text_around_a_match_is_left_out(written, pattern, found):
    assert charrec.read(typeset(written), pattern=pattern).text == found


def test_the_search_mends_a_letter_among_digits():
    assert (
        charrec.read(typeset("47O25", font="DejaVuSansMono.ttf"), pattern=r"\d{5}").text == "47025"
    )


@pytest.mark.parametrize("written", ["4725", "472583", "WHEAT", "47 K 25"])
def test_a_pattern_never_invents_a_sure_value(written):
    reading = charrec.read(typeset(written), pattern=r"\d{5}")
    assert all(word.doubtful for word in reading.words)
    assert reading.notes()


@pytest.mark.parametrize("expression", [r"[ab]{3}", r"a[b1]+", r"(ab|ba)1|1aa"])
@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_what_trying_every_text_finds(expression, seed):
    classes, chances = ["", "a", "b", "1"], np.random.default_rng(seed).dirichlet([6] * 3, 3)
    texts = [one for one in product("ab1", repeat=3) if re.fullmatch(expression, "".join(one))]
    best = max(
        texts,
        key=lambda text: np.prod(
            [row["ab1".index(c)] for row, c in zip(chances, text, strict=True)]
        ),
    )
    rows = np.float32(np.pad(chances, [(0, 0), (1, 0)]))
    free = [Token("a", 0.3, (), Box(0, 0, 1, 1), False, None, 0)] * 3
    [match] = Pattern(expression).matches(classes, rows, free, True)
    assert spelt(match.tokens) == "".join(best)


@pytest.mark.parametrize(
    "expression",
    [
        *(".+", r"\D+", r"\S\d?", r"\w+", r"\W+", r"\d+", r"[\w-]+", r"[^\W\d]+", "[^a-z]+"),
        *("(?i)é.?", "[à-ÿ]+|°C?", r"\d?[€£]", r"\b\w+\b", r"\w{1,80}", ".{1,200}"),
    ],
)
def test_an_expression_matches_what_pythons_does(expression):
    pattern, random = Pattern(expression), np.random.default_rng(0)
    characters = list("aC_7-°€£µ×±éÉßñ¹²½✓ж五७😀")
    texts = [*characters, *map("".join, random.choice(characters, (300, 2)))]
    fitting = [text for text in texts if re.fullmatch(expression, text)]
    assert fitting
    assert list(filter(pattern.fits, texts)) == fitting


@pytest.mark.parametrize(
    ("pattern", "message"), [("(", "not a regular"), ("", "empty"), (r"[01]*1[01]{30}", "too")]
)
def test_a_bad_pattern_is_refused_before_any_page_is_opened(pattern, message):
    with pytest.raises(OptionError, match=message):
        charrec.read("missing.png", pattern=pattern)


def test_the_wheels_of_a_counter_are_one_number():
    assert charrec.read(typeset("4  8  2  0  6"), pattern="number", largest=True).text == "48206"


def test_the_largest_number_is_doubtful_if_it_may_be_part_of_one():
    parted, alone = (
        charrec.read(typeset(text), pattern="number", largest=True)
        for text in ("12 471", "Sum 471")
    )
    assert [word.doubtful for word in parted.words + alone.words] == [True, False]


def test_a_folder_of_meters_gives_a_row_each_with_its_time(run):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2026:03:11 14:35:02"
    meter = Image.new("RGB", (700, 330), "white")
    meter.paste(typeset("Model 2200 230 V", 22))
    meter.paste(Image.fromarray(page("482.7", "display", height=100)), (40, 80))
    meter.save("a.jpg", exif=exif)
    typeset("no reading").save("b.png")
    printed = run("read", "a.jpg", "b.png", "--pattern", "number", "--largest", "--csv", "-").out
    rows = [
        (row["file"], row["text"], row["taken"]) for row in csv.DictReader(io.StringIO(printed))
    ]
    assert rows == [("a.jpg", "482.7", "2026-03-11 14:35:02"), ("b.png", "", "")]
