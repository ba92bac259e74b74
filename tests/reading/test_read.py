import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage
from skimage import data as photos

import charrec
from charrec import CharrecError
from charrec.data import load_dataset
from charrec.model.loading import READER_FILE
from charrec.reading.batch import each_page
from tests import styles
from tests.drawings import face_of, handwritten, page, typeset
from tests.outside import outside
from tests.pages import Troubles, draw_page
from tests.sparse import read_in, scanned, sparse_page

TROUBLES = {
    "none": {},
    "tiny": {"height": 14},
    "huge": {"height": 400},
    "slope": {"degrees": -15},
    "shadow and grain": {"shadow": 0.6, "grain": 5, "jpeg": 50},
    "blur": {"blur": 0.04},
    "faint": {"paper": (190, 190, 180), "ink": (160, 160, 165), "grain": 2},
    "light on dark": {"paper": (20, 20, 30), "ink": (40, 60, 255)},
    "hue alone": {"paper": (90, 150, 90), "ink": (220, 95, 70)},
    "rules": {"furniture": "rules", "degrees": 3},
    "grid": {"furniture": "grid", "degrees": -2, "leading": 1.5},
    "boxes": {"furniture": "boxes", "leading": 1.7},
    "close rows": {"leading": 1.1},
}


def read(pixels, **options):
    return charrec.read(pixels, **options).text.replace(" ", "").replace("\n", "|")


@pytest.mark.parametrize("kind", ["print", "hand"])
@pytest.mark.parametrize("trouble", TROUBLES)
def test_pages_with_each_trouble(kind, trouble):
    assert read(page("20486|73591", kind, **TROUBLES[trouble]), alphabet="digits") == "20486|73591"


@pytest.mark.parametrize("kind", ["print", "hand"])
def test_touching_characters_are_parted(kind):
    assert read(page("2035689", kind, gap=-0.03), alphabet="digits") == "2035689"


@pytest.mark.parametrize("seed", range(3))
def test_display_segments_are_joined(seed):
    assert read(page("-1234.5|67890", "display", seed)) == "-1234.5|67890"


def test_marks_groups_and_lines_are_kept():
    assert charrec.read(page("-3.14 2,50|77 801", gap=0.12)).text == "-3.14 2,50\n77 801"


AMOUNTS = [
    *["-7 12.5- +3.2", "03/11/2026 14:35", "21.5° 250g 48%", "€48.20 $5.99 £16", "(48.20) <0.05"],
    *["5.2±0.1 1.5e-3", "0.99 -0.05 .75", "TOTAL 1,234.56", "Invoice total: 48.20 due on Friday"],
]


@pytest.mark.parametrize("font", ["DejaVuSansMono.ttf", "STIXGeneral.ttf"])
@pytest.mark.parametrize("text", AMOUNTS)
def test_typeset_amounts_keep_their_signs_and_spaces(text, font):
    assert charrec.read(typeset(text, 30, font)).text == text


def test_a_font_that_the_reader_never_saw():
    readings = {one: charrec.read(typeset(one, 26, font=None)) for one in AMOUNTS if one.isascii()}
    misread = [reading for text, reading in readings.items() if reading.text != text]
    assert len(misread) <= 1
    assert all(any(word.doubtful for word in reading.words) for reading in misread)


def test_writers_that_the_reader_never_saw(random):
    hands = styles.Handwriting([(load_dataset(outside("swiss-digits"), "test"), 1)])
    texts = ["".join(random.choice(list("0123456789"), 5)) for _ in range(40)]
    pages = (draw_page([text], hands.style(random), Troubles(), random)[0] for text in texts)
    assert (
        sum(read(one, alphabet="digits") == text for one, text in zip(pages, texts, strict=True))
        >= 30
    )


def test_a_sign_that_is_left_out_never_joins_two_numbers():
    reading = charrec.read(typeset("5/14 250m"), alphabet="digits")
    assert (reading.text, reading.left_out) == ("5 14 250", ("/", "m"))


@pytest.mark.parametrize(
    "shape",
    [" Ж", " ♣", " ∞", "⁵", " \N{CYRILLIC SMALL LETTER BE}", " \N{GREEK SMALL LETTER GAMMA}"],
)
def test_an_unknown_shape_is_never_a_sure_character(shape):
    reading = charrec.read(typeset(f"47{shape} 2"))
    assert re.fullmatch(
        "4?7?2?", "".join(one.text for one in reading.characters if not one.doubtful)
    )
    assert len(reading.characters) > 3


