"""Whether lone characters and short words are found, and nothing where there is no text."""

import numpy as np
import pytest
from skimage import data as photos

import charrec
from tests.sparse import BLEMISHES, paper, read_in, scanned, sparse_page

# Of the capitals, in pixels.
HEIGHTS = {"10 to 12": [10, 11, 12], "13 to 24": [13, 15, 17, 19, 24], "30 to 60": [30, 40, 60]}
PAGES = 3
PHOTOS = (
    *("astronaut", "brick", "camera", "chelsea", "coffee", "coins", "grass", "gravel", "horse"),
    *("hubble_deep_field", "moon", "rocket"),
)


@pytest.mark.parametrize("is_scanned", [False, True])
@pytest.mark.parametrize(
    ("heights", "is_ruled"), [*((one, False) for one in HEIGHTS), ("13 to 24", True)]
)
def test_sparse_pages(report, heights, is_ruled, is_scanned):
    """An item is found if a letter or a digit is read in its place."""
    random, pairs = np.random.default_rng([HEIGHTS[heights][0], is_ruled, is_scanned]), []
    for _ in range(PAGES):
        picture, placed = sparse_page(random, HEIGHTS[heights], ruled=is_ruled)
        reading = charrec.read(scanned(picture, random) if is_scanned else picture)
        pairs += [(read_in(reading, box), text) for text, box in placed]
    kind = ("scanned" if is_scanned else "clean") + (", beside rules" if is_ruled else "")
    report(
        f"sparse A4: found, {heights} pixels, {kind}",
        100 * np.mean([any(map(str.isalnum, read)) for read, _ in pairs]),
        "%",
        at_least=99.5,
        beside=f"{len(pairs)} items, {np.mean([read == text for read, text in pairs]):.1%} exact",
    )


def report_false_text(report, what, pictures):
    readings = list(map(charrec.read, pictures))
    characters = [one for reading in readings for one in reading.characters]
    sure = sum(not one.doubtful for one in characters)
    unread = sum(reading.unread for reading in readings)
    report(
        f"false characters: {what}",
        len(characters),
        beside=f"{len(readings)} pages, {sure} without doubt, {unread} places noted",
    )


@pytest.mark.parametrize("blemish", BLEMISHES)
def test_paper_without_text(report, blemish):
    sheets = (paper(blemish, np.random.default_rng(seed)) for seed in range(5))
    report_false_text(report, f"paper, {blemish}", sheets)


def test_photos_without_text(report):
    report_false_text(report, "photos", (getattr(photos, name)() for name in PHOTOS))
