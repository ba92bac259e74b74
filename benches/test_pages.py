import csv
import time

import numpy as np
import pytest
from datasets.bundled.sources import load_sources
from PIL import Image
from scipy import ndimage

import charrec
from benches import peers
from benches.accuracy import accuracy, alignment, squeezed
from benches.commands import cost_of
from benches.generated import generated_pages
from charrec.data import load_dataset
from tests.outside import outside

TARGETS = {
    "handwritten-digits": 96,
    "letters": 95,
    "printed-digits": 99,
    "boxed-form": 92,
    "seven-segment": 70,
}


def alphabet_of(text):
    return None if any(map(str.isalpha, text)) else "digits"


def read_all(read, pages):
    """What was read of each page, and the median time."""
    results, seconds = [], []
    for page in pages:
        started = time.perf_counter()
        results.append(read(outside("pages") / page["file"], alphabet_of(page["text"])))
        seconds.append(time.perf_counter() - started)
    return results, np.median(seconds)


def report_doubt(report, where, readings, truths, **targets):
    right = np.concatenate(
        [
            alignment(squeezed(one.text), squeezed(truth))[1]
            for one, truth in zip(readings, truths, strict=True)
        ]
    ).astype(bool)
    characters = [character for one in readings for character in one.characters]
    flagged, confidence = np.array([(one.doubtful, one.confidence) for one in characters]).T
    report(
        f"{where}: misread characters flagged",
        100 * flagged[~right].mean(),
        "%",
        at_least=targets.get("wrong"),
    )
    report(
        f"{where}: right characters flagged",
        100 * flagged[right].mean(),
        "%",
        at_most=targets.get("right"),
    )
    gaps = np.bincount((10 * confidence).astype(int).clip(0, 9), confidence - right)
    report(f"{where}: expected calibration error", 100 * abs(gaps).sum() / len(right), "%")


def test_real_pages(report):
    pages = list(
        csv.DictReader((outside("pages") / "truth.tsv").read_text().splitlines(), delimiter="\t")
    )

    def score(texts, kind):
        return accuracy(
            (text, page["text"])
            for text, page in zip(texts, pages, strict=True)
            if page["kind"] == kind
        )

    readings, seconds = read_all(
        lambda path, alphabet: charrec.read(path, alphabet=alphabet, threads=1), pages
    )
    others = {
        name: [read_all(mode, pages) for mode in modes] for name, modes in peers.installed().items()
    }
    texts = [one.text for one in readings]
    for kind, target in TARGETS.items():
        beside = ", ".join(
            f"{name} {max(score(run[0], kind) for run in runs):.1f}"
            for name, runs in others.items()
        )
        report(f"pages: {kind}", score(texts, kind), "%", at_least=target, beside=beside)
    free, _ = read_all(lambda path, _: charrec.read(path).text, pages)
    lost = score(texts, "handwritten-digits") - score(free, "handwritten-digits")
    report("pages: handwritten digits, points lost without an alphabet", lost, at_most=2)
    report_doubt(report, "pages", readings, [page["text"] for page in pages], wrong=75, right=8)
    report("pages: median time, one thread", 1e3 * seconds, " ms")
    for name, runs in others.items():
        target = 10 if name == "RapidOCR" else None
        report(
            f"pages: speed beside {name}",
            runs[0][1] / seconds,
            "x",
            at_least=target,
            beside=f"{runs[0][1]:.2f} s",
        )


def test_generated_pages(report):
    """A fresh draw: the reader was tuned on seed 1."""
    _, texts, _, images = zip(
        *generated_pages(load_sources(outside("."), held_back=True), 500, seed=2), strict=True
    )
    readings = [
        charrec.read(pixels, alphabet=alphabet_of(text))
        for pixels, text in zip(images, texts, strict=True)
    ]
    report(
        "generated pages", accuracy(zip((one.text for one in readings), texts, strict=True)), "%"
    )
    report_doubt(report, "generated pages", readings, texts)


@pytest.mark.parametrize(
    ("name", "alphabet", "target"),
    [
        ("mnist", "0123456789", 99.4),
        ("swiss-digits", "0123456789", 98.5),
        ("emnist-capitals", "capitals", None),
    ],
)
def test_the_bundled_model_on_single_characters(report, name, alphabet, target):
    test = load_dataset(outside(name), "test")
    report(
        f"bundled model: {name} test set",
        100 * charrec.evaluate(charrec.load(), test, alphabet).accuracy,
        "%",
        at_least=target,
    )


def test_whole_commands(report, tmp_path):
    photo = Image.open(outside("pages/hw09.jpg")).convert("RGB")
    photo.resize((1334, 750)).save(tmp_path / "small.jpg")
    report(
        "read: whole command, 1-megapixel photo",
        cost_of("read", tmp_path / "small.jpg", rounds=5).seconds,
        " s",
        at_most=0.5,
    )
    report(
        "read: memory, 13-megapixel PNG",
        cost_of("read", outside("pages/lt10.png")).megabytes,
        " MB",
        at_most=300,
    )
    noise = np.random.default_rng(0).normal(128, 60, (3000, 4000))
    hard = {
        "50-megapixel photo": photo.resize((9428, 5303)),
        "12 megapixels of noise": Image.fromarray(noise.clip(0, 255).astype(np.uint8)),
        "12 megapixels of blots": Image.fromarray(ndimage.gaussian_filter(noise, 4) > 130),
    }
    for name, picture in hard.items():
        picture.save(tmp_path / "hard.jpg")
        cost = cost_of("read", tmp_path / "hard.jpg")
        report(f"read: {name}", cost.seconds, " s", beside=f"{cost.megabytes:.0f} MB")
