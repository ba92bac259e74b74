"""No value of a form is cut, changed or lost without doubt."""

from dataclasses import replace

import fastexcel
import numpy as np
import pytest
from PIL import Image, ImageDraw

import charrec
from charrec.layout.forms.checks import check_named, checked
from charrec.layout.forms.patch import Area
from charrec.layout.forms.separators import Separator, inserted
from charrec.ocr.decoding import Decoded
from tests.drawings import face_of
from tests.forms import LABELS, Column, save_boxes
from tests.ocr.fakes import value_of

VALUES = ["100.50", "19.25", "2375.40", "68.75", "512.30"]
OTHER_LABELS = ("Street", "Country", "Telephone", "Employer", "Witness")

seeds = pytest.mark.parametrize("seed", range(2))


def sure(fields):
    """The text of each field, or None where it is doubtful."""
    return [None if cell.doubtful else cell.text for cell in fields.values()]


@pytest.mark.parametrize(("seed", "reference"), [(2, ()), (3, VALUES)])
def test_a_value_that_runs_over_a_side_is_read_whole(seed, reference):
    form = Column(seed)
    page, (left, _, right, _) = form.page(["", "", "", "", "7.50"]), form.boxes[0]
    form.write(page, "1234567.89", right - form.face.getlength("12345"), 0)
    form.write(page, "1234567.89", right - form.face.getlength("1234567") - 3, 1)
    form.write(page, "-100.25", left - form.face.getlength("-") - 5, 2)
    form.write(page, "98765.25", left - form.face.getlength("98") - 1, 3)
    fields = form.read(page, form.page(reference))
    wholes = ["1234567.89", "1234567.89", "-100.25", "98765.25"]
    for cell, whole in zip(fields.values(), wholes, strict=False):
        assert cell.doubtful or cell.text == whole
        # The frame may spoil the character that it crosses.
        assert (cell.text[0], cell.text[-1]) == (whole[0], whole[-1])
    assert sure(fields)[4] == "7.50"


@seeds
def test_a_value_that_runs_over_on_the_reference_itself_is_doubtful(seed):
    form = Column(seed)
    page = form.page()
    form.write(page, "23456789", form.boxes[0][2] - form.face.getlength("2345"), 0)
    assert sure(form.read(page, page))[:2] == [None, ""]


@seeds
def test_a_value_that_runs_into_the_next_field_makes_both_doubtful(seed):
    form = Column(seed)
    blank, (left, top, right, bottom) = form.page(), form.boxes[0]
    middle = (left + right) // 2
    ImageDraw.Draw(blank).line((middle, top, middle, bottom), 0, 2)
    page = blank.copy()
    form.write(page, "23456789", middle - form.face.getlength("23456"), 0)
    halves = [(left, top, middle, bottom), (middle, top, right, bottom)]
    assert sure(form.read(page, blank, halves)) == [None, None]


@pytest.mark.parametrize(("seed", "share"), list(enumerate([0.5, -0.6, 0.6, -0.4, 0.4])))
def test_a_value_between_two_boxes_is_neither_lost_nor_given_to_the_wrong_one(seed, share):
    form = Column(seed)
    page = form.page()
    form.write(page, "100.50", 5.3 * form.unit, 2, share * form.pitch)
    found = sure(form.read(page))
    assert found[2] in ("100.50", None)
    assert set(found[:2] + found[3:]) <= {"", None}
    assert found[0] == found[4] == ""


@pytest.mark.parametrize(("seed", "share"), list(enumerate([-0.6, 0.3, 0.6, 1.0])))
def test_boxes_that_a_reprint_has_moved_keep_their_values(seed, share):
    form = Column(seed)
    fields = form.read(form.page(VALUES, round(share * form.pitch)))
    right = [cell.text == value for cell, value in zip(fields.values(), VALUES, strict=True)]
    assert all(
        is_right or cell.doubtful for is_right, cell in zip(right, fields.values(), strict=True)
    )
    assert sum(right) >= 4
    assert fields.is_this_form


@pytest.mark.parametrize("degrees", [0, 1.5])
def test_a_sheet_of_many_small_boxes_keeps_each_value_in_its_own(degrees):
    blank, face = Image.new("L", (1650, 2340), 255), face_of(size=20)
    draw = ImageDraw.Draw(blank)
    draw.text((70, 30), "Stock count", 0, face_of(size=40))
    boxes = [(x, y, x + 170, y + 32) for y in range(110, 2200, 43) for x in range(130, 1500, 260)]
    for n, box in enumerate(boxes):
        draw.rectangle(box, None, 0, 2)
        draw.text((box[0] - 8, box[1] + 16), f"A{n}", 0, face, "rm")
    page = blank.copy()
    for n, box in enumerate(boxes):
        ImageDraw.Draw(page).text((box[0] + 14, box[1] + 16), str(23456 + 37 * n), 0, face, "lm")
    page = page.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    fields = charrec.read_form(page, save_boxes(blank, boxes[::7], "number"))
    assert fields.is_this_form
    assert [cell.text for cell in fields.values()] == [
        str(23456 + 37 * n) for n in range(0, len(boxes), 7)
    ]


