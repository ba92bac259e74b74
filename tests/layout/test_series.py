"""Stacking, on tables that are made up and not read."""

import numpy as np
import pytest

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.table import Source, Table
from charrec.layout.tables import layouts
from charrec.layout.tables.series import stacked, votes

HEADER = ["Plant", "Row", "Shoots", "Height", "Notes"]
XS = [0, 130, 200, 310, 440, 800]


def table(rows, page, xs=XS, pitch=40):
    """Each page lies elsewhere, at another scale."""
    random = np.random.default_rng(page)
    corners = np.stack(np.meshgrid(xs, pitch * np.arange(len(rows) + 1.0)), axis=-1)
    corners = (corners + random.normal(0, 1, corners.shape)) * random.uniform(0.7, 2) + 9 * page
    cells = [[Cell(text, 1, False, Box(0, 0, 1, 1)) for text in row] for row in rows]
    return Table(cells, corners.tolist(), file="a.pdf", page=page)


def plants(page, count=6):
    random = np.random.default_rng(page)
    return [
        [str(100 * page + n), "ABC"[n % 3], *map(str, random.integers(1, (9, 200))), ""]
        for n in range(count)
    ]


@pytest.mark.parametrize("headed", [{0}, {0, 1, 2}, {0, 2}, {1, 2}])
def test_the_header_comes_once_and_each_row_knows_its_source(headed):
    pages = [table([HEADER] * (n in headed) + plants(n), n) for n in range(3)]
    [stack] = stacked(pages)
    assert stack.texts == [HEADER, *plants(0), *plants(1), *plants(2)]
    assert (stack.header_rows, stack.sources[-1]) == (1, Source("a.pdf", 2, 5 + (2 in headed)))
    assert all(
        pages[page].rows[y] == row
        for (_, page, y), row in zip(stack.sources, stack.rows, strict=True)
    )
    assert votes(pages) == {}


def test_a_header_of_two_rows_may_be_misread():
    title, misread = ["Census 2007", "", "", "", ""], ["Piant", "Row Sh", "oots", "Helght", ""]
    pages = [[title, HEADER, *plants(0)], [["Census", "2007", "", "", ""], misread, *plants(1)]]
    [stack] = stacked([table(rows, n) for n, rows in enumerate(pages)])
    assert stack.texts == [title, HEADER, *plants(0), *plants(1)]


@pytest.mark.parametrize(
    ("header", "bodies"),
    [
        (["1", "2", "3"], [[["9.1", "9.2", "9.3"]] * 3, [["8.1", "8.2", "8.3"]] * 3]),
        (["Name", "Town", "Trade"], [[["Ann", "Bath", "smith"]], [["Bob", "Ely", "cook"]]]),
    ],
)
def test_a_header_that_looks_like_its_columns_shows_by_repeating(header, bodies):
    [stack] = stacked([table([header, *rows], n, XS[:4]) for n, rows in enumerate(bodies)])
    assert (stack.texts, stack.header_rows) == ([header, *bodies[0], *bodies[1]], 1)


def test_equal_and_empty_rows_are_no_header():
    rows = [["1", "A", "2", "30", ""], [""] * 5, *plants(0)]
    [stack] = stacked([table(rows, 0), table(rows, 1)])
    assert (stack.texts, stack.header_rows) == (rows + rows, 0)


@pytest.mark.parametrize(
    "other",
    [
        table([[str(x) for x in range(10)]] * 5, 0, range(0, 880, 80), pitch=80),
        table([["Date", "Tank", "Level", "Flow", "By"], *plants(0)], 0),
        table([["Ann", "12", "Bath", "smith", "7"]] * 4, 0),
    ],
)
def test_another_layout_is_kept_apart(other):
    pages = [other, table([HEADER, *plants(1)], 1), table([HEADER, *plants(2)], 2)]
    assert [one.texts for one in stacked(pages)] == [[HEADER, *plants(1), *plants(2)], other.texts]
    assert votes(pages) == {}


@pytest.mark.parametrize(
    ("xs", "change"),
    [
        (XS[:3] + XS[4:], lambda row: [*row[:2], " ".join(row[2:4]), row[4]]),
        (XS[1:], lambda row: row[1:]),
        ([-60, *XS], lambda row: ["", *row]),
        ([*XS[:3], 440, 620, 800], lambda row: [*row[:2], " ".join(row[2:4]), "", ""]),
    ],
)
@pytest.mark.parametrize("bad", [0, 2])
def test_a_misread_grid_is_outvoted_and_never_shifted_into_the_stack(xs, change, bad):
    pages = [table(plants(n), n) for n in range(3)]
    pages[bad] = table(list(map(change, plants(bad))), bad, xs)
    assert votes(pages) == {bad: pytest.approx(np.divide(XS, 800), abs=0.01)}
    assert [len(one.rows) for one in stacked(pages)] == [12, 6]


def test_columns_that_move_with_their_text_are_the_same():
    pages = [table([HEADER, *plants(0)], 0), table(plants(1), 1, [0, 90, 200, 310, 440, 800])]
    assert (len(stacked(pages)), votes(pages)) == (1, {})


def test_the_comparisons_are_linear_in_the_pages(monkeypatch):
    calls = []
    monkeypatch.setattr(layouts.Layout, "is_same", lambda *pair: calls.append(pair))
    assert len(stacked([table(plants(n, 1), n) for n in range(200)])) == 200
    assert len(calls) < 32 * 200
