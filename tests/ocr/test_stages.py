"""Each stage alone, with a fake network in place of the learnt one."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from charrec import _core
from charrec.data.images.pages import PageImage
from charrec.document.text import Reading
from charrec.model import bundled_reader
from charrec.ocr.alphabet import Alphabet, _ranked
from charrec.ocr.analysis import Analysis
from charrec.ocr.boxes import shared_areas
from charrec.ocr.crops import as_one_line
from charrec.ocr.decoding import Decoder
from charrec.ocr.detection import TextLine, detect
from charrec.ocr.recognition import recognise
from charrec.ocr.rereading import augmented
from charrec.ocr.strays import StraySearch
from charrec.ocr.suppression import suppress
from charrec.ocr.tokens import views_of
from tests.drawings import typeset
from tests.ocr.fakes import CLASSES, LINE, PAPER, decoded, spelt, tokens_of
from tests.sparse import BLEMISHES, paper, scanned, sparse_page


def test_the_detector_sees_a_large_level_in_tiles_that_leave_no_seam(random):
    def detector(tiles):
        assert max(max(tile.shape) for tile in tiles) < 900
        return [np.repeat(tile[::4, ::4, None], 32, axis=2)[..., :channels] - 50 for tile in tiles]

    channels = bundled_reader().detector.layers[-1].channels
    pyramid = _core.Pyramid(random.integers(256, size=(400, 6400), dtype=np.uint8))
    finest = min(detect(detector, pyramid), key=lambda region: region.level)
    whole = pyramid.tile(2, (0, 0, 1600, 100))[:100:4, :1600:4] - 50
    assert finest.level == 2
    assert np.corrcoef(finest.maps[..., 0].ravel(), whole.ravel())[0, 1] > 0.995


def test_the_recogniser_gets_dark_ink_whatever_the_polarity():
    pixels = np.full((100, 400), 220, np.uint8)
    pixels[41:59, 200:204] = 20
    [dark] = recognise(lambda strips: [one[None] for one in strips], _core.Pyramid(pixels), [LINE])
    [light] = recognise(
        lambda strips: [one[None] for one in strips],
        _core.Pyramid(~pixels),
        [LINE._replace(light=True)],
    )
    assert dark.shape == (32, 400)
    assert dark[16, 202] < -1
    np.testing.assert_allclose(dark, light, atol=0.01)


def test_the_decoder_merges_repeats_and_keeps_doubles_and_spaces():
    assert spelt(decoded("_11_1__ _77_")) == "11 7"


def test_each_of_a_double_keeps_its_own_place():
    text = decoded(["7", "_", {"1": 0.95, "_": 0.05}, "_", "_", "1", "_"])
    assert (text.boxes[:, 0] + text.boxes[:, 2]) / 2 == pytest.approx([2, 10, 22])


def test_a_character_has_its_own_probability():
    text = decoded(["_", {"1": 0.7, "7": 0.3}, "_", "5", "_"])
    assert text.label_probabilities == pytest.approx([0.7, 1], abs=0.02)


def test_the_views_of_an_unsure_line_are_pooled_word_by_word():
    first = decoded(["5", "_", " ", "_", {"1": 0.6, "7": 0.4}, "_"])
    others = [
        decoded(["5", "_", "_", " ", "_", "_", {"1": p, "7": 1 - p}, "_"]) for p in (0.1, 0.4)
    ]
    decoder = Decoder(CLASSES)
    [text] = augmented([first], lambda lines: others, decoder)
    assert spelt(text) == "5 7"
    views = [views_of([token], CLASSES.index(" ")) for token in tokens_of(text)]
    five, seven = decoder.pooled_candidates(views)
    assert (five["5"], seven["7"]) == pytest.approx((1, (0.4 + 0.9 + 0.6) / 3), abs=1e-3)


def test_a_sure_line_is_not_read_again():
    sure = decoded("_5_7_")
    assert augmented([sure], lambda lines: [decoded("1") for _ in lines], Decoder(CLASSES)) == [
        sure
    ]


def test_a_crop_of_one_line_is_read_from_edge_to_edge():
    pieces = [TextLine([[x, 50], [x + 60, 50]], 40, strength=3) for x in (60, 260)]
    neighbour = TextLine([[0, 2], [200, 2]], 40, strength=1)
    line = as_one_line(PAPER, [*pieces, neighbour])
    assert line.centre[0][0] < 0 < 400 < line.centre[-1][0]
    assert as_one_line(PAPER, [pieces[0], neighbour._replace(centre=[[0, 20], [200, 20]])]) is None
    assert as_one_line(PAPER, [pieces[0]._replace(height=15)]) is None


def test_an_alphabet_mends_a_twin_and_leaves_a_sign_out():
    decoder = Decoder(CLASSES, Alphabet(CLASSES, "0157").weights)
    text = decoded(["5", "_", {"O": 0.8, "0": 0.2}, "_", "/", "_", "1"], decoder=decoder)
    assert [(one.text, one.is_left_out) for one in tokens_of(text, "0157")] == [
        ("5", False),
        ("0", False),
        ("/", True),
        ("1", False),
    ]


def test_of_two_readings_of_the_same_ink_the_surer_stays():
    unsure = decoded(["_", {"1": 0.6, "7": 0.4}, "_", {"5": 0.4, "0": 0.6}])
    kept, unread = suppress([unsure, decoded("_7_5")])
    assert (list(map(spelt, kept)), unread) == (["75"], [])


def test_a_line_that_gives_nothing_is_reported():
    kept, unread = suppress([decoded("____")])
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
        np.char.isalnum(CLASSES),
    )
    return search(list(kept), [])


def test_a_stray_that_the_detector_misses_goes_to_the_recogniser_and_is_doubtful():
    [text], unread = searched("_____7_____")
    assert (spelt(text), unread) == ("7", [])
    assert 0.5 < tokens_of(text)[0].probability < 0.9


def test_a_line_makes_room_for_a_stray_in_its_gap():
    answer = decoded("_1_ _5_", TextLine([[0, 48], [400, 48]], 18, strength=5))
    answer = replace(answer, boxes=np.float32([[190, 38, 204, 58], [260, 38, 274, 58]]))
    kept, _ = searched("_____7_____", [answer])
    assert list(map(spelt, kept)) == ["1", "5", "7"]


def test_a_stray_in_an_answer_is_not_read_again():
    answer = decoded("_" * 57 + "1_", TextLine([[0, 48], [400, 48]], 18, strength=5))
    answer = replace(answer, boxes=np.float32([[224, 38, 240, 58]]))
    assert searched("_____7_____", [answer]) == ([answer], [])


@pytest.mark.parametrize("columns", ["___________", "_____/_____"])
def test_a_stray_that_stays_unread_is_in_a_note_that_says_where(columns):
    kept, unread = searched(columns)
    page = PageImage(Image.new("L", (400, 100)), scale=2)
    [box] = boxes = Analysis(page, 0, PAPER, [], [], unread).unread_boxes()
    x, y = (box.left + box.right) // 2, (box.top + box.bottom) // 2
    assert (kept, (x, y)) == ([], pytest.approx((463, 96), abs=4))
    reading = Reading((), unread=1, unread_boxes=boxes)
    assert reading.notes()[-1].endswith(f"like text, around (x, y) = ({x}, {y})")
    assert Reading.from_dict(reading.to_dict()) == reading


def test_alternatives_are_ranked_as_by_sorting(random):
    probabilities, first = random.random((50, 30), np.float32), random.integers(30, size=50)
    is_first = np.arange(30) == first[:, None]
    expected = np.argsort(-(probabilities + 2 * is_first), axis=1)[:, :4]
    order, likeliest = _ranked(probabilities.copy(), first)
    np.testing.assert_array_equal(order, expected)
    np.testing.assert_allclose(likeliest, np.take_along_axis(probabilities, order, 1), atol=1e-4)
