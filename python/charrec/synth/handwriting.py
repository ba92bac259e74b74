"""A made-up writer, who keeps one slant, pen and set of shapes through a page."""

import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from charrec.arrays import Grey, Singles
from charrec.synth import haste
from charrec.synth.lettering import HEIGHT, NO_BOX, Lettering, Placed, Style, composed, supported
from charrec.synth.pen_shapes import CAPITAL, DESCENDER, SMALL, allographs, font_shape
from charrec.synth.sampler import Sampler
from charrec.synth.texts import LOWERED, RAISED

# A join to the next character starts from the top of these, and from the foot of the others.
_LEAVES_AT_THE_TOP = "orvw0"
# Characters that stay legible when the pen is not lifted between their strokes.
_DRAGGED = "457ABDEFHKPRTXfktx+×"


class Writer:
    def __init__(
        self,
        shapes: Mapping[str, Sequence[Sequence[Singles]]],
        font: Path,
        random: Sampler,
        tilting: float,
    ) -> None:
        """`tilting` is the probability that the writer rotates the characters, but not the line."""
        self._shapes, self._font, self._random = shapes, font, random
        self._sources: dict[Callable[[str], Singles | None], float] = {
            self._real_shape: random.choice([0.2, 1, 8]),
            self._drawn_shape: 1.3,
            self._font_shape: random.choice([0, 0, 0.2, 4]),
        }
        self._habits: dict[str, tuple[Singles, Singles]] = {}
        self._haste = random.uniform(0.25, 1.15)
        self._small = random.uniform(0.42, 0.72)
        self._levels = (-random.uniform(0.25, 0.6), 0, self._small, 1, 2)
        self._width = random.weighted({1.05: 8, 0.68: 1}) * random.factor(0.16) / CAPITAL
        self._lean = random.gauss(0.06, 0.13) + random.maybe(random.uniform(0.1, 0.45), 0.2)
        self._tilt = random.maybe(random.gauss(0, 0.3), tilting)
        self._step = random.maybe(random.uniform(0, 0.3), 0.3)
        self._joins = random.weighted({0: 5, 0.3: 2, 0.9: 3})
        self._drags, self._hooks = (random.weighted({0.02: 3, 0.6: 1}) for _ in range(2))
        if self._joins > 0.5:
            self._sources[self._drawn_shape] *= 2
        gaps = {random.uniform(-0.03, 0.1): 2.5, random.uniform(0.08, 0.3): 5, random.random(): 1.5}
        self._gap = random.weighted(gaps)
        self._space = 0.8 * max(self._gap, 0) + random.uniform(0.4, 0.9)
        self._tucks_points = random.chance(0.3)
        self._zeros = random.uniform(0.5, 0.85) if random.chance(0.25) else 1
        pen = random.weighted({1: 1.3, 2: 3.5, 3: 4, 4: 2.5, 5: 1.3, 6: 0.6, 7: 0.3})
        # A broad pen would fill the loops of a narrow hand.
        self._pen = _pen(min(pen, round((self._width * CAPITAL) ** 2 * 5.5 + 0.6)), random)
        self._hairlines = random.uniform(0.3, 0.9) if random.chance(0.15) else 0
        self._comma = random.weighted({1: 2, random.uniform(1.2, 2.6): 2})
        self._point_level = random.uniform(0.3, 0.8)
        self._descending = random.maybe_text(random.choice(["79", "579", "34579", "9"]), 0.15)
        self._has_plain_ones, self._slashes_zeros = random.chance(0.25), random.chance(0.04)
        self._fading = random.maybe(random.uniform(0, 0.65), 0.4)

    def __call__(self, text: str, pitch: float = 0) -> Lettering:
        """With a `pitch`, in heights, each digit stands in a square of its own."""
        random, x = self._random, 0.0
        before: Singles | None = None
        text = supported(text, self._can_write)
        is_fraction = text.count("/") == 1
        shapes, joins, level = [], [], self._step / 2 if is_fraction else 0
        for previous, character in zip(f" {text}", text, strict=False):
            if character == " ":
                x, before = x + self._space * random.factor(0.15), None
                continue
            points = self._composed(character, previous)
            is_joined = before is not None and self._is_joined(previous, character)
            gap = self._gap * (0.6 if character.islower() else 1) + random.gauss(0, 0.05)
            gap = min(gap, 0.25) if is_joined else gap
            is_mark = not (character.isalnum() and previous.isalnum())
            points[:, 0] += x + (self._beside_mark(gap, previous + character) if is_mark else gap)
            if "/" in (previous, character):
                # Its neighbours tuck in under and over a slash, and some writers step down at it.
                points[:, 0] -= random.uniform(0, 0.3)
            if pitch and character.isalnum():
                square = math.floor(x / pitch + 0.8) + 0.5 + random.gauss(0, 0.08)
                points[:, 0] += square * pitch - points[:, 0].mean()
                is_joined = False
            points[:, 1] += level - self._step / 2 if character == "/" else level
            if character == "/" and is_fraction:
                level -= self._step
            if is_joined and before is not None:
                joins.append(self._join(before, points, previous in _LEAVES_AT_THE_TOP))
            shapes.append(points)
            x, joinable = points[:, 0].max(), points[points[:, 1] < 1.2]
            before = joinable if len(joinable) else None
        return self._inked(text, shapes, joins)

    def _can_write(self, character: str) -> bool:
        parts = unicodedata.normalize("NFKD", character).replace("\u2044", "/")
        return character in allographs() or all(
            one in allographs() or one in self._shapes for one in parts
        )

    def _composed(self, character: str, previous: str) -> Singles:
        """As `_placed`, also for what is made of parts: accented letters, powers and fractions."""
        random, parts = self._random, unicodedata.normalize("NFKD", character)
        if character in allographs() or parts == character:
            return self._placed(character, previous)
        if character in RAISED + LOWERED:
            level = random.uniform(0.55, 0.8) if character in RAISED else -0.25
            return _moved(self._placed(parts, " ") * random.uniform(0.45, 0.62), 0, level)
        if "\u2044" in parts:
            above, slash, below = (self._placed(one, " ") for one in parts.replace("\u2044", "/"))
            above = _moved(above * 0.5, 0, 0.6)
            slash = _moved(slash, 0.6 * above[:, 0].max(), 0)
            below = _moved(below * 0.5, slash[:, 0].mean() + 0.12, -0.1)
            return np.vstack([above, slash, below])
        letter = self._placed("ı" if parts[0] == "i" else parts[0], previous)
        for accent in parts[1:]:
            letter = self._with_accent(letter, "\u0301" if character in "ďť" else accent)
        return _moved(letter, -letter[:, 0].min(), 0)

    def _with_accent(self, letter: Singles, accent: str) -> Singles:
        random = self._random
        mark = self._drawn_shape(accent) * (random.factor(0.2) / CAPITAL)
        x = (letter[:, 0].max() - np.ptp(mark[:, 0])) / 2 + random.gauss(0.03, 0.08)
        is_below = mark[:, 1].mean() < -0.05
        y = letter[:, 1].min() if is_below else letter[:, 1].max() + random.uniform(0.1, 0.3)
        return np.vstack([letter, _moved(mark, x, y)])

    def _beside_mark(self, gap: float, pair: str) -> float:
        """Some writers squeeze a decimal point in between digits that keep their usual gap."""
        if self._tucks_points and set(pair) & set(".,·"):
            return max(gap, 0.05) / 2 + self._random.uniform(-0.02, 0.08)
        return max(gap, 0) + self._random.uniform(0.03, 0.2)

    def _habitual_shape(self, character: str) -> Singles | None:
        """In the manner of this writer. None if the chosen source lacks the character."""
        if character == "1" and self._has_plain_ones:
            return haste.curve(*np.array([[0, 9], [self._random.gauss(0, 0.4), 4], [0, 0]]))
        shape = self._random.weighted(self._sources)(character)
        if character == "0" and self._slashes_zeros and shape is not None:
            left, right = shape[:, 0].min() - 1, shape[:, 0].max() + 1
            ends = np.array([[right, 10], [(left + right) / 2, 5], [left, -1]])
            return np.vstack([shape, haste.curve(*ends)])
        return shape

    def _real_shape(self, character: str) -> Singles | None:
        sets = self._shapes.get(character)
        return self._random.choice(self._random.choice(sets)) if sets else None

    def _font_shape(self, character: str) -> Singles | None:
        return font_shape(self._font, character) if character.isascii() else None

    def _drawn_shape(self, character: str) -> Singles:
        if character not in allographs():
            return self._random.choice(self._random.choice(self._shapes[character]))
        noise = self._random.arrays.standard_normal
        if character not in self._habits or self._random.chance(0.1):
            knots, spline = self._random.choice(allographs()[character])
            self._habits[character] = knots + 0.3 * noise(knots.shape, np.float32), spline
        knots, spline = self._habits[character]
        path = spline @ (knots + 0.25 * self._haste * noise(knots.shape, np.float32))
        if character.isalnum() and self._random.chance(self._hooks):
            return haste.with_hooks(path, self._random)
        if character in _DRAGGED and self._random.chance(self._drags):
            return haste.with_drags(path, self._random)
        return path

    def _placed(self, character: str, previous: str) -> Singles:
        """In heights, with its left edge at 0 and y upwards from the baseline."""
        random, spread = self._random, self._haste
        shape = self._habitual_shape(character)
        x, y = haste.bent(
            self._drawn_shape(character) if shape is None else shape, spread, random
        ).T
        y = np.interp(y, (2 * DESCENDER, 0, SMALL, CAPITAL, 2 * CAPITAL), self._zones(character))
        size = random.factor(0.075 * spread)
        size *= self._zeros if character == "0" and previous in "0123456789.," else 1
        x = (x - x.min()) * self._width * size * random.factor(0.1 * spread)
        x += random.gauss(0, 0.08 * spread) * y
        y = 0.3 + (y - 0.3) * size + random.gauss(0, 0.04 * spread) + random.gauss(0, 0.08) * x
        if character == ",":
            x, y = x * self._comma, y.max() + (y - y.max()) * self._comma + 0.1 * (self._comma - 1)
        elif character == "·":
            y += self._point_level - y.mean()
        elif character in self._descending:
            y -= random.uniform(0.2, 0.45)
        if character == "/":
            y = 0.5 + (y - 0.5) * random.uniform(0.9, 1.35)
        elif character.isalnum():
            x, y = x - self._tilt * y, y + self._tilt * (x - x.mean())
        return np.column_stack([x - x.min(), y])

    def _zones(self, character: str) -> tuple[float, ...]:
        """Where this writer puts the levels of the grid, in heights above the baseline."""
        descender, *others = self._levels
        return (2 * descender, *others) if character.islower() else (-8 / 9, 0, 5 / 9, 1, 2)

    def _is_joined(self, previous: str, character: str) -> bool:
        if previous.isalpha() and character.islower():
            return self._random.chance(self._joins * (1 if previous.islower() else 0.3))
        habit = self._joins * (0.8 if previous == character == "0" else 0.2)
        return previous in "0257" and character.isdigit() and self._random.chance(habit)

    def _join(self, before: Singles, after: Singles, at_top: bool) -> Singles:
        level = min(before[:, 1].max(), 1) if at_top else 0.1
        start = before[np.argmax(before[:, 0] - np.abs(before[:, 1] - level))]
        level = max(level, 0.7 * self._small)
        end = after[np.argmin(after[:, 0] + np.abs(after[:, 1] - level))]
        sag = ((start[0] + end[0]) / 2, min(start[1], end[1]) - self._random.uniform(0, 0.12))
        return haste.curve(start, np.array(sag, np.float32), end)[::2]

    def _inked(self, text: str, shapes: list[Singles], joins: list[Singles]) -> Lettering:
        random = self._random
        x, y = np.vstack(shapes + joins).T

        def wave(along: Singles, length: float) -> Singles:
            return np.sin(along * (math.tau / length) + random.uniform(0, math.tau))

        tremor = 0.035 * self._haste
        pressure = 1 - self._fading * (0.5 + 0.25 * wave(x + y, 1.3) + 0.25 * wave(y - x, 0.7))
        x, y = (
            x + self._lean * y + tremor * wave(y + 0.6 * x, random.uniform(0.8, 1.6)),
            y
            + tremor * wave(x, random.uniform(0.8, 2))
            + 2 * tremor * wave(x, random.uniform(5, 14)),
        )
        margin, top = len(self._pen) / 2 + 2, y.max()
        pixels = (np.column_stack([x - x.min(), top - y]) * HEIGHT + margin).astype(np.intp)
        ink = np.zeros(pixels.max(axis=0)[::-1] + int(margin) + 1, np.uint8)
        ink[pixels[:, 1], pixels[:, 0]] = 255 * pressure
        counts = [len(shape) for shape in shapes]
        starts, own = np.cumsum([0, *counts[:-1]]), pixels[: sum(counts)] + 0.5
        for start, count in zip(starts, counts, strict=True):
            if count < 5:  # A dot is heavier than the pen's line.
                cv2.circle(ink, pixels[start].tolist(), random.randint(1, 2), 255, -1)
        reach = max(len(self._pen) / 2, 1.5)
        boxes = np.full((len(text), 4), NO_BOX, np.float32)
        boxes[[one != " " for one in text]] = np.hstack(
            [np.minimum.reduceat(own, starts) - reach, np.maximum.reduceat(own, starts) + reach]
        )
        ink = cv2.GaussianBlur(self._with_pen(ink), (3, 3), 0.7)
        ink = cv2.convertScaleAbs(ink, alpha=255 / max(1, int(ink.max())))
        return Lettering(ink, text, boxes, float((top - 0.5) * HEIGHT + margin))

    def _with_pen(self, path: Grey) -> Grey:
        if not self._hairlines:
            return np.asarray(cv2.dilate(path, self._pen), np.uint8)
        # A pointed nib or a pencil is heavy only on the way down.
        lean = round(np.clip(self._lean, -0.3, 0.7) * 2)
        down = cv2.line(np.zeros((5, 5), np.uint8), (2 + lean, 0), (2 - lean, 4), 1)
        shades = cv2.erode(cv2.dilate(path, np.ones((1, 2), np.uint8)), down)
        thin = cv2.convertScaleAbs(
            cv2.dilate(path, np.ones((2, 2), np.uint8)), alpha=self._hairlines
        )
        heavy = cv2.dilate(cv2.dilate(shades, down), self._pen)
        return np.asarray(cv2.max(thin, heavy), np.uint8)


