"""A recogniser's outputs, made up, so that the later stages are tested without any weights."""

import numpy as np

from charrec import _core
from charrec.document.box import Box
from charrec.model.reader import UNKNOWN
from charrec.ocr.alphabet import Alphabet
from charrec.ocr.decoding import Decoder
from charrec.ocr.detection import TextLine
from charrec.ocr.tokens import columns_of
from charrec.ocr.values import Value

CLASSES = ("", *(UNKNOWN + " 0123456789./-ABEGOSTWacehlot"))
PAPER = _core.Pyramid(np.full((100, 400), 255, np.uint8))
LINE = TextLine([[0, 50], [400, 50]], 18, strength=5)


def decoded(columns, line=LINE, decoder=None):
    """A column is _ for the blank, a character, or a dict of characters and their probabilities."""
    scores = np.zeros((len(columns), len(CLASSES) + 4), np.float32)
    for row, column in zip(scores, columns, strict=True):
        probabilities = column if isinstance(column, dict) else {column: 1}
        row[:-4] = np.log([probabilities.get(one or "_", 1e-9) for one in CLASSES])
        row[-4:] = -1, -2, 1, 2
    return (decoder or Decoder(CLASSES))(PAPER, [line], [scores])[0]


def spelt(text):
    pairs = zip(text.labels, text.after_space, strict=True)
    return "".join(" " * bool(is_spaced) + CLASSES[label] for label, is_spaced in pairs)


def tokens_of(text, alphabet=None):
    boxes = [Box.scaled(box, 1) for box in text.boxes.tolist()]
    return Alphabet(CLASSES, alphabet).tokens(text, boxes)


def value_of(characters):
    """Of columns as for `decoded`, between which blanks are put."""
    tokens = tokens_of(decoded([one for column in characters for one in (column, "_")]))
    [candidates] = Decoder(CLASSES).candidates([columns_of(tokens, CLASSES.index(" "))])
    return Value.of(tokens, candidates)
