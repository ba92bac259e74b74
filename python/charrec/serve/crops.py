"""A small picture of every cell, cut once, since a screenful may come from a hundred pages."""

import io
from collections.abc import Sequence
from pathlib import Path

import msgspec
from PIL import Image

from charrec import files
from charrec.document.box import Box
from charrec.serve.corrections import crop
from charrec.serve.saved import SavedPage

# The most pixels that a crop has, across and down.
_SIZE = (480, 64)
# In heights of a cell: enough to show writing that crosses its border.
_MARGIN = 0.15

_Stored = dict[Box, bytes]


class Crops:
    """Of one page, in one file that may be deleted at any time."""

    def __init__(self, path: Path, picture: Path) -> None:
        self._path, self._picture = path, picture

    def get(self, saved: SavedPage, wanted: Sequence[Box] | None = None) -> list[bytes]:
        """As JPEG. If any is missing, all the cells of the page are cut."""
        stored, boxes = self._stored(), map(saved.pixel_box, saved.page.elements)
        wanted = list(boxes) if wanted is None else wanted
        if any(box not in stored for box in wanted):
            with Image.open(self._picture, formats=["JPEG"]) as picture:
                stored = {box: _thumbnail(picture, box) for box in {*boxes, *wanted}}
            files.write(self._path, msgspec.msgpack.encode(stored))
        return [stored[box] for box in wanted]

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _stored(self) -> _Stored:
        try:
            return msgspec.msgpack.decode(self._path.read_bytes(), type=_Stored)
        except (FileNotFoundError, msgspec.DecodeError):
            return {}


def _thumbnail(picture: Image.Image, box: Box) -> bytes:
    small, jpeg = crop(picture, box, _MARGIN), io.BytesIO()
    small.thumbnail(_SIZE)
    small.save(jpeg, "JPEG")
    return jpeg.getvalue()
