import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import charrec
from charrec.cli import COMMANDS
from charrec.text import csv_text
from tests.drawings import handwritten, page
from tests.matlab import written
from tests.model.kinds import TABLE

QUICK = ("--hidden", 32, "--distorted", 60)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def is_picture(path):
    return np.asarray(Image.open(path)).std() > 10


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_a_screen_and_has_an_example(run, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    result = run(command, "--help")
    assert len(result.out.splitlines()) <= 48
    assert f"charrec {command} " in result.out.split("Example")[1]


def test_all_the_options_can_be_shown(run):
    assert "--max-perf-inc" in run("train", "--help-all").out


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "charrec", "--help"]
    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in loaded
    assert not loaded & {"matplotlib", "polars", "sklearn", "scipy"}


def test_the_letters_from_training_to_the_curve(run):
    trained = run("train", "--task", "letters", "--noise", "0.1,0.2", "--plot", "curve.png")
    (model,) = Path("models").iterdir()
    assert "training accuracy 100.00%" in trained.out
    assert "ideal again: not needed" in trained.err
    assert "with the goal that every one is answered right" in trained.err
    assert "Next: charrec eval --misrate-curve" in trained.err
    scored = run("eval", "--misrate-curve", "--csv", "rows.csv")
    assert f"Model: {model}" in scored.err
    table, key = scored.out.split("\n\n")
    assert (len(table.splitlines()), len(rows_of("rows.csv"))) == (13, 33)
    assert table.splitlines()[2].split() == ["0.00", *["0.00", "(exact)"] * 3]
    assert all(f"{term}:" in key for term in [*re.split("  +", table.splitlines()[1]), "exact"])
    assert "26 samples, with fresh noise 100 times each" in key
    assert "answer: F" in run("eval", "--example", "F", "--noise", 0.2, "--plot", "f.png").out
    assert all(map(is_picture, ["curve.png", "f.png", *Path("plots").iterdir()]))
    assert json.loads(run("eval", "--noise", 2, "--json").out)["accuracy"] < 0.8


def test_training_never_replaces_a_model_and_the_newest_is_taken(run):
    paths = [
        json.loads(run("train", "--task", "templates", "--json").out)["model"] for _ in range(2)
    ]
    assert len(list(Path("models").iterdir())) == 2
    assert f"Model: {paths[1]}" in run("eval").err


def test_images_from_training_to_a_mistake(run, digit_folder):
    shutil.copytree(digit_folder, "d")
    assert "Found 15 images in 3 classes" in run("train", "--data", "d", *QUICK).err
    wrong = Path(shutil.move("d/test/0/0.png", "d/test/1/wrong.png"))
    assert "accuracy 88.89% (8 of 9" in run("eval", "--data", "d", "--plot", "mistakes.png").out
    assert run("predict", wrong).out.split("\t")[1] == "0"
    assert run("inspect", wrong, "--plot", "stages.png").out == "0\n"
    assert all(map(is_picture, ["mistakes.png", "stages.png"]))
    assert "--data" in run("eval").err


@pytest.mark.parametrize("command", ["predict", "read"])
def test_a_batch_goes_on_past_a_bad_file(run, command):
    Image.fromarray(page("7")).save("good.png")
    Image.new("L", (50, 50), 255).save("blank.png")
    Path("bad.png").write_text("")
    result = run(command, "bad.png", "good.png", "blank.png", "--json")
    answers = [json.loads(line) for line in result.out.splitlines()]
    assert (result.code, [one.get("label") or one.get("text") or "" for one in answers]) == (
        1,
        ["7", ""],
    )
    assert "bad.png: not an image" in result.err
    assert run(command, "bad.png").code == 2


def test_odd_labels_survive_every_output(run):
    labels = ["007", "é", "中", "[x]", "=1+1", "$a_$", "\x1b[31m"]
    for label, pixels in zip(labels, handwritten("0123457")[0], strict=True):
        Path("d", label).mkdir(parents=True)
        Image.fromarray(pixels).save(Path("d", label, "a.png"))
    assert run("train", "--data", "d", *QUICK, "--epochs", 10).code == 0
    shown = (
        run("predict", "d").out + run("eval", "--data", "d", "--noise", 1, "--plot", "a.png").out
    )
    assert all(f"\t{label}\t" in shown for label in labels[:-1])
    assert "\x1b" not in shown
    assert {
        json.loads(line)["label"] for line in run("predict", "d", "--json").out.splitlines()
    } == set(labels)
    run("predict", "d", "--csv", "out.csv")
    assert {row["label"] for row in rows_of("out.csv")} == set(labels) - {"=1+1"} | {"'=1+1"}


def test_a_spreadsheet_runs_nothing_but_still_gets_its_numbers():
    assert (
        csv_text([["=A1", "-3.5", "-", "-2+3", "@x", " =1", -1]])
        == "'=A1,-3.5,-,'-2+3,'@x,' =1,-1\n"
    )


