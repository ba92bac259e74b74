"""Anything gives a result or a CharrecError. `--hypothesis-profile long` digs deeper."""

import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import charrec
from charrec import CharrecError, Network, _core, image
from charrec.data import archives, load_dataset
from charrec.data.images import folders
from charrec.features import FEATURES, Preparation
from charrec.network.solvers import SOLVERS
from tests.matlab.written import CELL_FUNCTION, FUNCTION
from tests.model.tampering import rewrite

MODELS = sorted(Path(__file__).parent.glob("model/released/*/*.charrec"))
ODD = st.sampled_from(
    [None, -1, 0, 1, 10**9, 10**30, 1e308, float("nan"), "", "tensor0", "x", [], [0], {}, True]
)
SIDES = st.sampled_from([0, 1, 2, 3, 19, 20, 33, 64, 65, 300])
ANY_FLOAT = st.floats(width=32) | st.sampled_from([0.0, 1.0, 30.0])
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@st.composite
def pixels(draw):
    random = np.random.default_rng(draw(st.integers(0, 99)))
    shape, block = (draw(SIDES), draw(SIDES)), draw(st.sampled_from([1, 3, 11]))
    levels = random.choice(
        draw(st.sampled_from([[0], [255], [0, 255], [0] * 9 + [255], range(256)])), shape
    )
    return np.ascontiguousarray(
        levels.repeat(block, 0).repeat(block, 1)[: shape[0], : shape[1]], np.uint8
    )


@st.composite
def edited(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        insert = draw(st.text('0123456789 ;,.[]()=*+%"\n\t-eaxNIWb_:', max_size=9))
        text = text[:start] + insert + text[start + draw(st.integers(0, 12)) :]
    return text


@given(
    st.integers(0, 15),
    st.lists(st.sampled_from([0, 1, 2, 3, 2**31, 2**32 - 1]), max_size=5),
    st.binary(max_size=40),
)
def test_idx(kind, shape, content):
    Path("a.idx").write_bytes(
        struct.pack(f">HBB{len(shape)}I", 0, kind, len(shape), *shape) + content
    )
    with suppress(CharrecError):
        assert archives.read_idx(Path("a.idx")).nbytes == len(content)


@given(edited([FUNCTION, CELL_FUNCTION]))
def test_generated_functions(source):
    Path("net.m").write_text(source)
    with suppress(CharrecError):
        net = charrec.matlab.load_network("net.m")
        assert net.predict(np.ones((2, net.inputs))).shape == (2, net.outputs)


@given(
    st.lists(
        st.text(st.characters(exclude_characters="/\0"), min_size=1, max_size=12),
        min_size=1,
        max_size=4,
    )
)
def test_file_names(stems):
    with suppress(CharrecError):
        assert all(folders.labels_from_names([Path(f"{stem}.png") for stem in stems]))


@given(edited(["a,b,y\n1,p,2.5\n3,q,4\n5,p,6\n", "a;y\n1,5;u\n2;v\n", "1 1:2 2:3\n0 2:1\n"]))
def test_tables(text):
    Path("t.csv").write_text(text)
    with suppress(CharrecError):
        dataset = load_dataset("t.csv")
        assert np.isfinite(dataset.samples).all()
        assert len(dataset.samples) == len(dataset.targets)


@given(st.sampled_from(MODELS), st.lists(st.integers(0, 99), min_size=1, max_size=6), ODD)
def test_model_metadata(source, route, value):
    def change(header):
        inner = header["model"]
        for step in route:
            if isinstance(inner, dict | list) and inner:
                outer, key = (
                    inner,
                    list(inner if isinstance(inner, dict) else range(len(inner)))[
                        step % len(inner)
                    ],
                )
                inner = outer[key]
        outer[key] = value

    Path("m.charrec").write_bytes(source.read_bytes())
    rewrite(Path("m.charrec"), change)
    with suppress(CharrecError):
        model = charrec.load("m.charrec")
        assert len(model.predict(np.ones((2, model.inputs)))) == 2


@given(
    pixels(),
    st.sampled_from(
        [
            image.smooth,
            image.threshold,
            image.ink,
            image.crop,
            image.scale,
            image.normalise,
            image.thin,
            image.skeleton,
            image.distort,
        ]
    ),
)
def test_image_operations(grey, operation):
    with suppress(CharrecError):
        assert operation(grey).ndim == 2


@given(
    pixels(),
    st.sampled_from([None, "otsu", "valley", "sauvola"]),
    st.sampled_from([0, 2, 2**62]),
    ANY_FLOAT,
)
def test_features(grey, threshold, copies, strength):
    with suppress(CharrecError):
        rows, _ = Preparation(FEATURES, threshold=threshold).measure(
            [grey], 1, copies, strength=strength
        )
        assert np.isfinite(rows).all()


@given(pixels(), ANY_FLOAT | st.floats(1, 200), ANY_FLOAT | st.just(0.45), st.booleans())
def test_page_analysis(grey, height, level, sharpen):
    with suppress(CharrecError):
        assert all(size > 0 for size, _, _ in _core.survey(grey))
        layout = _core.lay_out(
            grey,
            {"height": height, "level": level, "sharpen": sharpen, "frame": 1.5, "latin": sharpen},
        )
        path = _core.best_path(layout["starts"], layout["ends"], layout["priors"])
        assert (layout["starts"][path][1:] == layout["ends"][path][:-1]).all()


@given(pixels())
def test_reading(grey):
    with suppress(CharrecError):
        assert all(0 <= one.confidence <= 1 for one in charrec.read(grey).characters)


@given(
    *[arrays.arrays(np.uint32, st.integers(0, 3), elements=st.sampled_from([0, 1, 2, 2**32 - 1]))]
    * 2,
    st.lists(ANY_FLOAT, max_size=3),
)
def test_paths(starts, ends, scores):
    with suppress(CharrecError):
        assert len(_core.best_path(starts, ends, np.float32(scores))) <= len(ends)


@given(
    st.sampled_from(list(SOLVERS)),
    arrays.arrays(float, st.tuples(st.integers(0, 4), st.just(3))),
    st.sampled_from(["purelin", "softmax"]),
)
def test_solvers(solver, table, last):
    net = Network([2, 2, 1], ["tansig", last])
    with suppress(CharrecError):
        net.train(table[:, :2], table[:, 2:], solver, epochs=3)
    assert np.isfinite(net.weights).all()


@given(
    st.lists(st.sampled_from([0, 1, 2, 2**23, 2**63]), max_size=3),
    st.lists(ANY_FLOAT, max_size=3),
    arrays.arrays(float, st.tuples(st.integers(0, 2), st.integers(0, 2))),
)
def test_the_cores_own_checks(sizes, weights, inputs):
    shape = {"sizes": sizes, "transfers": ["tansig"] * (len(sizes) - 1), "cascade": True}
    with suppress(CharrecError):
        assert len(_core.predict(shape, np.array(weights), inputs)) % sizes[-1] == 0
