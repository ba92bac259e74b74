"""No output replaces a file of another kind."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.drawings import typeset


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    for name in ("scan1.png", "scan2.png"):
        typeset("305").save(name)
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("x,y\n" + "".join(f"{n % 7},{n / 3}\n" for n in range(20)))
    Path("notes.xlsx").write_text("not a workbook")


@pytest.mark.parametrize(
    "command",
    [
        "read --csv scan1.png scan2.png",
        "read scan1.png --annotate scan2.png",
        "read scan1.png --annotate scan1.png",
        "read scan1.png --xlsx notes.xlsx",
        "train --data a.csv --out b.csv",
        "train --data a.csv --plot scan1.png",
        "predict scan1.png --csv scan2.png",
        "inspect scan1.png --plot scan2.png",
    ],
)
def test_another_kind_of_file_is_left_alone(run, command):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(*command.split())
    assert (result.code, result.out) == (2, "")
    assert "cannot write" in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_earlier_output_is_replaced(run):
    command = "read scan1.png --csv out.csv --xlsx out.xlsx --annotate out.jpg"
    assert [run(*command.split()).code for _ in range(2)] == [0, 0]


def test_dev_stdout_appends_to_a_log():
    Path("log.txt").write_text("earlier\n")
    with Path("log.txt").open("a") as log:
        command = [sys.executable, "-m", "charrec", "read", "scan1.png", "--csv", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert Path("log.txt").read_text().startswith("earlier\nfile,page,")


def test_a_link_to_itself_is_named_and_the_rest_are_read(run):
    Path("pile").mkdir()
    Path("scan1.png").rename("pile/good.png")
    Path("pile/loop.png").symlink_to("loop.png")
    result = run("read", "pile", "--csv", "out.csv")
    assert result.code == 1
    assert "loop.png" in result.err
    assert "good.png,0,0,305" in Path("out.csv").read_text()
