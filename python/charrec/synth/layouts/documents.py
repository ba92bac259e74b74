"""The layouts of things on paper: prose, notes and single lines."""

import string
from itertools import accumulate

import cv2
import numpy as np

from charrec.data.images import fonts
from charrec.synth import paper, typefaces
from charrec.synth.author import Author
from charrec.synth.sampler import smooth_noise
from charrec.synth.scene import Scene, joined
from charrec.synth.texts import FOREIGN, ODD, Topic


def prose(author: Author) -> Scene:
    random, height, style = author.random, author.height, author.style()
    length, is_prose = random.randint(6, 30), random.chance(0.7)
    write = author.texts.sentence if is_prose else author.texts.line
    lines = [style(write(round(length * random.factor(0.3)))) for _ in range(random.randint(2, 6))]
    pitch = height * (random.uniform(1.4, 2.8) if author.is_by_hand else random.uniform(1.3, 2.3))
    left, top = height * random.log_uniform(0.1, 3), height * random.log_uniform(0.6, 3)
    width = min(max(line.aspect for line in lines), 30) * height + 2 * left
    scene = author.sheet(width, 2 * top + (len(lines) - 1) * pitch)
    middles = [top + number * pitch for number in range(len(lines))]
    if random.chance(0.4 if author.is_by_hand else 0.1):
        drop = height * random.uniform(0.3 if author.is_by_hand else 0.6, 0.8)
        rules = [(0.0, y + drop, width, y + drop) for y in (top - pitch, *middles)]
        if random.chance(0.3):
            rules.append((left / 2, 0, left / 2, scene.height))
        paper.add_rules(scene, rules, height, random)
    align, selected = random.choice([0, 0, 0, 0.5, 1]), random.randrange(60)
    for number, (line, middle) in enumerate(zip(lines, middles, strict=True)):
        start = left + align * max(0, width - 2 * left - line.aspect * height)
        level = None
        if number == selected % 6 and selected < 12 and not author.is_by_hand:
            scene.fill(
                left / 2, middle - pitch / 2, width - left / 2, middle + pitch / 2, scene.shade(0.8)
            )
            level = scene.paper
        scene.lines.append(scene.write(line, start, middle, height, level))
    return scene


def full_page(author: Author) -> Scene:
    """Many close lines, which look like a texture when scaled down. A few texts are repeated."""
    random, style = author.random, author.style()
    if not author.is_screen:
        author.height = random.uniform(9, 14) + (3 if author.is_by_hand else 0)
    height = author.height
    topic = random.choice(
        [author.texts.digits, author.texts.decimal, author.texts.word, author.texts.topic()]
    )
    lines = [style(" ".join(topic() for _ in range(4))[:30]) for _ in range(3)]
    pitch, margin = height * random.uniform(1.3, 2.6), height * random.uniform(0, 4)
    scene = author.sheet(random.randint(350, 700), random.randint(250, 500))
    for middle in np.arange(margin + height, scene.height - height, pitch):
        parts, left = [], margin
        while left < scene.width - 3 * height:
            line = random.choice(lines)
            parts.append(scene.write(line, left, middle, height))
            left += (line.aspect + 0.5) * height
        scene.lines.append(joined(parts))
    return scene


def notes(author: Author) -> Scene:
    """Short texts of several sizes and styles, among other things."""
    random = author.random
    scene = author.sheet(random.randint(200, 420), random.randint(140, 280))
    top = random.uniform(0, 20)
    while top < scene.height:
        height = author.height if author.is_screen else max(8.5, author.height * random.factor(0.5))
        style = author.typeface() if random.chance(0.3) else author.style()
        line, left = (
            style(author.texts.line(random.randint(1, 12))),
            random.uniform(0, 0.5) * scene.width,
        )
        right = left + line.aspect * height
        for start, end in ((0, left - height), (right + height, scene.width)):
            if end - start > height and random.chance(0.25):
                x = random.uniform(start, end - height)
                paper.add_shape(
                    scene,
                    (x, top, min(end, x + height * random.uniform(1, 5)), top + 1.4 * height),
                    random,
                )
        scene.lines.append(scene.write(line, left, top + 0.7 * height, height))
        top += height * random.uniform(1.5, 3.5)
    return scene


