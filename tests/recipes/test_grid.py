import numpy as np
import pytest

from charrec.layout.tables.geometry.judges import load_judges
from charrec.layout.tables.geometry.selection import choose
from charrec.layout.tables.geometry.separators import Separators
from charrec.layout.tables.geometry.sheet import flattened
from charrec.synth.ledgers import ledger
from recipes.grid import samples_of, train
from recipes.grid_teacher import Teacher, truths_of, writing_of


def test_a_seed_makes_one_page():
    assert np.array_equal(ledger(3).picture, ledger(3).picture)
    assert not np.array_equal(ledger(3).picture, ledger(4).picture)


def test_the_teacher_finds_the_true_columns_among_the_proposals():
    is_right = []
    for page in map(ledger, range(16)):
        sheet = flattened(page.picture, writing_of(page))
        for truth in truths_of(page, sheet)[:1]:
            separators = Separators.of_columns(sheet.within(1, *truth.extent()))
            choice = choose(separators.places, Teacher(separators, [truth]).probabilities)
            is_right.append(len(choice.kept) == len(truth.separators[0]))
    assert np.mean(is_right) > 0.8


def test_judges_learn_and_are_saved(tmp_path):
    judges = train([range(4), range(4, 6)], epochs=30)
    judges.save(tmp_path / "grid.safetensors")
    loaded = load_judges(tmp_path / "grid.safetensors")
    for name, (features, classes) in samples_of(5, judges):
        probabilities = getattr(loaded, name).predict(features)
        assert probabilities == pytest.approx(getattr(judges, name).predict(features), abs=0.05)
        assert (probabilities.argmax(axis=1) == classes).mean() > 0.7
