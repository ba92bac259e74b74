import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss

import charrec
from charrec import BPClassifier, BPRegressor, Network
from charrec.training.stacking import stacked


def first(x):
    return x[:, 0]


def bent(x):
    return 2 * x[:, 0] + x[:, 1] ** 2


def draw(seed, signal=first, samples=300, inputs=12):
    """The training part, and then a large test part."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(samples + 3000, inputs))
    y = signal(x) + random.normal(0, 2, len(x))
    return (x[:samples], y[:samples]), (x[samples:], y[samples:])


def gain_over_ridge(train, test):
    return BPRegressor().fit(*train).score(*test) - RidgeCV().fit(*train).score(*test)


def test_a_noisy_linear_target_is_fitted_as_well_as_by_ridge():
    assert sum(gain_over_ridge(*draw(seed)) > -0.05 for seed in range(20)) >= 18


def test_so_is_one_that_is_too_wide_for_levenberg():
    assert gain_over_ridge(*draw(0, samples=600, inputs=120)) > -0.05


def test_a_noisy_bend_is_still_learnt():
    assert np.mean([gain_over_ridge(*draw(seed, bent, inputs=4)) for seed in range(3)]) > 0.05


def test_noisy_classes_get_honest_probabilities():
    def loss(model, seed):
        (x, y), (new_x, new_y) = draw(seed)
        return log_loss(new_y > 0, model.fit(x, y > 0).predict_proba(new_x))

    excess = [loss(BPClassifier(), seed) - loss(LogisticRegression(), seed) for seed in range(4)]
    assert np.mean(excess) < 0.02


def test_a_network_that_is_described_keeps_its_shape():
    network = BPRegressor(hidden=5).fit(*draw(0)[0]).network_
    assert (network.sizes, network.cascade) == ((12, 5, 1), False)


def test_the_cascade_is_the_weighted_mean_of_its_parts(random):
    network = Network([3, 5, 4, 2], ["tansig", "relu", "softmax"])
    linear, x = Network([3, 2], ["softmax"], seed=1), random.normal(size=(20, 3))
    assert_allclose(
        stacked(network, linear, 0.3).logits(x), 0.7 * network.logits(x) + 0.3 * linear.logits(x)
    )


@pytest.mark.parametrize(
    ("signal", "note"), [(first, "the model is linear"), (bent, "% of each answer")]
)
def test_the_model_is_announced_stored_exported_and_trained_on(run, signal, note):
    x, y = draw(3, signal, inputs=4)[0]
    np.savetxt("t.csv", np.column_stack([x, y]), delimiter=",", header="a,b,c,d,y", comments="")
    assert note in run("train", "--data", "t.csv", "--out", "m.charrec", "--plot", "p.png").err
    answers = charrec.load("m.charrec").predict(x)
    assert_allclose(np.ravel(answers), BPRegressor().fit(x, y).predict(x), atol=1e-6)
    assert run("convert", "m.charrec", "m.onnx").code == 0
    assert run("train", "--data", "t.csv", "--start", "m.charrec").code == 0