def test_tables_from_training_to_prediction(run):
    TABLE.write_csv("t.csv")
    assert (
        "taken as regression of y, z"
        in run("train", "--data", "t.csv", "--target", "y", "--target", "z").err
    )
    assert "training RMSE" in run("eval", "--data", "t.csv", "--plot", "fit.png").out
    run("predict", "t.csv", "--csv", "out.csv")
    np.testing.assert_allclose([float(row["z"]) for row in rows_of("out.csv")], TABLE["z"], atol=6)
    assert is_picture("fit.png")


def test_a_folder_of_pages_to_every_output(run):
    Path("pages/more").mkdir(parents=True)
    Image.fromarray(page("12 34|5.6", gap=0.12)).save("pages/a.png")
    Image.fromarray(np.rot90(page("234574"))).save("pages/more/a.png")
    Image.new("L", (90, 90)).save("pages/z.png")
    result = run("read", "pages", "--csv", "out.csv", "--annotate", "drawn")
    assert [row["text"] for row in rows_of("out.csv")] == ["12 34", "5.6", "234574", ""]
    assert "turned by 270 degrees" in result.err
    assert "z.png: no characters found" in result.err
    assert len(list(Path("drawn").iterdir())) == 3
    assert (
        run("read", "pages/a.png").out
        == run("inspect", "pages/a.png", "--plot", "s.png").out
        == "12 34\n5.6\n"
    )
    assert is_picture("s.png")


def test_doubt_shows_beside_plain_text(run):
    Image.fromarray(page("12§45")).save("a.png")
    assert "doubtful: '12" in run("read", "a.png").err


def test_from_matlab_to_onnx(run):
    written.save("net.mat")
    assert (
        run("convert", "net.mat", "m.charrec").code
        == run("convert", "m.charrec", "m.onnx").code
        == 0
    )
    np.savetxt("x.csv", written.X, delimiter=",")
    values = [
        float(line.split("\t")[1])
        for line in run("predict", "x.csv", "--model", "m.charrec").out.splitlines()
    ]
    np.testing.assert_allclose(values, written.Y[:, 0], rtol=1e-5)
    charrec.load().save("images.charrec")
    assert (
        "features (direction, wavelet), not images"
        in run("convert", "images.charrec", "i.onnx").err
    )


@pytest.mark.parametrize("choices", [("--hidden", "3:4"), ("--classifier", "bp,svm")])
def test_a_sweep_says_its_size_ranks_and_draws(run, digit_folder, choices):
    result = run(
        "sweep",
        "--data",
        digit_folder,
        *choices,
        "--distorted",
        3,
        "--repeats",
        2,
        "--threads",
        1,
        "--out",
        "s",
    )
    assert "Making 4 runs: 2 recipes x 2 repeats" in result.err
    assert len(result.out.splitlines()) == 4
    assert is_picture("s/scores.png")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --task letters --noise -1", "--noise must be"),
        ("train --task letters --threads 0", "--threads must be"),
        ("train --task letters --out t.csv/m.charrec", "cannot write"),
        ("train --task letters --out .", "it is a folder"),
        ("train --task letters --plot curve.txt", "must end in"),
        ("train --data t.csv --out t.csv", "also uses that file"),
        ("predict t.csv --csv t.csv", "also uses that file"),
        ("train --data . --out t.csv", "is not a model"),
        ("train --data t.csv --degree 2", "only to --classifier svm"),
        ("eval --model t.csv", "not a charrec model"),
        ("eval --noise 0.1,0.2", "need --misrate-curve"),
        ("read t.csv --alphabet αβ", "the model lacks"),
        ("read . ", "holds no images"),
        ("convert t.csv out.txt", "must end in"),
        ("inspect nothing.png", "nothing.png: No such file"),
    ],
)
def test_a_mistake_exits_2_with_one_message_before_any_work(run, arguments, message):
    TABLE.write_csv("t.csv")
    result = run(*arguments.split())
    assert (result.code, result.out, result.err.count("error:")) == (2, "", 1)
    assert message in result.err
    assert "epoch" not in result.err
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_a_terminal_gets_live_progress():
    leader, follower = os.openpty()
    command = [
        sys.executable,
        "-m",
        "charrec",
        "train",
        "--task",
        "letters",
        "--hidden",
        "30",
        "--noise",
        "0",
        "--epochs",
        "300",
        "--min-grad",
        "0",
        "--time",
        "0.6",
    ]
    with subprocess.Popen(
        command, stdout=follower, stderr=follower, env=os.environ | {"TERM": "xterm"}
    ):
        shown = b""
        while b"Next:" not in shown and b"rror:" not in shown:
            shown += os.read(leader, 4096)
    assert all(word in shown for word in (b"ideal  epoch", b"gradient", b"mu", b"\x1b[2K"))
