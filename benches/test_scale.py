"""Ten times the input should cost about ten times the time, or less."""

import os

import numpy as np
import polars as pl
from PIL import Image

from benches.commands import cost_of
from tests.drawings import handwritten, page


def report_growth(report, what, small, large):
    beside = f"{large.seconds:.1f} s, {large.megabytes:.0f} MB; a tenth: {small.megabytes:.0f} MB"
    report(f"{what}, beside a tenth", large.seconds / small.seconds, "x", at_most=12, beside=beside)


def test_pages(report, tmp_path):
    Image.fromarray(page("20486|73591", "hand")).save(tmp_path / "page.jpg")
    costs = []
    for count in (1000, 10_000):
        (folder := tmp_path / str(count)).mkdir()
        for number in range(count):
            os.link(tmp_path / "page.jpg", folder / f"{number}.jpg")
        costs.append(cost_of("read", folder, "--csv", tmp_path / "out.csv"))
    report_growth(report, "read 10,000 pages", *costs)


def test_glyphs(report, tmp_path):
    images, labels = handwritten("0123456789" * 6000)
    costs = []
    for times in (1, 10):
        np.savez(
            tmp_path / "glyphs.npz", images=np.tile(images, (times, 1, 1)), labels=labels * times
        )
        costs.append(cost_of("train", "--data", "glyphs.npz", cwd=tmp_path))
    report_growth(report, "train on 600,000 glyphs", *costs)


def test_rows(report, tmp_path):
    x = np.random.default_rng(0).normal(size=(1_000_000, 10)).round(4)
    table = pl.DataFrame(x).with_columns(y=np.sin(x[:, 0]) + x[:, 1] * x[:, 2])
    costs = []
    for count in (100_000, 1_000_000):
        table.head(count).write_csv(tmp_path / "rows.csv")
        costs.append(
            [
                cost_of(*command, cwd=tmp_path)
                for command in (
                    ("train", "--data", "rows.csv"),
                    ("predict", "rows.csv", "--csv", "out.csv"),
                )
            ]
        )
    for name, pair in zip(("train on", "predict"), zip(*costs, strict=True), strict=True):
        report_growth(report, f"{name} a million rows", *pair)


def test_a_wide_table(report, tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 5000)).round(4)
    pl.DataFrame(x).with_columns(y=x[:, 0] + x[:, 1]).write_csv(tmp_path / "wide.csv")
    report(
        "train on 200 rows of 5,000 columns",
        cost_of("train", "--data", "wide.csv", cwd=tmp_path).seconds,
        " s",
        at_most=4.6,
    )
