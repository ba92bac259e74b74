"""Cuts a patch from a page together with the text that a PDF has there."""

import numpy as np
from PIL import Image

from charrec.arrays import Floats, Grey
from charrec.data.images.pages import PageImage
from charrec.data.images.text_layer import TextLayer, TypesetWord
from charrec.layout.forms.patch import Area, Patch

# Text that slopes by more than this in a patch is read in the pixels.
_MAX_SLOPE = 0.02


def cut_with_text(patch: Patch, grey: Grey, to_page: Floats, layer: TextLayer | None) -> PageImage:
    """A word that is not wholly inside the patch stays in its pixels."""
    page = PageImage(Image.fromarray(patch.cut(grey, to_page)))
    if layer is None:
        return page
    to_layer = _turning(layer.turned, grey.shape[1], grey.shape[0]) @ to_page
    to_patch = np.linalg.pinv(to_layer @ patch.to_reference).astype(float)
    across, down = to_patch[:2, 0] * to_patch[2, 2]
    if abs(down) >= _MAX_SLOPE * across:
        return page
    near = patch.area.moved(to_layer)
    words = [
        _moved(word, to_patch)
        for word in layer.words
        if near.top < word.baseline < near.bottom
        and near.holds(*word.boxes[:, :2].min(axis=0))
        and near.holds(*word.boxes[:, 2:].max(axis=0))
    ]
    if not words:
        return page
    background = Image.fromarray(patch.cut(np.asarray(layer.background.convert("L")), to_layer))
    return page._replace(text=layer._replace(words=words, background=background, turned=0))


def _turning(degrees: int, width: int, height: int) -> Floats:
    """From the pixels of a picture to those that it has once it is turned anticlockwise."""
    matrix = np.eye(3)
    for _ in range(degrees // 90):
        matrix = np.array([[0, 1, 0], [-1, 0, width], [0, 0, 1]]) @ matrix
        width, height = height, width
    return matrix


def _moved(word: TypesetWord, matrix: Floats) -> TypesetWord:
    left = word.boxes[0, 0]
    band = Area(left, word.baseline - word.height, left, word.baseline).moved(matrix)
    boxes = np.array([Area(*box).moved(matrix) for box in word.boxes.tolist()])
    return word._replace(boxes=boxes, baseline=band.bottom, height=band.height)
