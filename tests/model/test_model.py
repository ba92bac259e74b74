import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.stats import binomtest
from sklearn import metrics

import charrec
from charrec import CharrecError
from charrec.data import builtin
from charrec.data.images import fonts
from charrec.model import codes
from charrec.model.scoring import wilson_interval
from tests.drawings import handwritten
from tests.model.kinds import TABLE


def test_samples_come_in_any_form(digits_model):
    stack, labels = handwritten("308")
    Image.fromarray(~stack[0]).save("three.png")
    mixed = ["three.png", Image.fromarray(stack[1]), np.dstack([stack[2]] * 3)]
    for samples in (stack, list(stack), stack / 255, mixed, digits_model.features(stack)[0]):
        assert digits_model.predict(samples).tolist() == labels
    assert digits_model.predict([]).tolist() == []
    with pytest.raises(CharrecError, match="goes in a list"):
        digits_model.predict(stack[0])


def test_the_letters_model_takes_rows_bitmaps_and_pictures(letters_model):
    letters = builtin.letters()
    bitmaps = letters.samples.reshape(-1, 7, 5)
    assert_array_equal(letters_model.predict(bitmaps), letters.labels)
    assert letters_model.predict([np.pad(np.kron(bitmaps[0], np.ones((9, 9))), 12)]).tolist() == [
        "A"
    ]


def test_tight_crops_of_either_shade_are_read(digits_model):
    crops = charrec.image.crop(fonts.printed_digits().images[20:30])
    for model in (digits_model, charrec.load()):
        for images in (crops, [~crop for crop in crops]):
            assert (model.predict(images, "0-9") == list("0123456789")).sum() >= 7


def test_a_blank_image_is_never_a_character(digits_model):
    predictions = digits_model.judge(np.full((1, 30, 30), 200))
    assert (predictions.labels.tolist(), predictions.confidence[0], predictions.runners_up(0)) == (
        [""],
        0,
        [],
    )


def test_an_alphabet_narrows_the_answer(digits_model):
    assert digits_model.predict(handwritten("8")[0], "01")[0] in "01"
    with pytest.raises(CharrecError, match=r"lacks \(X\)"):
        digits_model.predict(handwritten("8")[0], "0X")


def test_columns_are_matched_by_name():
    model = charrec.train(data=TABLE, target="y", hidden=3, epochs=2)
    shuffled = TABLE.select(TABLE.columns[::-1]).rename({"kind": " Kind"}).drop("y")
    assert_array_equal(model.predict(shuffled), model.predict(TABLE))
    with pytest.raises(CharrecError, match="needs a column 'b'"):
        model.predict(TABLE.drop("b"))
    with pytest.raises(CharrecError, match="row 1, column 'kind': 'r' is not among p, q"):
        model.predict(TABLE.with_columns(TABLE["kind"].replace("p", "r")))


def test_class_scores_are_scikit_learns(digits_model, random):
    stack, labels = handwritten("0123456789" * 4, 3)
    labels[:12] = random.permutation(labels[:12])
    result, said = charrec.evaluate(digits_model, (stack, labels)), digits_model.predict(stack)
    assert result.accuracy == metrics.accuracy_score(labels, said)
    assert_array_equal(result.confusion, metrics.confusion_matrix(labels, said))
    assert_allclose(
        [one.precision for one in result.per_class],
        metrics.precision_score(labels, said, average=None),
    )
    assert not result.on_training_data
    assert "training accuracy" in repr(charrec.evaluate(digits_model, builtin.digits()))
    with pytest.raises(CharrecError, match="never saw: Q"):
        charrec.evaluate(digits_model, (stack[:1], ["Q"]))


def test_regression_scores_are_scikit_learns():
    model = charrec.train(data=TABLE.head(30), target="y,z", epochs=3)
    result, true = charrec.evaluate(model, TABLE), TABLE.select("y", "z").to_numpy()
    assert_allclose(
        result.r2, metrics.r2_score(true, model.predict(TABLE), multioutput="raw_values")
    )
    assert_allclose(
        result.rmse**2,
        metrics.mean_squared_error(true, model.predict(TABLE), multioutput="raw_values"),
    )


@pytest.mark.parametrize(("hits", "count"), [(0, 5), (29, 30), (9960, 10_000)])
def test_the_interval_is_wilsons(hits, count):
    assert_allclose(
        wilson_interval(hits, count),
        binomtest(hits, count).proportion_ci(method="wilson"),
        atol=1e-7,
    )


@pytest.mark.parametrize("code", codes.CODES[1:])
def test_codes_decode_to_the_nearest_valid_word(code, random):
    words, outputs = codes.words(code, "0123456789"), random.random((50, 4))
    assert len({*map(tuple, words)}) == 10
    nearest = [np.linalg.norm(words - row, axis=1).argmin() for row in outputs]
    assert_array_equal(codes.decode(code, "0123456789", outputs)[1].argmax(axis=1), nearest)
