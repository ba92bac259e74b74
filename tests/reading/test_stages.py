"""Each stage alone, with a fake network in place of the learnt one."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from charrec import _core
from charrec.model import ReaderModel, bundled_reader
from charrec.model.reader import UNKNOWN, Lexicon
from charrec.reading.alphabet import Alphabet
from charrec.reading.analysis import Analysis
from charrec.reading.choice import choose, shared_areas
from charrec.reading.decoder import Decoder
from charrec.reading.finder import Line, survey
from charrec.reading.pages import Page
from charrec.reading.recogniser import score_columns
from charrec.reading.results import Reading
from charrec.reading.second_opinion import with_second_opinion
from charrec.reading.spacing import without_false_spaces
from charrec.reading.strays import StraySearch
from tests.drawings import typeset
from tests.sparse import BLEMISHES, paper, scanned, sparse_page

CHARACTERS = UNKNOWN + " 0157/Oacot"
PAPER = _core.Pyramid(np.full((100, 400), 255, np.uint8))
LINE = Line([[0, 50], [400, 50]], 18, strength=5)


def decoded(columns, line=LINE, lexicons=()):
    """A column is _ for the blank, a character, or a dict of characters and their chances."""
    scores = np.zeros((1, len(columns), 1 + len(CHARACTERS) + 4), np.float32)
    for row, column in zip(scores[0], columns, strict=True):
        chances = column if isinstance(column, dict) else {column: 1}
        row[:-4], row[-4:] = (
            np.log([chances.get(one, 1e-7) for one in "_" + CHARACTERS]),
            (-1, -2, 1, 2),
        )
    decoder = Decoder(ReaderModel(CHARACTERS, None, None, lexicons))
    return decoder(PAPER, [line], [scores])[0]


def spelt(text):
    labels = (("_" + CHARACTERS)[n] for n in text.chances.argmax(axis=1))
    return "".join(
        " " * spaced + one for one, spaced in zip(labels, text.after_space.tolist(), strict=True)
    ).strip()


def test_the_finder_sees_a_large_level_in_tiles_that_leave_no_seam(random):
    def finder(tiles):
        assert max(max(tile.shape) for tile in tiles) < 900
        return [np.repeat(tile[::4, ::4, None], 32, axis=2)[..., :channels] - 50 for tile in tiles]

    channels = bundled_reader().finder.layers[-1].channels
    pyramid = _core.Pyramid(random.integers(256, size=(400, 6400), dtype=np.uint8))
    finest = min(survey(finder, pyramid), key=lambda region: region.level)
    whole = pyramid.tile(2, (0, 0, 1600, 100))[:100:4, :1600:4] - 50
    assert finest.level == 2
    assert np.corrcoef(finest.maps[..., 0].ravel(), whole.ravel())[0, 1] > 0.995


def test_the_recogniser_gets_dark_ink_whatever_the_polarity():
    pixels = np.full((100, 400), 220, np.uint8)
    pixels[41:59, 200:204] = 20
    [dark] = score_columns(list, _core.Pyramid(pixels), [LINE])
    [light] = score_columns(list, _core.Pyramid(~pixels), [LINE._replace(light=True)])
    assert dark.shape == (32, 400)
    assert dark[16, 202] < -1
    np.testing.assert_allclose(dark, light, atol=0.01)


def test_the_decoder_merges_repeats_and_keeps_doubles_and_spaces():
    assert spelt(decoded("_11_1__ _77_")) == "11 7"


def test_each_of_a_double_keeps_its_own_place():
    text = decoded(["7", "_", {"1": 0.95, "_": 0.05}, "_", "_", "1", "_"])
    assert (text.boxes[:, 0] + text.boxes[:, 2]) / 2 == pytest.approx([2, 10, 22])


def test_the_confidence_is_the_chance_of_the_character():
    text = decoded(["_", {"1": 0.7, "7": 0.3}, "_", "5", "_"])
    assert text.sureness == pytest.approx([0.7, 1], abs=0.02)


@pytest.mark.parametrize(
    ("columns", "expected"), [("1_7_5_0 1_5_", "175015"), ("1_7_5_0_ _1_5_", "1750 15")]
)
def test_a_space_stays_only_where_the_pitch_of_digits_leaves_room(columns, expected):
    assert (
        spelt(without_false_spaces(decoded(columns), np.char.isdecimal(list("_" + CHARACTERS))))
        == expected
    )


def test_a_known_word_settles_a_close_choice():
    columns = ["_", "c", "_", {"o": 0.6, "a": 0.4}, "_", "t", "_"]
    assert spelt(decoded(columns)) == "cot"
    assert spelt(decoded(columns, lexicons=(Lexicon.of(["cat"], 2.0),))) == "cat"


def test_an_alphabet_mends_a_twin_and_leaves_a_sign_out():
    alphabet = Alphabet(("", *CHARACTERS), "0157")
    text = decoded(["5", "_", {"O": 0.8, "0": 0.2}, "_", "/", "_", "1"])
    answers = alphabet.answers(text.chances * alphabet.priors, text.after_space)
    assert [(one.text, one.is_left_out) for one in answers] == [
        ("5", False),
        ("0", False),
        ("/", True),
        ("1", False),
    ]


def test_of_two_readings_of_the_same_ink_the_surer_stays():
    unsure = decoded(["_", {"1": 0.6, "7": 0.4}, "_", {"5": 0.4, "0": 0.6}])
    kept, unread = choose([unsure, decoded("_7_5")])
    assert (list(map(spelt, kept)), unread) == (["75"], [])


@pytest.mark.parametrize(("ink", "texts"), [(40, ["705", "1"]), (240, ["705"])])
def test_an_unsure_line_far_fainter_than_the_page_is_only_reported(ink, texts):
    grey = np.full((100, 400), 255, np.uint8)
    grey[41:59, ::10], grey[76:94, ::10] = 0, ink
    lines = [
        decoded("_7_0_5"),
        decoded(["_", {"1": 0.6, "7": 0.4}], Line([[0, 85], [400, 85]], 18, strength=1)),
    ]
    kept, unread = choose([replace(line, pyramid=_core.Pyramid(grey)) for line in lines])
    assert (list(map(spelt, kept)), len(unread)) == (texts, 2 - len(texts))


def test_a_second_opinion_settles_a_close_call_between_digits_only():
    picture = np.asarray(typeset("7", 40).convert("L"))
    rows, columns = picture.shape
    text = replace(
        decoded([{"1": 0.5, "7": 0.4, "/": 0.1}]),
        pyramid=_core.Pyramid(picture),
        boxes=np.float32([ImageOps.invert(Image.fromarray(picture)).getbbox()]),
        line=Line([[0, rows / 2], [columns, rows / 2]], 30),
    )
    [settled] = with_second_opinion([text], ["", *CHARACTERS])
    assert (spelt(text), spelt(settled)) == ("1", "7")
    assert settled.chances[0, 1 + CHARACTERS.index("/")] == pytest.approx(0.1, abs=1e-3)


def test_a_line_that_gives_nothing_is_reported():
    kept, unread = choose([decoded("____")])
    assert (len(kept), len(unread)) == (0, 1)


def strays_in(picture):
    return _core.Pyramid(np.asarray(picture)).strays([])


@pytest.mark.parametrize("is_light", [False, True])
@pytest.mark.parametrize("is_scanned", [False, True])
def test_each_lone_character_is_a_stray(is_scanned, is_light, random):
    picture, placed = sparse_page(random, [12, 16, 24, 40, 70], (1240, 1754), 240)
    picture = scanned(picture, random, 2) if is_scanned else picture
    strays = strays_in(ImageOps.invert(picture) if is_light else picture)
    sides = np.array([one["sides"] for one in strays if one["light"] == is_light])
    assert len(sides) == len(strays)
    overlaps = shared_areas(np.array([box for _, box in placed]), sides) > 0
    assert overlaps.any(axis=1).all()
    assert overlaps.any(axis=0).all()


@pytest.mark.parametrize("blemish", BLEMISHES)
def test_paper_without_text_has_no_strays(blemish, random):
    assert strays_in(paper(blemish, random, (800, 800))) == []


def searched(columns, kept=()):
    """A 7 on a page where the detector is blind, and the recogniser gives these columns."""

    def blind(tiles):
        return [np.full((*np.floor_divide(tile.shape, 4), 12), -9, np.float32) for tile in tiles]

    picture = Image.new("L", (400, 100), 255)
    picture.paste(typeset("7", 24), (200, 10))
    search = StraySearch(
        blind,
        _core.Pyramid(np.asarray(picture)),
        lambda lines: [decoded(columns, line) for line in lines],
        np.char.isalnum(["", *CHARACTERS]),
    )
    return search(list(kept), [])


def test_a_stray_that_the_detector_misses_goes_to_the_recogniser_and_is_doubtful():
    [text], unread = searched("_____7_____")
    assert (spelt(text), unread) == ("7", [])
    assert 0.5 < text.sureness[0] < 0.9


def test_a_stray_in_an_answer_is_not_read_again():
    answer = decoded("_" * 57 + "1_", Line([[0, 48], [400, 48]], 18, strength=5))
    answer = replace(answer, boxes=np.float32([[224, 38, 240, 58]]))
    assert searched("_____7_____", [answer]) == ([answer], [])


@pytest.mark.parametrize("columns", ["___________", "_____/_____"])
def test_a_stray_that_stays_unread_is_in_a_note_that_says_where(columns):
    kept, unread = searched(columns)
    page = Page(Image.new("L", (400, 100)), scale=2)
    [box] = boxes = Analysis(page, 0, PAPER, [], [], unread).unread_boxes()
    x, y = (box.left + box.right) // 2, (box.top + box.bottom) // 2
    assert (kept, (x, y)) == ([], pytest.approx((463, 96), abs=4))
    reading = Reading((), unread=1, unread_boxes=boxes)
    assert reading.notes()[-1].endswith(f"like text, around (x, y) = ({x}, {y})")
    assert Reading.from_dict(reading.to_dict()) == reading
