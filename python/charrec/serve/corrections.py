"""Each checked word as an image with its .gt.txt, to adapt the reader on.

The saved page is the truth. After a kill a sample may be missing, but its text is never old.
"""

from pathlib import Path

from PIL import Image

from charrec import files
from charrec.data.images import transcripts
from charrec.document.box import Box

WORD_MARGIN = 0.3
"""Around a word that is cut out, in heights of its box."""


class Sample:
    """The two files of one element of one page."""

    def __init__(self, folder: Path, number: int, index: int) -> None:
        self._image = folder / f"{number}-{index}.png"
        self._text = folder / f"{number}-{index}{transcripts.SUFFIX}"

    def agrees_with(self, text: str) -> bool:
        """An empty text has no files."""
        if not (self._image.exists() and self._text.exists()):
            return not (text or self._image.exists() or self._text.exists())
        return bool(text) and self._text.read_bytes() == _transcript(text)

    def write(self, text: str, image: Image.Image) -> None:
        with files.replacing(self._image) as file:
            image.save(file, "PNG")
        files.write(self._text, _transcript(text))

    def delete(self) -> None:
        self._text.unlink(missing_ok=True)
        self._image.unlink(missing_ok=True)


def crop(picture: Image.Image, box: Box, margin: float = WORD_MARGIN) -> Image.Image:
    """With a margin, in heights of the box. It has at least one pixel."""
    pixels = round(margin * (box.bottom - box.top))
    left = max(0, min(box.left - pixels, picture.width - 1))
    top = max(0, min(box.top - pixels, picture.height - 1))
    right = max(left + 1, min(box.right + pixels, picture.width))
    bottom = max(top + 1, min(box.bottom + pixels, picture.height))
    return picture.crop((left, top, right, bottom))


def _transcript(text: str) -> bytes:
    return f"{text}\n".encode()
