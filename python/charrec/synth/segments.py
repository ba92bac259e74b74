"""Text on a display of seven segments."""

import cv2
import numpy as np

from charrec.arrays import Grey, Singles
from charrec.synth.lettering import HEIGHT, Lettering, Placed, Style, composed, supported
from charrec.synth.sampler import Sampler

# The lit segments of each character: a to f clockwise from the top, and g in the middle.
# Variants are separated by spaces.
_LIT = {
    **dict(zip("012345", ["abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd"], strict=True)),
    **{"6": "afgedc afgedc afgedc fgedc", "7": "abc fabc", "8": "abcdefg", "-": "g"},
    **{"9": "abcdfg abcdfg abcfg", "A": "abcefg", "b": "cdefg", "C": "adef", "c": "deg"},
    **{"d": "bcdeg", "E": "adefg", "F": "aefg", "H": "bcefg", "h": "cefg", "J": "bcde"},
    **{"L": "def", "n": "ceg", "o": "cdeg", "P": "abefg", "r": "eg", "t": "defg", "U": "bcdef"},
    **{"u": "cde", "y": "bcdfg", "O": "abcdef", "S": "afgcd", "I": "bc", "°": "abfg"},
}
# The corners that each segment joins, as (column, row).
_ENDS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 1)),
    "c": ((1, 1), (1, 2)),
    "d": ((0, 2), (1, 2)),
    "e": ((0, 1), (0, 2)),
    "f": ((0, 0), (0, 1)),
    "g": ((0, 1), (1, 1)),
}
# Segments are drawn this many times larger and then shrunk, to smooth their edges.
_OVERSAMPLING = 4


def display_style(random: Sampler) -> Style:
    """Every digit takes the room of an 8, and a point lies in the gap between two."""
    width = round(
        HEIGHT * random.weighted({random.uniform(0.3, 0.65): 3, random.uniform(0.6, 1.3): 1})
    )
    thickness = min(HEIGHT * random.uniform(0.075, 0.19), width / 3)
    masks = _segment_masks(width, thickness, random)
    dot = round(max(3, thickness * random.uniform(0.65, 1.3)))
    gap = round(width * random.uniform(0.13, 0.55))
    spot = cv2.getStructuringElement(random.choice([cv2.MORPH_RECT, cv2.MORPH_ELLIPSE]), (dot, dot))
    lean, variant = random.maybe(random.triangular(0.03, 0.45, 0.1), 0.7), random.randrange(12)
    ghost = random.maybe(random.uniform(0.03, 0.22), 0.3)
    point_room, drop = random.choice([0, 0, dot]), random.choice([0, 0, dot // 2])
    fraction = random.uniform(0.45, 0.85) if random.chance(0.25) else 1
    # A display whose decimals are much smaller may show no point. It is still in the label.
    point_level = 1 if fraction < 0.7 and random.chance(0.5) else random.randint(170, 255)
    # Seen from an angle, the horizontal segments or the vertical ones are fainter.
    faint, faintness = random.choice(["adg", "bcef", "a"]), random.choice([1, 1, 0.75, 0.55])
    masks = {name: mask * (faintness if name in faint else 1) for name, mask in masks.items()}

    def draw(text: str) -> Lettering:
        placed, unlit, x, size = [], [], 0, 1.0
        for character in supported(text, lambda one: one in _LIT or one in ".:,"):
            if character in ".,":
                left = x + (point_room - gap - dot) // 2
                tail = np.vstack([spot, spot * (np.arange(dot) < 0.6 * dot)])
                ink = point_level * (spot if character == "." else tail)
                placed.append(Placed(character, ink, left, drop - dot))
                x, size = x + point_room, fraction
            elif character == ":":
                ink = 255 * np.vstack([spot, np.zeros((HEIGHT // 2 - dot, dot), np.uint8), spot])
                placed.append(Placed(character, ink, x, -(HEIGHT + len(ink)) // 2))
                x += dot + gap
            elif character == " ":
                placed.append(Placed(character))
                x += width + gap
            else:
                variants = _LIT[character].split()
                lit = variants[variant % len(variants)]
                ink = sum(masks[name] * random.uniform(0.8, 1) for name in lit)
                ink = cv2.resize(np.uint8(np.minimum(ink, 255)), None, fx=size, fy=size)
                left, top, columns, rows = cv2.boundingRect(ink)
                own = ink[top : top + rows, left : left + columns]
                placed.append(Placed(character, own, x + left, top - len(ink)))
                if size == 1:
                    unlit.append(x)
                x += ink.shape[1] + gap
        eight = np.asarray(ghost * np.minimum(sum(masks.values()), 255), np.uint8)
        line = _with_ghosts(placed, unlit, eight)
        return line.slanted(lean) if lean else line

    return draw


def _with_ghosts(placed: list[Placed], lefts: list[int], eight: Grey) -> Lettering:
    """Segments that are off still show faintly."""
    line = composed(placed + [Placed("8", eight, left, -HEIGHT) for left in lefts])
    return Lettering(line.ink, line.text[: len(placed)], line.boxes[: len(placed)], line.middle)


def _segment_masks(width: int, thickness: float, random: Sampler) -> dict[str, Singles]:
    half, gap = thickness / 2, thickness * random.uniform(-0.3, 0.45)
    point = random.uniform(0.2, 1)
    vertical_weight = random.maybe(random.uniform(1, 1.5), 0.3, otherwise=1)
    steps, masks = np.array([width - thickness, HEIGHT / 2 - half]), {}
    for name, ends in _ENDS.items():
        start, end = half + steps * np.array(ends)
        along = (end - start) / np.linalg.norm(end - start)
        start, end = start + gap * along, end - gap * along
        side, tip = half * along[::-1] * (vertical_weight, 1), point * half * along
        outline = [
            start,
            start + tip + side,
            end - tip + side,
            end,
            end - tip - side,
            start + tip - side,
        ]
        canvas = np.zeros((HEIGHT * _OVERSAMPLING, width * _OVERSAMPLING), np.uint8)
        cv2.fillConvexPoly(canvas, np.int32(np.array(outline) * _OVERSAMPLING), 255)
        mask = cv2.resize(canvas, (width, HEIGHT), interpolation=cv2.INTER_AREA)
        masks[name] = mask.astype(np.float32)
    return masks
