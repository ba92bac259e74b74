"""What a hurried pen does to a character. Points are on the grid of strokes.txt."""

import numpy as np

from charrec.arrays import Singles
from charrec.synth.sampler import Sampler

# The parameter of a curve at each of its points.
_STEPS = np.linspace(0, 1, 90, dtype=np.float32)[:, None]
# The weights of the three control points of a quadratic Bézier curve, at each step.
_BEZIER = np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2])
# A longer step between two points, in grid units, means that the pen was lifted.
_LIFT = 0.8


def curve(start: Singles, towards: Singles, end: Singles) -> Singles:
    """A quadratic Bézier curve, whose middle control point is `towards`."""
    return _BEZIER @ np.array([start, towards, end], np.float32)


def bent(points: Singles, strength: float, random: Sampler) -> Singles:
    """Moves the middle of a shape up or down, tapers it, and bows it sideways."""
    x, y = points.T
    low, high, middle = y.min(), y.max(), (x.min() + x.max()) / 2
    if high - low < 3:
        return points
    level = (y - low) / (high - low)
    bulge = 4 * level * (1 - level)
    waist, taper, bow = (strength * random.gauss(0, 1) for _ in range(3))
    return np.column_stack(
        [
            (x - middle) * (1 + 0.3 * taper * (level - 0.5)) + 0.35 * bow * bulge,
            y + 0.05 * waist * (high - low) * bulge,
        ]
    )


def with_drags(path: Singles, random: Sampler) -> Singles:
    """The pen stays down from the end of one stroke to the start of the next, in whole or part."""
    lifts = np.flatnonzero(np.abs(np.diff(path, axis=0)).sum(axis=1) > _LIFT)
    drags = []
    for lift in lifts[:2].tolist():
        start, end = path[lift], path[lift + 1]
        swing = (start + end) / 2 + random.arrays.normal(0, 0.7, 2)
        drags.append(curve(start, swing, end)[: random.choice([25, len(_STEPS)])])
    return np.vstack([path, *drags])


def with_hooks(path: Singles, random: Sampler) -> Singles:
    """The pen lands before the character starts, or runs on after it ends."""
    hooks = []
    for tip, inner in ((path[0], path[:8][-1]), (path[-1], path[-8:][0])):
        if random.chance(0.5):
            onwards = (tip - inner) / max(float(np.linalg.norm(tip - inner)), 0.01)
            reach, aside = (
                random.uniform(0.4, 1.3),
                onwards[::-1] * random.choice([(1, -1), (-1, 1)]),
            )
            end = tip + reach * (aside + random.uniform(-0.6, 1.4) * onwards)
            hooks.append(curve(tip, tip + reach * onwards, end)[::2])
    return np.vstack([path, *hooks])