@pytest.mark.parametrize(
    ("template", "digits", "pattern", "value"),
    [
        ("####.##", " 69379", "number", "693.79"),
        ("####,##", "  2572", "number", "25,72"),
        ("#,###.##", " 34567", "number", "345.67"),
        ("##/##/####", "19092026", "date", "19/09/2026"),
        ("##/##/####", "19092026", r"\d{8}", "19092026"),
        ("##:##", "2345", "time", "23:45"),
        ("###-###", "472583", r"[\d-]+", "472-583"),
        ("##/##/####", "", "date", ""),
    ],
)
@pytest.mark.parametrize(("seed", "on_reference"), [(0, ""), (1, "52637485")])
def test_a_separator_that_a_comb_prints_is_kept(
    seed, template, digits, pattern, value, on_reference
):
    form = Column(seed)
    page, box = form.comb(template, digits)
    cell = form.read(page, form.comb(template, on_reference)[0], [box], pattern)["f0"]
    assert cell.text == value
    assert digits or not cell.doubtful


@pytest.mark.parametrize(
    ("seed", "template", "digits", "pattern", "value"),
    [
        (0, "## ## ####", "23042026", "date", "23/04/2026"),
        (1, "## ## ####", " 3 42026", "date", "3/4/2026"),
        (2, "########", "23042026", "date", "23/04/2026"),
        (3, "########", "20260423", "date", "2026/04/23"),
        (4, "## ## ####", "23042026", r"\d\d\.\d\d\.\d{4}", "23.04.2026"),
        (5, "## ## ####", "23042026", r"\d+", "23042026"),
        (6, "####", "2345", "time", "23:45"),
    ],
)
def test_a_comb_that_prints_no_separators_takes_its_patterns(
    seed, template, digits, pattern, value
):
    form = Column(seed)
    page, box = form.comb(template, digits)
    reference = form.comb(template, "52637485" if seed % 2 else "")[0]
    cell = form.read(page, reference, [box], pattern)["f0"]
    assert cell.text == value
    assert cell.confidence > 0.6


def test_a_combs_date_is_a_date_in_the_workbook():
    form = Column(0)
    page, box = form.comb("## ## ####", "23042026")
    path = save_boxes(form.comb("## ## ####")[0], [box], "date")
    charrec.read_document(page, form=path).save("out.xlsx")
    assert fastexcel.read_excel("out.xlsx").load_sheet(0).to_polars()["f0"][0].day == 23


def test_digits_outside_a_comb_are_no_sure_date():
    form = Column(0)
    cell = form.read(form.page(["23042026"]), pattern="date")["f0"]
    assert cell.doubtful
    assert cell.alternatives[0][0] == "23042026"


def test_a_printed_point_that_is_half_seen_casts_no_doubt():
    classes = ("", " ", "3", "7", ".")
    columns = np.eye(len(classes), dtype=np.float32)[[2, 0, 0, 3]]
    columns[1] = (0.6, 0, 0, 0, 0.4)
    text = Decoded(
        line=None,
        pyramid=None,
        columns=columns,
        labels=np.array([2, 3]),
        probabilities=columns[[0, 3]] * np.float32([[0.6], [1]]),
        boxes=np.float32([[0, 0, 8, 9], [12, 0, 20, 9]]),
        spans=np.array([[0, 2], [2, 4]]),
        after_space=np.zeros(2, bool),
        space_probability=np.zeros(2, np.float32),
    )
    [marked] = inserted([text], [Separator(".", Area(9, 7, 11, 9), True)], classes)
    assert marked.labels.tolist() == [2, 4, 3]
    assert marked.label_probabilities == pytest.approx(1)
    assert sum(marked.columns[slice(*span), 4].sum() for span in marked.spans) == 1


def test_a_pattern_that_has_no_place_for_a_printed_point_gives_doubt():
    form = Column(0)
    page, box = form.comb("###.##", "69379")
    assert form.read(page, form.comb("###.##")[0], [box], r"\d+")["f0"].doubtful


