import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from charrec import CharrecError, Network, limit_threads
from charrec.network.solvers import SOLVERS
from tests.network import plain

SMOOTH = st.sampled_from(["tansig", "logsig", "purelin", "poslin"])


@st.composite
def shapes(draw):
    hidden = draw(st.lists(st.integers(1, 7), max_size=3))
    sizes = [draw(st.integers(1, 13)), *hidden, draw(st.integers(1, 5))]
    transfers = [*(draw(SMOOTH) for _ in hidden), draw(SMOOTH | st.just("softmax"))]
    return sizes, transfers, draw(st.booleans()), draw(st.integers(1, 30))


def problem(sizes, transfers, cascade=False, samples=40):
    random = np.random.default_rng(0)
    net = Network(sizes, transfers, cascade=cascade)
    net.weights = 0.4 * random.standard_normal(len(net.weights))
    return net, random.standard_normal((samples, sizes[0])), random.random((samples, sizes[-1]))


def small_problem():
    net, x, _ = problem([3, 4, 2], ["tansig", "purelin"])
    return net, x, np.sin(x[:, :2]) * x[:, 1:]


@st.composite
def shallow_shapes(draw):
    """One hidden layer, many outputs and fewer samples than inputs, which have their own way."""
    sizes = [draw(st.integers(7, 12)), draw(st.integers(4, 7)), draw(st.integers(10, 14))]
    return sizes, [draw(SMOOTH), draw(SMOOTH)], draw(st.booleans()), draw(st.integers(1, 7))


@given(shapes() | shallow_shapes(), st.sampled_from(["mse", "sse"]), st.sampled_from([0, 0.05]))
@example(([35, 14, 26], ["tansig", "logsig"], False, 26), "sse", 0.05)
@example(([35, 14, 26], ["tansig", "logsig"], False, 26), "crossentropy", 0.05)
@example(([9, 5, 12], ["tansig", "logsig"], False, 40), "crossentropy", 0)
@example(([9, 5, 12], ["tansig", "purelin"], True, 6), "mse", 0)
@example(([23, 9, 5], ["tansig", "logsig"], False, 1301), "mse", 0.05)
@example(([9, 11, 7, 3], ["tansig", "logsig", "softmax"], True, 300), "sse", 0)
def test_the_structured_step_is_the_dense_one(shape, performance, decay):
    net, x, t = problem(*shape)
    before = net.copy()
    record = net.train(x, t, epochs=1, mu=0.5, performance=performance, decay=decay, min_grad=0)
    moved = record.best_epoch == 1
    divisor, entropy = 1 if performance == "sse" else t.size, performance == "crossentropy"
    step = plain.lm_step(before, x, t, record.mu[1] * 10, decay, divisor, entropy) if moved else 0
    assert_allclose(net.weights, before.weights + step, atol=1e-10)
    assert moved or np.linalg.norm(plain.gradient(before, before.weights, x, t)) < 1e-7


@given(shapes(), st.sampled_from(["mse", "sse", "crossentropy"]))
def test_outputs_and_gradients_match_finite_differences(shape, performance):
    net, x, t = problem(*shape)
    if net.transfers[-1] not in ("softmax", "logsig"):
        performance = "mse"
    assert_allclose(net.predict(x), plain.outputs(net, net.weights, x), atol=1e-12)
    assert_allclose(net.predict(x, np.float32), net.predict(x), atol=1e-3)
    before, expected = net.weights, plain.gradient(net, net.weights, x, t, performance)
    record = net.train(
        x, t, "traingd", epochs=1, lr=1e-5, performance=performance, min_grad=0, goal=0
    )
    assert_allclose(record.gradient[0], np.linalg.norm(expected), atol=1e-9)
    assert_allclose((before - net.weights) / 1e-5, expected, atol=1e-6)


@pytest.mark.parametrize(("solver", "momentum"), [("traingd", {}), ("traingdm", {"mc": 0.8})])
def test_descent_with_a_falling_rate(solver, momentum):
    net, x, t = small_problem()
    expected = plain.descent(net, x, t, np.linspace(0.2, 0.02, 10), momentum.get("mc", 0))
    net.train(x, t, solver, epochs=10, lr=0.2, lr_final=0.02, **momentum)
    assert_allclose(net.weights, expected)


@pytest.mark.parametrize(("solver", "mc"), [("traingda", 0), ("traingdx", 0.9)])
def test_adaptive_descent_rejects_and_recovers(solver, mc):
    net, x, t = small_problem()
    expected = plain.adaptive(net, x, t, 40, 2.0, mc)
    record = net.train(x, t, solver, epochs=40, lr=2.0)
    assert (np.diff(record.lr) < 0).any()
    assert_allclose(record.performance, expected)


@pytest.mark.parametrize(
    ("solver", "twin"), [("trainrp", plain.resilient), ("trainbr", plain.bayesian)]
)
def test_other_solvers_follow_their_plain_twins(solver, twin):
    net, x, t = small_problem()
    expected = twin(net, x, t, 8)
    net.train(x, t, solver, epochs=8)
    assert_allclose(net.weights, expected, rtol=1e-7)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_learns_the_same_on_any_number_of_threads(solver):
    results = []
    for threads in (1, 2):
        net, x, _ = problem([20, 30, 4], ["tansig", "purelin"], samples=1100)
        settings = {"adamw": {"batch_size": 1024, "lr": 0.05}, "genetic": {"mutation": 0.2}}.get(
            solver, {}
        )
        with limit_threads(threads):
            record = net.train(x, np.tanh(x[:, :4]), solver, epochs=6, **settings)
        assert record.performance.min() < 0.97 * record.performance[0]
        results.append(net.weights)
    assert_array_equal(*results)


