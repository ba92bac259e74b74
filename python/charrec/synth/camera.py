"""What a scanner or a camera does to a scene. Each page gets only a few of the degradations."""

import math

import cv2
import numpy as np

from charrec.arrays import Floats, Singles
from charrec.synth.sampler import Sampler, smooth_noise
from charrec.synth.scene import Page, Scene


def tilted(scene: Scene, degrees: float, surround: Singles | None, random: Sampler) -> None:
    """Rotates the scene by up to `degrees`, in perspective. `surround` fills what is uncovered."""
    size, angle = (scene.width, scene.height), math.radians(random.uniform(-degrees, degrees))
    cos, sin, shear = math.cos(angle), math.sin(angle), random.gauss(0, 0.05)
    depth = [random.gauss(0, 0.07) / max(size) for _ in size]
    about_middle: Floats = np.array([[cos, shear - sin, 0], [sin, cos, 0], [*depth, 1]])
    there, back = np.eye(3), np.eye(3)
    there[:2, 2], back[:2, 2] = np.divide(size, -2), np.divide(size, 2)
    matrix = back @ about_middle @ there
    scene.lines = [line.transformed(matrix) for line in scene.lines]
    scene.cells = [cell.transformed(matrix) for cell in scene.cells]
    # OpenCV's origin is the centre of the first pixel, and the labels' is its corner.
    there[:2, 2] += 0.5
    back[:2, 2] -= 0.5
    border = cv2.BORDER_REPLICATE if surround is None else cv2.BORDER_TRANSPARENT
    matrix = back @ about_middle @ there
    scene.pixels = cv2.warpPerspective(scene.pixels, matrix, size, surround, borderMode=border)
    scene.cover = cv2.warpPerspective(scene.cover, matrix, size)


def legibility(page: Page, scene: Scene, height: float) -> float:
    """The correlation, near the text, between the high-passed picture and its high-passed ink."""
    side = int(height / 3) | 1
    soft = (cv2.GaussianBlur(np.float32(one), (3, 3), 0) for one in (page.pixels, scene.cover))
    seen, written = (one - cv2.blur(one, (side, side)) for one in soft)
    seen *= np.abs(written) > 0.02
    lengths = cv2.norm(seen) * cv2.norm(written)
    return abs(float(np.vdot(seen, written))) / lengths if lengths else 0


def photographed(scene: Scene, height: float, degradations: int, random: Sampler) -> Page:
    """With up to `degradations` random ones, scaled so that text of `height` stays legible."""
    pixels, contrast = scene.pixels, abs(scene.ink - scene.paper)
    kinds = [
        _shadow,
        _uneven_light,
        _glare,
        _fading,
        _blur,
        _shake,
        _coarse,
        _patchy,
        _sharpened,
        _noise,
    ]
    chosen = random.choices(kinds, [2, 4, 0.8, 0.8, 4, 1, 1.5, 1.2, 1.5, 4], k=degradations)
    # Two kinds of blur together would leave nothing to read.
    softening = [kind for kind in chosen if kind in (_blur, _shake, _coarse)][:1]
    for kind in kinds:
        if kind in chosen and (kind in softening or kind not in (_blur, _shake, _coarse)):
            pixels = kind(pixels, scene, height, random)
    if degradations:
        pixels = pixels + _grain(pixels, random) * (contrast * random.uniform(0, 0.03))
    grey = cv2.convertScaleAbs(cv2.max(pixels, 0), alpha=255)
    if degradations and random.chance(0.45):
        lowest = 15 if height > 16 and contrast > 0.3 else 55
        _, encoded = cv2.imencode(
            ".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, random.randint(lowest, 92)]
        )
        grey = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
    return scene.seen_as(grey)


def binarised(scene: Scene, random: Sampler) -> Page:
    """Thresholded to black and white, as by a copier."""
    strength = (cv2.GaussianBlur(scene.pixels, (0, 0), 0.6) - scene.paper) / (
        scene.ink - scene.paper
    )
    is_ink = strength + random.uniform(0, 0.06) * _grain(strength, random) > random.uniform(
        0.2, 0.35
    )
    return scene.seen_as(np.uint8(255) * (is_ink == (scene.ink > scene.paper)))


