"""The text that a PDF's page holds as text, and shows."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from charrec.arrays import Floats


class TypesetWord(NamedTuple):
    """In pixels of the page, once that is turned as its layer says."""

    text: str
    boxes: Floats
    """Tight around each character."""
    fonts: Sequence[int]
    """For each character, a number that it shares with the others of its font."""
    baseline: float
    height: float
    """Of the capitals of its type."""
    position: int
    """Among all the words of the page, in the order of the file."""


class TextLayer(NamedTuple):
    words: Sequence[TypesetWord]
    """Those that are wholly visible. Whether they say what they show is not yet known."""
    background: Image.Image
    """The page as it is drawn without them."""
    turned: int = 0
    """The degrees anticlockwise that set them upright. The background is turned so too."""
    is_verified: bool = False
    """Whether the words that do not say what they show have been taken out."""
