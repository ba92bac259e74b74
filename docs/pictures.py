"""Draws the pictures of the docs, with charrec itself."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from tests import manual
from tests.browser import chromium, serving
from tests.drawings import page, photographed, table_picture, typeset
from tests.outside import outside

IMAGES = manual.ROOT / "docs" / "images"


def draw_sample() -> None:
    """Handwriting on rules, print and a display, as one photographed page."""
    (IMAGES / "read.jpg").unlink(missing_ok=True)
    shared = {"height": 56, "margin": 0.25, "leading": 1.5}
    parts = [
        page(
            "2718 -45.9 306",
            "hand",
            3,
            gap=0.16,
            unevenness=0.06,
            furniture="rules",
            furniture_depth=0.3,
            **shared,
        ),
        np.asarray(typeset("Total: €48.20 on 03/11", 50).convert("RGB"))[25:-25],
        page("1234.56 7890", "display", 1, gap=0.25, **shared),
    ]
    width = max(part.shape[1] for part in parts) + 40
    padded = [np.pad(part[..., 0], [(0, 0), (20, width - part.shape[1])], "edge") for part in parts]
    sheet = Image.fromarray(np.vstack(padded)).rotate(2, Image.Resampling.BICUBIC, fillcolor=255)
    ink = 1 - np.asarray(sheet)[..., None] / 255
    light = 0.82 + 0.18 * np.tanh(np.linspace(5, -2, sheet.width))[:, None]
    pixels = light * ([244, 238, 222] - ink * [205, 195, 130])
    grain = np.random.default_rng(0).normal(0, 2, ink.shape)
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(
        IMAGES / "sample.jpg", quality=80
    )
    print(
        manual.in_own_process("read", IMAGES / "sample.jpg", "--annotate", IMAGES / "read.jpg").out
    )


def draw_letters() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        manual.in_own_process("train", "--task", "letters", "--noise", "0.1,0.2")
        manual.in_own_process("eval", "--misrate-curve", "--plot", "curve.png")
        _keep("curve.png")


def draw_browser() -> None:
    rows = [
        ["Date", "Time", "Level", "pH"],
        ["12/03", "09:15", "-0.35", "7.02"],
        ["13/03", "10:40", "", "6.85"],
        ["14/03", "11:05", "1.20", "-"],
    ]
    picture = table_picture(rows, heading="Water log, tank 4")
    # A smudge gives it something to doubt.
    picture.paste(
        picture.crop((545, 222, 575, 258)).filter(ImageFilter.GaussianBlur(2.3)), (545, 222)
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        photographed(picture, degrees=1.5).save("water-log.jpg")
        with serving() as server, chromium() as browser:
            tab = browser.new_page(viewport={"width": 1150, "height": 640})
            tab.goto(server.address)
            tab.get_by_label("Read as").select_option("table")
            tab.get_by_label("Choose files").set_input_files("water-log.jpg")
            tab.wait_for_selector("#result .chosen")
            tab.locator("footer").evaluate("footer => footer.remove()")
            tab.screenshot(path="page.png")
        _keep("page.png")


def _keep(name: str) -> None:
    Image.open(name).convert("RGB").quantize(128).save(IMAGES / name, optimize=True)


def draw_classics() -> None:
    """Runs that page's own commands, on the public samples."""
    source = manual.ROOT / "docs" / "classic-experiments.md"
    public = {
        "drawings": outside("folders/mouse-drawn"),
        "case-study": outside("folders/svm-case-study"),
    }

    def run(*arguments: str) -> manual.Result:
        result = manual.in_own_process(*arguments)
        print("charrec", *arguments, f"\n{result.out}")
        return result

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        manual.furnish()
        for name, samples in public.items():
            shutil.rmtree(name)
            Path(name).symlink_to(samples)
        manual.follow(source, run, long=True)
        for name in re.findall(r"\(images/(.*?)\)", source.read_text("utf-8")):
            _keep(name)


if __name__ == "__main__":
    draw_sample()
    draw_letters()
    draw_browser()
    draw_classics()
