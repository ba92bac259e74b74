"""The cells of a table whose grid is known."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

from charrec.data.images.pages import PageImage
from charrec.layout.tables import cells, mended, tables_in, values_of_grids
from charrec.layout.tables.geometry import CellGrid
from charrec.layout.tables.ink import Ink, Sides
from charrec.layout.tables.rectifier import Rectifier
from charrec.ocr.reader import Reader
from tests.drawings import face_of, table_picture

FACES = ["DejaVuSans.ttf", "DejaVuSerif.ttf", "STIXGeneral.ttf"]


class Sheet:
    """Four rows of three cells, in a size and face that the seed chooses, with amounts in row 0."""

    def __init__(self, seed=0, is_ruled=True, cell=(7, 2.2)):
        self.size, self.is_ruled = int(np.random.default_rng(seed).integers(24, 40)), is_ruled
        self.face, self.cell = face_of(FACES[seed % 3], self.size), self.size * np.array(cell)
        self.picture = Image.new("L", tuple(map(round, self.at(4.5, 3.5))), 255)
        self.draw = ImageDraw.Draw(self.picture)
        for row, column in np.ndindex(4, 3) if is_ruled else ():
            self.draw.rectangle([self.at(row, column), self.at(row + 1, column + 1)], None, 0, 1)
        for column, text in enumerate(["48.25", "36.70", "92.45"]):
            self.write(0, column, text)

    def at(self, row, column):
        return tuple((self.cell * (column + 0.5, row + 0.5)).tolist())

    def write(self, row, column, text, across=0.5, down=0.5, anchor="mm", ink=0):
        place = self.at(row + down, column + across)
        self.draw.text(place, text, ink, self.face, anchor)
        return self.draw.textbbox(place, text, self.face, anchor)

    def read(self, spans=None, has_lines=True, reader=None):
        """Without `has_lines`, it is as if the detector had found no text."""
        reader = reader or Reader()
        corners = np.array([[self.at(row, column) for column in range(4)] for row in range(5)])
        rules = np.full(5, self.is_ruled), np.full(4, self.is_ruled)
        grid = CellGrid(corners, spans or {}, np.ones((4, 3)), rules, 0.72 * self.size, False)
        analysis = reader.analyse(PageImage(self.picture), may_turn=False)
        rows = [reader.tokens(row, 1) for row in analysis.rows if has_lines]
        [self.values] = values_of_grids(reader, analysis, rows, [grid])
        return self.values.calibrated(reader.calibrator)


@pytest.mark.parametrize("seed", range(3))
def test_cells_that_the_pages_lines_missed_are_read_all_the_same(seed):
    sheet = Sheet(seed, cell=(7, 3.5))
    sheet.write(1, 0, "7", across=0.1, down=0.25)
    sheet.write(2, 2, "36", across=0.8, down=0.75, ink=215)
    assert sheet.read(has_lines=False).texts[1:] == [["7", "", ""], ["", "", "36"], ["", "", ""]]


def test_blank_cells_are_sure_and_need_no_network(monkeypatch):
    asked, read_whole = [], Reader.read_whole
    monkeypatch.setattr(
        Reader,
        "read_whole",
        lambda *args, **keys: asked.extend(args[2]) or read_whole(*args, **keys),
    )
    sheet = Sheet()
    table = sheet.read()
    assert not any(cell.text or cell.doubtful for row in table.rows[1:] for cell in row)
    assert all(line.centre[0][1] < sheet.at(1, 0)[1] for line in asked)


def test_skipping_the_second_view_changes_no_text(monkeypatch):
    sheet = Sheet(1)
    sheet.write(2, 1, "Garden")
    quick = sheet.read().texts
    monkeypatch.setattr(cells, "_needs_second_view", lambda *_: True)
    assert sheet.read().texts == quick


@pytest.mark.parametrize("seed", range(3))
def test_ink_that_no_answer_explains_makes_doubt(seed):
    sheet = Sheet(seed, cell=(7, 4))
    sheet.write(1, 1, "48", down=0.25)
    for row in (1, 2):
        x, y = sheet.at(row + 0.62, 1.3)
        sheet.draw.line([(x + 3 * n, y + sheet.size * (n % 2)) for n in range(25)], 0, 3)
    table = sheet.read()
    assert [table.rows[row][1].doubtful for row in (1, 2, 3)] == [True, True, False]


@pytest.mark.parametrize("seed", range(3))
def test_a_value_that_is_struck_out_is_doubtful(seed):
    sheet = Sheet(seed)
    for row, text in enumerate(["7", "41", "1875.50"], 1):
        left, top, right, bottom = sheet.write(row, 0, text)
        middle = (top + bottom) / 2
        sheet.draw.line((left - 4, middle, right + 4, middle), 0, 2)
        sheet.write(row, 1, ["4", "44", "444"][row - 1])
    table = sheet.read()
    assert all(row[0].doubtful for row in table.rows[1:])
    assert [row[1].intact for row in sheet.values.rows[1:]] == [1, 1, 1]


@pytest.mark.parametrize("font", ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "STIXGeneral.ttf"])
@pytest.mark.parametrize("size", range(18, 40, 3))
def test_the_bar_of_a_four_does_not_strike_it_out(font, size):
    picture, corners = Image.new("L", (80, 80), 255), np.dstack(np.meshgrid([0.0, 80], [0.0, 80]))
    draw, face = ImageDraw.Draw(picture), face_of(font, size)
    draw.text((25, 20), "4", 0, face)
    sides = Sides(*draw.textbbox((25, 20), "4", face))
    grid = CellGrid(corners, {}, np.ones((1, 1)), (np.zeros(2, bool),) * 2, sides.height, False)
    assert not Ink(np.asarray(picture), grid, Rectifier(corners)).is_struck(sides, "4")


@pytest.mark.parametrize("is_ruled", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_signs_at_the_left_edge_join_their_amounts(seed, is_ruled):
    sheet = Sheet(seed, is_ruled)
    for row, sign in enumerate("-$", 1):
        sheet.write(row, 0, "45.20")
        sheet.write(row, 1, sign, across=0.05, anchor="lm")
        sheet.write(row, 1, "966", across=0.95, anchor="rm")
    assert [row[:2] for row in sheet.read().texts[1:3]] == [["45.20", "-966"], ["45.20", "$966"]]


def test_a_column_of_signs_joins_its_amounts():
    sheet = Sheet(is_ruled=False)
    sheet.draw.rectangle([sheet.at(0, 1), sheet.at(1, 2)], 255)
    for row, sign in enumerate("-$", 1):
        sheet.write(row, 1, sign)
        sheet.write(row, 2, "966")
    assert sheet.read().texts == [["48.25", "92.45"], ["", "-966"], ["", "$966"], ["", ""]]


@pytest.mark.parametrize("seed", range(3))
def test_digits_that_stand_one_to_a_square_are_one_number(seed):
    sheet = Sheet(seed)
    for place, digit in enumerate("3648"):
        sheet.write(1, 1, digit, across=0.2 + 0.2 * place)
    assert sheet.read().texts[1][1] == "3648"


@pytest.mark.parametrize("seed", range(3))
def test_a_leader_is_no_part_of_either_cell(seed):
    sheet = Sheet(seed, is_ruled=False)
    end = sheet.write(2, 0, "Garden", across=0.05, anchor="lm")[2]
    start, _, _, baseline = sheet.write(2, 1, "36", across=0.9, anchor="rm")
    for x in np.arange(end + sheet.size / 4, start - sheet.size / 3, sheet.size / 3):
        sheet.draw.text((x, baseline), ".", 0, sheet.face, "ls")
    assert sheet.read().texts[2] == ["Garden", "36", ""]


@pytest.mark.parametrize("seed", range(2))
def test_black_print_under_a_red_stamp_is_read(seed):
    sheet = Sheet(seed)
    left, top, right, bottom = sheet.write(2, 1, "76.80")
    stamp = Image.new("RGB", sheet.picture.size, "white")
    for x in range(round(left), round(right) + sheet.size, sheet.size):
        ImageDraw.Draw(stamp).line((x, bottom + 4, x + 9, top - 4), (225, 40, 50), 5)
    sheet.picture = ImageChops.multiply(sheet.picture.convert("RGB"), stamp)
    assert sheet.read().texts[2][1] == "76.80"


def test_wrapped_and_merged_cells_are_read_whole():
    sheet = Sheet(is_ruled=False, cell=(7, 3.2))
    sheet.write(1, 0, "Garden and", down=0.3)
    sheet.write(1, 0, "paper", down=0.7)
    sheet.write(2, 2, "Number of boxes", across=0)
    table = sheet.read(spans={(2, 1): (1, 2)})
    assert table.texts[1:3] == [["Garden and paper", "", ""], ["", "Number of boxes", ""]]
    assert (table.rows[2][1].span, table.rows[2][1].box.right) == ((1, 2), round(sheet.at(0, 3)[0]))


def test_what_runs_over_a_border_is_doubtful_and_a_word_stays_whole():
    sheet = Sheet(is_ruled=False)
    sheet.write(1, 1, "unmeasured", across=0)
    sheet.write(2, 1, "23456789", across=0)
    table = sheet.read()
    assert table.texts[1] == ["unmeasured", "", ""]
    assert all(cell.doubtful for row in table.rows[1:3] for cell in row[:2])


@pytest.mark.parametrize("has_lines", [True, False])
def test_an_alphabet_leaves_a_word_out_with_doubt(has_lines):
    sheet = Sheet()
    sheet.write(1, 1, "45 kg")
    cell = sheet.read(has_lines=has_lines, reader=Reader(alphabet="digits")).rows[1][1]
    assert (cell.text, cell.doubtful) == ("45", True)


def test_a_vote_that_the_page_does_not_bear_out_is_taken_with_doubt(monkeypatch):
    reader, rows = Reader(), [["346", "25", "48"], ["94", "37", "60"], ["226", "58", "72"]]
    analysis = reader.analyse(PageImage(table_picture(rows)))
    [table] = tables_in(reader, analysis)
    corners = np.array(table.corners)[:, 1:]
    narrow = CellGrid(corners, {}, np.ones((3, 2)), (np.ones(4, bool), np.ones(3, bool)), 19, False)
    monkeypatch.setattr("charrec.layout.tables.find_grids", lambda *_: [narrow])
    forced = mended(reader, analysis, table, [0, 0.2, 0.6, 1])
    assert [row[1:] for row in forced.texts] == [row[1:] for row in rows]
    assert all(cell.doubtful for row in forced.rows for cell in row)


def test_points_come_back_from_a_curled_table():
    x, y = np.meshgrid([0.0, 90, 130, 400], np.arange(0.0, 300, 50))
    rectifier = Rectifier(np.stack([x * (1 + y / 1500) + 0.2 * y, y + (x / 70) ** 2], axis=-1))
    points = np.random.default_rng(0).uniform(-20, 400, (50, 2))
    assert rectifier.from_page(rectifier.to_page(points)) == pytest.approx(points, abs=0.05)