def _moved(points: Singles, right: float, up: float) -> Singles:
    return points + np.array([right, up], np.float32)


def _pen(width: int, random: Sampler) -> Grey:
    """The footprint of a pen: round, or a nib that is narrower one way."""
    y, x = np.mgrid[:width, :width] - (width - 1) / 2
    angle, flatness = random.uniform(0, math.pi), random.choice([1, 1, 1, 1.8])
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return np.asarray(np.hypot(along, across * flatness) <= width / 2 + 0.3, np.uint8)


def scanned_style(scans: Mapping[str, Sequence[Sequence[Grey]]], random: Sampler) -> Style:
    """Scans of real characters, set side by side without being redrawn."""
    gap, width = random.uniform(-0.04, 0.5), random.factor(0.12)

    def draw(text: str) -> Lettering:
        placed, x = [], 0.0
        for character in supported(text, scans.__contains__):
            if character == " ":
                placed.append(Placed(character))
                x += (0.6 + gap) * HEIGHT
                continue
            scan = random.choice(random.choice(scans[character]))
            scale = HEIGHT * random.factor(0.07) / max(scan.shape[0], scan.shape[1] / 1.3)
            size = (max(2, round(scan.shape[1] * scale * width)), round(scan.shape[0] * scale) + 1)
            top = round(random.gauss(0, 1.5) - (HEIGHT + size[1]) / 2)
            placed.append(Placed(character, cv2.resize(scan, size), round(x), top))
            x += size[0] + (gap + random.gauss(0, 0.04)) * HEIGHT
        return composed(placed)

    return draw