def on_a_desk(author: Author) -> Scene:
    """A line or two on a sheet, with the sheet's edges and what lies around it."""
    random, height = author.random, author.height
    scene = author.sheet(random.randint(200, 380), random.randint(130, 260))
    desk = paper.patch_of(
        random.choice(random.choice([author.materials.scenery, author.materials.textures])),
        scene.pixels.shape,
        random,
    )
    size = np.array([scene.width, scene.height])
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    outline = np.int32(
        (corners + (0.5 - corners) * random.arrays.uniform(-0.2, 0.45, (4, 2))) * size
    )
    cover = cv2.fillConvexPoly(np.zeros(desk.shape, np.uint8), outline, 255, cv2.LINE_AA) / 255
    desk *= random.uniform(0.2, 1) * (1 - random.uniform(0, 0.8) * cv2.blur(cover, (9, 9)))
    scene.pixels = (desk + cover * (scene.pixels - desk)).astype(np.float32)
    style = author.style()
    for middle in np.arange(0.35 * scene.height, 0.7 * scene.height, 2.2 * height)[:2]:
        line = style(author.texts.line(random.randint(1, 8)))
        if line.aspect * height < 0.55 * scene.width:
            scene.lines.append(scene.write(line, 0.23 * scene.width, middle, height))
    return scene


def single_line(author: Author) -> Scene:
    """Cropped closely, as from a form or a cheque. A quarter are one character."""
    random, texts = author.random, author.texts
    topics: dict[Topic, float] = {
        texts.numeric_topic(): 5,
        texts.punctuated: 1.8,
        texts.digit: 2.6,
        texts.lone: 0.8,
        texts.foreign: 0.8,
        texts.topic(): 2,
        lambda: texts.line(12): 1.5,
    }
    text = random.weighted(topics)()
    line, height = author.style()(text), author.height
    if author.is_by_hand and random.chance(0.16):
        line = author.real_word()
    left, right, above, below = (height * random.log_uniform(0.02, 1.2) for _ in range(4))
    if random.chance(0.15):
        left, right, above, below = (height * random.uniform(1, 4) for _ in range(4))
    scene = author.sheet(left + line.aspect * height + right, above + height + below)
    if random.chance(0.3):
        inset = [height * random.uniform(0.1, 0.6) for _ in range(4)]
        box = (
            left - inset[0],
            above - inset[1],
            scene.width - right + inset[2],
            above + height + inset[3] - 0.25 * height,
        )
        paper.add_rules(
            scene, [side for side in paper.outline(*box) if random.chance(0.6)], height, random
        )
    elif random.chance(0.08):
        _add_filler_lines(author, scene, (left, left + line.aspect * height), above + height / 2)
    if random.chance(0.15):
        _add_cut_neighbour(author, scene)
    scene.lines.append(scene.write(line, left, above + height / 2, height))
    return scene


def _add_filler_lines(
    author: Author, scene: Scene, sides: tuple[float, float], middle: float
) -> None:
    """Long strokes beside a value, so that nothing can be added. They are not minus signs."""
    random, height = author.random, author.height
    left, right = (
        side + way * height * random.uniform(-0.1, 0.4)
        for side, way in zip(sides, (-1, 1), strict=True)
    )
    if min(left, scene.width - right) > 0.8 * height:
        level = middle + random.gauss(0, 0.1) * height
        strokes = [(0, level, left, level), (right, level, scene.width, level)]
        paper.add_rules(scene, strokes, height, random, random.uniform(0.6, 1))


def _add_cut_neighbour(author: Author, scene: Scene) -> None:
    """A crop often takes the feet of the line above, or the heads of the one below."""
    random, height = author.random, author.height * author.random.uniform(0.5, 1)
    line = (author.style() if random.chance(0.5) else author.typeface())(author.texts.line(8))
    outside = height * random.uniform(0.22, 0.45)
    middle = random.choice([-outside, scene.height + outside])
    scene.write(line, random.uniform(-2 * height, 0.7 * scene.width), middle, height)


def real_words(author: Author) -> Scene:
    random, height = author.random, max(author.height, 13)
    lines = [author.real_word() for _ in range(random.randint(2, 4))]
    pitch = height * random.uniform(1.7, 2.6)
    scene = author.sheet((max(line.aspect for line in lines) + 2) * height, pitch * len(lines))
    for number, line in enumerate(lines):
        scene.lines.append(
            scene.write(line, height * random.uniform(0.2, 1.8), (number + 0.5) * pitch, height)
        )
    return scene