def faxed(scene: Scene, random: Sampler) -> Page:
    """Black and white, in half as many rows, which loses thin horizontal strokes."""
    strength = (scene.pixels - scene.paper) / (scene.ink - scene.paper)
    rows = max(1, round(scene.height * random.uniform(0.4, 0.55)))
    is_ink = cv2.resize(
        strength, (scene.width, rows), interpolation=cv2.INTER_AREA
    ) > random.uniform(0.35, 0.6)
    pixels = np.uint8(255) * (is_ink == (scene.ink > scene.paper))
    return scene.seen_as(cv2.resize(pixels, (scene.width, scene.height)))


def _grain(pixels: Singles, random: Sampler) -> Singles:
    """Noise with a standard deviation of 1. It is uniform, which is four times as quick to draw."""
    return (random.arrays.random(pixels.shape, np.float32) - 0.5) * 3.46


def _shadow(pixels: Singles, _: Scene, height: float, random: Sampler) -> Singles:
    field = smooth_noise(pixels.shape, height * random.uniform(4, 15), random)
    edge: Singles = np.clip(field * random.log_uniform(1, 20), 0, 1)
    return pixels * (1 - random.uniform(0.15, 0.6) * edge)


def _uneven_light(pixels: Singles, _: Scene, height: float, random: Sampler) -> Singles:
    field = smooth_noise(pixels.shape, height * random.uniform(3, 20), random)
    return pixels * (random.uniform(0.7, 1) + random.uniform(0.02, 0.12) * field)


def _glare(pixels: Singles, _: Scene, height: float, random: Sampler) -> Singles:
    field = smooth_noise(pixels.shape, height * random.uniform(1.5, 6), random)
    veil: Singles = np.clip((field - 0.3) * random.log_uniform(0.5, 6), 0, 1) * random.uniform(
        0.15, 0.6
    )
    return pixels + veil * (min(1, float(pixels.max()) + 0.15) - pixels)


def _fading(pixels: Singles, scene: Scene, height: float, random: Sampler) -> Singles:
    """A pen that runs dry, or a display that is seen askew at one end."""
    field = smooth_noise(pixels.shape, height * random.uniform(1, 4), random)
    loss: Singles = np.clip(0.3 + 0.3 * field, 0, 0.75)
    return pixels + loss * (scene.paper - pixels)


def _blur(pixels: Singles, _: Scene, height: float, random: Sampler) -> Singles:
    sigma = max(0.4, height * random.log_uniform(0.02, 0.07))
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), np.float32)


def _shake(pixels: Singles, _: Scene, height: float, random: Sampler) -> Singles:
    reach, angle = height * random.uniform(0.03, 0.09), random.uniform(0, math.pi)
    side = math.ceil(reach)
    x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    kernel = np.zeros((2 * side + 1,) * 2, np.float32)
    cv2.line(kernel, (side - x, side - y), (side + x, side + y), 1)
    return np.asarray(cv2.filter2D(pixels, -1, kernel / kernel.sum()), np.float32)


def _coarse(pixels: Singles, _: Scene, height: float, random: Sampler) -> Singles:
    scale = min(1, random.uniform(9.5, 17) / height)
    small = cv2.resize(
        pixels,
        [max(2, round(side * scale)) for side in pixels.shape[::-1]],
        interpolation=cv2.INTER_AREA,
    )
    method = random.choice([cv2.INTER_NEAREST_EXACT, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
    return np.asarray(cv2.resize(small, pixels.shape[::-1], interpolation=method), np.float32)


def _patchy(pixels: Singles, scene: Scene, height: float, random: Sampler) -> Singles:
    """Pencil, a dry ribbon or a faded receipt."""
    loss = smooth_noise(pixels.shape, max(1.2, height * random.log_uniform(0.05, 0.6)), random)
    loss = np.clip(0.3 + random.uniform(0.1, 0.3) * loss, 0, 0.8)
    return pixels + loss * (scene.paper - pixels)


def _sharpened(pixels: Singles, _: Scene, __: float, random: Sampler) -> Singles:
    soft: Singles = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.8, 2))
    return pixels + random.uniform(0.4, 1.6) * (pixels - soft)


def _noise(pixels: Singles, scene: Scene, height: float, random: Sampler) -> Singles:
    noise = (
        _grain(pixels, random)
        if random.chance(0.5)
        else smooth_noise(pixels.shape, random.uniform(1.3, 3), random)
    )
    return pixels + noise * (
        abs(scene.ink - scene.paper) * random.uniform(0.02, 0.1) * min(1, height / 20)
    )
