"""Each checked word as an image with its .gt.txt, to adapt the reader on.

A page's record is the truth. After a kill a sample may be missing, but its text is never old.
"""

from pathlib import Path

from PIL import Image

from charrec import files
from charrec.data.images import transcripts
from charrec.reading import Box
from charrec.serve.records import Item

# Around a word that is cut out, in heights of its box.
_MARGIN = 0.3


class Sample:
    """The two files of one item of one page."""

    def __init__(self, folder: Path, number: int, index: int) -> None:
        self._image = folder / f"{number}-{index}.png"
        self._text = folder / f"{number}-{index}{transcripts.SUFFIX}"

    def agrees_with(self, item: Item) -> bool:
        if not (self._image.exists() and self._text.exists()):
            return not (is_sample(item) or self._image.exists() or self._text.exists())
        return is_sample(item) and self._text.read_bytes() == _transcript(item)

    def write(self, item: Item, image: Image.Image) -> None:
        with files.replacing(self._image) as file:
            image.save(file, "PNG")
        files.write(self._text, _transcript(item))

    def delete(self) -> None:
        self._text.unlink(missing_ok=True)
        self._image.unlink(missing_ok=True)


def is_sample(item: Item) -> bool:
    return item.checked and bool(item.text.strip())


def crop(path: Path, box: Box) -> Image.Image:
    """Of a page's picture, with a margin. It has at least one pixel."""
    margin = round(_MARGIN * (box.bottom - box.top))
    with Image.open(path, formats=["JPEG"]) as picture:
        left = max(0, min(box.left - margin, picture.width - 1))
        top = max(0, min(box.top - margin, picture.height - 1))
        right = max(left + 1, min(box.right + margin, picture.width))
        bottom = max(top + 1, min(box.bottom + margin, picture.height))
        return picture.crop((left, top, right, bottom))


def _transcript(item: Item) -> bytes:
    return f"{item.text}\n".encode()
