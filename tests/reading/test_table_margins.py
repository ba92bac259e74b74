"""Nothing at the edge of a table, or of a cell, is lost."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import charrec
from tests.drawings import face_of, photographed

FACES = ["DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSans-Bold.ttf"]
NAMES = ["Bread", "Water", "Paper", "Garden", "Market", "Number", "Metre"]


class Ledger:
    """A table of names and amounts, in a size and face that the seed chooses."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.size = int(random.integers(22, 36))
        self.face = face_of(FACES[seed % len(FACES)], self.size)
        self.width, self.height = self.size * random.uniform((6.5, 1.8), (8.5, 2.4))
        self.rows = [["Name", "Rate", "Amount"]] + [
            [str(name), *(f"{random.uniform(20, 99):.2f}" for _ in range(2))]
            for name in random.choice(NAMES, 4, replace=False)
        ]
        self.picture = Image.new("L", tuple(map(round, self.at(11, 3.5))), 255)
        self.draw = ImageDraw.Draw(self.picture)

    def at(self, row, column):
        return (column + 0.5) * self.width, (row + 2) * self.height

    def write(self, row, texts):
        """Names to the left, and the rest to the right."""
        for column, text in enumerate(texts):
            place, anchor = (column + 0.95, "rm") if column else (0.05, "lm")
            self.draw.text(self.at(row + 0.5, place), text, 0, self.face, anchor)

    def fill(self):
        for row, texts in enumerate(self.rows):
            self.write(row, texts)

    def rule(self, rows=(0, 5), columns=(0, 3)):
        for row in range(rows[0], rows[1] + 1):
            self.draw.line([self.at(row, column) for column in columns], 0, 2)
        for column in range(columns[0], columns[1] + 1):
            self.draw.line([self.at(row, column) for row in rows], 0, 2)

    def read(self, is_photo=False):
        [table] = charrec.read_tables(photographed(self.picture) if is_photo else self.picture)
        return table


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("rows", "columns"), [((1, 5), (0, 3)), ((0, 5), (1, 3)), ((0, 5), (0, 2)), ((1, 4), (1, 3))]
)
def test_a_header_labels_and_totals_outside_the_rules_join_the_table(rows, columns, seed):
    ledger = Ledger(seed + sum(rows) + sum(columns))
    ledger.fill()
    ledger.rule(rows, columns)
    assert ledger.read(is_photo=seed == 1).texts == ledger.rows


@pytest.mark.parametrize(("seed", "label"), [(0, "Sum"), (1, "")])
def test_a_total_keeps_its_column(seed, label):
    ledger = Ledger(seed)
    ledger.rows.append([label, "", "326.45"])
    ledger.fill()
    ledger.rule()
    assert ledger.read().texts == ledger.rows


@pytest.mark.parametrize("seed", range(2))
def test_a_last_row_after_a_gap_joins_the_table(seed):
    ledger, last = Ledger(seed), ["Total", "48.25", "326.45"]
    ledger.fill()
    ledger.write(8 + seed, last)
    assert ledger.read().texts == [*ledger.rows, last]


def test_other_text_is_named_and_not_taken_in(run):
    ledger = Ledger(0)
    ledger.fill()
    ledger.rule()
    ledger.write(-1, ["Orders"])
    ledger.write(5, ["These are the sums that were paid"])
    ledger.write(9, ["Made", "by", "hand"])
    ledger.picture.save("a.png")
    result = run("read", "a.png", "--table")
    assert result.out.splitlines() == list(map("\t".join, ledger.rows))
    [note] = [line for line in result.err.splitlines() if "left out" in line]
    assert all(text in note for text in ("Orders", "the sums that were paid", "Made by hand"))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_minus_at_the_left_edge_of_a_cell_is_kept(seed, is_ruled):
    ledger = Ledger(seed)
    ledger.fill()
    if is_ruled:
        ledger.rule()
    for row, column in ((1, 2), (3, 1), (4, 2)):
        sign = "-\u2212"[seed % 2]
        ledger.draw.text(ledger.at(row + 0.5, column + 0.03), sign, 0, ledger.face, "lm")
        ledger.rows[row][column] = "-" + ledger.rows[row][column]
    assert ledger.read(is_photo=seed > 3).texts == ledger.rows


@pytest.mark.parametrize("seed", range(3))
def test_a_dash_that_stands_for_nothing_is_no_minus(seed):
    ledger = Ledger(seed)
    ledger.rows[2][1] = "-"
    ledger.fill()
    assert ledger.read().texts == ledger.rows
