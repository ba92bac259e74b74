"""The characters of a draft, and the mistakes that a reader makes in them."""

from typing import Any, NamedTuple, Self

import numpy as np

from charrec.arrays import Flags, Floats, Indices, Labels
from charrec.synth.ledgers.draft import NOWHERE, Draft, Run

# The top and the bottom of a character's ink, from the centre of its line, in heights.
_REACHES = {"a": (-0.3, 0.5), ".": (0.35, 0.5), ",": (0.35, 0.7), "-": (0, 0.1), "—": (0, 0.1)}


class Characters(NamedTuple):
    """In reading order."""

    texts: Labels
    boxes: Floats
    levels: Floats
    heights: Floats
    after_space: Flags
    probabilities: Floats
    places: Indices
    """The table, the row and the column of each; -1 outside all tables."""

    def take(self, which: Flags | Indices) -> Self:
        fields: list[Any] = [field[which] for field in self]
        return type(self)(*fields)


def set_in_type(draft: Draft) -> Characters:
    """As they are written. Each one's probability is that of its being read well."""
    random, rows, texts = draft.random, [], []
    for run in [*draft.runs, *_rules_read_as_text(draft)]:
        pen, left, after_space = run.pen, run.left, True
        size = pen.size * random.factor(0.03 + 0.7 * pen.unsteadiness)
        level, slope = run.level + random.gauss(0, 0.03), random.gauss(0, pen.unsteadiness / 8)
        for text, advance in zip(run.text, pen.advances(run.text), strict=True):
            if text != " ":
                half = advance * pen.ink * (0.25 if text == "1" else 0.5)
                x, (top, bottom) = left + advance / 2, _REACHES.get(text, (-0.5, 0.5))
                y = level + slope * min(x - run.left, 8)
                box = x - half, y + top * size, x + half, y + bottom * size
                rows.append((*box, y, size, after_space, 1 - pen.misreading, *run.place))
                texts.append(text)
            left, after_space = left + advance, text == " "
    own = np.array(rows)
    boxes, (levels, heights, spaces, probabilities) = own[:, :4], own[:, 4:8].T
    places = own[:, 8:].astype(np.intp)
    return Characters(np.array(texts), boxes, levels, heights, spaces > 0, probabilities, places)


def _rules_read_as_text(draft: Draft) -> list[Run]:
    random, runs = draft.random, []
    share = random.choice([0, 0, 0, 0.003, 0.02])
    pen = draft.printed._replace(misreading=0.5)
    for (x, top), (other, bottom), _ in draft.lines if share and draft.runs else ():
        for _ in range(random.arrays.poisson(share * abs(bottom - top)) if x == other else 0):
            level = random.choice(draft.runs).level
            if top < level < bottom:
                runs.append(Run(random.choice("11A("), x - pen.advance / 2, level, pen, NOWHERE))
    return runs


def as_read(written: Characters, draft: Draft) -> Characters:
    """With words and characters lost or mistaken, and spaces lost or added."""
    random, count = draft.random, len(written.texts)
    failing, words = 1 - written.probabilities, written.after_space.cumsum()

    def sometimes(shares: Floats | float) -> Flags:
        return random.arrays.random(count) < shares

    def whole_words(shares: Floats) -> Flags:
        return np.asarray(random.arrays.random(count + 1)[words] < shares)

    is_short, is_dash = np.bincount(words)[words] == 1, np.isin(written.texts, list("-—"))
    is_lost = whole_words(failing * np.where(is_short, 1.2, 0.4)) | sometimes(failing / 4)
    is_lost |= is_dash & is_short & sometimes(random.choice([0, 0.3, 0.9]))
    is_lost |= (written.texts == ".") & sometimes(random.choice([0, 0.05, 0.3, 0.9]))
    is_lost &= np.arange(count) > 0
    is_wrong = sometimes(failing / 2) | (whole_words(failing / 2) & sometimes(0.7))
    mistakes = random.arrays.choice(list("aaaAA0011-.(�"), count)
    gaps = np.append(np.inf, written.boxes[1:, 0] - written.boxes[:-1, 2]) / written.heights
    is_near = (np.abs(gaps) < 1) & (np.abs(np.diff(written.levels, prepend=np.inf)) < 0.5)
    # A gap is read as a space by its width, more or less, whatever was meant.
    looks_spaced = gaps + random.arrays.normal(0, 0.12, count) > random.uniform(0.3, 0.8)
    by_looks = sometimes(random.choice([0, 0.2, 0.7]) if draft.hand else random.choice([0, 0.1]))
    after_space = (
        np.where(by_looks | sometimes(failing), looks_spaced, written.after_space) | ~is_near
    )
    lines = (~is_near).cumsum() - 1
    heights = (np.bincount(lines, written.heights) / np.bincount(lines))[lines]
    slack = random.arrays.normal(0, 0.02 + failing[:, None] / 3, (count, 4))
    boxes = written.boxes + slack
    boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2] + 0.1)
    read = written._replace(
        texts=np.where(is_wrong & (np.arange(count) > 0), mistakes, written.texts),
        boxes=boxes,
        heights=heights,
        probabilities=np.where(sometimes(np.where(is_wrong, 0.5, failing)), 0.3, 1),
    ).take(~is_lost)
    return read._replace(after_space=np.diff(after_space.cumsum()[~is_lost], prepend=-1) > 0)
