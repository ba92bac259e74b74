import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal

import charrec
from charrec import CharrecError
from charrec.model import storage
from charrec.model.loading import READER_FILE
from tests.model.kinds import KINDS, answers
from tests.model.tampering import rewrite

RELEASED = sorted(Path(__file__).with_name("released").glob("*/*.charrec"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_is_the_same_model(kind):
    make, samples = KINDS[kind]
    model = make()
    model.save("first.charrec")
    loaded = charrec.load("first.charrec")
    assert answers(loaded, samples) == answers(model, samples)
    assert getattr(loaded, "recipe", None) == getattr(model, "recipe", None)
    loaded.save("second.charrec")
    assert Path("first.charrec").read_bytes() == Path("second.charrec").read_bytes()


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_released_models_still_open_and_answer(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    found = answers(charrec.load(path), expected["samples"])
    if (path.parent.name, path.stem) == ("format-2", "reader"):
        # Its word lists have given way to the language model, and its temperature to a weight.
        characters, _, temperature = expected["labels"]
        expected["labels"] = [characters, {"probability": 1 / temperature}]
    assert found["labels"] == expected["labels"]
    np.testing.assert_allclose(found["values"], expected["values"], rtol=1e-3, atol=1e-3)


def test_a_model_of_each_kind_is_kept_for_this_format():
    assert {
        path.stem for path in RELEASED if path.parent.name == f"format-{storage.VERSION}"
    } == set(KINDS)


def test_the_first_stage_and_the_record_are_kept(letters_model):
    letters_model.save("m.charrec")
    before, after = letters_model.history, charrec.load("m.charrec").history
    assert_array_equal(after.first_stage.weights, before.first_stage.weights)
    assert_array_equal(after.passes[1].record.mu, before.passes[1].record.mu)


def test_the_file_does_not_tell_where_the_data_was(digit_folder):
    charrec.train(data=digit_folder, hidden=4, distorted=0).save("m.charrec")
    assert digit_folder.name.encode() not in Path("m.charrec").read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x55"), "checksum"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(b'\\"Z\\"', b'\\"Y\\"')),
            "checksum",
        ),
        (lambda path: safetensors.numpy.save_file({"a": np.zeros(1)}, path), "not a charrec model"),
        (lambda path: rewrite(path, lambda header: header.update(format=99)), "newer .* upgrade"),
        (lambda path: rewrite(path, lambda header: header["model"]["labels"].pop()), "damaged"),
    ],
)
def test_a_bad_file_gives_one_clear_error(letters_model, damage, message):
    letters_model.save("m.charrec")
    damage(Path("m.charrec"))
    with pytest.raises(CharrecError, match=rf"^m\.charrec: .*{message}"):
        charrec.load("m.charrec")


def test_the_bundled_models_take_at_most_15_mb():
    assert sum(path.stat().st_size for path in READER_FILE.parent.iterdir()) < 15e6
