"""Seeded properties on odd input. `--hypothesis-profile long` digs deeper.

Each case is built so that its right outcome is known: a value, or a refusal of one kind.
"""

import csv
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

import charrec
from charrec import CharrecError, DataError, ModelError, Network, TrainingError, _core, image
from charrec.data import archives, load_dataset
from charrec.data.images import folders
from charrec.features import FEATURES, Preparation
from charrec.network.solvers import SOLVERS
from tests.matlab import written
from tests.model.kinds import answers
from tests.model.tampering import rewrite

MODELS = sorted(Path(__file__).parent.glob("model/released/*/*.charrec"))
SIDES = st.sampled_from([1, 2, 3, 19, 20, 33, 64, 65, 300])
NUMBERS = st.floats(-1e6, 1e6).map(lambda value: round(value, 4))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@st.composite
def pixels(draw):
    random = np.random.default_rng(draw(st.integers(0, 99)))
    shape, block = (draw(SIDES), draw(SIDES)), draw(st.sampled_from([1, 3, 11]))
    palette = draw(st.sampled_from([[0], [255], [0, 255], [0] * 9 + [255], range(256)]))
    levels = random.choice(palette, shape).repeat(block, 0).repeat(block, 1)
    return np.ascontiguousarray(levels[: shape[0], : shape[1]], np.uint8)


@given(
    st.sampled_from([(8, ">u1"), (9, ">i1"), (11, ">i2"), (12, ">i4"), (13, ">f4"), (14, ">f8")]),
    arrays.arrays(np.int8, arrays.array_shapes(max_dims=4)),
    st.sampled_from([0, 0, -1, -5, 3]),
)
def test_an_idx_file_is_read_exactly_or_refused(kind, values, surplus):
    values = values.astype(kind[1])
    content = struct.pack(f">HBB{values.ndim}I", 0, kind[0], values.ndim, *values.shape)
    content += values.tobytes() + bytes(3)
    Path("a.idx").write_bytes(content[: len(content) - 3 + surplus])
    if surplus:
        with pytest.raises(DataError):
            archives.read_idx(Path("a.idx"))
    else:
        assert_array_equal(archives.read_idx(Path("a.idx")), values, strict=True)


@given(
    st.sampled_from([written.FUNCTION, written.CELL_FUNCTION]),
    NUMBERS,
    st.sampled_from(["{!r}", "{:.17e}", " {:.17g} ", "{:.17E}"]),
    st.sampled_from(["\n", "\r\n", " % b2 = 9;\n", "\n\n"]),
)
def test_a_generated_function_keeps_its_numbers(source, bias, form, ending):
    source = source.replace("b2 = 0.3;", f"b2 = {form.format(bias)};").replace(";\n", ";" + ending)
    Path("net.m").write_bytes(source.encode())
    found = charrec.matlab.load_network("net.m").predict(written.X)
    assert_allclose(found, written.Y + 10 * (bias - 0.3), atol=1e-6)


@given(st.sampled_from([written.FUNCTION, written.CELL_FUNCTION]), st.integers(0, 60))
def test_a_function_that_lost_a_line_is_right_or_refused(source, number):
    lines = source.splitlines()
    lost = lines.pop(number % len(lines))
    Path("net.m").write_text("\n".join(lines))
    try:
        found = charrec.matlab.load_network("net.m").predict(written.X)
    except CharrecError:
        assert lost.strip()[:1] not in ("", "%")
    else:
        assert_allclose(found, written.Y)


@given(
    st.lists(st.sampled_from("07AbЖ字"), min_size=1, max_size=4),
    st.sampled_from(["{}_{}", "{}-{:03}", "{} ({})"]),
)
def test_labels_in_file_names(labels, form):
    pairs = [(label, serial) for label in labels for serial in (1, 2)]
    names = [Path(form.format(*pair) + ".png") for pair in pairs]
    assert folders.labels_from_names(names) == [label for label, _ in pairs]


