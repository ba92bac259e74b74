import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import charrec
from charrec import OptionError, features
from charrec.model import RidgePlan
from charrec.network.conv import ConvNetwork
from charrec.network.encoder import LAYERS
from charrec.training import calibration, fitting, presets, ridge
from charrec.training.ridge import solve
from tests.drawings import handwritten, typeset

FEW = handwritten("01234" * 4)


@pytest.fixture(scope="module")
def model():
    return charrec.train(data=FEW)


@pytest.mark.parametrize(("count", "units"), [(30, 9), (2100, 110)])
def test_the_outputs_are_the_plain_ridge_regression(random, count, units):
    rows, classes = random.normal(size=(count, 12)).astype("f4"), np.arange(count) * 3 // count
    network = solve(RidgePlan(units, 0, penalty=0.3), rows, classes, 3)
    first, last = network.layers()
    hidden = 1 / (1 + np.exp(-(first[:, 0] + rows @ first[:, 1:].T)))
    gram = hidden.T @ hidden + 0.3 * np.eye(len(first))
    assert_allclose(last[:, 1:].T, np.linalg.solve(gram, hidden.T @ np.eye(3)[classes]), atol=1e-4)


def test_few_images_are_learnt_in_one_step_from_learned_features(model):
    assert model.preparation.features == ("learned", "direction")
    assert not model.history.passes
    assert charrec.evaluate(model, handwritten("01234" * 20, 1)).accuracy > 0.9


def test_the_scores_are_the_networks_own_outputs(model):
    rows = model.features(FEW[0])[0]
    assert_allclose(model.judge(rows).scores, model.network.predict(rows), atol=1e-3)


@pytest.mark.parametrize("options", [{}, {"per_class": 1}, {"classifier": "bp"}])
def test_shapes_that_were_not_taught_are_flagged(options):
    model = charrec.train(data=FEW, **options)
    assert model.judge([typeset(one) for one in "#&@%WM*="]).unfamiliar.mean() >= 0.6
    assert model.judge(FEW[0]).unfamiliar.mean() < 0.3


def test_confidence_falls_where_the_labels_cannot_be_learnt():
    images = handwritten("01" * 20)[0]
    labels = np.array(list("01" * 20))
    clean = charrec.train(data=(images, labels))
    # Half the ones are called x, so no answer about a one can be better than a guess.
    labels[1::4] = "x"
    mixed, ones = charrec.train(data=(images, labels)), handwritten("1" * 30, 1)[0]
    assert clean.judge(ones).confidence.mean() > 0.95
    assert mixed.judge(ones).confidence.mean() < 0.85


def test_the_gain_that_made_the_answers_is_found(random):
    logits = random.normal(size=(4000, 6))
    truth = (2.5 * logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    assert calibration._gain(logits, truth, usual=1.4) == pytest.approx(2.5, rel=0.08)


def test_many_images_spare_a_few_for_calibration(monkeypatch):
    monkeypatch.setattr(presets, "_MAX_RIDGE_IMAGES", 0)
    monkeypatch.setattr(fitting, "CALIBRATION_SAMPLES", 10)
    model = charrec.train(data=handwritten("01234" * 80))
    assert (model.history.samples, len(model.history.left_out)) == (400, 20)
    answers = model.judge(handwritten("01234" * 20, 1)[0])
    assert answers.confidence.mean() > 0.97
    assert model.judge([typeset(one) for one in "#&@%WM*="]).unfamiliar.mean() >= 0.6


def test_a_saved_model_keeps_its_own_encoder(model, monkeypatch):
    model.save("m.charrec")
    monkeypatch.setattr(features, "bundled_encoder", lambda: ConvNetwork.initial(LAYERS))
    assert not np.allclose(features.extract(FEW[0], "learned"), model.features(FEW[0])[0][:, :384])
    assert_array_equal(charrec.load("m.charrec").judge(FEW[0]).scores, model.judge(FEW[0]).scores)


def test_the_same_model_on_any_number_of_threads(model):
    assert_array_equal(charrec.train(data=FEW, threads=1).network.weights, model.network.weights)


def test_back_propagation_goes_on_from_it(model):
    further = charrec.train(data=handwritten("01234" * 4, 2), start=model, distorted=100)
    assert not np.allclose(further.network.weights, model.network.weights)
    assert charrec.evaluate(further, handwritten("01234" * 20, 1)).accuracy > 0.9


def test_going_on_with_some_classes_drops_the_others_and_says_so(model, caplog):
    further = charrec.train(data=handwritten("13" * 4, 2), start=model, distorted=100)
    assert further.labels == ("1", "3")
    assert "no 0, 2, 4" in caplog.text
    assert charrec.evaluate(further, handwritten("13" * 20, 1)).accuracy > 0.9
    assert further.judge(handwritten("024" * 10, 1)[0]).unfamiliar.mean() > 0.6


def test_a_new_class_of_one_sample_is_not_drowned(monkeypatch):
    def accuracy():
        model = charrec.train(data=handwritten("01234" * 40 + "5679"), distorted=8)
        return charrec.evaluate(model, handwritten("5679" * 20, 1)).accuracy

    balanced = accuracy()
    monkeypatch.setattr(ridge, "_balanced", lambda classes: np.arange(len(classes)))
    assert balanced > accuracy() + 0.02


def test_duplicates_do_not_make_it_surer(model):
    twice = charrec.train(data=(np.tile(FEW[0], (2, 1, 1)), FEW[1] * 2))
    assert twice.history.left_out[:, 0].mean() < model.history.left_out[:, 0].mean() + 0.03
    unseen = handwritten("01234" * 20, 1)[0]
    assert twice.judge(unseen).unfamiliar.mean() < model.judge(unseen).unfamiliar.mean() + 0.1


def test_an_alphabet_may_list_words():
    names = np.array(["nil", "one", "two", "three", "four"])
    model = charrec.train(data=(FEW[0], names[np.array(FEW[1], int)]))
    assert set(model.predict(FEW[0], alphabet="one, two")) == {"one", "two"}


def test_a_class_named_dot_is_read_as_a_point():
    texts = list("AB." * 3)
    images = [
        np.asarray(typeset(one, size)) for one, size in zip(texts, range(30, 39), strict=True)
    ]
    model = charrec.train(data=(images, ["dot" if one == "." else one for one in texts]))
    assert charrec.read(typeset("AB.BA"), model).text == "AB.BA"


def test_few_right_answers_are_flagged():
    model, (images, labels) = (
        charrec.train(data=handwritten("0123456789" * 8)),
        handwritten("0123456789" * 30, 1),
    )
    answers = model.judge(images)
    assert answers.unfamiliar[answers.labels == labels].mean() < 0.12


@pytest.mark.parametrize("options", [{"hidden": 9}, {"epochs": 1}, {"features": "pixels"}])
def test_an_option_of_back_propagation_chooses_it(options):
    assert charrec.train(data=FEW, distorted=1, **options).history.passes
    with pytest.raises(OptionError, match="ridge"):
        charrec.train(data=FEW, classifier="ridge", **options)


def test_rows_are_refused():
    with pytest.raises(OptionError, match="it learns from images"):
        charrec.train(data=(np.eye(4), list("abab")), classifier="ridge")
