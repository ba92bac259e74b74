"""What the reader has learnt: two networks, and how far to trust them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np

from charrec.files import PathLike
from charrec.model import storage
from charrec.network.conv import ConvNetwork

UNKNOWN = "\ufffd"
"""The class of a shape that is none of the reader's characters."""


@dataclass(frozen=True, eq=False)
class ReaderModel:
    characters: str
    """The recogniser's classes after the blank. They include the space and `UNKNOWN`."""
    detector: ConvNetwork
    recogniser: ConvNetwork
    calibration: Mapping[str, float] = field(default_factory=lambda: {"probability": 1.0})
    """The weight of each piece of evidence in a value's confidence."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The blank, which is empty, and the characters."""
        return ("", *self.characters)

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
        parts = {one.name: getattr(self, one.name) for one in fields(self)}
        storage.write({"kind": "reader", **parts}, path)

    def __repr__(self) -> str:
        return f"<ReaderModel: {len(set(self.characters) - {' ', UNKNOWN})} characters>"