@given(
    st.lists(st.tuples(NUMBERS, st.text('pq ,;"é\n', max_size=5)), min_size=3, max_size=9),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_table_comes_back_as_it_was_written(rows, delimiter, encoding, quoting, ending):
    rows = [(value, f"a{label}z") for value, label in [(0.25, ""), (-3.5, ""), *rows]]
    with Path("t.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=ending)
        writer.writerows([("x", "y"), *rows])
    dataset = load_dataset("t.csv")
    assert list(zip(dataset.samples[:, 0].tolist(), dataset.labels.tolist(), strict=True)) == rows


@given(
    st.sampled_from(MODELS),
    st.lists(st.integers(0, 99), min_size=1, max_size=6),
    st.sampled_from([None, -1, 0, 1, 10**9, 10**30, 1e308, "", "tensor0", "x", [], [0], {}, True]),
)
def test_a_tampered_model_is_refused_on_opening_or_works(source, route, value):
    def change(header):
        inner = header["model"]
        for step in route:
            if isinstance(inner, dict | list) and inner:
                keys = list(inner if isinstance(inner, dict) else range(len(inner)))
                outer, key = inner, keys[step % len(keys)]
                inner = outer[key]
        outer[key] = value

    Path("m.charrec").write_bytes(source.read_bytes())
    rewrite(Path("m.charrec"), change)
    try:
        model = charrec.load("m.charrec")
    except ModelError:
        return
    if source.stem == "reader":
        assert answers(model, json.loads(source.with_suffix(".json").read_text())["samples"])[
            "values"
        ]
    else:
        assert len(model.predict(np.ones((2, model.inputs)))) == 2


@given(pixels())
def test_image_operations_keep_what_they_must(grey):
    mask = grey > 127
    thinned = image.thin(mask)
    assert not (thinned & ~mask).any()
    assert thinned.any() == mask.any()
    assert grey.min() <= image.smooth(grey, "median").min() <= grey.max()
    assert image.crop(grey).sum() == grey.sum()


@given(pixels(), st.sampled_from([None, "otsu", "valley", "sauvola"]), st.integers(0, 2))
def test_features_are_finite_and_do_not_depend_on_the_batch(grey, threshold, copies):
    preparation = Preparation(FEATURES, threshold=threshold)
    rows, blank = preparation.measure([np.eye(9, dtype=np.uint8), grey], 1, copies)
    assert np.isfinite(rows).all()
    assert_array_equal(rows[1 + copies], preparation.measure([grey])[0][0])
    assert blank[1] or np.ptp(grey) > 0


@given(pixels())
def test_blocks_and_noise_give_sound_boxes_and_confidences(grey):
    reading = charrec.read(grey)
    assert np.ptp(grey) or not reading.characters
    for one in reading.characters:
        assert 0 <= one.confidence <= 1
        assert 0 <= min(one.box) <= max(one.box) <= max(grey.shape)


@given(
    st.sampled_from(sorted(set(SOLVERS) - {"adamw", "trainbr"})),
    arrays.arrays(float, st.tuples(st.integers(1, 4), st.just(3)), elements=NUMBERS),
)
def test_a_solver_keeps_its_best_weights(solver, table):
    net, x, t = Network([2, 2, 1], ["tansig", "purelin"]), table[:, :2], table[:, 2:]

    def error():
        return (
            np.abs(net.predict(x) - t).sum()
            if solver == "genetic"
            else np.square(net.predict(x) - t).mean()
        )

    before = error()
    try:
        record = net.train(x, t, solver, epochs=3)
    except TrainingError:
        assert error() == before
    else:
        assert error() == pytest.approx(record.performance[record.best_epoch], rel=1e-6, abs=1e-9)
        assert error() <= before * (1 + 1e-9)


@given(
    st.lists(st.integers(1, 3), min_size=2, max_size=3),
    st.sampled_from([0, 0, -1, 1]),
    st.sampled_from([0, 0, 1]),
)
def test_the_core_checks_every_size(sizes, extra_weights, extra_inputs):
    shape = {"sizes": sizes, "transfers": ["tansig"] * (len(sizes) - 1), "cascade": False}
    weights = np.zeros(len(Network(sizes, shape["transfers"]).weights) + extra_weights)
    inputs = np.ones((1, sizes[0] + extra_inputs))
    if extra_weights or (extra_inputs and sizes[0] > 1):
        with pytest.raises(CharrecError):
            _core.predict(shape, weights, inputs)
    elif not extra_inputs:
        assert_array_equal(_core.predict(shape, weights, inputs), np.zeros(sizes[-1]))
