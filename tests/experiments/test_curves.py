import polars as pl

import charrec
from tests.drawings import handwritten


def test_the_letters_curve_orders_its_three_classifiers(letters_model):
    frame = charrec.misrate_curve(letters_model)
    assert frame["noise"].n_unique() == 11
    assert frame.filter(noise=0).select("error", "low", "high").rows() == [(0, 0, 0)] * 3
    errors = dict(frame.filter(noise=0.5, trials=2600).select("classifier", "error").rows())
    assert 0.03 < errors["best possible"] < 0.06 < errors["noise-trained"] < errors["ideal-trained"]
    assert frame.select(pl.col("error").is_between("low", "high").all()).item()


def test_images_take_either_kind_of_noise(digits_model):
    for kind in ("gaussian", "flip"):
        frame = charrec.misrate_curve(
            digits_model, handwritten("0123456789"), noise=[0, 0.5], noise_kind=kind
        )
        assert frame["error"][0] < frame["error"][1]
        # These samples stand for others, so even their clean error is an estimate.
        assert frame["low"][0] < frame["high"][0]
