"""Each checked word as an image with its .gt.txt, to adapt the reader on.

The saved page is the truth. After a kill a sample may be missing, but its text is never old.
"""

from pathlib import Path

from PIL import Image

from charrec import files
from charrec.data.images import transcripts
from charrec.document.box import Box
from charrec.document.element import Element

# Around a word that is cut out, in heights of its box.
_MARGIN = 0.3


class Sample:
    """The two files of one element of one page."""

    def __init__(self, folder: Path, number: int, index: int) -> None:
        self._image = folder / f"{number}-{index}.png"
        self._text = folder / f"{number}-{index}{transcripts.SUFFIX}"

    def agrees_with(self, element: Element) -> bool:
        if not (self._image.exists() and self._text.exists()):
            return not (is_sample(element) or self._image.exists() or self._text.exists())
        return is_sample(element) and self._text.read_bytes() == _transcript(element)

    def write(self, element: Element, image: Image.Image) -> None:
        with files.replacing(self._image) as file:
            image.save(file, "PNG")
        files.write(self._text, _transcript(element))

    def delete(self) -> None:
        self._text.unlink(missing_ok=True)
        self._image.unlink(missing_ok=True)


def is_sample(element: Element) -> bool:
    return element.checked and bool(element.text.strip())


def crop(picture: Image.Image, box: Box, margin: float = _MARGIN) -> Image.Image:
    """With a margin, in heights of the box. It has at least one pixel."""
    pixels = round(margin * (box.bottom - box.top))
    left = max(0, min(box.left - pixels, picture.width - 1))
    top = max(0, min(box.top - pixels, picture.height - 1))
    right = max(left + 1, min(box.right + pixels, picture.width))
    bottom = max(top + 1, min(box.bottom + pixels, picture.height))
    return picture.crop((left, top, right, bottom))


def _transcript(element: Element) -> bytes:
    return f"{element.text}\n".encode()
