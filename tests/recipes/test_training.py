"""Real runs of the trainers, on tiny networks and a few samples."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

import charrec
from charrec.data.images.transcripts import Transcribed
from charrec.model.reader import ReaderModel
from charrec.network.conv import ConvNetwork, Convolution
from charrec.network.encoder import LAYERS
from recipes import characters, encoder
from recipes.manifest import OutsideSet
from recipes.reader import crops, maps, training, validation
from recipes.reader.checkpoint import Checkpoint
from tests.drawings import handwritten, typeset
from tests.synth.materials import builtin

CHECKPOINT, BEST = Path("run.npz"), Path("best.charrec")
RUN = training.Run(rounds=3, seed=1, pages=6)


def tiny_reader():
    known = builtin().characters
    detector = [Convolution(4, (4, 4), (4, 4)), Convolution(len(maps.LOSSES), (1, 1), relu=False)]
    recogniser = [
        Convolution(8, (32, 4), (32, 4)),
        Convolution(1 + len(known) + 4, (1, 1), relu=False),
    ]
    model = ReaderModel(known, ConvNetwork.initial(detector), ConvNetwork.initial(recogniser))
    # Untrained networks would see text everywhere, which takes long to read.
    model.detector.layer_weights()[-1][0] = -10
    model.recogniser.layer_weights()[-1][0, 0] = 20
    return model


def crop(text, margin=0):
    pixels = np.asarray(typeset(text, 24))
    return crops.Crop(pixels, text, margin, middle=(len(pixels) / 2,) * 2, height=18)


@pytest.fixture(scope="module")
def data():
    real = {
        OutsideSet("cells/train", "train", "", "", "", "cells", 1): [crop("12", 16), crop("", 16)],
        OutsideSet("lines/train", "train", "", "", "", "lines", 2): [crop("a line of some length")],
    }
    samples = [Transcribed(text, crop(text).pixels, text) for text in ("4.5", "-12", "708")]
    return training.Data(builtin(), real, {"made up": samples})


def train(data):
    state = Checkpoint.open(CHECKPOINT, tiny_reader())
    training.train(state, RUN, data, CHECKPOINT, BEST)
    return state


def test_each_round_prints_validation_by_kind_and_the_best_is_kept(data, monkeypatch, capsys):
    scored, scores, errors = [], validation.scores, iter([0.5, 0.2, 0.4])
    monkeypatch.setattr(
        validation, "scores", lambda model, kinds: scored.append(model) or scores(model, kinds)
    )
    monkeypatch.setattr(validation, "overall_error", lambda _: next(errors))
    train(data)
    out = capsys.readouterr().out
    assert re.findall(r"Round (\d) of 3.*best (\d+)", out) == [
        ("1", "50"),
        ("2", "20"),
        ("3", "20"),
    ]
    for kind, values in (("made up", 3), ("decimals", 1), ("signs", 1)):
        assert len(re.findall(rf"  {kind} .* of {values} values.*without doubt", out)) == 3
    best = charrec.load(BEST).recogniser.weights
    assert [np.array_equal(best, one.recogniser.weights) for one in scored] == [False, True, False]


def test_an_interrupted_run_goes_on_from_its_checkpoint_with_adams_state(data, monkeypatch, capsys):
    begun, train_round = [], training._train_round

    def interrupted_once(model, *arguments):
        begun.append([(one.weights, *one.moments) for one in (model.detector, model.recogniser)])
        if len(begun) == 2:
            raise KeyboardInterrupt
        return train_round(model, *arguments)

    monkeypatch.setattr(training, "_train_round", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(data)
    best_error = Checkpoint.open(CHECKPOINT, tiny_reader()).best_error
    state = train(data)
    assert re.findall(r"Round (\d)", capsys.readouterr().out) == ["1", "2", "3"]
    assert state.best_error <= best_error < np.inf
    _, interrupted, resumed, last = begun
    np.testing.assert_equal(resumed, interrupted)
    for (_, mean, _, steps), (*_, later_steps) in zip(resumed, last, strict=True):
        assert mean.any()
        assert 0 < steps < later_steps

    train(data)
    assert "All 3 rounds" in capsys.readouterr().out
    assert len(begun) == 4


def test_the_encoder_trains_and_is_saved_without_its_last_layer(monkeypatch, capsys):
    inks = [encoder.Character([ink], weight=1) for ink in handwritten("47")[0]]
    monkeypatch.setattr(encoder, "data_folder", Path)
    monkeypatch.setattr(encoder, "_characters", lambda _: inks)
    monkeypatch.setattr(encoder, "_SAMPLES", 32)
    monkeypatch.setattr(encoder, "ENCODER_FILE", Path("encoder.npy"))
    for rounds in "12":
        monkeypatch.setattr(sys, "argv", ["encoder", "--rounds", rounds])
        encoder.main()
    assert re.findall(r"Round (\d of \d)", capsys.readouterr().out) == ["1 of 1", "2 of 2"]
    weights = np.load("encoder.npy")
    assert weights.shape == ConvNetwork.initial(LAYERS).weights.shape
    assert np.isfinite(weights).all()


def test_the_character_model_trains_and_opens_again(capsys):
    characters.trained(builtin(), builtin(), styles=20).save("characters.charrec")
    assert "held back" in capsys.readouterr().out
    assert set("09AZ") <= set(charrec.load("characters.charrec").labels)
