import string

import numpy as np
import polars as pl
import pytest
from PIL import Image
from scipy import ndimage

import charrec
from benches import peers
from benches.accuracy import PARTLY_LABELLED, accuracy, character_score, squeezed, words_of
from benches.commands import cost_of
from benches.pages import pages_of, timed
from charrec.data import load_dataset
from charrec.evaluation.alignment import are_right
from charrec.evaluation.doubt import calibration_error
from tests.drawings import typeset
from tests.outside import outside

WIDE = {
    "handwritten-digits": 95,
    "handwritten-text": 93,
    "printed-text": 99,
    "table": 94,
    "display": 85,
    "plate": 93,
}
NARROW = {
    "handwritten-digits": 96.7,
    "letters": 97.3,
    "printed-digits": 99.5,
    "boxed-form": 95.9,
    "seven-segment": 85,
}


def score(texts, pages, kind):
    pairs = [
        (text, page["text"])
        for text, page in zip(texts, pages, strict=True)
        if page["kind"] == kind
    ]
    return accuracy(pairs, kind in PARTLY_LABELLED)


def report_doubt(report, readings, pages):
    """By word, on the pages whose whole text is labelled."""
    marks = []
    for reading, page in zip(readings, pages, strict=True):
        if page["kind"] not in PARTLY_LABELLED:
            read = [squeezed(word.text) for word in reading.words]
            verdicts = are_right(read, words_of(page["text"]))
            marks += [
                (is_right, word.doubtful, word.confidence)
                for is_right, word in zip(verdicts, reading.words, strict=True)
            ]
    right, flagged, confidence = np.array(marks).T
    for what, own, most in (("right", right == 1, 4), ("wrong", right == 0, None)):
        share = 100 * flagged[own].mean()
        report(f"pages-2: {what} words flagged", share, "%", at_most=most, beside=f"of {own.sum()}")
    report("pages-2: expected calibration error", 100 * calibration_error(confidence, right), "%")


def test_the_wide_draw_of_pages(report):
    pages, peer = pages_of("pages-2"), peers.rapidocr()
    with charrec.limit_threads(1):
        readings, seconds = timed(lambda page: charrec.read(page["path"]), pages)
    texts, peers_seconds = timed(lambda page: peer(page["path"]), pages)
    as_lines = [
        peer(page["path"], True) if "|" not in page["text"] else text
        for page, text in zip(pages, texts, strict=True)
    ]
    for kind, target in WIDE.items():
        beside = f"RapidOCR {max(score(one, pages, kind) for one in (texts, as_lines)):.1f}"
        report(
            f"pages-2: {kind}",
            score([one.text for one in readings], pages, kind),
            "%",
            at_least=target,
            beside=beside,
        )
    report_doubt(report, readings, pages)
    for what, measure, target in (("median page", np.median, 40), ("all pages", np.sum, 35)):
        ours, theirs = measure(seconds), measure(peers_seconds)
        report(
            f"pages-2: speed, {what}",
            theirs / ours,
            "x",
            at_least=target,
            beside=f"{ours:.3f} s against {theirs:.2f} s",
        )


@pytest.mark.parametrize(
    ("kind", "target"),
    [("document", 98.5), ("handwritten-digits", 97), ("handwritten-text", 93), ("display", None)],
)
def test_the_harder_draw_of_pages(report, kind, target):
    pages = [page for page in pages_of("pages-3", kind) if "columns" not in page["hard"]]
    pairs = [(charrec.read(page["path"]).text, page["text"]) for page in pages]
    score = character_score(pairs, kind in PARTLY_LABELLED)
    beside = f"{score.characters:,} characters on {len(pages)} pages"
    report(
        f"pages-3: {kind}", 100 * (1 - score.character_error), "%", at_least=target, beside=beside
    )


def test_two_columns_of_prose(report):
    pages = [page for page in pages_of("pages-3", "document") if "columns" in page["hard"]]
    score = character_score((charrec.read(page["path"]).text, page["text"]) for page in pages)
    beside = f"{score.characters:,} characters on {len(pages)} pages"
    report(
        "pages-3: two columns", 100 * (1 - score.character_error), "%", at_least=98, beside=beside
    )


