"""The layouts of things that are photographed: displays, counters and number plates."""

from dataclasses import replace

import cv2
import numpy as np

from charrec.synth import paper, typefaces
from charrec.synth.author import Author
from charrec.synth.lettering import Lettering
from charrec.synth.sampler import Sampler
from charrec.synth.scene import Scene, joined
from charrec.synth.segments import display_style

# What is printed beside a reading, separated by spaces.
_UNITS = "kg g lb V mV A kWh kW °C % L m3 mmHg bar Hz rpm"


def display(author: Author) -> Scene:
    random, height = author.random, author.height
    if random.chance(0.87):
        style, topic = display_style(random), author.texts.display
    else:
        style = typefaces.printed_style(author.font("till"), random, 0.8)
        topic = random.choice([author.texts.display, author.texts.topic()])
    lines = [style(topic()) for _ in range(random.choice([1, 1, 1, 2, 3]))]
    ground = random.uniform(0.08, 0.9)
    ink, is_lit = ground * (1 - random.uniform(0.2, 0.95)), random.chance(0.25)
    if is_lit:
        ground, ink = random.uniform(0, 0.35), random.uniform(0.55, 1.2)
    pitch, unit_room = height * random.uniform(1.08, 1.7), random.maybe(1.5 * height, 0.35)
    free = random.log_uniform(0.1, 2.5) * height
    width = max(line.aspect for line in lines) * height + free + unit_room
    above, below = (random.maybe(0.4 * height, 0.2) for _ in range(2))
    scene, window = _panel(author, width, above + pitch * len(lines) + below, ground, ink)
    left, top, right, bottom = window
    before = scene.pixels.copy()
    for room, level in ((above, top + 0.25 * height), (below, bottom - 0.25 * height)):
        if room:
            start = random.uniform(left, (left + right) / 2)
            _caption(author, scene, (start, right), level, height * random.uniform(0.2, 0.32), ink)
    top += above
    if free > 0.6 * height and random.chance(0.4):
        _add_icons(scene, (left, top, left + free - 0.2 * height, top + pitch), random)
    for number, line in enumerate(lines):
        middle, end = (
            top + (number + 0.5) * pitch,
            right - unit_room - random.uniform(0, 0.1) * height,
        )
        if not is_lit and random.chance(0.25):
            # The segments lie above the reflector, and cast a shadow on it.
            offset = [random.gauss(0, 0.04) * height for _ in range(2)]
            scene.write(
                line,
                end - line.aspect * height + offset[0],
                middle + offset[1],
                height,
                scene.shade(0.25),
            )
        scene.lines.append(scene.write(line, end - line.aspect * height, middle, height))
        if unit_room:
            unit = typefaces.printed_style(author.font("common"), random, 0)(random.one_of(_UNITS))
            small = min(height * random.uniform(0.22, 0.42), 0.85 * unit_room / unit.aspect)
            scene.lines.append(
                scene.write(
                    unit,
                    end + 0.15 * height,
                    middle + random.choice([-0.3, 0.3, 0.3]) * height,
                    small,
                )
            )
    if not is_lit and random.chance(0.35):
        _shade_from_bezel(scene, window, height, random)
    if is_lit and random.chance(0.7):
        glow = cv2.GaussianBlur(scene.pixels - before, (0, 0), height * random.uniform(0.05, 0.25))
        scene.pixels += random.uniform(0.3, 1.2) * glow
    if random.chance(0.4):
        paper.add_texture(
            scene, random.choice(author.materials.scenery), random.uniform(0.03, 0.25), random
        )
    if random.chance(0.2):
        _add_glints(scene, window, height, random)
    return scene


def _add_icons(scene: Scene, box: paper.Segment, random: Sampler) -> None:
    """A battery, an arrow or a mark of the mode: smaller than a digit, and as dark."""
    left, top, right, bottom = box
    for _ in range(random.randint(1, 3)):
        side = min(right - left, (bottom - top) * random.uniform(0.15, 0.4))
        x, y = random.uniform(left, right - side), random.uniform(top, bottom - side)
        paper.add_shape(
            scene, (x, y, x + side, y + side * random.uniform(0.5, 1)), random, scene.ink
        )


