"""A PDF's own text serves tables and forms."""

from pathlib import Path

import pytest

import charrec
from tests.pdfs import pdf, text

ROWS = [
    ["Code", "Name", "Amount"],
    ["Il1", "Zoë – B", "1 234,50"],
    ["O0o", "“Ash”", "12.50"],
    ["l0I", "Oak • 2", "-7.25"],
    ["1", "Elm ®", "13.75"],
    ["S5", "Fir", "1O.5"],
]


def table(is_ruled):
    cells = "".join(
        text(9, cell, at=(14 + 60 * x, 100 - 16 * y))
        for y, row in enumerate(ROWS)
        for x, cell in enumerate(row)
    )
    boxes = "".join(f"{10 + 60 * x} {95 - 16 * y} 60 16 re " for x in range(3) for y in range(6))
    return cells + (f"0.5 w {boxes} S " if is_ruled else "")


@pytest.mark.parametrize("is_ruled", [True, False])
def test_cells_are_taken_as_they_are(is_ruled):
    [found] = charrec.read_tables(pdf((200, 125), table(is_ruled)))
    assert found.texts == ROWS
    assert not any(cell.doubtful or cell.alternatives for row in found.rows for cell in row)


def form(name="", amount="", covered=""):
    labels = [(12, "Order for the garden", 120), (9, "Name", 90), (9, "Amount", 60), (9, "Key", 30)]
    printed = "".join(text(size, words, at=(10, y)) for size, words, y in labels)
    boxes = "".join(f"60 {y} 120 18 re " for y in (84, 54, 24))
    values = "".join(
        text(10, one, at=(65, y)) for one, y in ((name, 90), (amount, 60), (covered, 30))
    )
    return f"{printed} 0.7 w {boxes} S {values} 1 g 62 26 110 14 re f "


@pytest.mark.parametrize("rotation", [0, 90])
def test_fields_are_taken_as_they_are(rotation):
    Path("blank.pdf").write_bytes(pdf((200, 144), form()))
    Path("form.toml").write_text(
        'reference = "blank.pdf"\n'
        "fields.name.box = [250, 175, 750, 250]\n"
        'fields.amount = { box = [250, 300, 750, 375], pattern = "number" }\n'
        "fields.key.box = [250, 425, 750, 500]\n"
    )
    filled = pdf(
        (200, 144), form("Zoë • Il1 O0 ®", "-12.50", "7391"), entries=f"/Rotate {rotation}"
    )
    fields = charrec.read_form(filled, "form.toml")
    assert [cell.text for cell in fields.values()] == ["Zoë • Il1 O0 ®", "-12.50", ""]
    assert fields["name"].confidence == fields["amount"].confidence == 1
    assert "•" not in charrec.read_form(filled, "form.toml", pixels=True)["name"].text


def test_a_table_in_a_box_of_a_form_is_taken_as_it_is():
    page = pdf((200, 144), text(12, "Trees of the garden", at=(10, 125)) + table(True))
    Path("page.pdf").write_bytes(page)
    Path("form.toml").write_text(
        'reference = "page.pdf"\n[fields.trees]\nbox = [40, 135, 795, 540]\n'
        'columns = [{ name = "code" }, { name = "name" }, { name = "amount" }]\n'
    )
    assert charrec.read_form(page, "form.toml")["trees"].texts == ROWS[1:]