@pytest.mark.parametrize("place", range(5))
def test_a_smudged_digit_is_never_dropped_in_silence(place):
    picture = typeset("46085")
    left, top, right, bottom = charrec.read(picture).characters[place].box
    box = (left - 1, top - 4, right + 1, bottom + 4)
    picture.paste(picture.crop(box).filter(ImageFilter.GaussianBlur(5)), box)
    reading = charrec.read(picture)
    assert reading.text == "46085" or any(word.doubtful for word in reading.words)


def test_sizes_and_polarities_mix_on_one_page():
    paper = Image.new("L", (900, 520), 255)
    paper.paste(typeset("4071", 150), (0, -100))
    paper.paste(typeset("20458 36937", 15), (60, 260))
    paper.paste(typeset("8563 2207", 30, ink=255, paper=60), (40, 360))
    assert charrec.read(paper).lines == ["4071", "20458 36937", "8563 2207"]


def test_a_column_of_lone_digits_keeps_its_ones():
    assert charrec.read(typeset("3|1|4|1|1|7"), alphabet="digits").lines == list("314117")


@pytest.mark.parametrize("kind", ["clean", "scanned", "light", "ruled"])
def test_lone_characters_and_short_words_are_found_anywhere(kind, random):
    picture, placed = sparse_page(random, [12, 14, 19, 30], (1240, 1754), ruled=kind == "ruled")
    if kind == "scanned":
        picture = scanned(picture, random)
    reading = charrec.read(ImageOps.invert(picture) if kind == "light" else picture)
    assert [text for text, box in placed if not read_in(reading, box)] == []


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("size", [16, 22])
def test_a_column_of_lone_digits_beside_words_is_kept(size, is_ruled):
    picture, digits = Image.new("L", (1240, 900), 255), "172345689"
    draw = ImageDraw.Draw(picture)
    for row, digit in enumerate(digits):
        for left, text in ((100, "Washer"), (450, digit), (800, "3.50")):
            top = 100 + 3 * size * row
            draw.text((left + 8, top + size), text, 0, face_of(size=size))
            if is_ruled:
                draw.rectangle((left, top, left + 350, top + 3 * size), outline=0)
    assert charrec.read(picture).lines == [f"Washer {digit} 3.50" for digit in digits]


def test_a_tight_crop_and_a_steep_line():
    picture = typeset("80357 246")
    assert charrec.read(picture.crop(ImageOps.invert(picture).getbbox())).text == "80357 246"
    steep = picture.rotate(20, Image.Resampling.BICUBIC, True, fillcolor=255)
    assert charrec.read(steep).text == "80357 246"


def test_small_text_on_a_large_page_is_not_shrunk_away():
    paper = Image.new("L", (5000, 3000), 255)
    paper.paste(typeset("66048 76475|93824 25948", 16), (4100, 2500))
    assert charrec.read(paper).lines == ["66048 76475", "93824 25948"]


def test_words_alternatives_and_the_way_back_from_json():
    reading = charrec.read(typeset("Room 42|7.5 kg"))
    assert [(word.text, word.line) for word in reading.words] == [
        ("Room", 0),
        ("42", 0),
        ("7.5", 1),
        ("kg", 1),
    ]
    for one in reading.characters:
        chances = [chance for _, chance in one.alternatives]
        assert one.alternatives[0] == (one.text, one.confidence)
        assert chances == sorted(chances, reverse=True)
    assert charrec.Reading.from_dict(json.loads(json.dumps(reading.to_dict()))) == reading


def test_bytes_open_files_and_stdin(run, monkeypatch):
    typeset("305").save("a.png")
    content = Path("a.png").read_bytes()
    assert charrec.read(content).text == charrec.read(io.BytesIO(content)).text == "305"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert run("read", "-", "--model", "bundled").out == "305\n"


def test_a_bug_on_one_page_does_not_lose_the_batch():
    def work(place, _):
        return 6 // place.page

    typeset("1").save("a.tif", save_all=True, append_images=[typeset("2"), typeset("3")])
    first, *others = (result for _, result in each_page(["a.tif"], work))
    assert "a.tif, page 1: charrec failed" in str(first)
    assert others == [6, 3]


def test_digits_beside_a_foreign_word_stay():
    assert charrec.read(page("SUBTOTAL AMOUNT 5|USD234", gap=0.1), alphabet="0-9").text == "5\n234"


def test_context_tells_digits_from_their_twins():
    assert read(page("HISTORY|ZEBRAS|2105884", gap=0.15)) == "HISTORY|ZEBRAS|2105884"


