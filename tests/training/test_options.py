import multiprocessing
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import charrec
from charrec import OptionError, _core
from charrec.data import builtin, load_dataset
from charrec.model import Model
from charrec.network.solvers import SOLVERS
from charrec.training import build_recipe, check_options
from charrec.training.keywords import Keywords
from charrec.training.options import OPTIONS
from tests.drawings import handwritten

X = np.random.default_rng(0).normal(size=(60, 3))
ROWS = (X, np.sin(X[:, 0]) + X[:, 1] * X[:, 2])
CASES = {
    "numbers": ({}, load_dataset(ROWS)),
    "classes": ({}, load_dataset((X, np.where(X[:, 0] > 0, "p", "q")))),
    "many rows": ({}, load_dataset((np.tile(X, (900, 9)), np.tile(ROWS[1], 900)))),
    "images": ({"classifier": "bp"}, load_dataset(handwritten("012" * 3))),
    "letters": ({"task": "letters"}, builtin.letters()),
}


def defaults_of(recipe):
    """Each option that has a say in a recipe, with the value that the recipe has."""
    plan, stage, preparation = recipe.network, recipe.network.stages[0], recipe.preparation
    named = {
        name: getattr(plan, name) for name in ("hidden", "transfers", "cascade", "output_gain")
    }
    named |= {"solver": stage.solver, "genetic": "none", "classifier": "bp", "classic": False}
    named |= {"seed": 0, "validation": 0, "noise_kind": "gaussian", "noise": recipe.noise or None}
    if preparation is None:
        return named | {"scale": "mapstd"}
    return named | {"code": "one-hot", "scale": "none"}


@pytest.mark.parametrize("case", CASES)
def test_naming_a_default_changes_nothing(case):
    given, dataset = CASES[case]
    recipe = build_recipe(check_options(given), dataset)
    named = defaults_of(recipe)
    if dataset.has_images:
        named |= {"features": recipe.preparation.features, "smooth": "none", "threshold": "none"}
        named |= {"distorted": recipe.network.stages[0].distorted}
    if len(recipe.network.stages) == 1:
        named |= recipe.network.stages[0].parameters
    for options in [*({name: value} for name, value in named.items()), named]:
        assert build_recipe(check_options(given | options), dataset) == recipe, options


def test_naming_a_default_of_few_images_changes_nothing():
    dataset = CASES["images"][1]
    recipe = build_recipe(check_options({}), dataset)
    named = {"classifier": "ridge", "features": recipe.preparation.features, "smooth": "none"}
    named |= {"distorted": recipe.ridge.distorted, "scale": "none", "code": "one-hot"}
    named |= {"cascade": False, "genetic": "none", "validation": 0, "classic": False}
    for options in [*({name: value} for name, value in named.items()), named]:
        assert build_recipe(check_options(options), dataset) == recipe, options


def test_naming_a_solvers_own_default_gives_the_same_model():
    own = {name: SOLVERS["trainlm"].defaults[name] for name in ("mu", "mu_inc", "goal", "max_fail")}
    named = charrec.train(data=ROWS, solver="trainlm", genetic="none", **own)
    assert_array_equal(named.network.weights, charrec.train(data=ROWS).network.weights)


def test_editors_see_every_option():
    assert set(Keywords.__annotations__) == set(OPTIONS)


def test_python_names_the_keyword_and_the_command_line_the_flag(run):
    with pytest.raises(OptionError, match=r"^`hidden`"):
        charrec.BPRegressor(hidden=0).fit(*ROWS)
    assert "error: --hidden" in run("train", "--task", "letters", "--hidden", "0").err


def test_training_goes_on_from_a_model_and_leaves_it_alone():
    first = charrec.train(data=ROWS, hidden=5, epochs=2)
    weights = first.network.weights.copy()
    unmoved, further = (charrec.train(data=ROWS, start=first, epochs=n) for n in (0, 30))
    assert_array_equal(unmoved.network.weights, weights)
    assert_array_equal(first.network.weights, weights)
    assert charrec.evaluate(further, ROWS).rmse < 0.5 * charrec.evaluate(first, ROWS).rmse


def test_progress_is_told_of_each_stage():
    told = []
    model = charrec.train(task="letters", progress=told.append)
    assert [one.record for one in told if one.record] == [
        one.record for one in model.history.passes
    ]


def test_a_division_can_be_given_and_its_test_part_is_reported():
    parts = (range(40), range(40, 50), range(50, 60))
    model = charrec.train(data=ROWS, hidden=4, classic=True, division=[list(one) for one in parts])
    assert [one.tolist() for one in model.history.division] == [list(one) for one in parts]
    assert model.history.scores["test"] == repr(charrec.evaluate(model, (X[50:], ROWS[1][50:])))


def test_labels_that_count_from_one_are_recognised():
    imported = Model(("0", "1"), charrec.Network([3, 2], ["softmax"]))
    with pytest.raises(charrec.DataError, match=r"count from 1.*`labels`"):
        charrec.evaluate(imported, (X, np.where(X[:, 0] > 0, "1", "2")))


def test_a_limit_of_threads_belongs_to_its_call():
    everything, seen = _core.threads(), set()

    def look(_):
        other = threading.Thread(target=lambda: seen.add(("other", _core.threads())))
        other.start()
        other.join()
        seen.add(("own", _core.threads()))

    charrec.train(data=ROWS, hidden=2, threads=1, progress=look)
    assert seen == {("own", 1), ("other", everything)}
    assert _core.threads() == everything


def train_on_table():
    return charrec.train(data="a.csv", hidden=2).history.samples


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_told_what_to_do_and_does_not_hang():
    Path("a.csv").write_text("x,y\n" + "".join(f"{n % 7},{n / 3}\n" for n in range(20)))
    assert train_on_table() == 20
    with (
        multiprocessing.get_context("fork").Pool(1) as pool,
        pytest.raises(charrec.CharrecError, match="spawn"),
    ):
        pool.apply_async(train_on_table).get(20)
