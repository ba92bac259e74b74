"""The bundled judges on each kind of table. No reader takes part."""

from itertools import accumulate

import numpy as np
import pytest

from charrec.layout.tables.geometry import grids_in
from charrec.layout.tables.geometry.glyphs import Writing
from charrec.layout.tables.geometry.judges import bundled_judges
from recipes.grid_scores import cells_at, validate
from tests.typesetting import Typeset, curled

XS = [90, 370, 510, 660, 810]
ROWS = [
    ["Part", "Count", "Price", "Sum"],
    ["Hinges", "16", "4.80", "76.80"],
    ["Long bolts", "120", "0.35", "42.00"],
    ["Brackets", "", "2.15", "81.70"],
    ["Wall plugs", "7", "12.50", "87.50"],
    ["Twine", "38", "1.05", "39.90"],
]
PROSE = [
    "The parts were counted on the first day of the month, and",
    "those that had rusted were put aside. Nobody could say how",
    "long they had been lying in the shed behind the old mill.",
]


def ledger(rows=ROWS, top=130, height=620):
    typeset = Typeset(900, height)
    ys = list(accumulate((52 + 30 * "".join(row).count("|") for row in rows), initial=top))
    return typeset, ys


def grids_of(typeset, *move, columns=None):
    return grids_in(*typeset.seen(*move), bundled_judges(), columns)


def assert_in_place(typeset, grid, shape=(6, 4), move=lambda points: points):
    places, middles = map(np.array, zip(*typeset.places, strict=True))
    assert grid.intact.shape == shape
    assert cells_at(grid, move(middles))[1].tolist() == places.tolist()


@pytest.mark.parametrize("across", [True, False])
@pytest.mark.parametrize("down", [True, False])
@pytest.mark.parametrize("move", [lambda points: points, curled])
def test_a_table_between_a_title_and_prose(across, down, move):
    typeset, ys = ledger()
    typeset.write("Stock of the second workshop", 240, 70)
    typeset.rule(XS, ys, across=across, down=down)
    typeset.fill(ROWS, XS, ys)
    for number, line in enumerate(PROSE):
        typeset.write(line, 60, 490 + 34 * number)
    [grid] = grids_of(typeset, move)
    assert_in_place(typeset, grid, move=move)
    assert (grid.intact[1:-1] > 0.9).all()
    assert [one[1:-1].all() for one in grid.is_ruled] == [across, down]


@pytest.mark.parametrize("is_squared", [True, False])
@pytest.mark.parametrize("is_ruled", [True, False])
def test_the_lines_of_the_paper_are_not_the_grid(is_squared, is_ruled):
    typeset, ys = ledger()
    typeset.rule(range(0, 911, 26), range(0, 625, 26 if is_squared else 52), 215, down=is_squared)
    if is_ruled:
        typeset.rule(XS, ys)
    typeset.fill(ROWS, XS, ys)
    assert_in_place(typeset, *grids_of(typeset))


def test_faint_broken_and_shaded_rules_keep_empty_rows_and_columns():
    rows = [ROWS[0], *([name, "", "", total] for name, *_, total in ROWS[1:4]), [""] * 4, [""] * 4]
    typeset, ys = ledger()
    typeset.draw.rectangle((XS[0], ys[0], XS[-1], ys[1]), 190)
    typeset.rule(XS, ys, 170)
    typeset.draw.line((XS[2], ys[1], XS[2], ys[-1]), 232, 2)
    typeset.draw.line((XS[3], ys[2] + 4, XS[3], ys[3] - 4), 255, 4)
    typeset.draw.line((200, ys[5], 450, ys[5]), 255, 4)
    typeset.fill(rows, XS, ys)
    assert_in_place(typeset, *grids_of(typeset))


@pytest.mark.parametrize("down", [True, False])
def test_a_wrapped_cell_is_one_row(down):
    rows = [list(row) for row in ROWS]
    rows[2][0], rows[4][0] = "Long bolts with|nuts of brass", "Plugs for hollow|walls"
    typeset, ys = ledger(rows)
    typeset.rule(XS, ys, down=down)
    typeset.fill(rows, XS, ys)
    assert_in_place(typeset, *grids_of(typeset))


