"""The words that pages are written in, by language."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

from charrec.synth.sampler import Sampler

# The relative frequency of pages in each language. Any other has a weight of 1.
_LANGUAGE_WEIGHTS = {"en": 30, "fr": 8, "de": 3, "nordic": 2, "hu": 0.3}
# words/en.txt ends with this many words that are typical of forms, tables and calendars.
_FORM_WORDS = 190


class WordList(NamedTuple):
    words: Sequence[str]
    cumulative_weights: Sequence[float]

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> Self:
        return cls(list(weights), list(accumulate(weights.values())))

    def draw(self, random: Sampler) -> str:
        return random.choices(self.words, cum_weights=self.cumulative_weights)[0]


class Vocabulary:
    def __init__(self, languages: Mapping[str, WordList] | None = None) -> None:
        """`languages` add to the short built-in lists, or replace them."""
        lists = {
            path.stem: path.read_text("utf-8").split()
            for path in sorted(Path(__file__).with_name("words").glob("*.txt"))
        }
        self.form_words = lists["en"][-_FORM_WORDS:]
        self.languages = {
            name: WordList.of(dict.fromkeys(words, 1)) for name, words in lists.items()
        } | dict(languages or {})

    def language(self, random: Sampler) -> str:
        return random.weighted({name: _LANGUAGE_WEIGHTS.get(name, 1) for name in self.languages})
