"""Runs the commands and snippets of a page of the docs, among the files that they name."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from PIL import Image

from tests import forms
from tests.drawings import handwritten, page, table_picture, typeset
from tests.matlab import written

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Result(NamedTuple):
    code: int
    out: str
    err: str


def steps(path, long):
    """Each `charrec` command as a list, and each snippet as text. A block marked long is slow.

    `serve` runs until it is stopped, so it has tests of its own.
    """
    blocks = re.findall(r"^```(sh|python)( long)?\n(.*?)^```", path.read_text("utf-8"), re.M | re.S)
    for language, is_long, text in blocks:
        if language == "python":
            yield text
        elif long or not is_long:
            lines = (
                shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines()
            )
            yield from (
                words[1:] for words in lines if words[:1] == ["charrec"] and words[1] != "serve"
            )


def follow(path, run, long=False):
    for step in steps(path, long):
        if isinstance(step, str):
            exec(step, {})
        else:
            result = run(*step)
            assert result.code == 0, f"charrec {shlex.join(step)}\n{result.err}"


def in_own_process(*arguments, python=sys.executable):
    ended = subprocess.run([python, "-m", "charrec", *arguments], capture_output=True, text=True)
    return Result(ended.returncode, ended.stdout, ended.stderr)


def furnish():
    """Fills the current folder."""
    parts = {
        "my_digits": 5,
        "more_digits": 2,
        "drawings": 10,
        "case-study/train": 5,
        "case-study/test": 3,
    }
    for seed, (folder, count) in enumerate(parts.items()):
        for number, (pixels, label) in enumerate(
            zip(*handwritten("0123456789" * count, seed), strict=True)
        ):
            Path(folder, label).mkdir(parents=True, exist_ok=True)
            Image.fromarray(~pixels).save(Path(folder, label, f"{number}.png"))
    shutil.copy("more_digits/7/7.png", "drawing.png")
    shutil.copytree(ROOT / "docs" / "images", "docs/images")
    Path("scans").mkdir()
    pages = {
        "photo.jpg": "20.48|7359",
        "sheet.jpg": "αβγδ|αβγδ|αβγδ",
        "greek.jpg": "δγβα",
        "digits.png": "3141592653",
        "scans/forms.pdf": "123",
    }
    for name, text in pages.items():
        Image.fromarray(page(text, gap=0.4)).save(name)
    table_picture([["Day", "Level"], ["12", ""], ["13", "0.25"]]).save("table.png")
    forms.save_form()
    for folder in ("claims", "corrections"):
        Path(folder).mkdir()
    forms.filled("45320157", "128.40").save("claims/1.png")
    for text in ("20.48", "7359"):
        typeset(text).save(f"corrections/{text}.png")
        Path(f"corrections/{text}.gt.txt").write_text(text)
    mixes = pl.DataFrame(np.random.default_rng(0).random((90, 2)), ["cement", "water"])
    mixes = mixes.with_columns(strength_mpa=40 * pl.col("cement") / (1 + pl.col("water")))
    mixes.head(70).write_csv("concrete.csv")
    mixes.tail(20).write_csv("new_mixes.csv")
    written.save("net.mat")
    Path("net.m").write_text(written.FUNCTION)
