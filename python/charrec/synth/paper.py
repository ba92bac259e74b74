"""What is on a page besides its text: grain, rules, patterns and clutter."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from charrec.arrays import Grey, Singles
from charrec.synth.sampler import Sampler, smooth_noise
from charrec.synth.scene import Scene

Segment = tuple[float, float, float, float]
"""Two points (x0, y0, x1, y1): the ends of a line, or opposite corners of a box."""
# The fractional bits of the coordinates that OpenCV is given to draw.
_SHIFT = 4
# The steps of those coordinates in one pixel.
_FINE = 2**_SHIFT


def patch_of(picture: Grey, shape: tuple[int, ...], random: Sampler) -> Singles:
    """A random part at a random scale and turn, with grey levels from 0 to 1."""
    picture = np.rot90(picture, random.randrange(4))
    scale = min(picture.shape[0] / shape[0], picture.shape[1] / shape[1]) * random.log_uniform(
        0.3, 1
    )
    rows, columns = (max(2, int(side * scale)) for side in shape)
    top, left = (
        random.randint(0, len(picture) - rows),
        random.randint(0, picture.shape[1] - columns),
    )
    patch = cv2.resize(picture[top : top + rows, left : left + columns], shape[::-1])
    return np.asarray(patch, np.float32) / np.float32(255)


def add_texture(scene: Scene, texture: Grey, strength: float, random: Sampler) -> None:
    """`strength` is its deviation, as a share of the contrast of the ink."""
    patch = patch_of(texture, scene.pixels.shape, random)
    mean, deviation = (value.item() for value in cv2.meanStdDev(patch))
    scene.pixels += (patch - mean) * (strength * abs(scene.ink - scene.paper) / (deviation + 0.01))


def add_guilloche(scene: Scene, height: float, random: Sampler) -> None:
    """The fine waves that are printed on cheques."""
    y, x = np.ogrid[: scene.height, : scene.width]
    for _ in range(random.randint(1, 2)):
        angle, pitch = random.uniform(0, math.pi), max(2.5, height * random.uniform(0.1, 0.4))
        phase = (x * math.cos(angle) + y * math.sin(angle)).astype(np.float32) * (math.tau / pitch)
        phase += random.uniform(0, 8) * smooth_noise(scene.pixels.shape, 3 * height, random)
        depth = random.uniform(0.04, 0.3) * (scene.ink - scene.paper)
        scene.pixels += depth * np.maximum(np.sin(phase), 0)


def add_rules(
    scene: Scene, segments: Sequence[Segment], height: float, random: Sampler, strength: float = 0
) -> None:
    """Draws all in one manner: solid, dotted, dashed or by hand. `height` is that of the text.

    `strength` is their contrast as a share of the ink's. If it is 0, a random one is taken.
    """
    cover = np.zeros(scene.pixels.shape, np.uint8)
    width = max(1, round(height * random.log_uniform(0.02, 0.13)))
    manner = random.weighted({"solid": 7, "dotted": 2, "dashed": 1.2, "drawn": 1.5})
    if manner == "dashed":
        pitch = max(4, height * random.uniform(0.4, 1.3))
        dash = pitch * random.uniform(0.45, 0.75)
    else:
        pitch = max(3, height * random.uniform(0.15, 0.5))
        dash = pitch * random.choice([0.05, 0.3, 0.3, 0.5])
    breaks_verticals = random.chance(0.35)
    for x0, y0, x1, y1 in segments:
        length = math.hypot(x1 - x0, y1 - y0)
        may_break = length > 3 * pitch and (breaks_verticals or abs(x1 - x0) > abs(y1 - y0))
        if manner in ("dotted", "dashed") and may_break:
            starts = np.linspace((x0, y0), (x1, y1), int(length / pitch) + 1, endpoint=False)
            pieces = np.stack([starts, starts + np.array([x1 - x0, y1 - y0]) * dash / length], 1)
        else:
            pieces = np.linspace((x0, y0), (x1, y1), int(length / height / 3) + 2)[None]
            wobble = 0.06 * height if manner == "drawn" else 0
            pieces += wobble * random.arrays.standard_normal(pieces.shape)
        cv2.polylines(cover, np.int32(pieces * _FINE), False, 255, width, cv2.LINE_AA, _SHIFT)
    if random.chance(0.15):
        wear = smooth_noise(cover.shape, height * random.log_uniform(0.2, 2), random)
        cover = (cover * (0.8 + 0.6 * wear).clip(0, 1)).astype(np.uint8)
    scene.paint(cover, 0, 0, scene.shade(strength or random.uniform(0.15, 1.1)))


def outline(left: float, top: float, right: float, bottom: float) -> list[Segment]:
    return [
        (left, top, right, top),
        (left, bottom, right, bottom),
        (left, top, left, bottom),
        (right, top, right, bottom),
    ]


def add_squares(
    scene: Scene, pitch: float, height: float, random: Sampler, start: float | None = None
) -> None:
    """Squared paper, whose lines do not count as rules. The first lies at `start`, in pixels."""
    start = random.uniform(0, pitch) if start is None else start % pitch
    horizontal = [(0.0, y, scene.width, y) for y in np.arange(start, scene.height, pitch)]
    vertical = [(x, 0.0, x, scene.height) for x in np.arange(start, scene.width, pitch)]
    add_rules(scene, horizontal + vertical, 0.4 * height, random, random.uniform(0.1, 0.55))


def add_specks(scene: Scene, height: float, random: Sampler) -> None:
    """Smaller or fainter than a decimal point."""
    for _ in range(random.randint(2, 40)):
        x, y = random.randrange(scene.width), random.randrange(scene.height)
        side = max(1, round(height * random.uniform(0.02, 0.07)))
        scene.fill(x, y, x + side, y + side, scene.shade(random.uniform(0.2, min(1, height / 25))))


def add_creases(scene: Scene, height: float, random: Sampler) -> None:
    """Folds, each with a lit side and a shaded one."""
    relief = np.zeros(scene.pixels.shape, np.float32)
    for _ in range(random.randint(2, 14)):
        start = random.arrays.random(2) * (scene.width, scene.height)
        steps = random.arrays.normal(0, height * random.uniform(0.4, 2), (random.randint(2, 4), 2))
        cv2.polylines(relief, [np.int32(start + steps.cumsum(axis=0))], False, 1, 2)
    relief = cv2.GaussianBlur(relief, (0, 0), random.log_uniform(0.7, 3))
    shading = np.roll(relief, (2, random.randint(-2, 2)), (0, 1)) - relief
    scene.pixels += shading * (random.uniform(0.04, 0.3) * (scene.ink - scene.paper))


def add_flecks(scene: Scene, height: float, random: Sampler) -> None:
    """Hairs, fibres and slips of the pen: fainter and smaller than any character."""
    cover = np.zeros(scene.pixels.shape, np.uint8)
    for _ in range(random.randint(1, 2 + scene.pixels.size // 8000)):
        start = random.arrays.random(2) * (scene.width, scene.height)
        steps = random.arrays.normal(0, height * random.uniform(0.05, 0.2), (3, 2))
        points = np.int32((start + steps.cumsum(axis=0)) * _FINE)
        cv2.polylines(cover, [points], False, 255, 1, cv2.LINE_AA, _SHIFT)
    scene.paint(cover, 0, 0, scene.shade(random.uniform(0.1, 0.4)))


def add_shape(scene: Scene, box: Segment, random: Sampler, level: float | None = None) -> None:
    """Something that is not a character: a blot, a frame, bars, a chequer, a grille or a curve."""
    left, top, right, bottom = map(round, box)
    rows, columns = max(3, bottom - top), max(3, right - left)
    cover, pen = (
        np.zeros((rows, columns), np.uint8),
        max(1, min(rows, columns) // random.randint(8, 40)),
    )
    points = np.int32(random.arrays.random((random.randint(3, 8), 2)) * (columns, rows))
    match random.randrange(8):
        case 0:
            cv2.ellipse(
                cover, ((columns / 2, rows / 2), (columns - 1, rows - 1), 0), 255, -1, cv2.LINE_AA
            )
        case 1:
            cv2.rectangle(
                cover, (pen, pen), (columns - pen, rows - pen), 255, random.choice([pen, pen, -1])
            )
        case 2:
            cv2.fillPoly(cover, [points], 255, cv2.LINE_AA)
        case 3:
            grid = random.choice([(1, 60), (30, 1), (14, 14)])
            bars = np.uint8(255) * (random.arrays.random(grid) < 0.5)
            cover = cv2.resize(bars, (columns, rows), interpolation=cv2.INTER_NEAREST)
        case 4:
            cover[:: 2 * pen + 2] = cover[:, :: random.choice([2 * pen + 2, columns])] = 255
        case 5:
            cover[smooth_noise(cover.shape, max(2, rows / random.uniform(2, 8)), random) > 0.3] = (
                255
            )
        case 6:
            cv2.ellipse(cover, ((columns / 2, rows / 2), (columns - pen, rows - pen), 0), 255, -1)
            cv2.fillPoly(cover, [points], 60, cv2.LINE_AA)
        case _:
            trace = (
                smooth_noise((2, columns), max(3, columns / 12), random)[0] * rows / 5 + rows / 2
            )
            curve = np.int32(np.column_stack([np.arange(columns), trace]))
            cv2.polylines(cover, [curve], False, 255, pen, cv2.LINE_AA)
    scene.paint(cover, left, top, random.random() if level is None else level)


def add_clutter(scene: Scene, count: int, random: Sampler) -> None:
    for _ in range(count):
        x, y = random.uniform(-20, scene.width), random.uniform(-20, scene.height)
        width = random.log_uniform(8, 200)
        add_shape(scene, (x, y, x + width, y + min(250, width * random.factor(0.7))), random)
        if random.chance(0.4):
            far = (random.randrange(scene.width), random.randrange(scene.height))
            cv2.line(scene.pixels, (int(x), int(y)), far, random.random(), random.randint(1, 6))
