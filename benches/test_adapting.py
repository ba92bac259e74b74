import time

import polars as pl
import pytest

import charrec
from benches.accuracy import PARTLY_LABELLED, character_score
from benches.pages import pages_of
from charrec.model import bundled_reader
from tests.outside import outside

# The characters that the labels of each set hold. Cheques have marks too, and plates separators.
KEPT = {"orand-car": str.isdigit, "lcd-meters": bool, "plates": str.isalnum}


def on_other_pages(model):
    scores = [
        character_score(
            [(charrec.read(page["path"], model).text, page["text"])],
            page["kind"] in PARTLY_LABELLED,
        )
        for page in pages_of("pages-2")
    ]
    return 100 * (1 - sum(one.errors for one in scores) / sum(one.characters for one in scores))


def error_of(model, images, texts, kept):
    """In percent. To learn to leave out what the labels leave out is no gain."""
    read = ("".join(filter(kept, charrec.read(image, model).text)) for image in images)
    is_partial = kept is not str.isdigit
    return 100 * character_score(zip(read, texts, strict=True), is_partial).character_error


@pytest.mark.parametrize("name", KEPT)
def test_fifty_crops(report, name):
    crops = pl.read_parquet(outside(f"{name}/test.parquet"))[1::2].sample(
        fraction=1, shuffle=True, seed=0
    )
    taught, others = (
        (part["image"].to_list(), part["text"].to_list()) for part in (crops[:50], crops[50:350])
    )
    started = time.perf_counter()
    model = charrec.train(data=taught, start="bundled")
    report(f"adapting to {name}: time", time.perf_counter() - started, " s", at_most=20)
    before, after = (error_of(one, *others, KEPT[name]) for one in (bundled_reader(), model))
    report(
        f"adapting to {name}: error beside before",
        after / before,
        "x",
        at_most=0.6,
        beside=f"{before:.1f}% to {after:.1f}%",
    )
    report(
        f"adapting to {name}: points lost on pages-2",
        on_other_pages(None) - on_other_pages(model),
        at_most=1,
    )
