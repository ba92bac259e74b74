"""A PDF's own words as decoded lines, and the rest of its page for the networks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageStat

from charrec import _core
from charrec.data.images.text_layer import TextLayer, TypesetWord
from charrec.model.reader import UNKNOWN
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine

# In heights of the text: a wider gap between two words ends a line.
_WIDEST_SPACE = 1.5
# In heights of the text: two words of a line differ by less than this in level and in height.
_SAME_LINE = 0.25
# In pixels: the blur of a character reaches this far past its box.
_BLUR = 2
# What a pattern or an alphabet takes typographic signs for.
_PLAIN = str.maketrans("‐‑‒–−‘’“”", "-----''\"\"")  # noqa: RUF001


def remainder(picture: Image.Image, layer: TextLayer) -> Image.Image:
    """The page with the layer's words taken out."""
    rest = picture.copy()
    for window in map(_window, layer.words):
        rest.paste(layer.background.crop(window), window)
    return rest


def is_light(picture: Image.Image, layer: TextLayer, word: TypesetWord) -> bool:
    drawn, bare = (ImageStat.Stat(one.crop(_window(word))) for one in (picture, layer.background))
    return sum(drawn.sum) > sum(bare.sum)


def decoded_lines(
    picture: Image.Image, layer: TextLayer, pyramid: _core.Pyramid, classes: Sequence[str]
) -> list[Decoded]:
    """Each character has a probability of 1. One that is in no class has the unknown class."""
    lines: list[list[TypesetWord]] = []
    for word in layer.words:
        if not (lines and _continues(lines[-1][-1], word)):
            lines.append([])
        lines[-1].append(word)
    labels, texts = {text: label for label, text in enumerate(classes)}, []
    for words in lines:
        text, first = "".join(word.text for word in words), words[0]
        boxes = np.vstack([word.boxes for word in words], dtype=np.float32)
        level = first.baseline - first.height / 2
        ends = [[float(boxes[:, 0].min()), level], [float(boxes[:, 2].max()), level]]
        line = TextLine(ends, first.height, is_light(picture, layer, first), strength=1.0)
        own = [labels.get(one, labels[UNKNOWN]) for one in text.translate(_PLAIN)]
        probabilities = np.equal.outer(own, np.arange(len(classes))).astype(np.float32)
        after_space = np.array([n == 0 for word in words for n in range(len(word.text))])
        after_space[0] = False
        sure = Decoded.of_characters(line, pyramid, probabilities, boxes, after_space, labels[" "])
        texts.append(replace(sure, exact=tuple(text)))
    return texts


def _continues(before: TypesetWord, word: TypesetWord) -> bool:
    gap = word.boxes[:, 0].min() - before.boxes[:, 2].max()
    step = max(abs(word.baseline - before.baseline), abs(word.height - before.height))
    return bool(
        word.position == before.position + 1
        and -_SAME_LINE < gap / word.height < _WIDEST_SPACE
        and step < _SAME_LINE * word.height
    )


def _window(word: TypesetWord) -> tuple[int, int, int, int]:
    left, top = (round(side) - _BLUR for side in word.boxes[:, :2].min(axis=0).tolist())
    right, bottom = (round(side) + _BLUR for side in word.boxes[:, 2:].max(axis=0).tolist())
    return left, top, right, bottom