@pytest.mark.parametrize("solver", ["trainlm", "trainscg", "traingdx"])
def test_softmax_learns_by_crossentropy(solver):
    net, x, _ = problem([2, 6, 3], ["tansig", "softmax"])
    classes = (x > 0).sum(axis=1)
    net.train(x, np.eye(3)[classes], solver, performance="crossentropy")
    assert (net.predict(x).argmax(axis=1) == classes).all()


@pytest.mark.parametrize("step", ["hardlim", "hardlims"])
def test_only_the_genetic_search_trains_a_step_function(step):
    net, x, _ = problem([2, 5, 1], [step, "purelin"])
    assert_allclose(net.predict(x), plain.outputs(net, net.weights, x), atol=1e-12)
    with pytest.raises(CharrecError, match=f"{step}, a step with no slope"):
        net.train(x, x[:, 0])
    record = net.train(x, x[:, 0], "genetic", mutation=0.2)
    assert (np.diff(record.performance) <= 0).all()
    assert record.performance[-1] < 0.7 * record.performance[0]


@pytest.mark.parametrize(
    ("stop", "settings"),
    [
        ("goal", {"goal": 0.05}),
        ("epochs", {"epochs": 3}),
        ("time", {"time": 0}),
        ("gradient", {"min_grad": 0.05}),
        ("mu", {"mu": 1e-9, "mu_max": 1e-8}),
    ],
)
def test_each_stop_has_its_name(stop, settings):
    net, x, t = small_problem()
    record = net.train(x, t, **settings)
    assert record.stop == stop
    assert len(record.performance) == len(record.gradient) == len(record.mu) == record.epochs + 1


def test_validation_keeps_the_best_weights(random):
    net, x, t = small_problem()
    validation = x + 0.3, t + random.normal(0, 0.3, t.shape)
    record = net.train(x, t, validation=validation, max_fail=3)
    assert (record.stop, record.epochs) == ("validation", record.best_epoch + 3)
    assert_allclose(
        ((net.predict(validation[0]) - validation[1]) ** 2).mean(), record.validation.min()
    )


def test_a_singular_system_is_a_rejected_step():
    net = Network([3, 5, 1], ["purelin", "purelin"])
    record = net.train(1e6 * np.ones((9, 3)), np.arange(9), mu=1e-20, epochs=3)
    assert record.mu[1] > 1e-20
    assert record.performance[-1] < record.performance[0]


def test_lm_too_large_for_memory_is_refused_with_a_way_out(random):
    net = Network([2000, 1000, 1], ["tansig", "purelin"])
    with pytest.raises(CharrecError, match=r"needs [\d.]+ GB .* trainscg"):
        net.train(random.random((2100, 2000)), np.zeros(2100))


def test_scaled_conjugate_gradient_follows_its_plain_twin():
    net, x, t = small_problem()
    expected = plain.conjugate(net, x, t, 30)
    assert_allclose(net.train(x, t, "trainscg", epochs=30).performance, expected, rtol=1e-6)


def test_trainbr_with_more_weights_than_errors():
    net, x, t = small_problem()
    expected = plain.bayesian(net, x[:9], t[:9], 6)
    net.train(x[:9], t[:9], "trainbr", epochs=6)
    assert_allclose(net.weights, expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("solver", ["trainlm", "traingd", "trainscg"])
def test_regularization_is_part_of_the_performance(solver):
    net, x, t = small_problem()

    def mixed(weights):
        return 0.7 * plain.performance(net, weights, x, t) + 0.3 * (weights**2).mean()

    start = net.weights
    record = net.train(x, t, solver, epochs=5, regularization=0.3, validation=(x, t))
    assert_allclose(record.performance[[0, -1]], [mixed(start), mixed(net.weights)])
    assert_allclose(record.validation, record.performance)
    assert_allclose(record.gradient[0], np.linalg.norm(plain.derivatives(mixed, start)))


@pytest.mark.parametrize("processing", [(), ("mapstd",), ("mapminmax",)])
@pytest.mark.parametrize(("name", "span"), [("standard", 2), ("percent", 1)])
def test_normalization_goes_by_the_range_of_the_targets(name, span, processing):
    _, x, t = small_problem()
    t = t * [1, 50]
    net = Network.for_data(x, t, 3, outputs=processing)
    expected = (((net.predict(x) - t) * span / np.ptp(t, axis=0)) ** 2).mean()
    assert_allclose(net.train(x, t, epochs=0, normalization=name).performance, [expected])


def test_rows_with_a_missing_input_are_left_out_and_counted():
    net, x, t = small_problem()
    complete = net.copy()
    complete.train(x[2:], t[2:], epochs=3)
    x[:2, 1] = np.nan
    assert net.train(x, t, epochs=3).left_out == 2
    assert_array_equal(net.weights, complete.weights)


@pytest.mark.parametrize(("units", "collapses"), [(5, False), (100, True)])
def test_trainbr_says_when_its_regularisation_has_collapsed(units, collapses, random, caplog):
    x = np.linspace(-1, 1, 100)[:, None]
    t = np.sin(3 * x) + random.normal(0, 0.2, x.shape)
    net = Network.for_data(x, t, units)
    net.train(x, t, "trainbr", epochs=150)
    assert (np.mean((net.predict(x) - t) ** 2) < 0.01) == ("collapsed" in caplog.text) == collapses