def test_a_heading_over_two_columns_is_a_merged_cell():
    typeset, ys = ledger([[""], *ROWS])
    typeset.rule(XS, ys)
    typeset.draw.line((XS[3], ys[0] + 2, XS[3], ys[1] - 2), 255, 4)
    typeset.write("In euros", XS[3], ys[0] + 26, 0.5, (0, 2))
    typeset.fill([[], *ROWS], XS, ys)
    [grid] = grids_of(typeset)
    assert_in_place(typeset, grid, (7, 4))
    assert grid.spans == {(0, 2): (1, 2)}


def test_leaders_and_currency_signs_get_no_columns():
    xs, (typeset, ys) = [90, 420, 610, 800], ledger()
    for row, (name, _, price, total) in enumerate(ROWS):
        y = ys[row] + 26
        typeset.write(name + " ." * (17 - len(name)) * bool(row), xs[0], y, place=(row, 0))
        for column, text in enumerate((price, total), 1):
            typeset.write("$" * bool(row), xs[column] + 60, y, place=(row, column))
            typeset.write(text, xs[column + 1], y, 1, (row, column))
    assert_in_place(typeset, *grids_of(typeset), (6, 3))


def test_a_stamp_makes_no_rows_or_columns():
    typeset, ys = ledger()
    typeset.rule(XS, ys)
    typeset.fill(ROWS, XS, ys)
    typeset.draw.polygon([(270, 270), (470, 240), (480, 310), (280, 340)], None, 90, 4)
    for number, letter in enumerate("PAID"):
        typeset.write(letter, 310 + 34 * number, 298 - 5 * number)
    assert_in_place(typeset, *grids_of(typeset))


def test_tables_above_and_beside_one_another():
    typeset = Typeset(900, 700)
    rows = [row[::3] for row in ROWS[:4]]
    for left, top in ((40, 40), (500, 40), (40, 420)):
        xs, ys = [left, left + 200, left + 340], range(top, top + 209, 52)
        typeset.rule(xs, ys)
        typeset.fill(rows, xs, ys)
    typeset.write("And in the next week", 40, 360)
    grids = grids_of(typeset)
    assert [grid.intact.shape for grid in grids] == [(4, 2)] * 3
    firsts = np.array([grid.corners[0, 0] for grid in grids])
    assert firsts == pytest.approx(np.array([(40, 40), (500, 40), (40, 420)]), abs=4)


def test_a_title_and_prose_are_no_table():
    typeset = Typeset(900, 320)
    typeset.write("Stock of the second workshop", 240, 40)
    for number, line in enumerate(PROSE * 2):
        typeset.write(line, 60, 100 + 34 * number)
    assert not grids_of(typeset)


def test_a_vote_restores_a_rule_that_is_gone():
    rows = [[name, "", "", total] for name, *_, total in ROWS]
    typeset, ys = ledger()
    typeset.rule([x for x in XS if x != XS[2]], ys)
    typeset.fill(rows, XS, ys)
    [grid] = grids_of(typeset, columns=(np.array(XS) - XS[0]) / np.ptp(XS))
    assert_in_place(typeset, grid)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (60, 60)])
@pytest.mark.parametrize("text", [".", "7", "a7"])
def test_a_scrap_is_no_table(size, text):
    ones, boxes = np.ones(len(text)), np.tile([0.0, 0, 1, 1], (len(text), 1))
    writing = Writing(text, boxes, ones / 2, 8 * ones, ones > 0, ones)
    assert not grids_in(np.full(size, 255, np.uint8), writing, bundled_judges())


def test_most_generated_cells_are_in_place_and_few_are_wrong_without_doubt():
    scores = validate(bundled_judges(), 40)
    assert scores.in_place > 0.88
    assert scores.silent < 0.04
    assert scores.doubtful < 0.3


@pytest.mark.parametrize("heading", ["Fittings", PROSE[0][:40]])
def test_the_heading_of_a_section_does_not_end_the_table(heading):
    rows = [*ROWS[:3], [heading], *ROWS[3:]]
    typeset, ys = ledger(rows)
    typeset.fill(rows, XS, ys)
    [grid] = grids_of(typeset)
    assert grid.intact.shape == (7, 4)


@pytest.mark.parametrize("gap", [50, 80, 130])
def test_two_frames_with_the_same_columns_are_two_tables(gap):
    typeset = Typeset(900, 640)
    for top in (40, 248 + gap):
        ys = range(top, top + 209, 52)
        typeset.rule(XS, ys)
        typeset.fill(ROWS[:4], XS, ys)
    typeset.write("Next week" * (gap > 50), XS[0], 220 + gap)
    assert [grid.intact.shape for grid in grids_of(typeset)] == [(4, 4)] * 2
