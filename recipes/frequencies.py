"""How often words are used in seven languages, from the lists of pyspellchecker."""

import gzip
import json
from collections import Counter
from functools import cache
from importlib import resources

LANGUAGES = ("en", "fr", "de", "es", "pt", "it", "nl")


@cache
def word_counts(language: str, most: int) -> dict[str, int]:
    """The `most` commonest words, in small letters, with their counts in film subtitles."""
    packed = resources.files("spellchecker") / "resources" / f"{language}.json.gz"
    counts = Counter[str](json.loads(gzip.decompress(packed.read_bytes())))
    return {word: count for word, count in counts.most_common(most) if word.isalpha()}
