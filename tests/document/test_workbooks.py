"""Columns of texts become the right numbers, and workbooks give them back."""

import io
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from xml.etree import ElementTree

import fastexcel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charrec import Document
from charrec.document.columns import count_header_rows, type_column, type_columns
from charrec.document.export.sheets import Sheet
from charrec.document.export.workbook import workbook
from tests.documents import cell, form_page, table_page

MARKS = [(",", "."), (".", ","), ("'", "."), ("", "."), ("", ",")]
NEGATIVES = ["-{}", "\u2212{}", "({})", "{}-"]
AMOUNTS = st.integers(0, 3).flatmap(
    lambda places: st.decimals(-(10**7), 10**7, places=places).filter(bool)
)
PRICES = st.sampled_from([0, 2]).flatmap(
    lambda places: st.decimals(-(10**7), 10**7, places=places).filter(bool)
)


def written(value, marks, negative):
    digits = f"{abs(value):,f}".translate({ord(","): marks[0], ord("."): marks[1]})
    return negative.format(digits) if value < 0 else digits


def meanings(column, texts):
    found = (column.values[text].value if text in column.values else None for text in texts)
    return [float(one) if isinstance(one, Decimal) else one for one in found]


def values(texts):
    """A text that ends in a question mark is doubtful."""
    cells = list(map(cell, texts))
    return meanings(type_column(cells), [one.text for one in cells])


def book_of(rows):
    return workbook([Sheet([], rows, "a")])


def read_back(content):
    return fastexcel.read_excel(content).load_sheet(0, header_row=None).to_polars()


def part(content, name):
    return ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read(f"xl/{name}.xml"))


@given(st.lists(AMOUNTS, min_size=1), st.sampled_from(MARKS), st.sampled_from(NEGATIVES))
def test_a_number_is_right_or_stays_text(amounts, marks, negative):
    texts = [written(one, marks, negative) for one in amounts]
    column = type_column(list(map(cell, texts)), has_comma_elsewhere=marks[1] == ",")
    assert len(column.values) == len(set(texts)) or column.unsettled
    for amount, text in zip(amounts, texts, strict=True):
        assert text not in column.values or column.values[text].value == amount


@given(st.lists(PRICES, max_size=10), st.sampled_from(MARKS), st.sampled_from(NEGATIVES))
def test_one_price_settles_its_column(amounts, marks, negative):
    amounts = [*amounts, Decimal("89.90")]
    content = book_of([[cell(written(one, marks, negative))] for one in amounts])
    assert read_back(content).to_series().to_list() == list(map(float, amounts))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Betrag", "1.200", "89,90", "2.450,00"], [None, 1200, 89.9, 2450]),
        (["1.200", "0.125"], [1.2, 0.125]),
        (["9.093", "9.115", "7"], [9.093, 9.115, 7]),
        (["1,200", "12,500", "7"], [None, None, None]),
        (["1.200", "89,90", "12.50"], [None, None, None]),
        (["1.200", "89,90?"], [None, None]),
        ([*["9.093"] * 11, "9,09?"], [*[9.093] * 11, 9.09]),
        ([*["9.093"] * 11, "9,09"], [None] * 12),
        ([*["9.093"] * 9, "0.118", "9,115"], [*[9.093] * 9, 0.118, None]),
        (["148", "05", "7", "dead", "-", "-", "-", "l7?"], [148, 5, 7, *[None] * 5]),
        (["90210", "01234", "10115"], [None] * 3),
        (["12", "13", "14A"], [None] * 3),
        (["03/11/2026", "14/11/2026"], [date(2026, 11, 3), date(2026, 11, 14)]),
        (["03/11/2026", "03/14/2026"], [date(2026, 3, 11), date(2026, 3, 14)]),
        (["03/11/2026", "14/11/2026?"], [None, None]),
        (["03/11/2026", "14/11/2026", "11/14/2026"], [None] * 3),
        (["11.3.2026", "2026-03-11", "11 Mar 2026", "March 11th, 2026"], [date(2026, 3, 11)] * 4),
        (["14/11/26"], [None]),
        (["9:05:30", "2:35 pm", "12:10 a.m."], [time(9, 5, 30), time(14, 35), time(0, 10)]),
        (["12:30", "25:30"], [None, None]),
        (["192.168.100.200", "1.200"], [None, None]),
        (["(1)", "(2)"], [None, None]),
        (["(1)", "Terms", "of", "the", "sale", "3"], [None] * 6),
        (["64", "", "(17)", "48.20-", "(030)", "(-5)", "-5-"], [64, None, -17, -48.2, *[None] * 3]),
    ],
)
def test_a_column_settles_what_its_texts_mean(texts, expected):
    assert values(texts) == expected


