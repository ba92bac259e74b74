"""Tick boxes and choices."""

import csv
from pathlib import Path

import pytest
from PIL import ImageDraw

import charrec
from charrec import CharrecError
from tests.drawings import face_of
from tests.forms import save_form
from tests.questionnaires import CHOICES, MARKS, QUESTIONS, Questionnaire, texts_of


def sure(fields):
    """The text of each field, or None where it is doubtful."""
    return {name: None if cell.doubtful else cell.text for name, cell in fields.items()}


def each_kind(shift=0):
    return {(QUESTIONS[n], CHOICES[(n + shift) % 4]): kind for n, kind in enumerate(MARKS)}


@pytest.mark.parametrize(
    ("seed", "settings"),
    [(0, {}), (1, {}), (3, {}), (4, {"tint": 215}), (9, {"is_lettered": True})],
)
def test_ticks_crosses_and_filled_boxes_are_marks(seed, settings):
    form = Questionnaire(seed, **settings)
    fields = charrec.read_form(form.scanned(form.page(each_kind())), form.save())
    assert {name: cell.text for name, cell in fields.items()} == texts_of(each_kind())
    assert sum(cell.doubtful for cell in fields.values()) <= 1


@pytest.mark.parametrize("shift", [0, 1])
def test_the_reference_may_be_filled_in(shift):
    form = Questionnaire(0)
    path = form.save(form.page(each_kind()))
    found = sure(charrec.read_form(form.scanned(form.page(each_kind(shift))), path))
    assert found == texts_of(each_kind(shift))


@pytest.mark.parametrize("seed", range(2))
def test_scribbles_strays_traces_and_two_marks_are_doubtful(seed):
    form = Questionnaire(seed)
    marks = {
        ("Breakfast", "good"): "scribble",
        ("Breakfast", "poor"): "cross",
        ("Journey", "fair"): "scribble",
        ("Lodging", "good"): "tick",
        ("Lodging", "none"): "tick",
        ("Weather", "good"): "beside",
    }
    page = form.page(marks)
    x, y = form.corners["Service", "fair"]
    ImageDraw.Draw(page).line((x + 8, y + 8, x + form.side - 8, y + form.side - 8), 215, 3)
    fields = charrec.read_form(form.scanned(page), form.save())
    assert sure(fields) == dict.fromkeys(QUESTIONS[:5]) | {"Payment": ""}
    assert (fields["Breakfast"].text, fields["Lodging"].text) == ("poor", "good, none")
    assert fields["Breakfast"].alternatives[0][0] == "good, poor"


def test_several_marks_are_sure_where_the_form_allows_them():
    form, marks = Questionnaire(0), {("Lodging", "good"): "tick", ("Lodging", "none"): "cross"}
    fields = charrec.read_form(form.page(marks), form.save(settings="several = true"))
    assert sure(fields) == texts_of(marks)


def test_a_tick_is_yes_or_no_and_a_choice_stays_text(run):
    form = Questionnaire(0)
    good, fair, poor = (form.box("Journey", one) for one in CHOICES[:3])
    text = f"""reference = "blank.png"
        fields.washed = {{ box = {good}, tick = true }}
        fields.dried = {{ box = {fair}, tick = true }}
        fields.sum.choices = {{ "=1+1" = {poor} }}"""
    form.page({("Journey", "good"): "tick", ("Journey", "poor"): "fill"}).save("a.png")
    run("read", "a.png", "--form", save_form(form.page(), text), "--csv", "out.csv")
    [row] = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (row["washed"], row["dried"], row["doubtful"]) == ("yes", "no", "")
    assert row["sum"] == "'=1+1"


def test_a_letter_that_is_printed_in_a_lone_box_is_no_sure_tick():
    form = Questionnaire(0)
    page, (x, y) = form.page(), form.corners["Journey", "good"]
    middle = (x + form.side / 2, y + form.side / 2)
    ImageDraw.Draw(page).text(middle, "Y", 0, face_of(size=0.6 * form.side), "mm")
    text = f'reference = "blank.png"\n[fields.a]\ntick = true\nbox = {form.box("Journey", "good")}'
    assert sure(charrec.read_form(form.scanned(page), save_form(page, text)))["a"] != "yes"


def test_a_box_that_is_covered_or_cut_off_is_no_sure_no():
    form = Questionnaire(0)
    page, (x, y) = form.page(), form.corners["Journey", "fair"]
    page.paste(255, (x - 4, y - 4, x + form.side + 4, y + form.side + 4))
    page = page.crop((0, 0, page.width, form.corners["Payment", "good"][1] + 5))
    fields = charrec.read_form(page, form.save())
    assert fields.is_this_form
    assert fields["Journey"].doubtful
    assert fields["Payment"].doubtful


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("tick = true", "needs a box"),
        ("tick = true\nbox = [9, 9, 40, 40]\npattern = 'date'", "no pattern"),
        ("box = [9, 9, 40, 40]\nseveral = true", "several"),
        ("choices = {}", "choices are empty"),
        ("choices = { tea = [9, 9, 40, 4000] }", "'tea'.*within the reference"),
        ("choices = { tea = [9, 9] }", "'tea'.*length 4"),
        ("choices = { 'tea, milk' = [9, 9, 40, 40] }", "'tea, milk'.*name"),
        ("choices = { tea = [9, 9, 40, 40] }\nbox = [9, 9, 40, 40]", "leave out"),
    ],
)
def test_a_bad_field_is_refused_by_name(settings, message):
    path = save_form(text=f'reference = "blank.png"\n[fields.drink]\n{settings}')
    with pytest.raises(CharrecError, match=f"'drink'.*{message}"):
        charrec.read_form("missing.png", path)
