"""A small model of each kind. `python -m tests.model.kinds` keeps them for a new format."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import charrec
from charrec.data import builtin, load_dataset
from charrec.features import Preparation
from charrec.model import Model, ReaderModel, Recipe, RidgePlan, bundled_reader, storage
from charrec.model.reader import UNKNOWN
from charrec.network.conv import ConvNetwork, Convolution
from charrec.training.fitting import follow
from tests.drawings import handwritten

_random = np.random.default_rng(0)
_x = _random.normal(size=(40, 2)).round(3)
TABLE = pl.DataFrame(
    {
        "a": _x[:, 0],
        "kind": ["p", "q"] * 20,
        "same": 1.0,
        "b": _x[:, 1],
        "y": _x.prod(axis=1),
        "z": 90 * _x[:, 0],
    }
)
_ROWS = TABLE.head(4).to_dict(as_series=False)
_IMAGES = handwritten("012")[0].tolist()
_few = {"data": handwritten("012" * 3, 1), "distorted": 2}


def _imported():
    return Model(("no", "yes"), charrec.Network([2, 2, 1], ["hardlims", "logsig"]))


def _ridge():
    """With an encoder of its own, which is not the bundled one."""
    encoder = ConvNetwork.initial([Convolution(3, (8, 8), (8, 8)), Convolution(9, (4, 4), (4, 4))])
    recipe = Recipe(
        ridge=RidgePlan(6, 2), preparation=Preparation(("learned", "direction"), encoder=encoder)
    )
    return follow(recipe, load_dataset(_few["data"]))


def _reader():
    """Its weights are random, so it reads nothing; but they give the same scores for good."""
    detector = [
        Convolution(bundled_reader().detector.layers[-1].channels, (4, 4), (4, 4), relu=False)
    ]
    recogniser = [
        Convolution(3, (32, 4), (32, 4)),
        Convolution(3, (1, 3), dilation=2, skip=1),
        Convolution(9, (1, 1), relu=False),
    ]
    networks = map(ConvNetwork.initial, (detector, recogniser))
    return ReaderModel(UNKNOWN + " ab", *networks, {"probability": 0.8, "length": -0.5})


KINDS = {
    "reader": (_reader, [np.eye(32, 8).tolist()]),
    "letters": (
        partial(charrec.train, task="letters", hidden=8, epochs=4),
        builtin.letters().samples[:3].tolist(),
    ),
    "images": (partial(charrec.train, **_few, hidden=8, epochs=40), _IMAGES),
    "ridge": (_ridge, _IMAGES),
    "coded": (partial(charrec.train, task="printed", classic=True, hidden=6, epochs=50), _IMAGES),
    "templates": (partial(charrec.train, task="templates", hidden=5, genetic="before"), _IMAGES),
    "regression": (
        partial(charrec.train, data=TABLE, target="y,z", hidden=(3, 2), cascade=True, scale="pca"),
        _ROWS,
    ),
    "svc": (partial(charrec.train, **_few, classifier="svm", features="wavelet,size"), _IMAGES),
    "novelty": (
        partial(charrec.train, data=TABLE, target="kind", classifier="svm", nu=0.3, novelty=0.2),
        _ROWS,
    ),
    "svr": (
        partial(charrec.train, data=TABLE, target="y,z", classifier="svm", kernel="poly"),
        _ROWS,
    ),
    "imported": (_imported, [[1, 2], [-3, 1]]),
}


def answers(model, samples):
    samples = pl.DataFrame(samples) if isinstance(samples, dict) else np.array(samples)
    if isinstance(model, ReaderModel):
        outputs = [
            one(list(np.float32(samples)))[0].ravel() for one in (model.detector, model.recogniser)
        ]
        return {
            "labels": [model.characters, model.calibration],
            "values": np.concatenate(outputs).tolist(),
        }
    if not model.labels:
        return {"labels": None, "values": model.predict(samples).tolist()}
    predictions = model.judge(samples)
    return {
        "labels": [predictions.labels.tolist(), predictions.unfamiliar.tolist()],
        "values": predictions.scores.tolist(),
    }


if __name__ == "__main__":
    folder = Path(__file__).with_name("released") / f"format-{storage.VERSION}"
    folder.mkdir(parents=True)
    for kind, (make, samples) in KINDS.items():
        (model := make()).save(folder / f"{kind}.charrec")
        expected = json.dumps(
            {"samples": samples, **answers(model, samples)}, separators=(",", ":")
        )
        (folder / f"{kind}.json").write_text(expected + "\n")
