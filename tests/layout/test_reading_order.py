"""Pages are given as the characters of a typewriter, so no network is needed."""

import string

import numpy as np
import pytest

from charrec.layout.reading_order import in_reading_order
from charrec.ocr.analysis import Analysis, in_rows
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine
from tests.ocr.fakes import PAPER

CLASSES = ("", *string.printable)


def typed(text, row, slope):
    places = np.array([n for n, one in enumerate(text) if one != " "])
    x, y = 12.0 * places, 30.0 * row
    x, y = x - slope * y, y + slope * x
    line = TextLine([[x[0] - 9, y[0] - 9 * slope], [x[-1] + 9, y[-1] + 9 * slope]], 16)
    labels = [CLASSES.index(text[n]) for n in places]
    boxes = np.column_stack([x - 5, y - 8, x + 5, y + 8]).astype(np.float32)
    after_space = np.diff(places, prepend=places[0]) > 1
    probabilities = np.eye(len(CLASSES), dtype=np.float32)[labels]
    return Decoded.of_characters(line, PAPER, probabilities, boxes, after_space)


def ordered(lines, slope=0):
    texts = [typed(text, row, slope) for row, text in enumerate(lines) if text.strip()]
    rows = in_reading_order(Analysis(None, 0, PAPER, [], in_rows(texts), []), CLASSES).rows
    return [
        "".join(CLASSES[label] for text in row for label in text.labels.tolist()) for row in rows
    ]


def prose(random, count, width=34):
    lines = []
    for _ in range(count):
        words = ("".join(random.choice(list("aeinrst"), n)) for n in random.integers(2, 8, 20))
        lines.append(" ".join(words)[:width].rsplit(" ", 1)[0].ljust(width))
    return lines


def squeezed(lines):
    return [line.replace(" ", "") for line in lines if line.strip()]


@pytest.mark.parametrize("slope", [0, 0.04])
@pytest.mark.parametrize("gutter", [2, 6])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_follow_one_another_between_a_heading_and_a_footer(random, count, gutter, slope):
    columns = [prose(random, 12) for _ in range(count)]
    body = [(" " * gutter).join(row) for row in zip(*columns, strict=True)]
    heading, footer = "A-heading-that-runs-across-the-columns-" * count, "Page 7"
    found = ordered([heading, *body, "", "", footer], slope)
    assert found == squeezed([heading, *(line for one in columns for line in one), footer])


def test_one_column_stays_as_it_is(random):
    for _ in range(10):
        lines = prose(random, 50, 80)
        assert ordered(lines) == squeezed(lines)


def test_an_item_keeps_its_price_and_a_table_its_rows(random):
    items = prose(random, 12)
    for others in (["12.50 A"] * 12, ["in stock"] * 12, ["1 x 4.99 less 10%"] * 12):
        lines = [f"{item}    {other}" for item, other in zip(items, others, strict=True)]
        assert ordered(lines) == squeezed(lines)
