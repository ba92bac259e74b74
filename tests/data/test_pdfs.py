"""A PDF's page is drawn as finely as its scan or its print needs."""

import numpy as np
import pytest

import charrec
from charrec.data.images.pages import only_page
from charrec.errors import LimitError
from tests.drawings import typeset
from tests.pdfs import image, pdf, placed, stream, text


def dpi_of(content):
    return pytest.approx(300 / only_page(content, "").scale, rel=1e-3)


@pytest.mark.parametrize("dpi", [50, 72, 96, 200, 300, 600, 1200])
@pytest.mark.parametrize("extra", ["", text(1, mode=3), "1 g 0 0 1 1 re f "])
def test_a_scan_keeps_its_own_pixels(dpi, extra):
    random = np.random.default_rng(dpi)
    pixels = random.integers(256, size=random.integers(200, 400, 2), dtype=np.uint8)
    size = [side * 72 / dpi for side in pixels.shape[::-1]]
    page = only_page(pdf(size, extra + placed("X5", *size), image(pixels)), "")
    assert page.scale == pytest.approx(300 / dpi)
    np.testing.assert_array_equal(page.picture.convert("L"), pixels)


@pytest.mark.parametrize("dpi", [72, 1200])
def test_boxes_count_300_to_the_inch(dpi):
    picture = typeset("48263", 24)
    size = [side * 72 / dpi for side in picture.size]
    [word] = charrec.read(pdf(size, placed("X5", *size), image(np.asarray(picture)))).words
    [expected] = charrec.read(picture).words
    assert word.text == "48263"
    np.testing.assert_allclose(word.box, np.array(expected.box) * 300 / dpi, atol=1)


def test_a_scan_in_strips_or_in_a_group_is_a_scan():
    strip = image(np.zeros((20, 600), np.uint8))
    strips = "".join(placed("X5", 72, 2.4, 2.4 * n) for n in range(30))
    assert dpi_of(pdf((72, 72), strips, strip)) == 600
    group = stream("/Subtype/Form/BBox[0 0 9 9]/Matrix[2 0 0 2 0 0]", placed("X5", 9, 0.3).encode())
    assert dpi_of(pdf((72, 9), placed("X6", 4, 4), strip, group)) == 600


def test_a_logo_or_a_backdrop_does_not_set_the_resolution():
    pixels = np.zeros((100, 100), np.uint8)
    assert dpi_of(pdf((200, 200), placed("X5", 5, 5) + text(12), image(pixels))) == 300
    assert dpi_of(pdf((200, 200), placed("X5", 200, 200) + text(12), image(pixels))) == 300


def test_a_fine_mask_is_not_drawn_as_coarsely_as_its_image():
    colour, mask = np.zeros((10, 10), np.uint8), np.zeros((300, 300), np.uint8)
    content = pdf((72, 72), placed("X5", 72, 72), image(colour, "/SMask 6 0 R"), image(mask))
    assert dpi_of(content) == 300


@pytest.mark.parametrize(("page", "size"), [((1190, 1684), 6), ((100, 50), 2.5)])
@pytest.mark.parametrize("zoom", [1, 0.1])
def test_small_type_is_drawn_legibly(page, size, zoom):
    content = pdf(page, f"{zoom} 0 0 {zoom} 0 0 cm " + text(size / zoom))
    assert dpi_of(content) == 20 * 72 / size


@pytest.mark.parametrize(("unit", "entry"), [(10, "10"), (2.5, "2.5"), (0.5, ".5"), (4, "5 0 R")])
def test_a_user_unit_scales_the_page(unit, entry):
    def page(unit, entries):
        content = f"{1 / unit} 0 0 {1 / unit} 0 0 cm " + text(12)
        return only_page(pdf((100 / unit, 40 / unit), content, b"4", entries=entries), "")

    scaled, plain = page(unit, f"/UserUnit {entry}"), page(1, "")
    assert scaled.scale == plain.scale
    np.testing.assert_allclose(np.asarray(scaled.picture, int), plain.picture, atol=32)


def test_a_page_too_large_for_its_print_is_refused():
    with pytest.raises(LimitError, match="1000 by 1000 inches"):
        only_page(pdf((720, 720), text(0.1), entries="/UserUnit 100"), "")
