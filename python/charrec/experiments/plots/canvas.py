"""What all plots share: the style, the file, and labels that stay text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import ArrayLike

from charrec import files, outputs
from charrec.data.images.fonts import installed_font
from charrec.text import printable

BLUE, ORANGE, GREEN, GREY = "#0b6fb8", "#d9590b", "#12875a", "#6b6b6b"
_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "text.parse_math": False,
    "text.usetex": False,
}


@contextmanager
def figure(path: files.PathLike, width: float, height: float) -> Iterator[Figure]:
    """Saved when the block ends, in the format that the suffix names."""
    with matplotlib.rc_context(_STYLE | {"font.family": ["DejaVu Sans"]}):
        drawing = Figure((width, height), dpi=120, layout="constrained")
        yield drawing
        # A text keeps the fonts that were known when its axes were made.
        for text in drawing.findobj(Text):
            text.set_fontfamily(matplotlib.rcParams["font.family"])
        with files.replacing(path) as file:
            kind = Path(path).suffix[1:].lower()
            # matplotlib names itself in the other formats.
            mark: dict[str, Any] = (
                {"pil_kwargs": {"comment": outputs.MAKER}} if kind in ("jpg", "jpeg") else {}
            )
            drawing.savefig(file, format=kind, **mark)


def shown(text: object, longest: int = 40) -> str:
    """Within `figure`: a label in an installed font that has it, or as its code: [4E2D]."""
    characters = []
    for character in printable(text)[:longest]:
        family = (font := installed_font(character)) and font.family
        if family and family not in matplotlib.rcParams["font.family"]:
            matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], family]
        characters.append(character if family else f"[{ord(character):X}]")
    return "".join(characters) or "blank"


def draw_pixels(
    axes: Axes, pixels: ArrayLike, title: str, cmap: str = "gray_r", **style: Any
) -> None:
    """By default as ink: 0 is white."""
    axes.imshow(pixels, cmap, **style)
    axes.set(xticks=[], yticks=[], title=title)
    axes.spines[:].set(visible=True, color="#cccccc")
