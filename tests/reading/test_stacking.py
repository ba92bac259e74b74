"""From the tables of many pages to one table, in every export."""

import io
from dataclasses import replace
from pathlib import Path

import fastexcel

import charrec
from charrec import Document
from charrec.layout import tables
from charrec.reading.stacks import stack_pages
from tests.documents import table_page
from tests.drawings import table_picture

HEADER = "Tag Shoots Height"


def test_a_stack_has_its_header_once_and_keeps_other_layouts_apart():
    document = stack_pages(
        [
            table_page("map.png", "N W|S E"),
            table_page("a.png", f"{HEADER}|101 2 14.5|102 3 17.5?"),
            table_page("blank.png"),
            table_page("b.png", f"{HEADER}|103 1 _|104 2 21.5"),
        ]
    )
    assert document.to_bytes("csv").decode("utf-8-sig").splitlines() == [
        "file,page,row,Tag,Shoots,Height,doubtful",
        "a.png,0,1,101,2,14.5,",
        "a.png,0,2,102,3,17.5,Height",
        "b.png,0,1,103,1,,",
        "b.png,0,2,104,2,21.5,",
        "",
        "file,page,row,column_1,column_2,doubtful",
        "map.png,0,0,N,W,",
        "map.png,0,1,S,E,",
        "",
        "file,page,note",
        "blank.png,0,no table found",
    ]
    assert [page.notes for page in document.pages] == [
        ("it has another layout, and is kept apart in table 2",),
        (),
        ("no table found",),
        (),
    ]
    assert "'17.5' in table 1, a.png, page 1, row 3, column 3" in document.stacks.doubt_notes()[0]
    assert document.to_frame()["Height"].to_list() == [14.5, 17.5, None, 21.5]
    document.save("out.json")
    assert Document.load("out.json") == document


def test_the_command_and_python_stack_alike(run):
    for name, tag in (("a.png", 240), ("b.png", 360)):
        rows = [[str(tag + n), "25", "37.5"] for n in (2, 3, 4)]
        table_picture([HEADER.split(), *rows]).save(name)
    Path("c.png").write_text("no pixels")
    names = ["a.png", "b.png", "c.png"]
    result = run("read", *names, "--stack", "--json", "--csv", "out.csv", "--xlsx", "out.xlsx")
    assert (result.code, "c.png: not an image" in result.err) == (1, True)
    document = charrec.read_document(names, table=True, stack=True)
    assert result.out.encode() == document.to_bytes("json")
    assert run("read", *names, "--table", "--stack").out == document.text
    for kind in ("csv", "xlsx"):
        assert Path(f"out.{kind}").read_bytes() == document.to_bytes(kind)
    frame = fastexcel.read_excel("out.xlsx").load_sheet(0).to_polars()
    assert frame["Tag"].to_list() == [242, 243, 244, 362, 363, 364]


def test_a_page_that_lost_a_column_is_read_again_even_from_a_stream(monkeypatch):
    rows = [[str(first + 11 * x) for x in range(5)] for first in (20, 32, 43, 54)]
    picture, content = table_picture(rows), io.BytesIO()
    picture.save(content, "TIFF", save_all=True, append_images=[picture] * 2)
    content.seek(0)
    find, calls = tables.tables_in, []

    def losing_a_separator_once(reader, analysis):
        [table] = find(reader, analysis)
        calls.append(table)
        if len(calls) == 2:
            cells, corners = (
                [[*row[:2], *row[3:]] for row in one] for one in (table.rows, table.corners)
            )
            table = replace(table, rows=cells, corners=corners)
        return [table]

    monkeypatch.setattr(tables, "tables_in", losing_a_separator_once)
    steps = []
    document = charrec.read_document(
        content, stack=True, threads=1, progress=lambda *step: steps.append(step)
    )
    [table] = document.tables
    assert table.texts == rows * 3
    assert [source.page for source in table.sources] == [0] * 4 + [1] * 4 + [2] * 4
    assert steps == [(1, 3), (2, 3), (3, 3), (4, 4)]
