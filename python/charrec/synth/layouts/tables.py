"""The layout of a table: printed or filled in by hand, ruled or not, or on squared paper."""

from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from charrec.synth import paper
from charrec.synth.author import Author
from charrec.synth.lettering import Lettering, Style
from charrec.synth.sampler import Sampler
from charrec.synth.scene import Scene, TrueCell, TrueLine, joined
from charrec.synth.texts import Topic


class _Column(NamedTuple):
    cells: list[Lettering | None]
    is_printed: bool
    align: float
    """0 aligns left, 0.5 centres and 1 aligns right."""


def table(author: Author) -> Scene:
    random, height = author.random, author.height
    rows, is_grid = random.randint(2, 7), random.chance(0.22)
    # The side of a square of the paper, in heights, if each digit is written in one.
    square = random.uniform(0.8, 1.5) if author.is_by_hand and random.chance(0.12) else 0
    columns = _grid_columns(author, rows) if is_grid else _columns(author, rows, square)
    pitch = height * random.uniform(1.2 if author.is_by_hand else 1.3, 2.7)
    padding = random.log_uniform(0.05 if author.is_by_hand else 0.25, 3)
    widths = [
        height * (max((cell.aspect for cell in column.cells if cell), default=1) + padding)
        for column in columns
    ]
    if is_grid:
        widths = [max(*widths, pitch * random.choice([1, 1, random.uniform(0.8, 2.5)]))] * len(
            widths
        )
    elif square:
        side = square * height
        pitch = side * (1 if square > 1.3 else 2)
        widths = [side * (width // side + random.randint(2, 3)) for width in widths]
    margin = height * random.choice([random.uniform(-0.15, 0.3), random.uniform(0.3, 2)])
    xs = list(accumulate(widths, initial=margin))
    ys = [margin + row * pitch for row in range(rows + 1)]
    scene = author.sheet(min(xs[-1] + margin, 34 * height), ys[-1] + margin, not square)
    if square:
        paper.add_squares(scene, square * height, height, random, margin)
    if not square or is_grid or random.chance(0.4):
        _rule(author, scene, xs, ys, must_rule=padding < 1.1 and not square)
    _fill(author, scene, columns, xs, ys, is_grid)
    return scene


def empty_grid(author: Author) -> Scene:
    """Boxes that nobody has filled in. They must not be read as large characters, or as zeros."""
    random, height = author.random, author.height
    sides = height * random.uniform(1, 2.5) * np.array([random.choice([1, 1, 2, 4]), 1])
    margin = height * random.uniform(0.2, 2)
    xs, ys = ((margin + side * np.arange(random.randint(2, 6))).tolist() for side in sides)
    scene = author.sheet(xs[-1] + margin, ys[-1] + margin)
    _rule(author, scene, xs, ys, must_rule=True)
    return scene


def _grid_columns(author: Author, rows: int) -> list[_Column]:
    """One character or a small number in each box, as in a puzzle or a list of marks."""
    random, texts, style = author.random, author.texts, author.style()
    topic: Topic = random.weighted(
        {texts.digit: 6, texts.lone: 0.7, texts.capital: 0.7, lambda: texts.number(2): 1}
    )
    emptiness = random.choice([0, 0, 0.15, 0.5])
    return [
        _Column(
            [None if random.chance(emptiness) else style(topic()) for _ in range(rows)],
            not author.is_by_hand,
            0.5,
        )
        for _ in range(random.choice([1, 1, 3, 5, 7, 9]))
    ]


def _columns(author: Author, rows: int, square: float) -> list[_Column]:
    random, texts, printed = author.random, author.texts, author.damaged(author.typeface())
    hand = author.damaged(author.hand(pitch=square)) if author.is_by_hand else printed
    if author.is_by_hand and random.chance(0.2):
        hand = author.in_pencil(hand)
    measurements, align = texts.measurements(), random.choice([0, 0.5, 0.5, 1])
    has_header, has_printed_columns = random.chance(0.3), random.chance(0.3)
    columns = []
    for _ in range(random.choice([1, 2, 3, 3, 4, 5])):
        topics: dict[Topic, float] = {measurements: 5, texts.number: 2, lambda: texts.number(2): 2}
        others = {texts.decimal: 1, texts.topic(): 4, lambda: random.choice("✓✓✓X✗"): 0.6}
        topic = random.weighted(topics if square else topics | others)
        is_printed = not author.is_by_hand or (has_printed_columns and random.chance(0.4))
        style, emptiness = printed if is_printed else hand, random.choice([0, 0, 0.15, 0.5])
        dashes = random.choice([0.01, 0.01, 0.01, 0.35])
        cells = [
            None
            if random.chance(emptiness)
            else _placeholder(style, random)
            if random.chance(dashes)
            else style(topic()[:14])
            for _ in range(rows)
        ]
        if has_header:
            cells[0] = printed(texts.label()[:9])
        columns.append(_Column(cells, is_printed, 0 if square else align))
    return columns


def _placeholder(style: Style, random: Sampler) -> Lettering:
    """What stands for no value, or for the one above: a dash, a slash, a cross or a ditto mark."""
    line = style(random.weighted({"-": 7, "/": 1, "X": 1, '"': 1.3}))
    if line.text == '"':
        return replace(line, middle=line.middle - random.uniform(0.1, 0.35) * line.height)
    return line.widened(random.log_uniform(1, 3)) if line.text == "-" else line


def _rule(author: Author, scene: Scene, xs: list[float], ys: list[float], must_rule: bool) -> None:
    random = author.random
    if random.chance(0.25):
        shade, speckle = scene.shade(random.uniform(0.08, 0.5)), random.choice([0, 0, 0.6])
        for top, bottom in list(pairwise(ys))[:: random.choice([2, 9])]:
            scene.fill(xs[0], top, xs[-1], bottom, shade)
            # A printer makes grey from dots.
            band = scene.pixels[max(0, round(top)) : round(bottom)]
            band += speckle * (shade - scene.paper) * random.arrays.standard_normal(band.shape)
    horizontal = [(xs[0], y, xs[-1], y) for y in ys]
    vertical = [(x, ys[0], x, ys[-1]) for x in xs]
    # Each group of rules is drawn in a manner of its own.
    choices = [[horizontal + vertical], [horizontal, vertical], [vertical], [horizontal], []]
    weights = [4, 3, 1.5, 0, 0] if must_rule else [4, 3, 1, 1.2, 2]
    for group in random.choices(choices, weights)[0]:
        paper.add_rules(scene, group, author.height, random)


def _fill(
    author: Author,
    scene: Scene,
    columns: list[_Column],
    xs: list[float],
    ys: list[float],
    is_grid: bool,
) -> None:
    random, height = author.random, author.height
    sinking = random.uniform(0, 0.55)
    handwriting = scene.shade(random.choice([1, 1, random.uniform(0.4, 0.9)]))
    has_leaders = not (author.is_by_hand or is_grid) and random.chance(0.15)
    for row, (top, bottom) in enumerate(pairwise(ys)):
        parts = []
        for column, (left, right) in zip(columns, pairwise(xs), strict=True):
            middle, level, line = (top + bottom) / 2, None, None
            if not column.is_printed:
                middle += sinking * random.uniform(0.75, 1) * (bottom - top - height)
                level = handwriting
            if lettering := column.cells[row]:
                line = in_cell(author, scene, lettering, (left, right), middle, column.align, level)
                parts.append(line)
                if has_leaders:
                    _add_leader(author, scene, line, right)
            corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
            scene.cells.append(TrueCell(np.array(corners, np.float32), line))
        # Neighbouring boxes of one character each hold one word, as on a form.
        is_word = (
            is_grid
            and [len(part.text) for part in parts] == [1] * len(columns)
            and xs[1] - xs[0] < 1.9 * height
        )
        if parts:
            scene.lines.append(joined(parts, "" if is_word else " "))


def _add_leader(author: Author, scene: Scene, line: TrueLine, right: float) -> None:
    """A row of dots from a text to the end of its cell. They are not read."""
    height, (start, middle) = author.height, line.ends[1].tolist()
    dots = np.arange(start + 0.3 * height, right, height * author.random.uniform(0.3, 0.45))
    side, baseline = max(1, 0.12 * height), middle + height / 2
    for x in dots.tolist() if len(dots) > 4 else ():
        scene.fill(x, baseline - side, x + side, baseline, scene.ink)


def in_cell(
    author: Author,
    scene: Scene,
    line: Lettering,
    sides: tuple[float, float],
    middle: float,
    align: float,
    level: float | None = None,
) -> TrueLine:
    random, height = author.random, author.height
    if author.is_by_hand:
        height, middle = height * random.factor(0.06), middle + height * random.gauss(0, 0.07)
        align = float(np.clip(align + random.gauss(0, 0.2), 0, 1))
    slack = sides[1] - sides[0] - line.aspect * height
    inset = min(slack / 2, random.uniform(0.05, 0.4) * height)
    return scene.write(line, sides[0] + inset + align * (slack - 2 * inset), middle, height, level)
