"""Columns of texts become the right numbers, and workbooks give them back."""

import io
import zipfile
from datetime import datetime
from decimal import Decimal
from xml.etree import ElementTree

import fastexcel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charrec.reading import Box, Cell
from charrec.reading.columns import parse_column
from charrec.reading.sheets import Sheets, workbook

MARKS = [(",", "."), (".", ","), ("'", "."), ("", "."), ("", ",")]
NEGATIVES = ["-{}", "\u2212{}", "({})", "{}-"]
AMOUNTS = st.integers(0, 3).flatmap(
    lambda places: st.decimals(-(10**7), 10**7, places=places).filter(bool)
)


def written(value, marks, negative):
    digits = f"{abs(value):,f}".translate({ord(","): marks[0], ord("."): marks[1]})
    return negative.format(digits) if value < 0 else digits


def values(texts, doubtful=None):
    return [one and float(one.value) for one in parse_column(texts, doubtful).numbers]


def cell(text, doubtful=False):
    return Cell(text, 1, doubtful, Box(0, 0, 1, 1))


def read_back(content):
    return fastexcel.read_excel(content).load_sheet(0, header_row=None).to_polars()


def part(content, name):
    return ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read(f"xl/{name}.xml"))


@given(st.lists(AMOUNTS, min_size=1), st.sampled_from(MARKS), st.sampled_from(NEGATIVES))
def test_a_number_is_right_or_stays_text(amounts, marks, negative):
    texts = [written(one, marks, negative) for one in amounts]
    column = parse_column(texts)
    for amount, text, number in zip(amounts, texts, column.numbers, strict=True):
        assert number.value == amount if number else text in column.ambiguous


@given(st.lists(AMOUNTS), st.sampled_from(MARKS), st.sampled_from(NEGATIVES))
def test_one_price_settles_its_column(amounts, marks, negative):
    amounts = [*amounts, Decimal("89.90")]
    content = workbook({"a": [[cell(written(one, marks, negative))] for one in amounts]})
    assert read_back(content).to_series().to_list() == list(map(float, amounts))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Betrag", "1.200", "89,90", "2.450,00"], [None, 1200, 89.9, 2450]),
        (["1.200", "0.125"], [1.2, 0.125]),
        (["1.200", "12.500", "7"], [None, None, 7]),
        (["1.200", "89,90", "12.50"], [None, 89.9, 12.5]),
        (["192.168.100.200", "1.200"], [None, None]),
        (["(1)", "(2)"], [None, None]),
        (["(1)", "Terms", "of", "the", "sale", "3"], [None, None, None, None, None, 3]),
        (["64", "", "(17)", "48.20-", "(030)", "(-5)", "-5-"], [64, None, -17, -48.2, *[None] * 3]),
    ],
)
def test_a_column_settles_what_its_texts_mean(texts, expected):
    assert values(texts) == expected


def test_a_doubtful_mark_settles_nothing():
    assert values(["1.200", "89,90"], [False, True]) == [None, 89.9]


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
    assert read_back(workbook({"a": [[cell(text)]]})).item() == value


def test_marks_are_settled_across_the_pages_of_a_batch():
    sheets = Sheets(["file", "amount", "weight"], lambda _: None, keep=True)
    sheets.add([[["a.png", cell("1.200"), cell("1.200")]]], None)
    sheets.add([[["b.png", cell("89,90"), cell("0.75")]]], None)
    assert fastexcel.read_excel(sheets.workbook()).load_sheet(0).to_polars().rows() == [
        ("a.png", 1200, 1.2),
        ("b.png", 89.9, 0.75),
    ]


@pytest.mark.parametrize(
    ("value", "shown", "number_format"),
    [
        (cell("725272730706"), "725272730706", "0"),
        (cell("1,234,567.10"), "1,234,567.10", "#,##0.00"),
        (cell("(17.5)"), "(17.5)", "0.0;(0.0)"),
        (datetime(2026, 3, 11, 14, 35), "2026-03-11 14:35:00", "yyyy-mm-dd hh:mm:ss"),
    ],
)
def test_a_value_is_shown_whole(value, shown, number_format):
    content = workbook({"a": [[value], [cell("1")]]})
    sheet, styles = part(content, "worksheets/sheet1"), part(content, "styles")
    codes = {one.get("numFmtId"): one.get("formatCode") for one in styles.iterfind(".//{*}numFmt")}
    built_in = {"1": "0", "4": "#,##0.00"}
    style = styles.find("{*}cellXfs")[int(sheet.find(".//{*}c").get("s"))]
    assert (built_in | codes)[style.get("numFmtId")] == number_format
    assert float(sheet.find(".//{*}col").get("width")) > len(shown)


@pytest.mark.parametrize("doubtful", [False, True])
def test_a_doubtful_cell_is_coloured(doubtful):
    styles = part(workbook({"a": [[cell("", doubtful)]]}), "styles")
    assert (b"FFE0B2" in ElementTree.tostring(styles)) == doubtful
