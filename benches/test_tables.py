import time

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from charrec import BPRegressor
from charrec.data import TableUse, load_dataset
from tests.outside import outside


def median_rmse_and_seconds(make, x, t):
    results = []
    for seed, (train, test) in enumerate(ShuffleSplit(10, test_size=0.2, random_state=0).split(x)):
        started = time.perf_counter()
        fitted = make(seed).fit(x[train], t[train])
        seconds = time.perf_counter() - started
        results.append((np.sqrt(np.mean((fitted.predict(x[test]) - t[test]) ** 2)), seconds))
    return tuple(np.median(results, axis=0))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("hidden", [10, None])
@pytest.mark.parametrize(("name", "targets"), [("engine", ("torque", "nox")), ("concrete", None)])
def test_regression(report, name, targets, hidden):
    data = load_dataset(outside(f"tables/{name}.csv"), use=TableUse(targets))
    x, t = data.samples, data.targets.squeeze()

    def peer(solver):
        def make(seed):
            network = MLPRegressor(
                hidden_layer_sizes=(hidden or 100,), solver=solver, random_state=seed
            )
            return TransformedTargetRegressor(
                make_pipeline(StandardScaler(), network), transformer=StandardScaler()
            )

        return median_rmse_and_seconds(make, x, t)

    rmse, seconds = median_rmse_and_seconds(
        lambda seed: BPRegressor(hidden, random_state=seed), x, t
    )
    peer_rmse, peer_seconds = min(peer("adam"), peer("lbfgs"))
    what = f"{name}, {hidden or 'default'} units"
    report(f"{what}: median test RMSE", rmse, at_most=round(peer_rmse, 3))
    if hidden is None:
        boosting = median_rmse_and_seconds(
            lambda seed: MultiOutputRegressor(HistGradientBoostingRegressor(random_state=seed)),
            x,
            t.reshape(len(t), -1),
        )
        report(f"{name}: boosting's median test RMSE", boosting[0], beside=f"{boosting[1]:.2f} s")
        report(f"{what}: time to fit", seconds, " s", at_most=round(peer_seconds, 3))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_sinter(report):
    data = load_dataset(outside("faults/tables/sinter.csv"))
    x, t = data.samples, data.targets.squeeze()
    mlp = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), MLPRegressor(random_state=0)), transformer=StandardScaler()
    )
    ours, *peers = (
        np.median(cross_val_score(one, x, t, cv=ShuffleSplit(10, test_size=0.2, random_state=0)))
        for one in (BPRegressor(), mlp, HistGradientBoostingRegressor(random_state=0))
    )
    report(
        "sinter: median test R2",
        ours,
        at_least=0.12,
        beside="MLPRegressor {:.2f}, boosting {:.2f}".format(*peers),
    )


def test_noisy_linear_targets(report):
    scores = []
    for seed in range(1, 21):
        random = np.random.default_rng(seed)
        x, new_x = random.normal(size=(300, 12)), random.normal(size=(3000, 12))
        t, new_t = (one[:, 0] + random.normal(0, 2, len(one)) for one in (x, new_x))
        scores.append([one.fit(x, t).score(new_x, new_t) for one in (BPRegressor(), RidgeCV())])
    ours, ridge = np.transpose(scores)
    report("noise: median test R2", np.median(ours), beside=f"RidgeCV {np.median(ridge):.2f}")
    report("noise: of 20 draws, those within 0.05 of ridge", sum(ours > ridge - 0.05), at_least=18)
