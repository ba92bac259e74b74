"""The tree: its corrections, its way to JSON and back, its frames, notes and pictures."""

import json
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from charrec import DataError, Document, FileError, OptionError
from charrec.document import drawing
from charrec.document.page import Page
from charrec.reading import PageImage
from tests.documents import HEIGHT, WIDTH, box_at, form_page, table, table_page, text_page

RELEASED = Path(__file__).with_name("released")
PAGES = (
    text_page("a.png", "Room 42?|Total 75"),
    replace(text_page("b.jpg", "17"), is_largest_only=True, taken=datetime(2026, 3, 11, 14, 35)),
    text_page("caf\udce9.png", ""),
    table_page("c.png", "Day Level|12 _|13 0.25?", "1 2|3 4"),
    table_page("d.png"),
    form_page("e.png", amount="128.40?", room="B27"),
)


def through_json(page):
    return Page.from_dict(json.loads(json.dumps(page.to_dict())))


def test_a_document_comes_back_from_its_json():
    Document(PAGES).save("out.json")
    loaded = Document.load("out.json")
    assert loaded == Document(PAGES)
    assert [(one.file, one.page) for one in loaded.tables] == [("c.png", 0)] * 2
    assert (loaded.pages[-1].fields.file, loaded.pages[0].fields) == ("e.png", {})
    for kind in ("txt", "csv", "xlsx", "json"):
        assert loaded.to_bytes(kind) == Document(PAGES).to_bytes(kind)
    Path("wide.json").write_text(Path("out.json").read_text(), "utf-16")
    assert Document.load("wide.json") == loaded


@pytest.mark.parametrize("kind", ["lines", "largest", "table", "form"])
def test_what_version_0_2_printed_gives_the_csv_that_it_wrote(kind):
    """charrec 0.2 made both files in one run, from generated pictures."""
    document = Document.load(RELEASED / f"{kind}.json")
    written = (RELEASED / f"{kind}.csv").read_text("utf-8-sig")
    assert document.to_bytes("csv").decode("utf-8-sig") == written
    printed = map(json.loads, (RELEASED / f"{kind}.json").read_text().splitlines())
    for page, old in zip(document.pages, printed, strict=True):
        assert old.keys() <= page.to_dict().keys()
        assert sum(len(word.characters) for word in page.words) == len(old.get("characters", ()))


@pytest.mark.parametrize("content", ["", "[1]", "7", '{"file": "a"}', '{"tables": 3}', "{", "\0"])
def test_other_files_are_refused_by_name(content):
    Path("other.json").write_text(content)
    with pytest.raises(DataError, match=r"^other\.json: "):
        Document.load("other.json")


def test_bad_names_are_refused():
    with pytest.raises(OptionError, match=r"out\.doc: .*txt, csv, xlsx, json"):
        Document(PAGES).save("out.doc")
    with pytest.raises(FileError, match=r"missing\.json"):
        Document.load("missing.json")


@pytest.mark.parametrize(("page", "index"), [(PAGES[0], 1), (PAGES[3], 5), (PAGES[5], 0)])
def test_a_correction_is_in_every_export_and_can_be_taken_back(page, index):
    corrected = through_json(page.corrected(index, "98").corrected(index, "987"))
    element = corrected.elements[index]
    assert (element.text, element.doubtful, element.checked) == ("987", False, True)
    assert element.as_read.text == page.elements[index].text
    assert corrected.content.doubt_notes() == []
    for kind in ("txt", "csv"):
        assert b"987" in Document((corrected,)).to_bytes(kind)
    assert corrected.corrected(index, None) == page


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), max_size=6, unique=True))
def test_added_words_stand_in_reading_order_and_move_no_index(places):
    page = text_page("a.png", "0,0 0,1|1,0")
    for row, column in places:
        before = [(one.text, len(one.characters)) for one in page.elements]
        reading = page.content.with_word(f"{row},{column}", box_at(row, column))
        page = through_json(replace(page, content=reading))
        assert [(one.text, len(one.characters)) for one in page.elements[:-1]] == before
    found = [tuple(map(int, word.split(","))) for word in page.text.split()]
    assert found == sorted([(0, 0), (0, 1), (1, 0), *places])
    assert len(page.content.lines) == len({row for row, _ in found})


def test_a_removed_word_leaves_no_gap():
    page = PAGES[0].corrected(0, "").corrected(1, "").corrected(2, "")
    assert (page.text, [word.text for word in page.words]) == ("75", ["75"])


def test_a_frame_has_typed_columns_sources_and_doubts():
    pages = (
        table_page("a.png", "Day Tag Height row|2026-03-11 007 12 A|2026-03-12 008 l7? B"),
        table_page("b.png", "Day Tag Height row|2026-03-13 112 _ C|2026-03-14 113 15 D"),
    )
    frame = Document(pages).to_frame()
    assert frame.schema["Height"] == pl.Int64
    assert frame.row(1, named=True) == {
        **{"file": "a.png", "page": 0, "row": 2, "Day": date(2026, 3, 12), "Tag": "008"},
        **{"Height": None, "Height_text": "l7", "row_2": "B", "doubtful": "Height"},
    }
    assert Document(pages).to_frame(1)["Height"].to_list() == [None, 15]
    with pytest.raises(OptionError, match="there are 2"):
        Document(pages).to_frame(2)


def test_lines_and_forms_have_frames_too():
    lines = Document((text_page("a.png", "4.5|7?"), text_page("b.png", ""))).to_frame()
    assert lines.select("text", "doubtful").rows() == [(4.5, False), (7, True), (None, None)]
    assert Document(PAGES[-1:]).to_frame().rows() == [("e.png", 0, 128.4, "B27", "amount")]
    assert Document(PAGES[4:5]).to_frame().is_empty()


def test_a_merged_cell_of_the_header_names_all_its_columns():
    plain = table("Tag Height _|_ old new|1 12 13|2 14 15")
    plain.rows[0][1] = replace(plain.rows[0][1], span=(1, 2))
    assert plain.labels() == ["Tag", "Height old", "Height new"]


def test_few_doubts_are_quoted_and_many_are_counted_by_column():
    assert PAGES[3].content.doubt_notes() == ["doubtful: '0.25' in table 1, row 3, column 2 (50%)"]
    page = table_page("a.png", "Tag Shoots Height|1? 2 3" + "|1 2 3?" * 30)
    assert page.content.doubt_notes() == [
        "doubtful: 31 of 96 cells: 1 in column 1 'Tag', 30 in column 3 'Height'"
    ]


def test_a_tables_picture_keeps_the_page_clear_and_sets_the_values_beside_it():
    paper = Image.new("L", (2 * WIDTH, 8 * HEIGHT), 255)
    drawn = np.asarray(drawing.of_page(table_page("a.png", "88 88|88 88?"), PageImage(paper)))

    def inside(row, column):
        left, top, right, bottom = box_at(row, column)
        return drawn[top + 4 : bottom - 4, left + 4 : right - 4].reshape(-1, 3)

    assert (inside(0, 0) == 255).all()
    [(red, _, blue)] = np.unique(inside(1, 1), axis=0)
    assert red > blue
    assert (inside(0, 2) == 0).any()
