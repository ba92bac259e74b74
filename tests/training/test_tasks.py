import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import charrec
from charrec import CharrecError, image
from charrec.data import builtin
from charrec.data.images import fonts
from charrec.network.solvers import SOLVERS
from charrec.training import build_recipe, check_options
from tests.drawings import FONTS, handwritten
from tests.model.kinds import TABLE
from tests.outside import outside

LETTERS = builtin.letters()
FEW = handwritten("012" * 3)


def test_the_letters_are_learnt_and_withstand_noise(letters_model, random):
    rows, labels = np.tile(LETTERS.samples, (100, 1)), np.tile(LETTERS.labels, 100)
    assert_array_equal(letters_model.predict(LETTERS.samples), LETTERS.labels)
    assert (
        letters_model.predict(rows + random.normal(0, 0.3, rows.shape)) != labels
    ).mean() < 0.018
    assert letters_model.network.sizes == (35, 14, 26)


def test_the_classic_letters_follow_the_published_schedule():
    model = charrec.train(task="letters", classic=True)
    assert [one.stage for one in model.history.passes] == ["ideal", *["noisy"] * 10, "ideal again"]
    assert all(one.record.mu[0] == 0.001 for one in model.history.passes)
    assert ((model.history.first_stage.predict(LETTERS.samples) - np.eye(26)) ** 2).sum() <= 1e-5


def test_a_stuck_run_names_the_letters(caplog):
    charrec.train(task="letters", classic=True, hidden=1, epochs=5)
    assert "stage 1 got stuck (stop: epochs) and never learnt" in caplog.text


@pytest.mark.parametrize(
    "options", [{"task": "letters"}, {"data": FEW, "distorted": 100, "noise": 0.1}]
)
def test_the_seed_alone_decides_the_model(options):
    one, two = (charrec.train(**options, epochs=2, threads=threads) for threads in (1, 2))
    other = charrec.train(**options, epochs=2, seed=1)
    assert_array_equal(one.network.weights, two.network.weights)
    assert not np.array_equal(one.network.weights, other.network.weights)


@pytest.mark.parametrize("solver", sorted(set(SOLVERS) - {"genetic"}))
def test_every_solver_has_settings_that_suit_images(solver):
    model = charrec.train(data=FEW, solver=solver, distorted=30, features="wavelet")
    assert charrec.evaluate(model, FEW).accuracy == 1


@pytest.mark.parametrize(
    ("task", "classic", "least"),
    [
        ("printed", False, 1),
        ("printed", True, 1),
        ("digits", True, 0.6),
        ("templates", False, 0.35),
        ("templates", True, 0.35),
    ],
)
def test_the_tasks_run_without_data_and_take_images(task, classic, least):
    model = charrec.train(task=task, classic=classic)
    assert charrec.evaluate(model, fonts.printed_digits()).accuracy >= least


def test_five_drawings_of_each_are_enough(digit_folder):
    assert charrec.evaluate(charrec.train(data=digit_folder), digit_folder).accuracy == 1


def test_the_public_case_study_is_read():
    folder = outside("folders/svm-case-study")
    assert charrec.evaluate(charrec.train(data=folder), folder).correct >= 29


def test_size_tells_a_small_ring_from_a_large_one():
    def rings(seed):
        large = handwritten("0" * 6, seed)[0]
        return [
            *large,
            *np.pad(image.scale(large, 16, 16), [(0, 0), (12, 12), (12, 12)]),
        ], "OOOOOOoooooo"

    model = charrec.train(data=rings(0), hidden=64)
    assert charrec.evaluate(model, rings(1)).accuracy == 1
    assert "size" not in build_recipe(check_options({}), builtin.digits()).preparation.features


def test_training_with_flips_helps_against_them():
    data, test = handwritten("0123456789" * 3), handwritten("0123456789" * 10, 1)
    models = (
        charrec.train(data=data, hidden=64, distorted=30, noise=noise, noise_kind="flip")
        for noise in (0, (0.2, 0.3))
    )
    plain, hardened = (
        charrec.misrate_curve(model, test, noise=[0.3])["error"][0] for model in models
    )
    assert hardened < plain


def test_held_back_samples_are_scored_and_not_trained_on(random):
    model = charrec.train(data=(random.random((80, 30)), "ab" * 40), validation=0.25, max_fail=0)
    assert model.history.samples == 60
    assert "of 20" in model.history.scores["held back"]
    assert "100.00%" not in model.history.scores["held back"]


def test_blank_images_are_left_out_by_name(caplog):
    model = charrec.train(data=([*FEW[0], np.zeros((9, 9))], [*FEW[1], "0"]), distorted=0)
    assert model.history.samples == 9
    assert "left out 1 blank image: sample 9" in caplog.text


@pytest.mark.parametrize(
    ("place", "solvers"), [("before", ["genetic", "trainrp"]), ("after", ["trainrp", "genetic"])]
)
def test_the_genetic_stage_stands_on_either_side(place, solvers):
    model = charrec.train(
        data=TABLE, solver="trainrp", genetic=place, generations=3, population=6, epochs=7
    )
    assert [stage.solver for stage in model.recipe.network.stages] == solvers
    assert sorted(one.record.epochs for one in model.history.passes) == [3, 7]


@pytest.mark.parametrize("transfers", ["logsig,tansig", "tansig,purelin", "relu,logsig"])
def test_other_output_layers_learn_classes(transfers):
    model = charrec.train(data=FEW, transfers=transfers, solver="trainscg", distorted=3)
    assert charrec.evaluate(model, FEW).accuracy == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "`data`, or a `task`"),
        ({"task": "leters"}, "did you mean 'letters'"),
        ({"task": "letters", "hiden": 3}, "did you mean 'hidden'"),
        ({"task": "letters", "noise": -0.1}, "`noise` must be a number of at least 0"),
        ({"task": "letters", "noise": 2, "noise_kind": "flip"}, "from 0 to 1"),
        ({"task": "letters", "code": 8421}, "spells the digits"),
        ({"task": "letters", "lr": 0.1}, "`lr` does not apply to trainlm"),
        ({"task": "letters", "kernel": "rbf"}, "only to `classifier='svm'`"),
        ({"task": "letters", "features": "direction"}, "only when training on images"),
        ({"task": "letters", "transfers": "hardlim"}, "no slope"),
        ({"task": "letters", "validation": 0.2}, "too few samples"),
        ({"data": FEW, "classifier": "svm", "hidden": 3}, "`hidden` does not apply"),
        ({"data": FEW, "ignore": "x"}, "only to a table"),
        ({"data": FEW, "per_class": 4}, "has 3 samples, not 4"),
        ({"data": (FEW[0], "a" * 9)}, "only one class"),
        ({"data": (FEW[0], "aaaaaaaab"), "classifier": "svm", "nu": 0.5}, "infeasible"),
        ({"task": "printed", "font": __file__}, "not a TrueType"),
        (
            {"task": "printed", "font": FONTS / "STIXSizOneSymReg.ttf"},
            "no digits",
        ),
    ],
)
def test_options_that_cannot_work_are_named(options, message):
    with pytest.raises(CharrecError, match=message):
        charrec.train(**options)


def test_one_image_is_not_taken_for_a_data_set():
    Image.fromarray(FEW[0][0]).save("sheet.png")
    with pytest.raises(CharrecError, match="`text`"):
        charrec.train(data="sheet.png")


def test_a_score_on_the_data_that_samples_were_drawn_from_is_a_training_score():
    assert charrec.evaluate(charrec.train(data=FEW, per_class=2, distorted=0), FEW).on_training_data