def symbols(author: Author) -> Scene:
    """Rows of known or unknown shapes, close or far apart, as on a sheet to teach from."""
    random, shapes = author.random, FOREIGN
    height = author.height = max(author.height, 11)
    style = author.hand(tilting=0.6) if author.is_by_hand else author.typeface()
    if not author.is_by_hand and random.chance(0.5):
        style, shapes = typefaces.printed_style(fonts.default_font(), random, 0), FOREIGN * 3 + ODD
    known = random.choice(
        [string.ascii_uppercase] * 3
        + [string.digits] * 2
        + [string.ascii_letters + string.digits + ".-=+%÷✓"]
    )
    strange = random.choice([0, 0, 0, 0.25, 0.8])
    gap, pitch = (
        random.maybe(random.log_uniform(0.7, 5.5), 0.75),
        height * random.uniform(1.7, 4),
    )
    rows = [
        [
            random.choice(shapes if random.chance(strange) else known)
            for _ in range(random.randint(2, 5))
        ]
        for _ in range(random.randint(1, 4))
    ]
    if random.chance(0.3):
        rows = [rows[0]] * len(rows)
    lines = [list(map(style, row if gap else ["".join(row)])) for row in rows]
    widths = [[(one.aspect + gap) * height for one in line] for line in lines]
    scene = author.sheet(max(map(sum, widths)) + 2 * height, pitch * len(rows))
    for number, (line, own) in enumerate(zip(lines, widths, strict=True)):
        starts = zip(line, accumulate(own, initial=height), strict=False)
        middle = (number + 0.5) * pitch
        sway = 0.05 * min(gap, 2) * height if author.is_by_hand else 0
        parts = [scene.write(one, x, middle + random.gauss(0, sway), height) for one, x in starts]
        scene.lines.append(joined(parts))
    return scene


def giant(author: Author) -> Scene:
    """Text so large that the detector must leave it to a coarser level of the pyramid."""
    random, height = author.random, author.random.log_uniform(45, 200)
    scene = author.sheet(random.randint(250, 400), height * random.uniform(1.1, 1.8))
    line = author.style()(author.texts.line(3))
    scene.lines.append(scene.write(line, random.uniform(0, 40), scene.height / 2, height))
    return scene


def no_text(author: Author) -> Scene:
    random = author.random
    scene = author.sheet(random.randint(60, 380), random.randint(60, 260))
    if random.chance(0.6):
        pictures = author.materials.scenery if random.chance(0.7) else author.materials.textures
        scene.pixels = paper.patch_of(random.choice(pictures), scene.pixels.shape, random)
    elif random.chance(0.4):
        noise = smooth_noise(scene.pixels.shape, random.log_uniform(1, 12), random)
        scene.pixels = (
            (noise > random.uniform(-2, 2)).astype(np.float32)
            if random.chance(0.4)
            else 0.5 + 0.2 * noise
        )
    paper.add_clutter(scene, random.choice([0, 3, 12]), random)
    return scene


def round_things(author: Author) -> Scene:
    """Rows of coins, buttons, screws or filled bubbles, which must not be read as zeros."""
    random, radius = author.random, author.random.log_uniform(5, 26)
    pitch = radius * np.array([random.uniform(2.2, 3.6), random.uniform(2.3, 4)])
    counts = random.randint(1, 7), random.randint(1, 3)
    scene = author.sheet(*(pitch * counts + radius))
    if random.chance(0.5):
        scene = Scene(scene.width, scene.height, random.uniform(0.1, 0.5), random.uniform(0.6, 1))
    relief, unevenness = random.uniform(0, 0.3), random.choice([0, 0.15])
    faces = scene.ink + relief * (scene.paper - scene.ink) * smooth_noise(
        scene.pixels.shape, random.uniform(1.5, 6), random
    )
    y, x = np.indices(scene.pixels.shape)
    for place in np.ndindex(counts):
        across, down = (
            np.add(place, 0.5 + unevenness * random.gauss(0, 0.5)) * pitch + radius / 2
        ).tolist()
        cover = (radius * random.factor(unevenness) - np.hypot(x - across, y - down)).clip(0, 1)
        scene.pixels += (cover * (faces - scene.pixels)).astype(np.float32)
    return scene


def bare_paper(author: Author) -> Scene:
    """The grain, creases and shading of an empty part of a photograph."""
    random = author.random
    scene = author.sheet(random.randint(150, 320), random.randint(100, 220))
    scene.ink = scene.paper * random.uniform(0.7, 1)
    for _ in range(random.randint(1, 3)):
        noise = smooth_noise(scene.pixels.shape, random.log_uniform(1, 40), random)
        creases = np.exp(-np.abs(noise) * random.log_uniform(2, 20))
        scene.pixels += random.log_uniform(0.002, 0.025) * (
            3 * creases if random.chance(0.25) else noise
        )
    if random.chance(0.4):
        scene.ink = scene.paper * random.uniform(0.5, 0.9)
        random.choice([paper.add_flecks, paper.add_creases])(scene, author.height, random)
    if random.chance(0.45):
        levels = np.arange(0, scene.height, author.height * random.uniform(0.8, 3))
        paper.add_rules(scene, [(0, y, scene.width, y) for y in levels], author.height, random)
    return scene
