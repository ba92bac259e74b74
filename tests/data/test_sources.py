import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from charrec import CharrecError
from charrec.data import TableUse, builtin, load_dataset
from charrec.data.sources import has_test_part
from tests.drawings import handwritten
from tests.outside import outside

IMAGES = handwritten("0101")[0]


def save(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(IMAGES[0]).save(name, "PNG")


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def test_a_folder_a_class_keeps_labels_as_text_and_ignores_clutter():
    save(
        "d/007/a.png",
        "d/e\u0301/deep/b",
        "d/中/c.jpg",
        "d/[x]/d.png",
        "d/007/._a.png",
        "d/007/Thumbs.db",
        "d/.DS_Store",
    )
    Path("d/007/notes.txt").write_text("not a sample")
    Path("d/中/broken.png").write_text("")
    dataset = load_dataset("d")
    assert dataset.classes == ("[x]", "é", "中", "007")
    assert dataset.skipped == (str(Path("007/notes.txt")),)
    assert "broken.png" in dataset.unreadable[0]
    assert "4 images in 4 classes" in dataset.summary()


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("num3_2.jpg", "3"),
        ("3-11.bmp", "3"),
        ("A_01.png", "A"),
        ("num_dot.jpg", "."),
        ("7.png", "7"),
        ("ka (2).png", "ka"),
        ("007_1.png", "007"),
    ],
)
def test_labels_in_names(name, label):
    save(f"d/{name}")
    assert load_dataset("d").labels.tolist() == [label]


@pytest.mark.parametrize(
    "names",
    [
        ["3.bmp", "33.bmp", "333.bmp"],
        ["20240101_1200.jpg"],
        ["scan.png"],
        [f"{n:03}_{n % 2}.png" for n in range(9)],
    ],
)
def test_names_that_fit_no_rule_get_the_layouts_not_a_guess(names):
    save(*(f"d/{name}" for name in names))
    with pytest.raises(CharrecError, match="accepted layouts"):
        load_dataset("d")


@pytest.mark.parametrize(
    "rows", ["path,label\nimg/a.png,007\nimg\\b.png,x", "img/a.png;007\nimg/b.png;x\n"]
)
def test_a_list_of_paths_and_labels(rows):
    save("d/img/a.png", "d/img/b.png")
    Path("d/labels.csv").write_text(rows)
    for source in ("d", "d/labels.csv"):
        assert load_dataset(source).labels.tolist() == ["007", "x"]


def test_a_source_in_two_parts(digit_folder):
    np.savez("keras.npz", x_train=IMAGES, y_train=[0, 1, 0, 1], x_test=IMAGES[:2], y_test=[0, 1])
    for source, sizes in (
        (digit_folder, [15, 9]),
        ("keras.npz", [4, 2]),
        (digit_folder / "test", [9, 9]),
    ):
        assert [len(load_dataset(source, part)) for part in ("train", "test")] == sizes
        assert has_test_part(source) == (sizes[0] != sizes[1])


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_idx_files_whole_and_truncated(suffix, pack):
    images = Path(f"train-images-idx3-ubyte{suffix}")
    images.write_bytes(pack(idx(IMAGES)))
    Path(f"train-labels-idx1-ubyte{suffix}").write_bytes(pack(idx(np.uint8([0, 1, 0, 1]))))
    for source in (".", images):
        assert_array_equal(load_dataset(source).images, IMAGES)
    images.write_bytes(images.read_bytes()[:-50])
    with pytest.raises(CharrecError, match=r"truncated|not a whole IDX"):
        load_dataset(".")


def test_an_npz_is_never_unpickled():
    np.savez("a.npz", images=IMAGES, labels=np.array([{}, {}, {}, {}]))
    with pytest.raises(CharrecError, match="plain arrays"):
        load_dataset("a.npz")


def test_arrays_are_told_apart():
    rows = np.arange(80.0).reshape(40, 2)
    assert load_dataset((rows, np.arange(40) % 2)).classes == ("0", "1")
    assert load_dataset((rows, np.eye(3)[np.arange(40) % 3])).classes == ("0", "1", "2")
    assert load_dataset((rows, rows[:, 0] / 3)).is_regression
    assert load_dataset((list(IMAGES), "abab")).has_images


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".", "holds no images"),
        ("nowhere", "No such file"),
        (7, "must be a path"),
        ((IMAGES, "abc"), "4 samples but 3"),
        ((np.ones((2, 9)), np.ones((1, 9))), "transpose"),
    ],
)
def test_bad_sources_are_named(source, message):
    with pytest.raises(CharrecError, match=message):
        load_dataset(source)


def test_the_alphabet_is_prprob():
    rows = [line.split(",") for line in outside("prprob.csv").read_text().splitlines()[-26:]]
    assert_array_equal(builtin.letters().samples, np.array([row[-35:] for row in rows], float))


def test_a_listed_training_part_beside_a_test_folder():
    save("d/img/a.png", "d/img/b.png", "d/test/x/c.png")
    Path("d/train.csv").write_text("path,label,fixed\nimg/a.png,x,u\nimg/b.png,y,v\n")
    assert [len(load_dataset("d", part)) for part in ("train", "test")] == [2, 1]
    schema = load_dataset("d", use=TableUse(("fixed",))).schema
    assert load_dataset("d", schema=schema).classes == ("u", "v")


def test_missing_labels_are_left_out():
    dataset = load_dataset((IMAGES, ["a", "b", None, np.nan]))
    assert (dataset.classes, dataset.left_out) == (("a", "b"), 2)


def test_a_class_may_be_named_train():
    for label, ink in zip(("bus", "car", "train"), handwritten("012")[0], strict=True):
        Path("things", label).mkdir(parents=True)
        Image.fromarray(ink).save(Path("things", label, "one.png"))
    assert load_dataset("things").classes == ("bus", "car", "train")
