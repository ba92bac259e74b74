"""Output codes: the word of bits that a network's outputs spell for each class."""

from collections.abc import Sequence
from string import digits

import numpy as np

from charrec.arrays import Rows, Singles
from charrec.errors import OptionError, listing

_DIGIT_WORDS = {
    "8421": "0000 0001 0010 0011 0100 0101 0110 0111 1000 1001",
    "5421": "0000 0001 0010 0011 0100 1000 1001 1010 1011 1100",
    "2421": "0000 0001 0010 0011 0100 1011 1100 1101 1110 1111",
    "excess-3": "0011 0100 0101 0110 0111 1000 1001 1010 1011 1100",
    "excess-3-gray": "0010 0110 0111 0101 0100 1100 1101 1111 1110 1010",
}
CODES = ("one-hot", *_DIGIT_WORDS)
# A word that is one whole bit further away is about 400 times less likely.
_SHARPNESS = 6.0


def words(code: str, labels: Sequence[str]) -> Singles:
    """A row of bits for each label."""
    if code == "one-hot":
        return np.eye(len(labels), dtype=np.float32)
    table = dict(zip(digits, _DIGIT_WORDS[code].split(), strict=True))
    if others := [label for label in labels if label not in table]:
        raise OptionError(f"`code` {code} spells the digits 0 to 9, not {listing(others)}")
    return np.array([list(table[label]) for label in labels], np.float32)


def output_words(code: str, labels: Sequence[str], outputs: int) -> Singles:
    """As `words`, but MATLAB gives two classes a single output."""
    return np.array([[0], [1]], np.float32) if outputs == 1 else words(code, labels)


def decode(code: str, labels: Sequence[str], outputs: Rows) -> tuple[Rows, Rows]:
    """What ranks the classes, and a score from 0 to 1 for each: the nearest word comes first."""
    if code == "one-hot" and outputs.shape[1] == len(labels):
        shares = outputs.clip(0, 1)
        return outputs, shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)
    table = output_words(code, labels, outputs.shape[1])
    nearness = -((outputs[:, None] - table) ** 2).sum(axis=2)
    return nearness, softmax(_SHARPNESS * nearness)


def softmax(logits: Rows) -> Rows:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
