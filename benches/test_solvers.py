import timeit

import numpy as np
import pytest

from benches.commands import cost_of_script
from charrec import Network, limit_threads
from charrec.data import builtin

SHAPES = [
    ([35, 14, 26], 26, 15),
    ([35, 14, 26], 104, 25),
    ([35, 14, 26], 1560, 60),
    ([64, 20, 10], 2000, 20),
]


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    return torch


def problem(sizes, samples):
    random = np.random.default_rng(0)
    return random.random((samples, sizes[0])), np.eye(sizes[-1])[
        random.integers(sizes[-1], size=samples)
    ]


def torch_network(torch, sizes):
    layers = (
        torch.nn.Linear(*sizes[:2]),
        torch.nn.Tanh(),
        torch.nn.Linear(*sizes[1:]),
        torch.nn.Sigmoid(),
    )
    return torch.nn.Sequential(*layers).double()


def lm_step(sizes, samples):
    """A whole call of `train`, set-up included, with a mu that the first solve satisfies."""
    net, (x, t) = Network(sizes, ["tansig", "logsig"], input_range=(0, 1)), problem(sizes, samples)
    start = net.weights.copy()

    def step():
        net.weights = start
        assert net.train(x, t, epochs=1, mu=1.0).mu[1] < 1.0

    return step


@pytest.mark.parametrize(("sizes", "samples", "target"), SHAPES)
def test_lm_step(torch, race, report, sizes, samples, target):
    lm = pytest.importorskip("torch_levenberg_marquardt")
    peer = lm.training.LevenbergMarquardtModule(
        torch_network(torch, sizes), lm.loss.MSELoss(), solve_method="cholesky", attempts_per_step=1
    )
    x, t = map(torch.from_numpy, problem(sizes, samples))
    ours, theirs = race(lm_step(sizes, samples), lambda: peer.training_step(x, t))
    beside = f"{1e3 * ours:.1f} ms against {1e3 * theirs:.0f} ms"
    report(f"LM step, {sizes} x {samples}", theirs / ours, "x", at_least=target, beside=beside)


@pytest.mark.parametrize(("sizes", "samples"), [shape[:2] for shape in SHAPES[2:]])
def test_lm_on_two_threads(report, sizes, samples):
    step, best = lm_step(sizes, samples), {1: np.inf, 2: np.inf}
    for threads in [1, 2] * 5:
        with limit_threads(threads):
            best[threads] = min(best[threads], *timeit.repeat(step, number=1, repeat=6))
    report(f"LM step, two threads, {sizes} x {samples}", best[1] / best[2], "x", at_least=1.6)


def test_lm_memory(report):
    script = (
        "import sys, numpy as np, charrec; r = np.random.default_rng(0); n = int(sys.argv[1])\n"
        "net = charrec.Network([35, 14, 26], ['tansig', 'logsig'])\n"
        "net.train(r.random((n, 35)), r.random((n, 26)), epochs=1)"
    )
    few, many = (cost_of_script(script, samples).megabytes for samples in (20_000, 200_000))
    data = 180_000 * (35 + 26) * 8 / 2**20
    report(
        "LM memory growth, 20,000 to 200,000 samples", round(many - few), " MB", at_most=round(data)
    )


def test_traingdx_epoch(torch, race, report):
    sizes, epochs = [35, 14, 26], 500
    x, t = problem(sizes, 104)
    peer = torch_network(torch, sizes)
    optimiser = torch.optim.SGD(peer.parameters(), lr=0.01, momentum=0.9)
    inputs, targets = torch.from_numpy(x), torch.from_numpy(t)

    def theirs():
        for _ in range(epochs):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(peer(inputs), targets).backward()
            optimiser.step()

    def ours():
        record = Network(sizes, ["tansig", "logsig"]).train(
            x, t, "traingdx", epochs=epochs, min_grad=0
        )
        assert record.epochs == epochs

    own, peers = (1e6 * seconds / epochs for seconds in race(ours, theirs))
    report(
        "traingdx epoch",
        peers / own,
        "x",
        at_least=8,
        beside=f"{own:.0f} us against {peers:.0f} us",
    )


def test_eight_epochs_of_the_alphabet(torch, race, report):
    lm, letters = pytest.importorskip("torch_levenberg_marquardt"), builtin.letters()
    x, t = np.asarray(letters.samples, float), np.eye(26)

    def theirs():
        torch.manual_seed(0)
        peer = lm.training.LevenbergMarquardtModule(
            torch_network(torch, [35, 14, 26]), lm.loss.MSELoss(), solve_method="cholesky"
        )
        for _ in range(8):
            peer.training_step(torch.from_numpy(x), torch.from_numpy(t))

    def ours():
        assert (
            Network([35, 14, 26], ["tansig", "logsig"], input_range=(0, 1))
            .train(x, t, epochs=8, min_grad=0)
            .epochs
            == 8
        )

    own, peers = race(ours, theirs)
    report(
        "LM, eight epochs of the 26 letters",
        peers / own,
        "x",
        at_least=20,
        beside=f"{1e3 * own:.0f} ms against {1e3 * peers:.0f} ms",
    )
