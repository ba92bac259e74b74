"""The steps that prepare a character, each callable alone.

Each takes one image (H, W), a stack (N, H, W) or a list of images, and returns the same.
Levels come back as uint8, masks as bool.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from charrec import _core
from charrec.arrays import Grey, Images
from charrec.checks import checked, number, one_of, whole
from charrec.errors import DataError, LimitError

SMOOTHINGS = ("mean", "median")
THRESHOLDS = ("otsu", "valley", "sauvola")
MAX_PIXELS = 120_000_000
# Bitmaps of three or four columns are under this many rows high, and no colour image is.
_MIN_COLOUR_SIDE = 9
_LUMA = np.array([0.299, 0.587, 0.114])


def smooth(images: ArrayLike, method: str = "median") -> Any:
    """The mean or the median of each 3 by 3 neighbourhood."""
    return _apply(images, "smooth", method=checked("method", one_of(SMOOTHINGS), method))


def threshold(images: ArrayLike, method: str = "otsu", window: int = 25, k: float = 0.2) -> Any:
    """True where a pixel is brighter than its threshold.

    "otsu" (1979) and "valley", the lowest point between the histogram's two peaks, find one level
    an image. "sauvola" (2000) finds one a pixel, from the `window` around it, for uneven light.
    """
    return _masks(_apply(images, "threshold", method=threshold_rule(method, window, k)))


def ink(images: ArrayLike, polarity: str | None = None) -> Any:
    """Bright strokes on a ground of 0, without shading or specks; all 0 for a blank image.

    `polarity`, "dark" or "light" strokes, settles images in which the strokes fill the frame.
    """
    polarity = polarity and checked("polarity", one_of(["dark", "light"]), polarity)
    return _apply(images, "ink", polarity=polarity)


def crop(images: ArrayLike) -> Any:
    """Cut to the pixels above 0. A stack becomes a list."""
    return _apply(images, "crop")


def scale(images: ArrayLike, width: int = 10, height: int = 14) -> Any:
    """Resized whatever the aspect; each new pixel is the mean of the area that it covers."""
    width, height = checked("width", whole(1), width), checked("height", whole(1), height)
    return _apply(images, "scale", width=width, height=height)


def normalise(images: ArrayLike) -> Any:
    """Ink centred, upright and sized by its moments, 32 by 32 (Liu et al., 2004)."""
    return _apply(images, "normalise")


def thin(binary: ArrayLike, method: str = "guo-hall") -> Any:
    """The skeleton of the pixels that are not 0.

    "guo-hall" (1989) keeps every component and hole. "zhang-suen" (1984) erases a 2 by 2 square.

        .###.     .....
        .###.     ..#..
        .###.  -> ..#..
        .###.     .....
    """
    method = checked("method", one_of(["guo-hall", "zhang-suen"]), method)
    return _masks(_apply(binary, "thin", _as_mask, method=method))


def skeleton(images: ArrayLike) -> Any:
    """Ink scaled to 10 by 14 and thinned: what the structural features count on."""
    return _masks(_apply(images, "skeleton"))


def distort(images: ArrayLike, strength: float = 1.0, seed: int = 0) -> Any:
    """Ink stretched, turned, bent and drawn with another pen, at random."""
    strength, seed = checked("strength", number(0, 3), strength), checked("seed", whole(), seed)
    return _apply(images, "distort", strength=strength, seed=seed)


def as_grey(pixels: ArrayLike) -> Grey:
    """Levels from 0 to 255. Other ranges, such as 0 to 1, 0 to 16 or 16 bits, are stretched."""
    array = _as_pixels(pixels)
    low, high = float(array.min(initial=0)), float(array.max(initial=0))
    if low < 0 or not 16 < high <= 255:
        array = (array - low) * (255 / (max(high, 1) - low))
    return np.ascontiguousarray(array.round() if array.dtype.kind == "f" else array, np.uint8)


def is_one_in_colour(pixels: Any) -> bool:
    """Whether an array is one image (H, W, 3) or (H, W, 4), and not a stack (N, H, W)."""
    shape = pixels.shape if isinstance(pixels, np.ndarray) else ()
    if shape[2:] not in ((3,), (4,)):
        return False
    if min(shape[:2]) < _MIN_COLOUR_SIDE:
        raise DataError(
            f"an array of the shape {shape} may be one image in colour "
            f"or {np.shape(pixels)[0]} narrow ones; "
            "give [array] for one, or list(array) for several"
        )
    return True


def as_grey_images(images: Any, convert: Callable[[Any], Grey] = as_grey) -> tuple[Images, bool]:
    """A stack or a list, and whether just one image was given. Colour becomes its brightness."""

    def flat(one: Any) -> Any:
        return (
            one
            if np.ndim(one) == 2
            else np.tensordot(_LUMA, as_grey(np.moveaxis(one, 2, 0)[:3]), 1)
        )

    if isinstance(images, list | tuple) and all(
        np.ndim(one) == 2 or np.shape(one)[2:] in ((3,), (4,)) for one in images
    ):
        return [convert(flat(one)) for one in images], False
    array = np.asarray(images)
    if array.ndim == 2 or is_one_in_colour(array):
        return as_grey_images([array], convert)[0], True
    return convert(array), False


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(
            f"{width:,} x {height:,} pixels is over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels; scale the image down"
        )


def threshold_rule(method: str, window: int = 25, k: float = 0.2) -> dict[str, object]:
    """A threshold as the core takes it."""
    return {
        "name": checked("method", one_of(THRESHOLDS), method),
        "window": checked("window", whole(1), window),
        "k": checked("k", number(-1, 1), k),
    }


def _as_pixels(pixels: ArrayLike) -> NDArray[Any]:
    array = np.asarray(pixels)
    if array.dtype.kind not in "biuf":
        raise DataError(f"an image must be an array of real numbers, not of {array.dtype}")
    if array.ndim not in (2, 3) or 0 in array.shape[-2:]:
        raise DataError(f"expected an image (H, W) or a stack (N, H, W), not {array.shape}")
    check_size(array.shape[-1], array.shape[-2])
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise DataError("an image holds NaN or an infinite value")
    return array


def _as_mask(pixels: ArrayLike) -> Grey:
    return np.ascontiguousarray(_as_pixels(pixels), bool).view(np.uint8)


def _apply(images: Any, name: str, convert: Any = as_grey, **settings: object) -> Any:
    greys, is_one = as_grey_images(images, convert)
    results = _core.transform(greys, {"name": name, **settings}) if len(greys) else greys
    return results[0] if is_one else results


def _masks(images: Images) -> Any:
    return [one.view(bool) for one in images] if isinstance(images, list) else images.view(bool)
