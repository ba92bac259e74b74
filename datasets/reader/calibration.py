"""Sets the reader's temperature, on pages in hands and fonts that it has not learnt from."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

import charrec
from charrec.model.reader import UNKNOWN, ReaderModel
from charrec.reading.scoring import squeezed
from datasets.pages.generator import generate
from datasets.pages.scene import Page
from datasets.pages.sources import Sources

_PAGES, _FIRST_SEED = 300, 10**9
_TEMPERATURES = (0.7, 0.85, 1.0, 1.2)


def calibrated(model: ReaderModel, held_back: Sources) -> ReaderModel:
    pages = held_back_pages(held_back)
    return min(
        (replace(model, temperature=one) for one in _TEMPERATURES),
        key=lambda one: surprise(one, pages),
    )


def held_back_pages(sources: Sources) -> list[Page]:
    """Those with a few lines, all of whose characters the reader knows."""
    pages = (generate(sources, _FIRST_SEED + seed) for seed in range(_PAGES))
    return [page for page in pages if 0 < len(page.lines) < 8 and UNKNOWN not in _text_of(page)]


def surprise(model: ReaderModel, pages: Sequence[Page]) -> float:
    """The mean log loss of each confidence, as a forecast that its character is right."""
    chances = []
    for page in pages:
        characters = charrec.read(page.pixels, model).characters
        matcher = SequenceMatcher(
            None, [one.text for one in characters], _text_of(page), autojunk=False
        )
        right = {start + n for start, _, size in matcher.get_matching_blocks() for n in range(size)}
        chances += [
            one.confidence if n in right else 1 - one.confidence for n, one in enumerate(characters)
        ]
    return float(-np.log(np.clip(chances, 1e-3, 1)).mean())


def _text_of(page: Page) -> str:
    return squeezed("".join(line.text for line in page.lines))
