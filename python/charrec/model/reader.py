"""What the reader has learnt: two networks, and the words that it expects."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from charrec.arrays import Grey
from charrec.files import PathLike
from charrec.model import storage
from charrec.network.conv import ConvNetwork

UNKNOWN = "\ufffd"
"""The class of a shape that is none of the reader's characters."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    words: Grey
    """Sorted, in small ASCII letters, with a line feed after each."""
    bonus: float
    """The log of how much likelier one of them is than the recogniser alone would have it."""

    @classmethod
    def of(cls, words: Iterable[str], bonus: float) -> Self:
        kept = sorted({word.lower() for word in words if word.isascii() and word.isalpha()})
        return cls(np.frombuffer("".join(f"{word}\n" for word in kept).encode(), np.uint8), bonus)


@dataclass(frozen=True, eq=False)
class ReaderModel:
    characters: str
    """The recogniser's classes after the blank. They include the space and `UNKNOWN`."""
    finder: ConvNetwork
    recogniser: ConvNetwork
    lexicons: tuple[Lexicon, ...] = ()
    temperature: float = 1.0
    """Divides the recogniser's logits, so that its confidence is calibrated."""

    def with_characters(self, new: str) -> Self:
        """With more classes, each of which starts as likely as an unknown shape."""
        *layers, last = self.recogniser.layers
        outputs = self.recogniser.layer_weights()[-1]
        earlier = self.recogniser.weights[: -outputs.size]
        unknown = outputs[:, [1 + self.characters.index(UNKNOWN)] * len(new)]
        classes, sides = np.split(outputs, [1 + len(self.characters)], axis=1)
        weights = np.concatenate([earlier, np.hstack([classes, unknown, sides]).ravel()])
        wider = ConvNetwork([*layers, last._replace(channels=last.channels + len(new))], weights)
        return replace(self, characters=self.characters + new, recogniser=wider)

    def save(self, path: PathLike) -> None:
        """Writes one file, all at once or not at all."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        storage.write({"kind": "reader", **parts}, path)

    def __repr__(self) -> str:
        return f"<ReaderModel: {len(set(self.characters) - {' ', UNKNOWN})} characters>"