def _add_glints(scene: Scene, window: paper.Segment, height: float, random: Sampler) -> None:
    """Spots of light on the glass, and streaks where the rim catches it."""
    left, top, right, bottom = window
    cover = np.zeros(scene.pixels.shape, np.uint8)
    for _ in range(random.randint(1, 4)):
        if random.chance(0.5):
            spot = random.uniform(left, right), random.uniform(top, bottom)
            size = [height * random.log_uniform(0.06, 0.3) for _ in spot]
        else:
            spot = random.choice([left, right]), random.uniform(top, bottom)
            size = [height * random.uniform(0.04, 0.15), random.uniform(0.3, 1) * (bottom - top)]
        cv2.ellipse(cover, (spot, size, random.gauss(0, 4)), 255, -1, cv2.LINE_AA)
    scene.paint(cover, 0, 0, random.choice([1, random.random()]))


def _shade_from_bezel(scene: Scene, window: paper.Segment, height: float, random: Sampler) -> None:
    """A display lies deep in its case, whose shadow falls over the edges of the digits."""
    reach = np.array([random.maybe(random.uniform(0, 0.5) * height, 0.5) for _ in window])
    left, top, right, bottom = (window + reach * (1, 1, -1, -1)).clip(0).astype(int)
    light = np.full_like(scene.pixels, random.uniform(0.4, 0.85))
    light[top:bottom, left:right] = 1
    side = int(height * random.uniform(0.05, 0.5)) + 1
    scene.pixels *= cv2.blur(light, (side, side))


def counter(author: Author) -> Scene:
    """The wheels of a meter, from photographs of single digits or from a font."""
    random, height = author.random, author.height
    count, pitch = random.randint(4, 8), height * random.uniform(0.8, 1.5)
    ground, ink = random.choice([(0.12, 0.85), (0.12, 0.6), (0.85, 0.15)])
    scene, (left, top, _, bottom) = _panel(
        author, count * pitch, height * random.uniform(1.35, 1.7), ground, ink
    )
    source = random.weighted({"wheels": 5, "segments": 1, "font": 4})
    pool = author.materials.counters.get(source)
    style, parts = typefaces.printed_style(author.font("sign"), random, 0), []
    start, divider = random.randrange(10**6), random.random()
    for x in np.arange(count) * pitch + left:
        middle = (top + bottom) / 2
        if not pool:
            digit = style(author.texts.digit())
            scene.fill(x - 0.06 * pitch, top, x + 0.06 * pitch, bottom, divider)
            middle += random.gauss(0, 0.06) * height
            parts.append(
                scene.write(digit, x + (pitch - digit.aspect * height) / 2, middle, height)
            )
            continue
        # Neighbours in the set come from the same meter.
        photo = pool[(start + random.randrange(25)) % len(pool)]
        # A lettering without ink gives the photograph its label and its box.
        box = np.array([[2, 3, 8, 17]], np.float32)
        frame = Lettering(np.zeros((20, 10), np.uint8), photo.text, box, 10, 14)
        part = scene.write(frame.widened(pitch / height * 1.4), x, middle, height)
        rows, columns = (
            slice(max(0, round(top)), round(bottom)),
            slice(max(0, round(x)), round(x + pitch)),
        )
        window = scene.pixels[rows, columns]
        window[:] = cv2.resize(photo.pixels, window.shape[::-1]) / 255
        parts.append(part)
    line = joined(parts, "")
    if pool:
        middle_rows = scene.pixels[
            round((top + bottom - height) / 2) : round((top + bottom + height) / 2),
            max(0, round(left)) : round(left + count * pitch),
        ]
        # Ink covers less than half of a wheel, so light ink lifts the mean above the median.
        is_light = source == "wheels" and bool(middle_rows.mean() > np.median(middle_rows))
        line = replace(line, light=is_light)
    scene.lines.append(line)
    return scene


