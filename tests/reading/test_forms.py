import json

import fastexcel
import numpy as np
import pytest
from PIL import Image, ImageDraw

import charrec
from charrec import CharrecError
from charrec.document.fields import Fields
from charrec.layout.forms.boxes import empty_boxes
from charrec.layout.forms.checks import checked
from charrec.layout.forms.placement import masked_correlation
from tests.drawings import photographed, table_picture
from tests.forms import FORM, filled, save_form
from tests.ocr.fakes import value_of

VALUES = {"card": "45320157", "amount": "128.40", "room": "B27"}


def values(fields):
    return {name: cell.text for name, cell in fields.items()}


@pytest.mark.parametrize(("degrees", "zoom"), [(0, 1), (7, 0.7), (-12, 1.8), (90, 1), (180, 1)])
def test_a_page_is_aligned_however_it_lies(degrees, zoom):
    fields = charrec.read_form(photographed(filled(**VALUES), 1, degrees, zoom=zoom), save_form())
    assert values(fields) == VALUES
    assert not fields["card"].doubtful
    assert Fields.from_dict(json.loads(json.dumps(fields.to_dict()))) == fields


def test_empty_fields_are_empty_though_the_reference_is_filled_in():
    fields = charrec.read_form(photographed(filled(amount="75")), save_form(filled(**VALUES)))
    assert values(fields) == {"card": "", "amount": "75", "room": ""}
    assert not any(cell.doubtful for cell in fields.values())


def test_an_empty_box_is_told_from_a_nought():
    picture = Image.new("L", (140, 60), 250)
    ImageDraw.Draw(picture).rectangle((5, 5, 40, 55), outline=0)
    ImageDraw.Draw(picture).ellipse((50, 5, 85, 55), outline=0, width=2)
    ImageDraw.Draw(picture).rectangle((95, 5, 130, 55), outline=0)
    ImageDraw.Draw(picture).line((112, 15, 112, 45), 180)
    assert empty_boxes(np.asarray(picture), 56).tolist() == [[6, 6, 40, 55]]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_form_that_is_all_grid_is_set_upright_by_what_is_written(degrees):
    rows = [[str(10 + 7 * n), ""] for n in range(7)]
    text = 'reference = "blank.png"\n[fields.fourth]\nbox = [42, 270, 188, 322]'
    form = save_form(table_picture([["", ""]] * 7), text)
    assert (
        charrec.read_form(photographed(table_picture(rows), 2, degrees), form)["fourth"].text
        == "31"
    )


def test_a_field_is_found_where_a_reprint_has_moved_it():
    picture = filled(**VALUES)
    picture.paste(picture.crop((200, 140, 700, 216)), (235, 140))
    assert values(charrec.read_form(picture, save_form())) == VALUES


def test_masked_correlation_is_that_of_the_pixels_under_the_mask():
    random = np.random.default_rng(0)
    image, template = random.random((14, 16), np.float32), random.random((9, 10), np.float32)
    mask = random.random(template.shape) < 0.7
    windows = np.lib.stride_tricks.sliding_window_view(image, template.shape)
    plain = [[np.corrcoef(one[mask], template[mask])[0, 1] for one in row] for row in windows]
    assert np.allclose(masked_correlation(image, template, np.float32(mask)), plain, atol=1e-4)
    assert not masked_correlation(0 * image, template, np.float32(mask)).any()


def test_a_field_that_the_picture_cuts_is_read_with_doubt():
    fields = charrec.read_form(filled(**VALUES).crop((0, 0, 600, 560)), save_form())
    assert (fields["amount"].text, fields["amount"].doubtful) == ("128.40", True)
    assert not fields["room"].doubtful


def test_a_value_that_fails_its_check_is_doubtful():
    card = charrec.read_form(filled("45320158"), save_form())["card"]
    assert card.doubtful


@pytest.mark.parametrize("amount", ["(32.50)", "32.50 CR", "32.5k"])
def test_text_beside_a_value_makes_it_doubtful(amount):
    assert charrec.read_form(filled(amount=amount), save_form())["amount"].doubtful


def test_a_check_chooses_among_likely_readings():
    value = checked(value_of(["4", {"1": 0.6, "7": 0.4}]), "47".__eq__)
    assert value.text == "47"
    assert value.probability > 0.9


def test_a_pile_gives_a_row_a_page_and_names_a_stranger(run):
    filled(**VALUES).save("a.png")
    table_picture([["45320157", "12", "7"]] * 7).save("b.png")
    result = run("read", "a.png", "b.png", "--form", save_form(), "--xlsx", "out.xlsx")
    assert "b.png: it does not look like this form" in result.err
    first, second = fastexcel.read_excel("out.xlsx").load_sheet(0).to_polars().rows(named=True)
    assert (first["file"], float(first["amount"]), first["room"]) == ("a.png", 128.4, "B27")
    assert second["doubtful"] == "card, amount, room"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("check =", "chek =", "card.*chek"),
        ("460, 406", "460, 900", "room.*within the reference"),
        ('"number"', '"("', "amount.*pattern"),
        ('"luhn"', '"luhn.x"', "card.*no check"),
        ("fields.room", "fields.page", "page.*column"),
        ("blank.png", "gone.png", "gone.png"),
        ("[fields.room]", "[fields.room", "TOML"),
    ],
)
def test_a_bad_form_file_is_refused_before_any_page(old, new, message):
    with pytest.raises(CharrecError, match=message):
        charrec.read_form("missing.png", save_form(text=FORM.replace(old, new)))
