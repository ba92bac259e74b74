"""Every way of reading running text takes columns of prose in turn."""

import subprocess
import sys
import textwrap

import pytest
from PIL import Image, ImageDraw
from rapidfuzz.distance import Levenshtein

import charrec
from charrec.data.images.fonts import default_font, open_font

PROSE = (
    "The river rose through the night and by morning the lower fields were under water. "
    "The farmers moved their sheep to the hill behind the church and waited for the rain to end. "
    "When the water fell they found that the old bridge had held and that the road was open again. "
    "The market was held on the same day as in every other year and most of the town came to it."
)
LINES = textwrap.wrap(PROSE, 30)[:12]


@pytest.fixture
def page():
    picture, font = Image.new("L", (860, 240), 255), open_font(default_font()).font_variant(size=22)
    for number, line in enumerate(LINES):
        place = 30 + 430 * (number // 6), 25 + 32 * (number % 6)
        ImageDraw.Draw(picture).text(place, line, 0, font)
    picture.save("page.png")
    return "page.png"


def test_columns_come_one_after_the_other(page, run):
    text = charrec.read(page).text
    assert Levenshtein.normalized_distance(text, "\n".join(LINES)) < 0.05
    assert next(charrec.read_pages(page)).text == charrec.read_document(page).pages[0].text == text
    assert run("read", page).out == text + "\n"


def test_a_plain_read_loads_no_library_that_it_does_not_need(page):
    program = f"import sys, charrec.cli.read; charrec.read({page!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"rapidfuzz", "pypdfium2", "fontTools", "cv2"} & set(loaded)
