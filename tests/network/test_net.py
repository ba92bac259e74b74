import multiprocessing
import os
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from charrec import CharrecError, Network
from charrec.network import processing
from charrec.network.committee import average

X, T = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0], [1], [1], [0]])


def xor_network():
    return Network([2, 3, 1], ["tansig", "purelin"])


@pytest.mark.parametrize(
    ("x", "t", "settings", "message"),
    [
        (X + np.array([0, np.inf]), T, {}, "value at row 0, column 1"),
        (X, T + np.inf, {}, "infinite"),
        (X, T * np.nan, {}, "no samples"),
        (X.T, T.T, {}, "transpose"),
        (X[:, :1], T, {}, "need 2 columns"),
        (X[:0], T[:0], {}, "no samples"),
        (X * 1j, T, {}, "real numbers"),
        ([["a", "b"]], [1], {}, "real numbers"),
        (X, T, {"solver": "trainml"}, "did you mean 'trainlm'"),
        (X, T, {"epoch": 5}, "did you mean 'epochs'"),
        (X, T, {"lr": 0.1}, "belongs to traingd"),
        (X, T, {"mu": -1}, "mu must be a number above 0"),
        (X, T, {"epochs": 1.5}, "whole number"),
        (X, T, {"performance": "crossentropy"}, "softmax or logsig"),
        (X, 1e9 * T, {"solver": "traingd", "lr": 1e9}, "no longer a finite number"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(x, t, settings, message):
    net = xor_network()
    with pytest.raises(CharrecError, match=message):
        net.train(x, t, **settings)
    assert_array_equal(net.weights, xor_network().weights)


@pytest.mark.parametrize(
    ("sizes", "transfers", "message"),
    [
        ([2, 3, 1], ["tansig"], "one transfer function"),
        ([2, 0, 1], ["tansig", "purelin"], "from 1"),
        ([2, 3, 1], ["tanh", "purelin"], "did you mean 'tansig'"),
        ([2, 3, 1], ["softmax", "purelin"], "only the output"),
        ([10**5, 10**5], ["purelin"], "limit"),
    ],
)
def test_bad_shapes_are_named(sizes, transfers, message):
    with pytest.raises(CharrecError, match=message):
        Network(sizes, transfers)


def test_any_layout_and_type_gives_the_same_answer():
    net, x = xor_network(), np.arange(12).reshape(6, 2)
    misaligned = np.frombuffer(b"\0" + x.astype(float).tobytes(), offset=1).reshape(6, 2)
    for same in (
        x.tolist(),
        np.asfortranarray(x),
        x.astype(">f4"),
        x.repeat(2, 0)[::2],
        misaligned,
    ):
        assert_array_equal(net.predict(same), net.predict(x))
    assert net.predict(x[0]).shape == (1, 1)
    assert net.predict(x[:0]).shape == (0, 1)


def test_nguyen_widrow_spreads_the_units_over_the_input_range():
    hidden = Network([4, 9, 1], ["tansig", "purelin"], input_range=(0, 10)).layers()[0]
    length = 1.4 * 9**0.25
    assert_allclose(np.linalg.norm(5 * hidden[:, 1:], axis=1), length)
    centred = hidden[:, 0] + 5 * hidden[:, 1:].sum(axis=1)
    assert_allclose(abs(centred), length * abs(np.linspace(-1, 1, 9)), atol=1e-12)


def test_errors_are_in_the_targets_units_and_scaling_is_never_refitted(random):
    x = np.column_stack([random.normal(50, 9, (30, 2)), np.full(30, 7)])
    t = np.column_stack([1000 * x[:, 0], np.full(30, 3), x[:, 1] / 100])
    net = Network.for_data(x, t, 4)
    assert (net.sizes, net.inputs, net.outputs) == ((2, 4, 2), 3, 3)
    expected, steps = ((net.predict(x + 5) - t) ** 2).mean(), net.input_steps
    assert_allclose(net.train(x + 5, t, epochs=2).performance[0], expected)
    assert net.input_steps is steps
    assert (net.predict(x)[:, 1] == 3).all()


def test_rows_without_a_target_are_left_out_and_counted():
    gappy, whole = xor_network(), xor_network()
    record = gappy.train([*X, [np.nan, 1]], [*T, [np.nan]], epochs=3)
    whole.train(X, T, epochs=3)
    assert record.left_out == 1
    assert_array_equal(gappy.weights, whole.weights)


def test_principal_components_are_uncorrelated_and_drop_what_repeats(random):
    rows = random.normal(size=(50, 3)) @ random.normal(size=(3, 5))
    steps = processing.fit_steps(["mapstd", "processpca"], rows)
    components = processing.apply_steps(steps, rows)
    assert_allclose(np.corrcoef(components.T), np.eye(3), atol=1e-9)
    assert_allclose(processing.reverse_steps(steps, components), rows, atol=1e-9)


def test_a_committee_answers_with_the_mean_of_its_members():
    members = [Network([2, 4, 3, 2], ["tansig", "logsig", "purelin"], seed) for seed in (1, 2, 3)]
    assert_allclose(
        average(members).predict(X), np.mean([one.predict(X) for one in members], axis=0)
    )


def test_ctrl_c_ends_training_within_a_second(random):
    net = Network([60, 40, 10], ["tansig", "logsig"])
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        net.train(random.random((20_000, 60)), random.random((20_000, 10)), time=10)
    assert time.monotonic() - started < 1.3


def trained_weights():
    net = xor_network()
    net.train(X, T, epochs=5)
    return net.weights


def test_training_works_in_a_forked_child():
    in_parent = trained_weights()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(trained_weights).get(20), in_parent)
