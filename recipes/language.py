"""Makes the bundled language model: a character n-gram model of words, by Witten-Bell smoothing."""

import gzip
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from charrec import _core, files
from charrec.model.loading import LANGUAGE_FILE
from charrec.synth.vocabulary import Vocabulary
from recipes import frequencies, manifest

# The longest n-gram that the core looks up.
_ORDER = 6
# Each language's share of the words. "other" is those with only a short built-in list.
_SHARES = {"en": 36, "fr": 22, "de": 11, "es": 6, "pt": 5, "it": 5, "nl": 4, "other": 3}
# The share of the English word list without counts, which has names and technical words.
_LISTED_SHARE = 8
_WORDS_OF_A_LANGUAGE = 60_000
# Counts are raised to this power, since forms and letters use rare words more than films do.
_FLATTENING = 0.65
# The words count as a text of this length. A longer one would leave less to unseen words.
_TEXT_LENGTH = 1.5e6
# The file takes 8 bytes for each.
_MOST_NGRAMS = 350_000


def main() -> None:
    with files.replacing(LANGUAGE_FILE) as file:
        np.save(file, estimated(word_weights(manifest.data_folder()), _MOST_NGRAMS))


def word_weights(folder: Path) -> dict[str, float]:
    listed = gzip.decompress((folder / "words/en.txt.gz").read_bytes()).decode().split()
    others = [
        word
        for language, own in Vocabulary().languages.items()
        if language not in frequencies.LANGUAGES
        for word in own.words
    ]
    lists: list[tuple[float, Mapping[str, int]]] = [
        (_LISTED_SHARE, dict.fromkeys(filter(str.isalpha, listed), 1)),
        (_SHARES["other"], dict.fromkeys(others, 1)),
        *(
            (_SHARES[language], frequencies.word_counts(language, _WORDS_OF_A_LANGUAGE))
            for language in frequencies.LANGUAGES
        ),
    ]
    weights: dict[str, float] = defaultdict(float)
    for share, counts in lists:
        scale = _TEXT_LENGTH * share / 100 / sum(count**_FLATTENING for count in counts.values())
        for word, count in counts.items():
            weights[word.lower()] += scale * count**_FLATTENING
    return weights


def estimated(words: Mapping[str, float], most: int) -> NDArray[np.uint64]:
    """The `most` n-grams that add most to what their shorter ones say, packed for the core."""
    counts: dict[str, float] = defaultdict(float)
    for word, weight in words.items():
        bounded = f" {word} "
        for end in range(2, len(bounded) + 1):
            for start in range(max(0, end - _ORDER), end):
                counts[bounded[start:end]] += weight
    totals: dict[str, float] = defaultdict(float)
    for ngram, count in counts.items():
        totals[ngram[:-1]] += count
    followers = Counter(ngram[:-1] for ngram in counts)
    backoffs = {context: count / (totals[context] + count) for context, count in followers.items()}
    probabilities, gains = {"": 1 / followers[""]}, {}
    for ngram in sorted(counts, key=len):
        context = ngram[:-1]
        inherited = backoffs[context] * probabilities[ngram[1:]]
        probabilities[ngram] = counts[ngram] / (totals[context] + followers[context]) + inherited
        gains[ngram] = counts[ngram] * math.log(probabilities[ngram] / inherited)
    kept = set(sorted(gains, key=gains.__getitem__)[-most:]) | set(
        filter(lambda one: len(one) == 1, counts)
    )
    # What the dropped n-grams of a context had goes to backing off from it.
    own: dict[str, float] = defaultdict(float)
    shorter: dict[str, float] = defaultdict(float)
    for ngram in kept:
        own[ngram[:-1]] += probabilities[ngram]
        shorter[ngram[:-1]] += probabilities[ngram[1:]]

    def backoff_cost(context: str) -> float:
        return math.log(max(1 - shorter[context], 1e-6) / max(1 - own[context], 1e-6))

    stored = kept | {ngram[:-1] for ngram in kept if len(ngram) > 1}
    return _core.Ngrams.pack(
        [(ngram, -math.log(probabilities[ngram]), backoff_cost(ngram)) for ngram in stored]
    )


if __name__ == "__main__":
    main()
