"""Against networks and training records that MATLAB wrote."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import loadmat

from charrec import CharrecError, Network
from charrec.matlab import load_network, objects
from charrec.network.initial import dividerand, matlab_stream
from tests.outside import outside


def path(name):
    return outside(f"matlab/{name}.mat")


def rows(name, *variables):
    return [loadmat(path(name))[variable].T.astype(float) for variable in variables]


def training_record(name, variable="tr"):
    return loadmat(path(name), simplify_cells=True, variable_names=[variable])[variable]


def assert_same_weights(net, saved):
    assert np.linalg.norm(net.weights - saved.weights) < 1e-6 * np.linalg.norm(saved.weights)


@pytest.mark.parametrize(
    ("name", "variable", "x", "y"),
    [
        ("lm_chemical", None, "x", "y"),
        ("scg_constrow", None, "inputs", "outputs"),
        *(("lm_prprob", f"net{n}", "Xtest", f"Y{n}") for n in range(1, 6)),
    ],
)
def test_saved_networks_give_matlabs_outputs(name, variable, x, y):
    inputs, outputs = rows(name, x, y)
    assert_allclose(load_network(path(name), variable).predict(inputs), outputs, atol=1e-10, rtol=0)


@pytest.mark.parametrize(("name", "shape"), [("softmax_net", (287, 2)), ("v6_net", (1225, 25))])
def test_networks_without_stored_outputs_load(name, shape):
    net = load_network(path(name))
    assert net.predict(np.zeros((3, shape[0]))).shape == (3, shape[1])


@pytest.mark.parametrize(
    ("name", "record", "x", "t"),
    [
        ("lm_chemical", "lm_chemical", ("lm_chemical", "x"), ("lm_chemical", "t")),
        ("scg_constrow", "scg_constrow", ("scg_constrow", "inputs"), ("scg_constrow", "targets")),
        ("gdx_net", "gdx_tr", ("gdx_x", "datanormal"), ("gdx_t", "target")),
    ],
)
def test_whole_runs_replay(name, record, x, t):
    net, saved, (x,), (t,) = (
        load_network(path(name), initial=True),
        training_record(record),
        rows(*x),
        rows(*t),
    )
    train, held = (np.asarray(saved[part], int) - 1 for part in ("trainInd", "valInd"))
    ours = net.train(x[train], t[train], validation=(x[held], t[held]) if len(held) else None)
    assert ours.best_epoch == saved["best_epoch"]
    series = {
        "performance": "perf",
        "gradient": "gradient",
        "validation": "vperf",
        "mu": "mu",
        "lr": "lr",
    }
    for own, theirs in series.items():
        if len(getattr(ours, own)):
            assert_allclose(getattr(ours, own), saved[theirs], rtol=1e-6)
    assert_same_weights(net, load_network(path(name)))


def test_the_alphabet_run_ends_on_matlabs_weights():
    net, (x, t) = load_network(path("lm_prprob"), "net1", initial=True), rows("lm_prprob", "X", "T")
    assert net.train(x, t).epochs == 11
    assert_same_weights(net, load_network(path("lm_prprob"), "net1"))


def test_the_resilient_run_starts_from_its_seed_and_ends_on_matlabs_weights():
    x, classes = (array.T for array in rows("rp_data", "x", "y"))
    t = 1.0 * (classes == np.unique(classes))
    net, stream = load_network(path("rp_net"), initial=True), matlab_stream(1001)
    assert_same_weights(Network.for_data(x, t, 26, net.transfers, stream), net)
    held = np.arange(len(x)) % 10 == 0
    net.train(x[~held], t[~held], validation=(x[held], t[held]))
    assert_same_weights(net, load_network(path("rp_net")))


def test_the_division_is_matlabs():
    stream, saved = matlab_stream(0), training_record("lm_chemical")
    # Its author had drawn so many numbers since starting MATLAB.
    stream.random_sample(862)
    for ours, part in zip(dividerand(498, stream), ("trainInd", "valInd", "testInd"), strict=True):
        assert_allclose(ours + 1, saved[part])


def test_a_regularised_run_replays():
    x, classes = (array.T for array in rows("gdx_regularization", "Xtrain", "Ytrain"))
    t, saved = 1.0 * (classes == np.unique(classes)), training_record("gdx_regularization")
    net = load_network(path("gdx_regularization"), initial=True)
    train, held = (np.asarray(saved[part], int) - 1 for part in ("trainInd", "valInd"))
    ours = net.train(x[train], t[train], validation=(x[held], t[held]))
    for own, theirs in {
        "performance": "perf",
        "validation": "vperf",
        "gradient": "gradient",
    }.items():
        assert_allclose(getattr(ours, own), saved[theirs], rtol=1e-6)
    assert_same_weights(net, load_network(path("gdx_regularization")))


@pytest.mark.parametrize("name", ["br_narnet", "br_few_samples"])
def test_bayesian_runs_replay(name, monkeypatch):
    """Their networks read two delayed values of a series, which are made two inputs here."""
    with pytest.raises(CharrecError, match="delays"):
        load_network(path(name), "net")
    stored = loadmat(path(name), variable_names=["net", "T"])
    fields = objects._fields(stored["net"])
    ports = [objects._processing(fields[side].flat[-1]) for side in ("inputs", "outputs")]
    series = np.array([value.item() for value in stored["T"].flat], float)[:, None]

    def plain_network(weights):
        layers = [objects._layer(fields, weights, index) for index in range(2)]
        return objects.assemble(layers, [], ports[1])

    scaling = dict(ports[0])["mapminmax"]
    scaled = (series - scaling["xoffset"].item()) * scaling["gain"].item() - 1
    x, t, saved = np.hstack([scaled[1:-1], scaled[:-2]]), series[2:], training_record(name)
    net, train = (
        plain_network(objects._fields(fields["revert"])),
        np.asarray(saved["trainInd"], int) - 1,
    )
    ours = net.train(x[train], t[train], "trainbr")
    # Once it has converged, rounding decides which steps are still taken.
    both = slice(min(len(ours.mu), saved["num_epochs"]))
    for own, theirs in {"performance": "perf", "effective_weights": "gamk"}.items():
        assert_allclose(getattr(ours, own)[both], saved[theirs][both], rtol=1e-6)
    assert_allclose(ours.mu[:60], saved["mu"][:60])
    assert ours.best_epoch == saved["best_epoch"]
    assert_same_weights(net, plain_network(fields))
