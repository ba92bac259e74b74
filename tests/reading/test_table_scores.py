import pytest

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.table import Table
from charrec.evaluation.scores import Score
from charrec.evaluation.tables import comparable, outcomes


def table(*rows):
    """A text that ends in ? is doubtful."""
    cells = [
        [Cell(text.rstrip("?"), 1, text.endswith("?"), Box(0, 0, 1, 1)) for text in row.split(";")]
        for row in rows
    ]
    return Table(cells, [])


def test_filled_cells_are_scored_at_the_one_best_offset():
    truth = [["1", "2", ""], ["3", "4", "5"], ["6", "7", "8"]]
    read = table("Title;;;", ";1;2?;9", ";3;5;4?")
    score = Score.of(outcomes([table("1;9"), read], truth))
    assert (score.values, score.right, score.flagged, score.silent) == (8, 3, 2, 4)


def test_without_a_table_every_cell_is_wrong_without_doubt():
    assert Score.of(outcomes([], [["1", "", "2"]])).silent == 2


@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("$ 966", "$966", True),
        ("Qn. No. 1", "Qn.No.1", True),
        ("May, 1898", "May,1898", True),
        ("½", "1/2", True),
        ("12 50", "1250", False),
        ("12. 5", "12.5", False),
        ("12 ,5", "12,5", False),
    ],
)
def test_only_a_space_inside_a_number_counts(one, other, are_same):
    assert (comparable(one) == comparable(other)) == are_same
