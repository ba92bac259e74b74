"""No output replaces a file of another kind."""

import codecs
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from tests.drawings import typeset


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    for name in ("scan1.png", "scan2.png"):
        typeset("305").save(name)
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("x,y\n" + "".join(f"{n % 7},{n / 3}\n" for n in range(20)))
    Path("notes.xlsx").write_text("not a workbook")
    with xlsxwriter.Workbook("accounts.xlsx") as book:
        book.add_worksheet().write(0, 0, "a year of work")


@pytest.mark.parametrize(
    "command",
    [
        "read --csv scan1.png scan2.png",
        "read scan1.png --annotate scan2.png",
        "read scan1.png --annotate scan1.png",
        "read scan1.png --xlsx notes.xlsx",
        "read scan1.png --xlsx accounts.xlsx",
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


@pytest.mark.parametrize(
    ("old", "new"),
    [(rb"(lastModifiedBy>)charrec", rb"\1Ann"), (rb"(:modified [^>]*>)2", rb"\g<1>3")],
)
def test_a_workbook_that_was_saved_again_is_left_alone(run, old, new):
    run("read", "scan1.png", "--xlsx", "out.xlsx")
    with zipfile.ZipFile("out.xlsx") as ours, zipfile.ZipFile("edited.xlsx", "w") as theirs:
        for name in ours.namelist():
            theirs.writestr(name, re.sub(old, new, ours.read(name)))
    result = run("read", "scan1.png", "--xlsx", "edited.xlsx")
    assert result.code == 2
    assert "choose another name" in result.err


@pytest.mark.parametrize("command", ["read", "predict"])
def test_a_csv_file_has_a_byte_order_mark_and_stdout_has_none(run, command):
    printed = run(command, "scan1.png", "--csv", "-").out
    assert [run(command, "scan1.png", "--csv", "out.txt").code for _ in range(2)] == [0, 0]
    assert printed.isascii()
    assert Path("out.txt").read_bytes() == codecs.BOM_UTF8 + printed.encode()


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
