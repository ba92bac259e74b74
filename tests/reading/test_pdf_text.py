"""A PDF's own text is taken as it is, if it can be seen and says what it shows."""

import json
import string
from pathlib import Path

import numpy as np
import pytest

import charrec
from charrec.data.images.pages import only_page
from tests.drawings import typeset
from tests.pdfs import image, in_dejavu, pdf, placed, stream, text

SIZE = (160, 60)
SECRET = text(12, "Secret 7391", at=(10, 35))
PUBLIC = "0 g " + text(12, "Total 48263")


def own_words(content):
    layer = only_page(content, "").text
    return [word.text for word in layer.words] if layer else []


def is_exact(reading):
    return [word.confidence == 1 and not word.alternatives for word in reading.words]


@pytest.mark.parametrize(
    "lines",
    [
        ["Il1| O0o, “naïve” – 5−3 ≤ ½", "Tiếng Việt № 7 → ∞"],
        ["Съешь же ещё этих мягких", "французских булок, да выпей чаю"],
        ["Ξεσκεπάζω την ψυχοφθόρα βδελυγμία"],
        ["Outside the plane: 𝔸 and 😀"],  # noqa: RUF001
    ],
)
def test_any_character_is_taken_as_it_is(lines):
    reading = charrec.read(in_dejavu(lines))
    assert reading.lines == lines
    assert all(is_exact(reading))
    assert not reading.notes()


def test_a_script_that_runs_from_the_right_is_in_its_own_order():
    words = ["שלום", "עולם", "May", "2024", "טוב"]
    shown = f"{words[4][::-1]} May 2024 {words[1][::-1]} {words[0][::-1]}"
    assert charrec.read(in_dejavu([shown])).text.split() == words


def test_an_accent_that_is_drawn_apart_joins_its_letter():
    content = r"BT /F 12 Tf 10 10 Td [(caf) -110 (\264) 443 (e noir)] TJ ET"
    assert own_words(pdf(SIZE, content)) == ["café", "noir"]


def test_the_boxes_are_those_of_the_ink():
    content = pdf(SIZE, PUBLIC, entries="/CropBox[4 3 150 50]")
    own, seen = (charrec.read(content, pixels=pixels).words for pixels in (False, True))
    np.testing.assert_allclose([one.box for one in own], [one.box for one in seen], atol=3)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", [0, 90])
def test_text_in_any_quarter_turn_is_set_upright(rotation, turn):
    matrix = "0 1 -1 0 100 0 cm " if turn else ""
    content = pdf((100, 100), matrix + PUBLIC, entries=f"/Rotate {rotation}")
    reading = charrec.read(content)
    assert (reading.text, reading.turned) == ("Total 48263", (rotation - turn) % 360)
    assert all(is_exact(reading))
    assert reading.words[0].box.bottom == pytest.approx(375, abs=2)


@pytest.mark.parametrize(
    "hidden",
    [
        "1 g " + SECRET,
        "0.97 g " + SECRET,
        text(12, "Secret 7391", 3, (10, 35)),
        "q /Clear gs " + SECRET + "Q ",
        SECRET + "0 g 8 32 100 14 re f ",
        SECRET + "0 g 8 35 100 7.5 re f ",
        SECRET + "1 g 8 32 100 14 re f ",
        "0 g 8 32 100 14 re f " + SECRET,
        SECRET + placed("X5", 160, 30, 30),
        "q 0 0 160 30 re W n " + SECRET + "Q ",
        text(12, "Secret 7391", at=(10, 80)),
        "/X6 Do 0 g 8 32 100 14 re f ",
    ],
)
def test_text_that_cannot_be_seen_is_not_taken(hidden):
    scan, group = image(np.full((30, 160), 230, np.uint8)), stream("/Subtype/Form", SECRET.encode())
    content = pdf(SIZE, hidden + PUBLIC, scan, group, resources="/ExtGState<</Clear<</ca 0>>>>")
    assert own_words(content) == ["Total", "48263"]


def test_text_under_an_annotation_is_not_taken():
    bar = "/Annots[<</Subtype/Square/Rect[8 30 110 48]/IC[0 0 0]/C[0 0 0]/F 4>>]"
    assert own_words(pdf(SIZE, SECRET + PUBLIC, entries=bar)) == ["Total", "48263"]


