"""Dense pages beside Tesseract, and single lines beside RapidOCR's recogniser."""

import io
import re
import subprocess
import sys
import textwrap
import timeit
from collections import Counter
from pydoc_data.topics import topics

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageDraw, ImageFilter

import charrec
from benches import peers, sheets
from benches.accuracy import character_score
from benches.pages import timed
from tests.drawings import face_of
from tests.outside import outside


@pytest.fixture(scope="module")
def prose(tmp_path_factory):
    """An A4 scan of 11 points at 300 dpi, and its text, which is from Python's manual."""
    words = re.findall(r"(?<= )[A-Za-z]+[,.]?(?= )", topics["objects"] + topics["execmodel"])
    lines, page = textwrap.wrap(" ".join(words), 92)[:54], Image.new("L", (2480, 3508), 245)
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text(
            (240, 240 + 56 * number), line, 30, face_of("STIXGeneral.ttf", 46)
        )
    page = page.rotate(0.4, Image.Resampling.BICUBIC, fillcolor=245)
    grain = np.random.default_rng(0).normal(0, 3, page.size[::-1])
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(0.8))) + grain
    path = tmp_path_factory.mktemp("prose") / "page.jpg"
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=85, dpi=(300, 300))
    return path, " ".join(lines)


def by_command(path):
    command = [sys.executable, "-m", "charrec", "read", path, "--threads", "1"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def race_tesseract(report, name, paths, errors_in):
    (ours, our_times), (theirs, their_times) = (
        timed(read, paths) for read in (by_command, peers.tesseract)
    )
    our_time, their_time = np.median(our_times), np.median(their_times)
    beside = f"{our_time:.2f} s against {their_time:.2f} s"
    report(f"{name}: speed beside Tesseract", their_time / our_time, "x", at_least=3, beside=beside)
    (errors, beside), (their_errors, _) = errors_in(ours), errors_in(theirs)
    report(f"{name}: errors, at most Tesseract's", errors, at_most=their_errors, beside=beside)


def test_a_page_of_prose(report, prose):
    path, truth = prose

    def errors_in(texts):
        score = character_score([(texts[0], truth)])
        return score.errors, f"of {score.characters:,} characters"

    race_tesseract(report, "dense prose", [path] * 3, errors_in)


def test_printed_tables(report):
    """Tesseract gives no cells, so a value counts wherever it stands, with any decimal mark."""
    tables = sheets.fort_william()

    def numbers(text):
        return Counter(map("".join, re.findall(r"(\d)\W{0,2}(\d{3})", text)))

    def errors_in(texts):
        truths = [numbers(" ".join(" ".join(row) for row in one.truth)) for one in tables]
        lost = (truth - numbers(text) for truth, text in zip(truths, texts, strict=True))
        count = sum(one.total() for one in truths)
        return sum(one.total() for one in lost), f"values not read, of {count:,}"

    race_tesseract(report, "fort-william", [one.path for one in tables], errors_in)


@pytest.mark.parametrize("name", ["copiste-lines", "csafe-lines"])
def test_one_handwritten_line(report, name):
    images, peer = pl.read_parquet(outside(f"lines/{name}/test.parquet"))["image"], peers.rapidocr()
    with charrec.limit_threads(1):
        ours = np.median(timed(charrec.read, images[:60])[1])
    theirs = np.median(timed(lambda image: peer(io.BytesIO(image), True), images[:60])[1])
    beside = f"{1000 * ours:.1f} ms against {1000 * theirs:.1f} ms"
    report(f"{name}: speed beside RapidOCR", theirs / ours, "x", at_least=3, beside=beside)


def test_two_cores_on_one_page(report, prose):
    def seconds(threads):
        with charrec.limit_threads(threads):
            return min(timeit.repeat(lambda: charrec.read(prose[0]), number=1, repeat=5))

    one, two = seconds(1), seconds(2)
    beside = f"{one:.2f} s and {two:.2f} s"
    report("dense prose: two cores beside one", one / two, "x", at_least=1.85, beside=beside)