def test_the_pages_of_digits_and_capitals(report):
    pages = pages_of("pages")
    texts = [
        charrec.read(
            page["path"], alphabet=None if any(map(str.isalpha, page["text"])) else "digits"
        ).text
        for page in pages
    ]
    for kind, target in NARROW.items():
        report(f"pages: {kind}", score(texts, pages, kind), "%", at_least=target)


@pytest.mark.parametrize(
    ("name", "kept", "target"),
    [
        ("orand-car", str.isdigit, 95),
        ("lcd-meters", bool, 85),
        ("plates", str.isalnum, 95),
        ("scene-words", bool, None),
    ],
)
def test_the_odd_rows_of_crops(report, name, kept, target):
    crops = pl.read_parquet(outside(f"{name}/test.parquet"))[1::2]
    alphabet = "digits" if kept is str.isdigit else None
    texts = (
        "".join(filter(kept, charrec.read(one, alphabet=alphabet).text)) for one in crops["image"]
    )
    report(
        f"{name}: odd rows",
        accuracy(zip(texts, crops["text"], strict=True), name in ("plates", "lcd-meters")),
        "%",
        at_least=target,
    )


def test_printed_numbers_in_unseen_fonts(report):
    from recipes.fonts import families

    random, right = np.random.default_rng(0), []
    forms = [
        "-#.##",
        "+##.#",
        "##/##/20##",
        "1#:3#",
        "##.#°",
        "### g",
        "$#,###.##",
        "€##.##",
        "##%",
        "(##.##)",
        "#.# kg",
        "#####",
    ]
    for font in (path for family in families("held_back") for path in family[:2]):
        for _ in range(20):
            text = "".join(
                random.choice(list(string.digits)) if one == "#" else one
                for one in " ".join(random.choice(forms, 2))
            )
            right.append(
                charrec.read(typeset(text, int(random.integers(16, 49)), font)).text == text
            )
    report(
        "printed numbers in unseen fonts: exact",
        100 * np.mean(right),
        "%",
        at_least=97,
        beside=f"{len(right)} lines",
    )


@pytest.mark.parametrize(
    ("name", "alphabet", "target"),
    [
        ("mnist", string.digits, 99),
        ("swiss-digits", string.digits, 98.57),
        ("emnist-capitals", "capitals", None),
    ],
)
def test_single_characters(report, name, alphabet, target):
    test = load_dataset(outside(name), "test")
    report(
        f"predict: {name} test set",
        100 * charrec.evaluate(charrec.load(), test, alphabet).accuracy,
        "%",
        at_least=target,
    )
    some = test.take(np.arange(0, len(test), max(1, len(test) // 1000)))
    texts = np.array([charrec.read(one, alphabet=alphabet).text for one in some.images])
    report(f"read: {len(some)} of the {name} test set", 100 * (texts == some.labels).mean(), "%")


def test_whole_commands(report, tmp_path):
    photo = Image.open(outside("pages/hw09.jpg")).convert("RGB")
    photo.resize((1334, 750)).save(tmp_path / "small.jpg")
    photo.resize((4800, 2700)).save(tmp_path / "phone.jpg")
    seconds = cost_of("read", tmp_path / "small.jpg", rounds=5).seconds
    report("read: whole command, 1-megapixel photo", seconds, " s", at_most=0.4)
    report(
        "read: memory, 13-megapixel PNG",
        cost_of("read", outside("pages/lt10.png")).megabytes,
        " MB",
        at_most=250,
    )
    cost = cost_of("inspect", "phone.jpg", cwd=tmp_path, rounds=2)
    report("inspect: 13-megapixel photo", cost.seconds, " s", at_most=3)
    report("inspect: its memory", cost.megabytes, " MB", at_most=400)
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


@pytest.mark.parametrize("name", ["pages.tif", "pages.pdf", "strip.png"])
def test_ten_times_as_much(report, tmp_path, name):
    def seconds(count):
        line = typeset("20486 73591", 20)
        if name == "strip.png":
            Image.fromarray(np.tile(line, count)).save(tmp_path / name)
        else:
            line.save(
                tmp_path / name, save_all=True, append_images=[line] * (count - 1), resolution=300
            )
        return timed(lambda path: list(charrec.read_pages(path)), [tmp_path / name] * 2)[1][1]

    report(f"ten times as much of {name}", seconds(400) / seconds(40), "x", at_most=11)
