"""Image files and arrays, as upright pixels."""

import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageSequence, ImageStat, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from charrec import threads
from charrec.arrays import Grey, Images
from charrec.errors import CharrecError, DataError, LimitError, import_extra, naming, parsing
from charrec.files import PathLike
from charrec.image import MAX_PIXELS, as_grey, check_size

# Named, because Pillow would hand some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_HEIC_SUFFIXES = (".heic", ".heif")
_HEIC_BRANDS = (b"ftypheic", b"ftypheix")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif"),
    *(".pbm", ".pgm", ".ppm", *_HEIC_SUFFIXES),
)
# The file of one character is shrunk to this; the features see far less.
CHARACTER_SIDE = 512
# Pillow's decoders raise all of these for a bad file.
_SIGNS_OF_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, IndexError, struct.error)
_SUBFILE_TYPE, _REDUCED, _ORIENTATION = 254, 1, 274
# What sets upright each of EXIF's orientations.
_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def has_image_suffix(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(SUFFIXES)


@contextmanager
def decoding() -> Iterator[None]:
    """Around Pillow's work on a file."""
    with parsing("a whole image", *_SIGNS_OF_DAMAGE):
        try:
            yield
        except UnidentifiedImageError:
            raise DataError("not an image (PNG, JPEG, BMP, TIFF, GIF or WebP)") from None
        except Image.DecompressionBombError:
            raise LimitError(
                f"over the limit of {MAX_PIXELS // 10**6} megapixels; scale the image down"
            ) from None


def open_picture(file: BinaryIO) -> Image.Image:
    """Not yet decoded. Given a name, Pillow would map the file, and garble a turned TIFF."""
    formats: tuple[str, ...] = _FORMATS
    if file.read(12)[4:] in _HEIC_BRANDS or str(getattr(file, "name", "")).lower().endswith(
        _HEIC_SUFFIXES
    ):
        import_extra("pillow_heif", "heic", "HEIC").register_heif_opener()
        formats = (*formats, "HEIF")
    return Image.open(file, formats=formats)


def page_frames(picture: Image.Image) -> list[int]:
    """The frames that are pages: not a TIFF's thumbnails, nor the previews in a phone's JPEG."""
    if picture.format == "MPO":
        return [0]
    if not isinstance(picture, TiffImageFile):
        return list(range(getattr(picture, "n_frames", 1)))
    frames = enumerate(ImageSequence.Iterator(picture))
    return [n for n, _ in frames if not picture.tag_v2.get(_SUBFILE_TYPE, 0) & _REDUCED] or [0]


def upright(picture: Image.Image, factor: int = 1) -> Image.Image:
    """Decoded as L or RGB, upright, opaque, with square pixels, and smaller by a whole factor."""
    check_size(*picture.size)
    width = picture.width
    picture.draft(None, (max(1, width // factor), max(1, picture.height // factor)))
    factor //= round(width / picture.width)
    flat = _opaque(picture)
    flat = _with_square_pixels(flat.reduce(factor) if factor > 1 else flat, picture)
    turn = _TRANSPOSES.get(orientation(picture))
    return flat if turn is None else flat.transpose(turn)


def time_taken(picture: Image.Image) -> datetime | None:
    try:
        stamp = picture.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        return (
            datetime.strptime(stamp.strip("\0 "), "%Y:%m:%d %H:%M:%S")
            if isinstance(stamp, str)
            else None
        )
    except _SIGNS_OF_DAMAGE:
        return None


def orientation(picture: Image.Image) -> int:
    """Broken metadata does not spoil good pixels."""
    try:
        return int(picture.getexif().get(_ORIENTATION, 1))
    except _SIGNS_OF_DAMAGE:
        return 1


def _with_square_pixels(flat: Image.Image, original: Image.Image) -> Image.Image:
    """A fax has half as many rows to the inch as columns."""
    across, down = original.info.get("dpi", (1, 1))
    aspect = float(across) / float(down) if original.format == "TIFF" and across and down else 1
    if not 1.2 < max(aspect, 1 / aspect) < 5:
        return flat
    size = round(flat.width * max(1, 1 / aspect)), round(flat.height * max(1, aspect))
    check_size(*size)
    return flat.resize(size, Image.Resampling.BILINEAR)


def _opaque(picture: Image.Image) -> Image.Image:
    picture.load()
    if picture.mode.startswith(("I", "F")):
        return Image.fromarray(as_grey(np.asarray(picture)))
    if picture.has_transparency_data:
        return _on_paper(picture.convert("RGBA"))
    if picture.mode in ("L", "RGB"):
        return picture
    return picture.convert("L" if picture.mode == "1" else "RGB")


def _on_paper(picture: Image.Image) -> Image.Image:
    """Strokes on a clear ground get paper that sets them off; a page gets more of its own."""
    alpha = picture.getchannel("A")
    cover = ImageStat.Stat(alpha)
    if cover.extrema[0][0] == 255:
        return picture.convert("RGB")
    level = 255
    if cover.extrema[0][1] > 0:
        shown = ImageStat.Stat(picture.convert("L"), alpha)
        are_strokes = cover.mean[0] < 128 or shown.stddev[0] < 8
        level = 255 * (shown.mean[0] < 160) if are_strokes else shown.median[0]
    paper = Image.new("RGB", picture.size, (level,) * 3)
    paper.paste(picture, mask=alpha)
    return paper


def character_pixels(picture: Image.Image) -> Grey:
    """In grey or, for pale ink such as yellow, in the one colour that shows it far better."""
    picture = upright(picture, -(-max(picture.size) // CHARACTER_SIDE))
    grey = np.asarray(picture.convert("L"))
    if picture.mode == "L":
        return grey
    best = max((np.asarray(band) for band in picture.split()), key=lambda band: np.ptp(band))
    return best if np.ptp(best) > max(48, 2 * int(np.ptp(grey))) else grey


def read_character(path: PathLike) -> list[Grey]:
    """One image for each page of the file."""
    with naming(path), Path(path).open("rb") as file, decoding():
        picture, pages = open_picture(file), []
        for frame in page_frames(picture):
            picture.seek(frame)
            pages.append(character_pixels(picture))
        return pages


def read_characters(paths: Sequence[PathLike]) -> list[list[Grey] | CharrecError]:
    """Each file's pages, or what is wrong with it."""

    def attempt(path: PathLike) -> list[Grey] | CharrecError:
        try:
            return read_character(path)
        except CharrecError as error:
            return error

    with threads.executor() as pool:
        return list(pool.map(attempt, paths))


def as_picture(pixels: Any) -> Image.Image:
    """From a Pillow image, or an array (H, W), (H, W, 3) or (H, W, 4)."""
    if isinstance(pixels, Image.Image):
        return pixels.copy()
    array = np.asarray(pixels)
    if array.ndim == 3 and array.shape[2] in (1, 3, 4):
        levels = as_grey(array.transpose(2, 0, 1)).transpose(1, 2, 0)
        return Image.fromarray(levels[..., 0] if array.shape[2] == 1 else levels)
    if array.ndim != 2:
        raise DataError(f"an image is (H, W), (H, W, 3) or (H, W, 4), not {array.shape}")
    return Image.fromarray(as_grey(array))


def as_images(samples: Iterable[Any]) -> Images:
    """From a stack, or from any mix of arrays, Pillow images and paths."""
    if isinstance(samples, np.ndarray) and samples.ndim == 3:
        return as_grey(samples)

    def pages(sample: Any) -> list[Grey]:
        if isinstance(sample, str | os.PathLike):
            return read_character(sample)
        if isinstance(sample, Image.Image) or np.ndim(sample) != 2:
            return [character_pixels(as_picture(sample))]
        return [as_grey(sample)]

    return [page for sample in samples for page in pages(sample)]
