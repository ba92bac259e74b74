"""Tables in a form file, and the values and ranges of fields and columns."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import charrec
from charrec.layout.forms import load_form
from charrec.layout.forms.constraints import Constraints
from charrec.layout.forms.table import TableReader
from charrec.layout.tables import TableValues
from charrec.ocr.patterns import Pattern
from charrec.ocr.values import Value
from charrec.reading import PageImage, Reader
from tests import forms
from tests.drawings import photographed, table_picture

COLUMNS = """columns = [
  { name = "tag", pattern = "integer" },
  { name = "row", values = ["A", "B", "E"] },
  { name = "height", pattern = "number", range = [1, 200] },
  { name = "notes", skip = true },
]
"""
HEADER = ["Number", "Bed", "Length", "Notes"]
PLANTS = [["346", "A", "25.5", "dead"], ["94", "B", "480", ""], ["226", "E", "37", "new"]]
READ = [row[:3] for row in PLANTS]


def unboxed():
    Path("form.toml").write_text(f"[fields.plants]\n{COLUMNS}")
    return "form.toml"


def test_a_merged_cell_keeps_its_box_with_named_columns():
    rows = [[Value(text, (), {text: 1}) for text in row] for row in (HEADER, *PLANTS)]
    corners = np.dstack(np.meshgrid(100.0 * np.arange(5), 50.0 * np.arange(5)))
    reader = TableReader(Reader(), load_form(unboxed()).fields["plants"].columns)
    found = [TableValues(rows, corners, {(2, 2): (1, 2)})]
    cell = reader.of_tables(found, PageImage(Image.new("L", (400, 200))), True).rows[1][2]
    assert (cell.box, cell.span) == ((200, 100, 400, 150), (1, 1))


def distrusted(table):
    return [
        (y, x)
        for y, row in enumerate(table.rows)
        for x, one in enumerate(row)
        if one.confidence <= 0.5
    ]


@pytest.mark.parametrize(("header", "degrees"), [([HEADER], 0), ([], 0), ([HEADER], 90)])
def test_a_table_without_a_box_is_found_on_the_page(header, degrees):
    picture = table_picture(header + PLANTS).rotate(degrees, expand=True)
    table = charrec.read_form(picture, unboxed())["plants"]
    assert (table.names, table.texts) == (("tag", "row", "height"), READ)
    assert distrusted(table) == [(1, 2)]
    assert all(picture.crop(one.box).getextrema()[0] < 99 for one in table.rows[0][0].characters)


def test_each_row_of_a_table_is_a_row_of_the_export(run):
    table_picture([HEADER, *PLANTS]).save("a.png")
    table_picture([row[1:] for row in PLANTS]).save("b.png")
    Image.new("L", (400, 300), 255).save("c.png")
    result = run("read", "a.png", "b.png", "c.png", "--form", unboxed(), "--csv", "out.csv")
    names, *rows = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert names == ["file", "page", "table_row", "tag", "row", "height", "doubtful"]
    assert [row[:6] for row in rows[:3]] == [["a.png", "0", str(y), *READ[y]] for y in range(3)]
    assert [(row[0], row[6]) for row in rows[3:]] == [
        (file, "tag, row, height") for file in ("b.png", "b.png", "b.png", "c.png")
    ]
    assert "b.png: every row of plants is doubtful: its table has 3 columns" in result.err
    assert "c.png: every row of plants is doubtful: no table found" in result.err


def test_columns_in_another_order_do_not_fit():
    picture = table_picture([[row[1], row[0], *row[2:]] for row in PLANTS])
    table = charrec.read_form(picture, unboxed())["plants"]
    assert "column 1 does not fit 'tag'" in table.misfit
    assert len(distrusted(table)) == 9


def test_a_table_in_a_box_has_the_other_fields_beside_it(run):
    def sheet(rows, **fields):
        table = table_picture([HEADER, *rows]).crop((0, 60, 760, 364))
        pixels = np.array(table)
        pixels[:, 680:] = 255
        return Image.fromarray(np.vstack([forms.filled(**fields), pixels]))

    text = f"{forms.FORM}values = [36, 48]\n[fields.plants]\nbox = [40, 600, 640, 824]\n{COLUMNS}"
    form = forms.save_form(sheet([[""] * 4] * 3), text)
    photographed(sheet(PLANTS, amount="48.25", room="72")).save("a.png")
    document = charrec.read_document("a.png", form=form, annotate="seen.png")
    frame = document.to_frame()
    assert frame.select("amount", "room", "tag").rows() == [(48.25, 72, n) for n in (346, 94, 226)]
    assert all("room" in names for names in frame["doubtful"])
    document.save("a.json")
    [page] = charrec.Document.load("a.json").pages
    assert page == document.pages[0]
    assert page.corrected(4, "B").fields["plants"].texts[0] == ["346", "B", "25.5"]


def value_of(**candidates):
    texts = {text.removeprefix("_"): own for text, own in candidates.items()}
    return Value(next(iter(texts)), (), texts)


@pytest.mark.parametrize(
    ("constraints", "value", "text", "intact"),
    [
        (Constraints(values=frozenset("AB")), value_of(_8=0.6, B=0.4), "B", 1),
        (Constraints(values=frozenset("AB")), value_of(X=0.999, A=0.001), "X", 0.5),
        (Constraints(values=frozenset("AB")), value_of(X=0.7, _=0.3), "X", 0.5),
        (Constraints(values=frozenset("AB")), value_of(_=0.7, A=0.3), "", 1),
        (Constraints(range=(1, 200)), value_of(_710=0.51, _110=0.49), "710", 0.5),
        (Constraints(range=(1, 200)), value_of(_200=1), "200", 1),
        (Constraints(range=(1, 200)), value_of(dead=1), "dead", 0.5),
        (Constraints(Pattern("integer")), value_of(**{"4 8": 1}), "48", 1),
        (Constraints(Pattern("integer")), value_of(**{"4.8": 0.99, "48": 0.01}), "4.8", 0.5),
    ],
)
def test_constraints_settle_close_calls_and_correct_nothing_else(constraints, value, text, intact):
    applied = constraints.applied(value)
    assert (applied.text, applied.intact) == (text, intact)


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ('name = "a", range = [9, 1]', "column 'a': its range must be"),
        ('name = "a", range = [1, nan]', "column 'a': its range must be"),
        ('name = "a", range = [1]', "range"),
        ('name = "a", range = [1, 2], pattern = "date"', "a range is for numbers"),
        ('name = "a", pattern = "("', "column 'a': its pattern"),
        ('name = "a", values = []', "its values are empty"),
        ('name = "a", values = ["x"], pattern = "integer"', "its value 'x' does not fit"),
        ('name = "a", rnage = [1, 2]', "no key 'rnage'"),
        ('name = "page"', "has a column of that name"),
        ('name = "a", skip = true', "no column to read"),
        ("skip = true", "column 1"),
    ],
)
def test_a_bad_column_is_refused_before_any_page_is_read(run, column, words):
    Path("form.toml").write_text(f"[fields.plants]\ncolumns = [{{ {column} }}]")
    Path("a.png").write_text("no picture")
    result = run("read", "a.png", "--form", "form.toml")
    assert result.code == 2
    assert "field 'plants'" in result.err
    assert words in result.err