def plate(author: Author) -> Scene:
    random, height = author.random, max(author.height, 11)
    face, text = typefaces.open_face(author.font("sign")), author.texts.plate()
    has_crest = " " in text and random.chance(0.5)
    line = typefaces.typeset(
        face, text, random.uniform(0, 0.12), random.uniform(2.5, 3.5) if has_crest else 1.4
    )
    if random.chance(0.5):
        line = _in_narrow_dies(face, line)
    line = line.widened(random.uniform(0.42, 0.8) * len(text) / line.aspect)
    if random.chance(0.4):
        line = Lettering(
            cv2.dilate(line.ink, np.ones((random.randint(1, 3), 2), np.uint8)),
            line.text,
            line.boxes,
            line.middle,
        )
    ground, ink = random.uniform(0.55, 1), random.uniform(0, 0.4)
    ground, ink = (ink, ground) if random.chance(0.15) else (ground, ink)
    is_tall, side = random.chance(0.6), random.maybe(height * random.uniform(0.4, 0.9), 0.35)
    margin, rows = (
        height * random.uniform(0.12, 0.5),
        height * (random.uniform(2, 2.5) if is_tall else random.uniform(1.25, 1.6)),
    )
    scene, (left, top, right, bottom) = _panel(
        author, line.aspect * height + 2 * margin + side, rows, ground, ink
    )
    middle = (top + bottom) / 2
    if is_tall and random.chance(0.7):
        paper.add_texture(
            scene, random.choice(author.materials.scenery), random.uniform(0.05, 0.25), random
        )
        for _ in range(random.randrange(3)):
            x = random.uniform(left, right - height)
            paper.add_shape(
                scene,
                (x, middle - height * random.random(), x + height * random.uniform(1, 3), bottom),
                random,
                scene.shade(random.uniform(0.1, 0.45)),
            )
    if side:
        paper.add_shape(
            scene, (left, middle - 0.6 * height, left + side, middle + 0.6 * height), random
        )
    paper.add_rules(scene, paper.outline(left + 1, top + 1, right - 1, bottom - 1), height, random)
    written = scene.write(line, left + side + margin, middle, height)
    if has_crest:
        space = line.text.index(" ")
        start, end, reach = (
            written.corners[space - 1, 1, 0],
            written.corners[space + 1, 0, 0],
            random.uniform(0.1, 0.45) * height,
        )
        paper.add_shape(
            scene,
            (start + 1, middle - reach, end - 1, middle + reach),
            random,
            scene.shade(random.uniform(0.4, 1)),
        )
    scene.lines.append(written)
    for level in (middle - 0.82 * height, middle + 0.82 * height) if is_tall else ():
        _caption(author, scene, (left, right), level, height * random.uniform(0.2, 0.38), ink)
        x = random.choice([left + 2, right - 0.6 * height])
        paper.add_shape(
            scene, (x, level - 0.2 * height, x + 0.5 * height, level + 0.2 * height), random
        )
    return scene


def _in_narrow_dies(face: typefaces.Face, line: Lettering) -> Lettering:
    """A plate's W is often its M upside down, with vertical sides."""
    ink, capital = line.ink.copy(), face.glyph("M")
    for character, box in zip(line.text, line.boxes.tolist(), strict=True):
        if character == "W" and capital:
            left, top, right, bottom = map(int, box)
            ink[top:bottom, left:right] = cv2.resize(
                capital.ink[::-1], (right - left, bottom - top)
            )
    return replace(line, ink=ink)


def _panel(
    author: Author, width: float, rows: float, ground: float, ink: float
) -> tuple[Scene, paper.Segment]:
    """A window in a casing, which may be cropped away or may fill the picture."""
    random, height = author.random, author.height
    reach = random.weighted({0: 4, 0.4: 3, 3: 2.5})
    left, top, right, bottom = (height * reach * random.uniform(0.2, 1) for _ in range(4))
    casing = random.random()
    scene = Scene(left + width + right, top + rows + bottom, casing, ink)
    if reach > 1 and random.chance(0.6):
        scene.pixels = paper.patch_of(
            random.choice(author.materials.scenery), scene.pixels.shape, random
        )
        paper.add_clutter(scene, random.randrange(8), random)
        scene.fill(
            left - height,
            top - 1.3 * height,
            left + width + height,
            top + rows + 1.3 * height,
            casing,
        )
    rim = height * random.uniform(0, 0.3)
    scene.fill(left - rim, top - rim, left + width + rim, top + rows + rim, random.random())
    scene.fill(left, top, left + width, top + rows, ground)
    scene.paper = ground
    for room, level in ((top, top - 0.8 * height), (bottom, top + rows + 0.8 * height)):
        if room > 1.2 * height and random.chance(0.7):
            small = height * random.uniform(0.25, 0.65)
            _caption(author, scene, (left, left + width), level, small, float(casing < 0.5))
    return scene, (left, top, left + width, top + rows)


def _caption(
    author: Author,
    scene: Scene,
    sides: tuple[float, float],
    middle: float,
    height: float,
    level: float,
) -> None:
    random, room = author.random, sides[1] - sides[0]
    style = typefaces.printed_style(
        author.font(random.choice(["common", "other", "hand"])), random, 0
    )
    line = style(random.choice([author.texts.label, author.texts.label, author.texts.topic()])())
    height = min(height, 0.7 * room / line.aspect)
    scene.lines.append(
        scene.write(line, sides[0] + (room - line.aspect * height) / 2, middle, height, level)
    )
