"""What makes written characters illegible or void. They are then labelled as unknown."""

from dataclasses import replace

import cv2
import numpy as np

from charrec.model.reader import UNKNOWN
from charrec.synth.lettering import Lettering, Style
from charrec.synth.sampler import Sampler


def smudged(line: Lettering, random: Sampler) -> Lettering:
    """One character is wiped past reading."""
    places = [n for n, one in enumerate(line.text) if one.isalnum()]
    if len(places) < 3:
        return line
    line = line.padded(0.25)
    # At an end, no gap between two neighbours betrays the loss, so it is harder to learn.
    place, ink = random.choice([places[0], places[-1], *random.choices(places, k=2)]), line.ink
    left, right = line.boxes[place, ::2].round().astype(int).clip(0)
    own = np.zeros_like(ink)
    own[:, left:right], ink[:, left:right] = ink[:, left:right], 0
    smear = cv2.GaussianBlur(own, (0, 0), line.height * random.uniform(0.17, 0.26))
    gain = random.uniform(70, 280) / max(1, int(smear.max()))
    ink = cv2.max(ink, cv2.convertScaleAbs(smear, alpha=gain))
    return _with_unknown(replace(line, ink=ink), place, place + 1)


def struck_out(line: Lettering, random: Sampler) -> Lettering:
    """All of a value, or its first characters, by horizontal strokes, a slash or a scribble."""
    if not line.text[0].isalnum():
        return line
    end = len(line.text) if random.chance(0.75) else random.randint(1, len(line.text))
    line = line.padded(0.3)
    left, right = np.nanmin(line.boxes[:end, 0]), np.nanmax(line.boxes[:end, 2])
    overshoot = line.height * random.uniform(0.12, 0.3)
    left -= overshoot
    if end == len(line.text):
        right += overshoot
    manner = random.weighted({"horizontal": 5, "slash": 1.5 if end > 1 else 0, "scribble": 3})
    if manner == "horizontal":
        count = random.choice([2, 2, 2, 3, 5])
        xs, ys = np.resize([left, right], count), random.arrays.normal(0, 0.1, count)
    elif manner == "slash":
        xs, ys = np.array([left, right]), np.array([0.4, -0.4])
    else:
        count = random.randint(3, 7) * end + 2
        xs = np.linspace(left, right, count)
        ys = np.resize([0.4, -0.4], count) + random.arrays.normal(0, 0.12, count)
    points = np.column_stack([xs, line.middle + ys * line.height]).astype(np.int32)
    cv2.polylines(line.ink, [points], False, 255, random.randint(2, 4), cv2.LINE_AA)
    return _with_unknown(line, 0, end)


def overwritten(line: Lettering, style: Style, random: Sampler) -> Lettering:
    """Another digit is written over one."""
    places = [n for n, one in enumerate(line.text) if one in "023456789"]
    if not places:
        return line
    place, line = random.choice(places), line.padded(0.1)
    other = style(random.choice("023456789".replace(line.text[place], "")))
    left, top, right, bottom = (line.boxes[place] + (-2, -2, 2, 2)).astype(int).clip(0)
    part = line.ink[top:bottom, left:right]
    np.maximum(part, cv2.resize(other.ink, part.shape[::-1]), out=part)
    return _with_unknown(line, place, place + 1)


def _with_unknown(line: Lettering, start: int, end: int) -> Lettering:
    unknown = "".join(one if one == " " else UNKNOWN for one in line.text[start:end])
    return replace(line, text=line.text[:start] + unknown + line.text[end:])
