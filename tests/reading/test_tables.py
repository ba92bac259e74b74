import json
from pathlib import Path

import fastexcel
import numpy as np
import pytest
from PIL import Image, ImageDraw

import charrec
from charrec.layout.tables import Table
from tests.drawings import photographed, table_picture, typeset

ROWS = [
    ["Date", "Level", "Total"],
    ["12/03", "-0.35", "47"],
    ["13/03", "", "250"],
    ["14/03", "-", "8"],
    ["15/03", "20.5", ""],
]


def texts(picture):
    return [table.texts for table in charrec.read_tables(picture)]


@pytest.mark.parametrize("rules", ["both", "across", "down", "none"])
@pytest.mark.parametrize("is_photo", [False, True])
def test_every_cell_keeps_its_place(rules, is_photo):
    picture = table_picture(ROWS, rules, heading="The water log of the second tank")
    assert texts(photographed(picture) if is_photo else picture) == [ROWS]


def test_an_alphabet_keeps_the_grid_and_flags_what_it_leaves_out():
    [table] = charrec.read_tables(
        table_picture([["Name", "Weight"], ["36", "45 kg"], ["80", "29"]]), alphabet="digits"
    )
    assert table.texts == [["", ""], ["36", "45"], ["80", "29"]]
    assert [cell.doubtful for row in table.rows for cell in row] == [
        True,
        True,
        False,
        True,
        False,
        False,
    ]


def test_a_turned_page():
    assert texts(table_picture(ROWS).rotate(90, expand=True)) == [ROWS]


def test_squared_paper_is_not_the_grid():
    pixels = np.array(table_picture(ROWS))
    pixels[7::19], pixels[:, 7::19] = pixels[7::19].clip(max=205), pixels[:, 7::19].clip(max=205)
    assert texts(pixels) == [ROWS]


def test_a_merged_cells_text_stands_in_its_first_place():
    assert texts(table_picture([["Name", None, "Price"], *ROWS[1:]]))[0][0] == ["Name", "", "Price"]


def test_several_tables_on_a_page():
    second = [["36", "45", "72"], ["80", "", "29"]]
    parts = [table_picture(ROWS), table_picture(second, heading="And in the next week")]
    assert texts(np.vstack(parts)) == [ROWS, second]


def test_ink_that_is_not_read_is_doubtful_and_not_empty():
    picture = table_picture(ROWS)
    ImageDraw.Draw(picture).line([(225 + 3 * n, 228 + 23 * (n % 2)) for n in range(25)], 0, 3)
    [table] = charrec.read_tables(picture)
    assert (table.rows[2][1].doubtful, table.rows[4][2].doubtful) == (True, False)


@pytest.mark.parametrize("rules", ["both", "none"])
def test_a_lone_1_is_no_rule(rules):
    rows = [["Name", "Total", "Price"], *(["Paper", count, "48.25"] for count in ("1", "17", "31"))]
    assert texts(table_picture(rows, rules)) == [rows]


def test_a_mark_that_is_no_dash_is_not_a_sure_dash_or_a_sure_blank():
    rows = [["Name", "Mon", "Tue"], ["Anna", "✓", ""], ["Ben", "●", "✗"], ["Eve", "☑", "○"]]
    [table] = charrec.read_tables(table_picture(rows))
    marked = [table.rows[y][x] for y in (1, 2, 3) for x in (1, 2) if rows[y][x]]
    assert all(cell.doubtful or cell.text not in ("", "-") for cell in marked)
    assert (table.rows[1][2].text, table.rows[1][2].doubtful) == ("", False)


def test_a_taught_model_reads_the_cells():
    digits = "0123456789"
    model = charrec.train(data=typeset("|".join(["  ".join(digits)] * 2), 26), text=digits)
    rows = [["36", "45", "72"], ["80", "", "29"], ["54", "63", "98"]]
    assert [table.texts for table in charrec.read_tables(table_picture(rows), model)] == [rows]


def test_a_table_exports_itself():
    [table] = charrec.read_tables(table_picture(ROWS))
    assert table.to_frame(header=True).rows(named=True)[1] == {
        "Date": "13/03",
        "Level": "",
        "Total": "250",
    }
    assert Table.from_dict(json.loads(json.dumps(table.to_dict()))) == table


def test_the_command_keeps_the_grid_in_every_output(run):
    table_picture(ROWS).save("a.png")
    assert run("read", "a.png", "--table").out.splitlines() == list(map("\t".join, ROWS))
    run("read", "a.png", "--table", "--csv", "a.csv", "--xlsx", "a.xlsx", "--annotate", "b.png")
    assert Path("a.csv").read_text("utf-8-sig").splitlines() == list(map(",".join, ROWS))
    assert fastexcel.read_excel("a.xlsx").load_sheet(0).to_polars()["Total"].to_list() == [
        47,
        250,
        8,
        None,
    ]
    assert (0x1A, 0x98, 0x50) in {colour for _, colour in Image.open("b.png").getcolors(1 << 20)}


def test_a_page_without_a_table_says_so(run):
    typeset("Only a few words|on two lines").save("a.png")
    result = run("read", "a.png", "--table")
    assert (result.code, result.out) == (0, "")
    assert "a.png: no table found" in result.err


def test_a_page_without_a_table_has_a_row_in_each_export(run):
    table_picture(ROWS).save("a.png")
    typeset("Only a few words").save("b.png")
    run("read", "a.png", "b.png", "--table", "--csv", "a.csv", "--xlsx", "a.xlsx")
    assert Path("a.csv").read_text("utf-8-sig").endswith("\n\nb.png\nno table found\n")
    sheet = fastexcel.read_excel("a.xlsx").load_sheet("2 b.png", header_row=None)
    assert sheet.to_polars().item() == "no table found"


def test_plain_lines_go_to_a_workbook_too(run):
    typeset("48.25").save("a.png")
    run("read", "a.png", "--xlsx", "a.xlsx")
    assert fastexcel.read_excel("a.xlsx").load_sheet(0).to_polars()["text"].to_list() == [48.25]
