"""The layout of a form: printed labels with lines or combs to write in."""

from itertools import pairwise

from charrec.synth import paper
from charrec.synth.author import Author
from charrec.synth.layouts.tables import in_cell
from charrec.synth.lettering import Style
from charrec.synth.scene import Scene, TrueLine, joined


def form(author: Author) -> Scene:
    """Printed labels, each with a line or a comb of boxes. Most are filled in."""
    random, texts, height = author.random, author.texts, author.height
    pitch, rows = height * random.uniform(2.1, 3.2), random.choice([1, 1, 1, 2, 3])
    cell, count = height * random.uniform(1, 1.9), random.randint(2, 10)
    labels = (
        [author.typeface()(texts.label() + random.maybe_text(":", 0.6)) for _ in range(rows)]
        if random.chance(0.5)
        else []
    )
    small = height if author.is_screen else max(8.5, height * random.uniform(0.6, 1))
    left = max(
        (label.aspect * small + 0.6 * height for label in labels), default=0
    ) + height * random.uniform(0.1, 1)
    scene, style = (
        author.sheet(left + count * cell + height * random.uniform(0.1, 1), rows * pitch),
        author.style(),
    )
    for row in range(rows):
        middle = (row + 0.5) * pitch
        if random.chance(0.65):
            entry = _comb(author, scene, style, [left + n * cell for n in range(count + 1)], middle)
        else:
            level = middle + height * random.uniform(0.35, 0.75)
            paper.add_rules(scene, [(left, level, scene.width, level)], height, random)
            start = left + random.uniform(0, height)
            # A decimal point is hardest to see on a rule.
            topic = random.weighted({texts.topic(): 3, texts.decimal: 1, texts.money: 1})
            entry = [scene.write(style(topic()), start, middle, height)]
        label = [scene.write(labels[row], 0.2 * height, middle, small)] if labels else []
        scene.lines += [joined(label + entry)] if label + entry else []
    return scene


def _comb(
    author: Author, scene: Scene, style: Style, xs: list[float], middle: float
) -> list[TrueLine]:
    random, texts, height = author.random, author.texts, author.height
    top, bottom = (middle + side * height * random.uniform(0.62, 1) for side in (-1, 1))
    gap, teeth = height * random.uniform(0.06, 0.2), bottom - height * random.uniform(0.3, 0.7)
    rules = random.choice(
        [
            paper.outline(xs[0], top, xs[-1], bottom) + [(x, top, x, bottom) for x in xs],
            [
                side
                for a, b in pairwise(xs)
                for side in paper.outline(a + gap, top, b - gap, bottom)
            ],
            paper.outline(xs[0], top, xs[-1], bottom) + [(x, top, x, bottom) for x in xs],
            [(xs[0], bottom, xs[-1], bottom)] + [(x, teeth, x, bottom) for x in xs],
        ]
    )
    paper.add_rules(scene, rules, height, random)
    text = random.weighted(
        {texts.digits(len(xs)): 6, texts.date(): 1, texts.code(): 2, texts.word().upper(): 2}
    ).replace(" ", "")[: random.choice([0, random.randint(1, len(xs)), len(xs), len(xs)])]
    parts = [
        in_cell(author, scene, style(one), sides, middle, 0.5)
        for one, sides in zip(text, pairwise(xs), strict=False)
    ]
    return [joined(parts, "")] if parts else []