@pytest.mark.parametrize(
    ("beside", "elsewhere", "expected"),
    [
        ("7", "7", 9.093),
        ("89,90", "7", None),
        ("7", "89,90", None),
        ("0.75", "89,90", 9.093),
        ("89,90?", "7", 9.093),
    ],
)
def test_a_point_is_decimal_unless_the_table_or_else_the_document_shows_a_comma(
    beside, elsewhere, expected
):
    (column, _), _ = type_columns([[[cell("9.093")], [cell(beside)]], [[cell(elsewhere)]]])
    assert meanings(column, ["9.093"]) == [expected]


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ("Day Level|12 0.5|13 0.25", 1),
        ("12 0.5|13 0.25", 0),
        ("A 5|B 0.5|C 0.25", 0),
        ("Item 2004 Q1|Nut 12 13|Bolt 14 15", 1),
        ("1 2|Ins. Ins.|9.093 9.115|9.570 9.594", 2),
        ("12 13|absent absent|14 15|16 17", 0),
        ("Ann Leeds|Bob York", 0),
    ],
)
def test_a_header_is_known_by_the_values_below_it(rows, count):
    assert count_header_rows([row.split() for row in rows.split("|")]) == count


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("-0.35", -0.35), ("12", 12), ("2,50", 2.5), ("1,234.5", 1234.5), (".5", 0.5), ("0", 0)],
        *[
            (text, text)
            for text in ("007", "4111111111111111", "1,200", "+4915112345", "=1+1", "-", "12/03")
        ],
    ],
)
def test_numbers_are_numbers_and_the_rest_is_text(text, value):
    assert read_back(book_of([[cell(text)]])).item() == value


def test_marks_are_settled_across_the_pages_of_a_batch():
    pages = (
        form_page("a.png", amount="1.200", weight="1.200"),
        form_page("b.png", amount="89,90", weight="0.75"),
    )
    sheet = fastexcel.read_excel(Document(pages).to_bytes("xlsx")).load_sheet("read")
    assert sheet.to_polars().select("amount", "weight").rows() == [(1200, 1.2), (89.9, 0.75)]


@pytest.mark.parametrize(
    ("value", "shown", "number_format"),
    [
        (cell("725272730706"), "725272730706", "0"),
        (cell("1,234,567.10"), "1,234,567.10", "#,##0.00"),
        (cell("05"), "05", "00"),
        (cell("1.3.2026"), "2026-03-01", "yyyy-mm-dd"),
        (cell("(17.5)"), "(17.5)", "0.0;(0.0)"),
        (datetime(2026, 3, 11, 14, 35), "2026-03-11 14:35:00", "yyyy-mm-dd hh:mm:ss"),
    ],
)
def test_a_value_is_shown_whole(value, shown, number_format):
    content = book_of([[value], [cell("1")]])
    sheet, styles = part(content, "worksheets/sheet1"), part(content, "styles")
    codes = {one.get("numFmtId"): one.get("formatCode") for one in styles.iterfind(".//{*}numFmt")}
    built_in = {"1": "0", "4": "#,##0.00"}
    style = styles.find("{*}cellXfs")[int(sheet.find(".//{*}c").get("s"))]
    assert (built_in | codes)[style.get("numFmtId")] == number_format
    assert float(sheet.find(".//{*}col").get("width")) > len(shown)


@pytest.mark.parametrize("doubtful", [False, True])
def test_a_doubtful_cell_is_coloured(doubtful):
    styles = part(book_of([[cell("?" if doubtful else "")]]), "styles")
    assert (b"FFE0B2" in ElementTree.tostring(styles)) == doubtful


def test_dates_from_before_excels_first_stay_text():
    texts = ["1898-01-31", "1904-05-01"]
    assert read_back(book_of([[cell(text)] for text in texts])).to_series().to_list() == texts


def test_the_header_is_frozen_and_a_doubt_has_its_alternatives_in_a_note():
    page = table_page("a.png", "Day Level|2026-03-11 17?|2026-03-12 5")
    content = Document((page,)).to_bytes("xlsx")
    pane = part(content, "worksheets/sheet1").find(".//{*}pane")
    assert (pane.get("ySplit"), pane.get("state")) == ("1", "frozen")
    [note] = part(content, "comments1").iterfind(".//{*}comment")
    assert (note.get("ref"), "".join(note.itertext())) == ("B2", "It may be:\n71 (25.0%)")
    day, level = fastexcel.read_excel(content).load_sheet(0).to_polars().row(0)
    assert (day, level) == (datetime(2026, 3, 11), 17)


@pytest.mark.parametrize("first", [["A dry"], ["A 5", "B dry"]])
def test_a_word_among_numbers_does_not_make_its_row_a_header(first):
    rows = ["site depth", *first, "C 1.2", "D 3.4", "E 2.2", "F 0.7"]
    assert count_header_rows([row.split() for row in rows]) == 1
