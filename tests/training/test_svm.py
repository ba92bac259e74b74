import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm

import charrec
from charrec.model.svm import KERNELS
from tests.drawings import handwritten

X, UNSEEN = np.split(np.random.default_rng(0).normal(size=(260, 4)), [60])
SHARED = {"classifier": "svm", "scale": "none", "gamma": 0.3}


def reloaded(**options):
    charrec.train(**SHARED, **options).save("m.charrec")
    return charrec.load("m.charrec")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("machine", "setting"), [(svm.SVC, {"C": 2.0}), (svm.NuSVC, {"nu": 0.3})])
def test_a_saved_classifier_answers_as_scikit_learn(kernel, classes, machine, setting):
    labels = X[:, :classes].argmax(axis=1).astype(str)
    model = reloaded(data=(X, labels), kernel=kernel, **setting)
    peer = machine(kernel=kernel, gamma=0.3, decision_function_shape="ovo", **setting).fit(
        X, labels
    )
    assert_array_equal(model.predict(UNSEEN), peer.predict(UNSEEN))
    values = peer.decision_function(UNSEEN)
    assert_allclose(
        model.svm.predict(UNSEEN), values if classes > 2 else -values[:, None], atol=1e-9
    )
    assert_allclose(model.judge(UNSEEN).scores.sum(axis=1), 1)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_saved_regression_answers_as_scikit_learn(kernel):
    targets = np.column_stack([np.sin(X[:, 0]), 50 * X[:, 1] * X[:, 2]])
    model = reloaded(data=(X, targets), kernel=kernel, C=2.0, nu=0.4)
    (scale,) = model.svm.output_steps
    peers = [
        svm.NuSVR(kernel=kernel, gamma=0.3, C=2.0, nu=0.4).fit(X, one)
        for one in scale.apply(targets).T
    ]
    expected = scale.reverse(np.column_stack([peer.predict(UNSEEN) for peer in peers]))
    assert_allclose(model.predict(UNSEEN), expected, atol=1e-9)


def test_a_saved_one_class_machine_answers_as_scikit_learn():
    novelty = reloaded(data=(X, X[:, 0] > 0), novelty=0.1).novelty
    (scale,) = novelty.input_steps
    peer = svm.OneClassSVM(nu=0.1, gamma=novelty.gamma).fit(scale.apply(X))
    assert_allclose(
        novelty.predict(UNSEEN)[:, 0], peer.decision_function(scale.apply(UNSEEN)), atol=1e-9
    )


def test_unfamiliar_characters_are_flagged():
    model = charrec.train(data=handwritten("01" * 15), classifier="svm", novelty=0.05)
    assert model.judge(handwritten("01" * 10, 1)[0]).unfamiliar.mean() < 0.3
    assert model.judge(handwritten("245" * 5)[0]).unfamiliar.mean() > 0.9


def test_cross_validation_finds_a_narrow_kernel_for_a_wavy_target():
    gammas = [
        charrec.train(
            data=(UNSEEN[:, :1], np.sin(waves * UNSEEN[:, 0])), classifier="svm"
        ).recipe.svm.gamma
        for waves in (0.3, 5)
    ]
    assert gammas[0] < gammas[1]