def test_an_alphabet_narrows_and_leaves_foreign_words_out():
    reading = charrec.read(page("47 KWH|METER", gap=0.1), alphabet="digits")
    assert (reading.text, reading.left_out) == ("47", ("KWH", "METER"))
    assert charrec.read(page("-12.50", gap=0.1), alphabet="0123456789").left_out == ("-", ".")
    assert read(page("1O5"), alphabet="digits") == "105"


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_page_is_turned_upright_with_its_boxes(quarters):
    pixels = page("2347|4573")
    upright, reading = charrec.read(pixels), charrec.read(np.rot90(pixels, -quarters))
    assert (reading.turned, reading.characters) == (90 * quarters, upright.characters)


@pytest.mark.parametrize("text", ["66666", "99999|66666", "111", "8", "1"])
def test_what_reads_either_way_up_is_not_turned(text):
    assert read(page(text), alphabet="digits") == text


def test_boxes_are_in_the_pixels_of_a_large_original():
    paper = Image.new("L", (4000, 3000), 255)
    paper.paste(Image.fromarray(page("5", height=200)), (3000, 2000))
    paper.save("large.jpg")
    (character,) = charrec.read("large.jpg").characters
    np.testing.assert_allclose(
        character.box, paper.point(lambda level: level < 128).getbbox(), atol=8
    )


def test_a_dash_is_sure_only_beside_other_text():
    picture = Image.new("L", (600, 300), 255)
    for top, text in ((40, "12 - 48"), (160, "-")):
        ImageDraw.Draw(picture).text((60, top), text, 0, face_of(size=48))
    words = charrec.read(picture).words
    assert [(one.text, one.confidence > 0.5) for one in words if one.line == 0] == [
        (text, True) for text in ("12", "-", "48")
    ]
    assert all(one.confidence <= 0.5 for one in words if one.line)


def test_a_dense_page_is_read_whole(random):
    lines = ["".join(random.choice(list("0123456789"), 90)) for _ in range(40)]
    assert read(page("|".join(lines), height=16, gap=0.1, leading=1.4)) == "|".join(lines)


def test_blank_pages_and_noise_have_no_text(random):
    noise = random.integers(256, size=(900, 900))
    for pixels in (np.full((300, 400), 240), np.zeros((1, 1)), np.zeros((2, 5000)), noise):
        assert charrec.read(pixels).text == ""


@pytest.mark.parametrize("name", ["camera", "coins", "moon", "horse", "rocket", "texture"])
def test_other_photos_give_nothing_that_is_not_flagged(name, random):
    texture = ndimage.gaussian_filter(random.normal(size=(600, 800)), 4)
    pixels = texture if name == "texture" else getattr(photos, name)()
    assert all(one.doubtful for one in charrec.read(pixels).characters)


def test_a_taught_model_keeps_pieces_together_and_parts_what_touches():
    symbols = "÷=∴äΩ.-"
    model = charrec.train(data=typeset("|".join(["  ".join(symbols)] * 2), 48), text=symbols)
    assert charrec.read(typeset("Ω∴ä=÷Ω.ä-Ω", 48), model).text == "Ω∴ä=÷Ω.ä-Ω"
    assert charrec.read(page("ΩΩΩ", gap=-0.02), model).text == "ΩΩΩ"
    assert [one.doubtful for one in charrec.read(typeset("Ω K ä", 48), model).characters] == [
        False,
        True,
        False,
    ]


def test_a_script_that_looks_latin_upside_down_is_neither_taught_nor_read_so():
    model = charrec.train(data=typeset("∀  Ǝ  ⊥  Λ|∀  Ǝ  ⊥  Λ", 48), text="∀Ǝ⊥Λ")
    assert list(model.predict([typeset(one) for one in "∀Ǝ⊥Λ"])) == list("∀Ǝ⊥Λ")
    assert charrec.read(typeset("⊥∀ƎΛ∀⊥", 40), model).text == "⊥∀ƎΛ∀⊥"


def test_any_model_of_images_reads(digits_model):
    svm = charrec.train(data=handwritten("0123456789" * 8), classifier="svm", distorted=3)
    for model in (digits_model, svm):
        assert read(page("20486|73591", "hand"), model=model) == "20486|73591"
    with pytest.raises(CharrecError, match="not trained on images"):
        charrec.read(page("1"), charrec.train(data=(np.eye(4), "abab")))


@pytest.mark.parametrize("name", ["pages.tif", "pages.pdf"])
def test_files_of_several_pages(name):
    first, second = (Image.fromarray(page(text)) for text in ("123", "4567"))
    first.save(name, save_all=True, append_images=[second])
    assert [reading.text for reading in charrec.read_pages(name)] == ["123", "4567"]
    with pytest.raises(CharrecError, match="read_pages"):
        charrec.read(name)


def test_the_bundled_models_are_complete():
    assert set("".join(charrec.load().labels)) == set("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ.,-")
    assert set(charrec.load(READER_FILE).characters) >= {*map(chr, range(32, 127)), *"€£¥°±µ×÷"}
