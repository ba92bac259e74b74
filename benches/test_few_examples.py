"""Learning a script from a few examples. `classifier="bp"` is the recipe that 0.1 had."""

import time

import numpy as np
import pytest

import charrec
from charrec.data import load_dataset
from tests.outside import outside

SCRIPTS = {"devanagari": 87, "kannada": 93, "kuzushiji": 72}
DRAWS = 10


def parts(name):
    return [load_dataset(outside(name), part) for part in ("train", "test")]


def test_omniglot_runs(report):
    examples, questions = (
        np.load(outside(f"omniglot-runs/{part}.npz")) for part in ("train", "test")
    )
    right = []
    for run in range(1, 21):
        taught, asked = (
            (one["images"][one["runs"] == run], one["labels"][one["runs"] == run])
            for one in (examples, questions)
        )
        right.append(charrec.evaluate(charrec.train(data=taught), asked).accuracy)
    report("Omniglot's 20 one-shot runs", 100 * np.mean(right), "%", at_least=97)


@pytest.mark.parametrize("name", SCRIPTS)
def test_five_examples(report, name):
    training, test = parts(name)
    answers = [
        charrec.train(data=training, per_class=5, seed=seed).judge(test.images)
        for seed in range(DRAWS)
    ]
    accuracy = 100 * np.mean([one.labels == test.labels for one in answers])
    confidence = 100 * np.mean([one.confidence for one in answers])
    report(f"{name} from 5 a class", accuracy, "%", at_least=SCRIPTS[name])
    report(
        f"{name}: confidence beside accuracy",
        abs(confidence - accuracy),
        " points",
        at_most=5,
        beside=f"{confidence:.1f}%",
    )


@pytest.mark.parametrize("name", SCRIPTS)
def test_untaught_classes(report, name):
    """Half the classes are taught, and all are asked."""
    (training, test), untaught, right = parts(name), [], []
    for seed in range(DRAWS):
        classes = np.random.default_rng(seed).permutation(training.classes)[::2]
        taught = training.take(np.flatnonzero(np.isin(training.labels, classes)))
        answers = charrec.train(data=taught, per_class=5, seed=seed).judge(test.images)
        untaught.append(answers.unfamiliar[~np.isin(test.labels, classes)].mean())
        right.append(answers.unfamiliar[answers.labels == test.labels].mean())
    report(f"{name}: untaught classes flagged", 100 * np.mean(untaught), "%", at_least=70)
    report(f"{name}: right answers flagged", 100 * np.mean(right), "%", at_most=10)


@pytest.mark.parametrize(("count", "seconds"), [(10, 2), (300, 6), (3000, 60)])
def test_time_by_classes(report, count, seconds):
    """Omniglot's characters, first those that the encoder has not seen; then mirrored."""
    sets = [np.load(outside(f"omniglot/{part}.npz")) for part in ("test", "train")]
    by_class = np.concatenate(
        [one["images"][np.argsort(one["labels"], kind="stable")] for one in sets]
    ).reshape(-1, 20, 105, 105)[:, :7]
    by_class = np.concatenate([by_class, by_class[..., ::-1]])[:count]
    taught, asked = (
        (some.reshape(-1, 105, 105), np.arange(count).astype(str).repeat(some.shape[1]))
        for some in np.split(by_class, [5], axis=1)
    )

    def trained(**options):
        started = time.perf_counter()
        model = charrec.train(data=taught, **options)
        return time.perf_counter() - started, charrec.evaluate(model, asked).accuracy

    (own, accuracy), (before, accuracy_before) = trained(), trained(classifier="bp")
    beside = f"{accuracy:.1%} right; bp takes {before:.1f} s for {accuracy_before:.1%}"
    report(f"training on 5 each of {count} classes", own, " s", at_most=seconds, beside=beside)
