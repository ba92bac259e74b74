import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from charrec import CharrecError, image
from charrec.data import builtin
from charrec.data.images import fonts
from charrec.features import extract
from tests.drawings import handwritten, picture

DIGITS = handwritten("0123456789")[0]
SHAPE_FEATURES = "direction,wavelet"


def plain_direction(normalised):
    across, down = (ndimage.sobel(normalised, axis, mode="constant") for axis in (1, 0))
    angle, length = np.arctan2(down, across), np.hypot(across, down)
    spacing = len(normalised) / 5
    distances = np.arange(len(normalised)) + 0.5 - spacing * (np.arange(5)[:, None] + 0.5)
    windows = np.exp(-0.5 * (distances / (np.sqrt(2) * spacing / np.pi)) ** 2)
    sums = []
    for direction in np.arange(8) * np.pi / 4:
        off = abs(np.angle(np.exp(1j * (angle - direction))))
        share = np.sin((np.pi / 4 - off).clip(0)) / np.sin(np.pi / 4)
        sums.append(windows @ (length * share) @ windows.T)
    return np.sqrt(np.ravel(sums) / np.mean(sums))


def test_direction_features_follow_the_plain_recipe():
    expected = [plain_direction(one / 255) for one in image.normalise(image.ink(DIGITS))]
    # As squares: the root magnifies the twin's rounding to whole levels.
    assert_allclose(extract(DIGITS) ** 2, np.square(expected), atol=0.03)


def test_the_wavelet_band_is_pywavelets():
    bands = [
        pywt.wavedec2(one / 255, "db2", level=3)[0] for one in image.normalise(image.ink(DIGITS))
    ]
    assert_allclose(extract(DIGITS, "wavelet"), np.reshape(bands, (10, -1)) / 8, atol=0.003)


def test_structural_features_count_crossings_and_ends():
    ring = picture("########## " + "#........# " * 12 + "##########")
    hook = picture("########## " + ".........# " * 13)
    counts = extract(np.pad([ring, hook], [(0, 0), (2, 2), (2, 2)]), "structural")
    assert_array_equal(counts[:, [0, 1, 2, 3, 4, 5, 8]], [[2] * 6 + [0], [1] * 6 + [2]])


def test_the_left_diagonal_is_the_one_that_fits_the_published_table():
    table, printed = builtin.templates(), fonts.printed_digits()
    standard = np.array([table.samples[table.labels == digit][0] for digit in printed.labels])
    own = extract(np.concatenate([printed.images]), "structural")[:, 6:8]
    assert abs(own - standard[:, 6:8]).sum() < abs(own[:, ::-1] - standard[:, 6:8]).sum()


@given(st.integers(0, 9), st.tuples(*[st.integers(0, 30)] * 4), st.booleans())
def test_features_survive_shift_padding_and_inversion(digit, margins, invert):
    padded = np.pad(DIGITS[digit], [margins[:2], margins[2:]])
    moved = extract(~padded if invert else padded, SHAPE_FEATURES)
    # Not quite equal: with more paper in view, the faintest edge of a stroke counts as ink.
    assert np.corrcoef(moved, extract(DIGITS[digit], SHAPE_FEATURES))[0, 1] > 0.998


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a / 255,
        lambda a: a.astype(">u2") * 257,
        lambda a: np.asfortranarray(a, int),
        np.ndarray.tolist,
    ],
)
def test_any_type_and_layout_gives_the_same(change):
    assert_array_equal(extract(change(DIGITS)), extract(DIGITS))


def test_features_combine_in_the_order_given():
    both = extract(DIGITS, "structural,direction")
    assert_array_equal(both, np.hstack([extract(DIGITS, "structural"), extract(DIGITS)]))
    with pytest.raises(CharrecError, match="did you mean 'wavelet'"):
        extract(DIGITS, "wavelets")


def test_learned_features_keep_their_place_and_do_not_depend_on_the_batch(monkeypatch):
    apart = [extract(DIGITS, name) for name in ("wavelet", "learned", "size")]
    monkeypatch.setattr("charrec.features._PICTURES_AT_ONCE", 3)
    assert_allclose(extract(DIGITS, "wavelet,learned,size"), np.hstack(apart), atol=1e-4)


def test_learned_features_bring_forms_of_one_character_together():
    images, labels = handwritten("0123456789" * 6)
    rows, labels = extract(images, "learned"), np.array(labels)
    nearest = (rows @ rows.T - 1e9 * np.eye(len(rows))).argmax(axis=1)
    assert (labels[nearest] == labels).mean() > 0.85
