import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data as photos

import charrec
from charrec import CharrecError
from charrec.data.images import fonts
from charrec.model.loading import READER_FILE
from tests.drawings import handwritten, page

TROUBLES = {
    "none": {},
    "tiny": {"height": 14},
    "huge": {"height": 400},
    "slope": {"degrees": -8},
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


@pytest.mark.parametrize("size", [18, 36])
@pytest.mark.parametrize("font", ["DejaVuSans.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf"])
@pytest.mark.parametrize(
    "text", ["TOTAL 1,234.56", "QTY 1 7.10", "0.99 -0.05 .75", "-.5 1,000,000"]
)
def test_typeset_amounts_keep_their_spaces_and_marks(text, font, size):
    face = fonts.open_font(fonts.default_font().with_name(font), size)
    assert charrec.read(~fonts.render(face, text)).text == text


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


def test_a_dense_page_is_read_whole(random):
    lines = ["".join(random.choice(list("0123456789"), 90)) for _ in range(40)]
    assert read(page("|".join(lines), height=16, gap=0.1, leading=1.4)) == "|".join(lines)


def test_blank_pages_and_noise_have_no_text(random):
    noise = random.integers(256, size=(900, 900))
    for pixels in (np.full((300, 400), 240), np.zeros((1, 1)), np.zeros((2, 5000)), noise):
        assert charrec.read(pixels).text == ""


@pytest.mark.parametrize("name", ["camera", "coins", "brick", "grass", "chelsea", "texture"])
def test_other_photos_give_nothing_that_is_not_flagged(name, random):
    texture = ndimage.gaussian_filter(random.normal(size=(600, 800)), 4)
    pixels = texture if name == "texture" else getattr(photos, name)()
    assert all(one.doubtful for one in charrec.read(pixels).characters)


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


def test_the_bundled_models_are_small_and_complete():
    assert sum(path.stat().st_size for path in READER_FILE.parent.iterdir()) <= 6e6
    assert set("".join(charrec.load().labels)) == set("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ.,-")
    assert set(charrec.load(READER_FILE).characters) >= {*map(chr, range(32, 127)), *"€£¥°±µ×÷"}
