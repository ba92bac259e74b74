import numpy as np

import charrec
from benches.commands import cost_of


def errors(model):
    """In % at noise 0, 0.3 and 0.5."""
    curve = charrec.misrate_curve(model, noise=[0, 0.3, 0.5], seed=1000 + model.recipe.seed)
    return 100 * curve.filter(classifier="noise-trained")["error"].to_numpy()


def test_default_run(report):
    found = np.array([errors(charrec.train(task="letters", seed=seed)) for seed in range(50)])
    report(
        "letters: seeds of 50 with every clean letter right", (found[:, 0] == 0).sum(), at_least=50
    )
    report("letters: median error at noise 0.3", np.median(found[:, 1]), "%", at_most=1.1)
    report("letters: median error at noise 0.5", np.median(found[:, 2]), "%", at_most=12)


def test_classic_run(report):
    models = [charrec.train(task="letters", classic=True, seed=seed) for seed in range(10)]
    epochs = np.array([[one.record.epochs for one in model.history.passes] for model in models])
    reached = sum(model.history.passes[0].record.stop == "goal" for model in models)
    report("letters, classic: seeds of 10 that reach sse 1e-5", reached, at_least=8)
    beside = f"a noisy pass {np.median(epochs[:, 1:-1]):g}, stage 3 {np.median(epochs[:, -1]):g}"
    report(
        "letters, classic: median epochs of stage 1",
        np.median(epochs[:, 0]),
        at_most=76,
        beside=beside,
    )
    for level, error in zip(
        (0.3, 0.5), np.median(list(map(errors, models)), axis=0)[1:], strict=True
    ):
        report(f"letters, classic: median error at noise {level}", error, "%")


def test_whole_command(report, tmp_path):
    cost = cost_of("train", "--task", "letters", "--noise", "0.1,0.2", cwd=tmp_path, rounds=3)
    report("letters: the whole train command", cost.seconds, " s", at_most=2)
