"""What pages are made of: characters, words, fonts, shapes by real writers, and pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import cv2

from charrec import image
from charrec.arrays import Grey, Singles
from charrec.data import builtin
from charrec.data.images.fonts import default_font
from charrec.synth.lettering import Lettering
from charrec.synth.pen_shapes import on_grid, skeletons
from charrec.synth.sampler import Sampler, smooth_noise
from charrec.synth.vocabulary import Vocabulary

# The groups of datasets/fonts.toml that pages are set in.
FONT_GROUPS = ("common", "other", "book", "till", "sign", "hand", "hand_capitals")


class Photo(NamedTuple):
    pixels: Grey
    text: str


@dataclass(frozen=True)
class Materials:
    characters: str
    """The recogniser's classes after the blank. Any other shape is labelled as unknown."""
    vocabulary: Vocabulary
    fonts: Mapping[str, Sequence[Sequence[Path]]]
    """For each of `FONT_GROUPS`, the files of each family."""
    shapes: Mapping[str, Sequence[Sequence[Singles]]]
    """For each character, sets of pen paths. Each set is drawn from equally often."""
    scans: Mapping[str, Sequence[Sequence[Grey]]]
    """For digits and capitals, sets of tightly cropped images."""
    textures: Sequence[Grey]
    scenery: Sequence[Grey]
    """Photographs without text."""
    words: Sequence[Lettering] = ()
    """Scanned handwritten words."""
    counters: Mapping[str, Sequence[Photo]] = field(default_factory=dict)
    """Photographs of single digits, under "wheels" and "segments"."""

    @classmethod
    def builtin(cls, characters: str) -> Self:
        """From the package's own files alone, so that it works on any machine."""
        digits, random = builtin.digits(), Sampler(0)
        inks: dict[str, list[Grey]] = {label: [] for label in digits.classes}
        for ink, label in zip(image.crop(digits.images), digits.labels.tolist(), strict=True):
            inks[label].append(ink)
        clouds = [
            cv2.convertScaleAbs(smooth_noise((128, 128), cell, random), alpha=40, beta=128)
            for cell in (2, 5, 12, 30)
        ]
        return cls(
            characters,
            Vocabulary(),
            {group: [[default_font()]] for group in FONT_GROUPS},
            {
                label: [[on_grid(one, label) for one in skeletons(own)]]
                for label, own in inks.items()
            },
            {label: [own] for label, own in inks.items()},
            textures=clouds,
            scenery=clouds,
        )
