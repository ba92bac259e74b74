"""Every stage between a page and its text."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import SubFigure
from PIL import Image

from charrec import _core
from charrec.arrays import Floats
from charrec.document.drawing import annotated
from charrec.experiments.plots.canvas import BLUE, GREY, ORANGE, draw_pixels, figure, shown
from charrec.files import PathLike
from charrec.ocr.analysis import Analysis
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine
from charrec.ocr.recognition import cut_strips
from charrec.reading import Reader, Reading

# A page is drawn at up to this many pixels a side, and a strip up to this many pixels long.
_SIDE, _STRIP_LENGTH = 1500, 560
_MOST_STRIPS = 5
# A class is written over its column from this probability on.
_SHOWN_FROM = 0.1


def page_stages(reader: Reader, analysis: Analysis, reading: Reading, path: PathLike) -> None:
    """The page, the detector's bands and lines, the answers, and the least sure strips."""
    texts = sorted(
        (text for row in analysis.rows for text in row),
        key=lambda one: one.label_probabilities.min(),
    )
    texts, (width, rows) = texts[:_MOST_STRIPS], analysis.page.picture.size
    is_wide = rows < 0.8 * width
    height = 0.9 + 13 * rows / width if is_wide else 0.5 + 3.3 * min(rows / width, 2)
    below = 0.4 + 1.15 * len(texts)
    small = analysis.page.within(_SIDE)
    with figure(path, 13, height + below) as drawing:
        stages, strips = drawing.subfigures(2, 1, False, height_ratios=[height, below]).flat
        page, bands, lines, answers = np.ravel(stages.subplots(*((2, 2) if is_wide else (1, 4))))
        grey: dict[str, Any] = {
            "cmap": "gray",
            "vmin": 0,
            "vmax": 255,
            "extent": (0, width, rows, 0),
        }
        turned = f", turned by {analysis.turned} degrees" if analysis.turned else ""
        draw_pixels(page, np.asarray(small.picture), f"page{turned}", **grey)
        draw_pixels(
            bands,
            _bands(analysis, small.picture.size),
            "detector: the middles of lines",
            vmin=0,
            vmax=1,
        )
        draw_pixels(
            lines,
            np.asarray(small.picture.convert("L")),
            "lines; orange ones gave no text",
            alpha=0.5,
            **grey,
        )
        _outline(lines, [text for row in analysis.rows for text in row], BLUE)
        _outline(lines, analysis.unread, ORANGE)
        # The page is upright already.
        draw_pixels(answers, np.asarray(annotated(small, reading.words)), "answers")
        _strips(strips, reader, texts)


def _bands(analysis: Analysis, size: tuple[int, int]) -> Floats:
    """The strongest band of any level at each pixel."""
    strongest, zoom = np.zeros(size[::-1]), size[0] / analysis.page.picture.width
    for maps, corner, level in analysis.regions:
        scale = zoom * 2.0**level
        left, top = (round(side * scale) for side in corner)
        width, height = (max(1, round(side * _core.CELL * scale)) for side in maps.shape[1::-1])
        probabilities = Image.fromarray(1 / (1 + np.exp(-maps[..., 0].clip(-20))))
        part = strongest[top : top + height, left : left + width]
        enlarged = np.asarray(probabilities.resize((width, height), Image.Resampling.BOX))
        np.maximum(part, enlarged[: part.shape[0], : part.shape[1]], out=part)
    return strongest


def _outline(axes: Axes, texts: list[Decoded], colour: str) -> None:
    def corners(line: TextLine) -> Floats:
        centre, half = np.array(line.centre), np.array([0, line.height / 2])
        return np.vstack([centre - half, centre[::-1] + half])

    outlines = [corners(text.line) for text in texts]
    axes.add_collection(
        PolyCollection(outlines, facecolors="none", edgecolors=colour, linewidths=0.8), False
    )


def _strips(part: SubFigure, reader: Reader, texts: list[Decoded]) -> None:
    """Over each column of a strip, the classes that the recogniser finds likely there."""
    title = "recogniser: the least sure lines, with the likely classes of each column"
    part.suptitle(title if texts else "no text was found", fontsize=11)
    classes = reader.model.classes
    for place, text in enumerate(texts, 1):
        [strip] = cut_strips(text.pyramid, [text.line])
        [scores] = reader.analyse.read_once(text.pyramid, [text.line])
        # A long line is shown around its least sure character.
        middle = (text.label_probabilities.argmin() + 0.5) / len(text) * strip.shape[1]
        start = float(
            np.clip(middle - _STRIP_LENGTH / 2, 0, max(0, strip.shape[1] - _STRIP_LENGTH))
        )
        axes = part.add_subplot(len(texts), 1, place)
        axes.imshow(strip, "gray", vmin=-3, vmax=2)
        axes.set(xlim=(start - 0.5, start + _STRIP_LENGTH), ylim=(len(strip), -14))
        axes.set_axis_off()
        for column, own in enumerate(scores.columns[:, 1:]):
            x, likely = (column + 0.5) * _core.COLUMN_WIDTH, np.argsort(-own)[:2]
            for rank, index in enumerate(likely[own[likely] > _SHOWN_FROM]):
                if start <= x <= start + _STRIP_LENGTH and classes[index + 1] != " ":
                    colour = GREY if rank else BLUE if own[index] > 0.9 else ORANGE
                    axes.text(
                        x,
                        -2 - 7 * rank,
                        shown(classes[index + 1]),
                        color=colour,
                        ha="center",
                        size=10,
                    )