@pytest.mark.parametrize("shift", [0, 1, 3])
@pytest.mark.parametrize(("old", "new"), [("3333", "8888"), ("1", "4"), ("7391", "7301")])
def test_a_value_that_was_painted_over_is_not_taken(old, new, shift):
    content = text(12, old) + "1 g 5 5 90 20 re f 0 g " + text(12, new, at=(10 + shift, 10))
    assert set(own_words(pdf(SIZE, content))) <= {new}


@pytest.mark.parametrize(
    ("rule", "taken"),
    [
        ("31 10 4 0.5", ["111_234"]),  # an underscore
        ("4 13 5 0.7", ["234"]),  # a minus
        ("10 8.5 46 0.5", ["111", "234"]),  # an underline
        ("33 0 0.5 30", ["111", "234"]),  # the border of a cell
        ("57 10 80 0.5", ["111", "234"]),  # a line to write on
    ],
)
def test_a_sign_that_is_only_drawn_is_not_lost(rule, taken):
    content = text(12, "111") + text(12, "234", at=(36, 10)) + f"{rule} re f"
    assert own_words(pdf(SIZE, content)) == taken


def test_light_text_and_text_in_a_group_are_taken():
    group = stream("/Subtype/Form/Matrix[1 0 0 1 5 2]", SECRET.encode())
    reading = charrec.read(pdf(SIZE, "/X5 Do 0 0 160 25 re f 1 g " + text(12, "Total"), group))
    assert reading.lines == ["Secret 7391", "Total"]
    assert all(is_exact(reading))


def test_a_scan_is_read_beside_the_text_and_another_ocr_is_not_believed():
    scan = typeset("48263", 36)
    size = [side * 72 / 300 for side in scan.size]
    content = placed("X5", *size) + text(9, "99999", 3, (4, 4)) + text(12, "Il1", at=(5, 40))
    reading = charrec.read(pdf(SIZE, content, image(np.asarray(scan))))
    assert reading.lines == ["Il1", "48263"]


def test_slanted_text_is_read_in_the_pixels():
    reading = charrec.read(pdf(SIZE, PUBLIC + "1 0.1 -0.1 1 0 30 cm " + text(12, "7352")))
    assert reading.lines == ["7352", "Total 48263"]


LOWER = string.ascii_lowercase


@pytest.mark.parametrize(
    "garbling",
    [
        str.maketrans(LOWER + string.digits, LOWER[1:] + "a1234567890"),
        str.maketrans(string.digits, "5678901234"),
        str.maketrans("38", "83"),
        {code: code + 0xF000 for code in range(33, 127)},
        {code: code + 0x4E00 for code in range(33, 127)},
        {code: code + 0x3D0 for code in range(65, 127)},
    ],
)
def test_a_broken_encoding_is_not_believed(garbling):
    lines = ["The market opened at seven", "and 48263 sheep were there"]
    content = in_dejavu(lines, [line.translate(garbling) for line in lines])
    assert charrec.read(content).lines == lines


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pattern": "number"}, "-12.50 7 3 2024 15"),
        ({"pattern": "date"}, "7/3/2024"),
        ({"alphabet": "digits"}, "-12.50 7 3 2024 15"),
    ],
)
def test_patterns_and_alphabets_pick_from_it(options, expected):
    reading = charrec.read(in_dejavu(["Итого −12.50 on 7/3/2024 SO 15 Ω"]), **options)
    sure = [word.text for word in reading.words if word.confidence == 1 or not word.doubtful]
    assert reading.text == expected
    assert sure[0] == expected.split()[0]
    assert "Итого" in reading.left_out


def test_one_option_reads_the_pixels_alone(run):
    Path("page.pdf").write_bytes(in_dejavu(["Жук 48263"]))
    assert run("read", "page.pdf").out == "Жук 48263\n"
    seen = json.loads(run("read", "page.pdf", "--pixels", "--json").out)["text"]
    assert "Ж" not in seen
    assert seen.endswith("48263")
    assert charrec.read_document("page.pdf", pixels=True).pages[0].text == seen
    assert next(charrec.read_pages("page.pdf", pixels=True)).text == seen