def test_a_point_that_was_written_on_the_reference_is_not_copied():
    form = Column(0)
    assert sure(form.read(form.page(["23456"]), form.page(["23.56"])))[0] == "23456"


@seeds
@pytest.mark.parametrize("is_reference_marked", [False, True])
def test_a_box_with_ink_in_it_is_never_a_sure_empty(seed, is_reference_marked):
    form = Column(seed)
    blank, side, top = form.page(), 0.7 * form.unit, 11.5 * form.unit
    lefts = [(1 + 2.5 * n) * form.unit for n in range(7)]
    for x in lefts:
        ImageDraw.Draw(blank).rectangle((x, top, x + side, top + side), None, 0, 2)
    page = blank.copy()
    draw = ImageDraw.Draw(page)

    def at(box, *shares):
        return [(top if n % 2 else lefts[box]) + share * side for n, share in enumerate(shares)]

    draw.line(at(0, 0.2, 0.5, 0.45, 0.8, 1.1, -0.1), 0, 3)
    draw.line(at(1, 0, 0, 1, 1, 0.5, 0.5, 1, 0, 0, 1), 0, 2)
    draw.rectangle(at(2, 0, 0, 1, 1), 0)
    draw.ellipse(at(3, 0.3, 0.3, 0.7, 0.7), 0)
    draw.line(at(4, 0.2, 0.8, 0.8, 0.2), 185, 3)
    draw.line(at(5, 0, 0.5, 1, 0.5), 0, 3)
    boxes = [
        (round(x - 3), round(top - 3), round(x + side + 3), round(top + side + 3)) for x in lefts
    ]
    found = sure(form.read(page, page if is_reference_marked else blank, boxes, None))
    assert "" not in found[:6]
    assert found[6] == ""


@pytest.mark.parametrize(("seed", "reference"), [(2, ()), (3, VALUES)])
@pytest.mark.parametrize("labels", [OTHER_LABELS, LABELS[::-1]])
def test_a_like_frame_with_other_labels_is_another_form(seed, reference, labels):
    form = Column(seed)
    fields = form.read(Column(seed, labels).page(VALUES), form.page(reference))
    assert not fields.is_this_form
    assert sure(fields) == [None] * 5


@seeds
def test_words_that_were_filled_in_on_the_reference_are_not_its_wording(seed):
    form = Column(seed)
    reference = form.page(["Margaret", "Hill Street", "Northampton", "England", "Baker"])
    page = form.page(["Bernard", "Mill Road", "Aberdeen", "Scotland", "Teacher"])
    fields = form.read(page, reference, form.boxes[:1], None)
    assert fields.is_this_form
    assert fields["f0"].text == "Bernard"


def test_an_empty_ring_is_not_a_sure_nought():
    form = Column(0)
    page, box = form.page(), (2 * form.unit, 11 * form.unit, 3 * form.unit, 12 * form.unit)
    ImageDraw.Draw(page).ellipse(box, None, 0, 3)
    assert sure(form.read(page, page, [box], None)) in ([""], [None])


def with_one_unsure(text, place, rival):
    """Read at 80%. The rest goes to a rival, or to nothing in particular."""
    unsure = {text[place]: 0.8} | ({rival: 0.2} if rival else {})
    value = value_of([*text[:place], unsure if rival else text[place], *text[place + 1 :]])
    if rival:
        return value
    tokens = list(value.tokens)
    tokens[place] = tokens[place]._replace(probability=0.8)
    return replace(value, tokens=tokens, candidates={text: 0.8})


@pytest.mark.parametrize("rival", ["7", "l", None])
@pytest.mark.parametrize(
    ("name", "text", "place", "is_guarded"),
    [
        ("luhn", "45320157", 5, True),
        ("iban", "GB82WEST12345698765432", 8, True),
        ("us.ssn", "536-90-4319", 9, False),
        ("us.ein", "91-1144442", 3, False),
        # The last three digits name a branch, and the check digits do not cover them.
        ("gb.vat", "980780684001", 11, False),
    ],
)
def test_a_check_is_worth_as_much_as_it_rejects(name, text, place, is_guarded, rival):
    value = checked(with_one_unsure(text, place, rival), check_named(name))
    assert value.text == text
    assert value.probability > 0.97 if is_guarded else value.probability == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("name", "text"), [("luhn", "4532-0157"), ("verhoeff", "23-63"), ("damm", "57 2-4")]
)
def test_a_bare_check_takes_hyphens(name, text):
    assert check_named(name)(text)
    assert not check_named(name)(text[:-1] + "0")
    assert not check_named(name)("-" + text)
