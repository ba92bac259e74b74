"""Whether the text of a PDF says what its page shows.

A font may give its shapes the wrong code points, and nothing in the file tells. So the recogniser
reads a few words of each font, which together hold all its characters.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cache

import numpy as np

from charrec.data.images.text_layer import TypesetWord
from charrec.model.reader import UNKNOWN
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine
from charrec.ocr.thresholds import THRESHOLDS

# Each character of a font is looked at in this many words, if there are so many.
_SAMPLES = 2
# In heights of the text: a word's strip reaches this far past its ends.
_OVERHANG = 0.25
# In heights of the text: how far the middle of a character that was read may be off.
_BOX_ERROR = 0.1
# The recogniser has seen less of what is not ASCII, and contradicts it only with this probability.
_SURE_AGAINST_RARE = 0.995
# A font is broken if more than this share of the characters that can be judged are contradicted.
_MAX_CONTRADICTED = 0.15
# It is also broken if less than this share of its known letters and digits are confirmed.
_MIN_CONFIRMED = 0.5
# A letter of another script may pass for a Latin one, but not this share of a font's.
_MAX_DISGUISED = 0.65
# That share is judged among no fewer letters than this.
_MIN_FOREIGN = 4
# The characters of each group count as one, whatever their case and accents.
_LOOKALIKES = (
    "o0°øœοоσ iıl1|!łιі 3з 6бδ '`‘’′ \"“”″ ,‚ -‐‑‒–—−_ x×хχ "  # noqa: RUF001
    "*∗ /⁄ .· ^ˆ ~˜∼ aæаα bвβьъß cс dđð eеεє "  # noqa: RUF001
    "hнħ kкκ mм nηпπи pрρ rг sѕ tтτ uυμ vν wωш yуγ zζ"  # noqa: RUF001
)
_FOLDED = {one: group[0] for group in _LOOKALIKES.split() for one in group}


class _Verdict(Enum):
    CONFIRMED = auto()
    CONTRADICTED = auto()
    UNSURE = auto()


def verified(
    words: Sequence[TypesetWord],
    read: Callable[[list[TextLine]], list[Decoded]],
    classes: Sequence[str],
    is_light: Callable[[TypesetWord], bool],
) -> list[TypesetWord]:
    """The words that can be trusted. `read` reads lines in the pixels of their page."""
    samples, known = _samples(words), set(map(_folded, classes))
    texts = read([_strip(word, is_light(word)) for word in samples])
    seen = defaultdict[int, dict[str, list[_Verdict]]](lambda: defaultdict(list))
    for word, text in zip(samples, texts, strict=True):
        for place, (font, character) in enumerate(zip(word.fonts, word.text, strict=True)):
            shown = _read_at(text, word, place, classes)
            seen[font][character].append(_verdict(character, shown, known))
    trusted = {(font, one) for font, own in seen.items() for one in _trusted(own, known)}
    return [word for word in words if trusted.issuperset(zip(word.fonts, word.text, strict=True))]


def _samples(words: Sequence[TypesetWord]) -> list[TypesetWord]:
    """Words with many different characters are taken first, so that few are needed."""
    counts, samples = Counter[tuple[int, str]](), []
    for word in sorted(words, key=lambda word: -len(set(word.text))):
        own = set(zip(word.fonts, word.text, strict=True))
        if any(counts[one] < _SAMPLES for one in own):
            counts.update(own)
            samples.append(word)
    return samples


def _strip(word: TypesetWord, is_light: bool) -> TextLine:
    level, overhang = word.baseline - word.height / 2, _OVERHANG * word.height
    left, right = word.boxes[:, 0].min() - overhang, word.boxes[:, 2].max() + overhang
    return TextLine([[left, level], [right, level]], word.height, is_light, strength=1.0)


def _read_at(
    text: Decoded, word: TypesetWord, place: int, classes: Sequence[str]
) -> list[tuple[str, float]]:
    """The characters that were read in the box of one of a word's, with their probabilities."""
    left, _, right, _ = word.boxes[place]
    middles, error = text.boxes[:, ::2].mean(axis=1), _BOX_ERROR * text.line.height
    places = np.flatnonzero((left - error < middles) & (middles < right + error))
    shown = [(classes[text.labels[n]], float(text.label_probabilities[n])) for n in places]
    if len(shown) < 2:
        return shown
    # The box of an italic letter reaches over its neighbours.
    neighbours = set(map(_folded, word.text[max(0, place - 1) : place + 2]))
    neighbours.remove(_folded(word.text[place]))
    return [one for one in shown if _folded(one[0]) not in neighbours]


@cache
def _folded(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character)[:1].strip().lower() or character
    return _FOLDED.get(character) or _FOLDED.get(plain, plain)


def _verdict(character: str, shown: list[tuple[str, float]], known: set[str]) -> _Verdict:
    if any(_folded(text) == _folded(character) for text, _ in shown):
        return _Verdict.CONFIRMED
    read = [(text, own) for text, own in shown if text != UNKNOWN]
    if character.isascii() or not _can_be_judged(character, known):
        is_other = any(own >= THRESHOLDS.doubtful_below for _, own in read)
    else:
        # In the place of two letters, it is a ligature that was misnamed.
        is_other = sum(text.isalpha() for text, _ in read) > 1 or (
            _folded(character) in known and any(own >= _SURE_AGAINST_RARE for _, own in read)
        )
    return _Verdict.CONTRADICTED if is_other else _Verdict.UNSURE


def _can_be_judged(character: str, known: set[str]) -> bool:
    """One letter of another script cannot, since the recogniser may take it for anything."""
    if character.isalpha():
        return unicodedata.name(character, "").startswith("LATIN")
    return _folded(character) in known


def _trusted(verdicts: dict[str, list[_Verdict]], known: set[str]) -> set[str]:
    """Of one font's characters: none if it is broken, and else all that are not contradicted."""
    confirmed = {one for one, own in verdicts.items() if _Verdict.CONFIRMED in own}
    contradicted = {one for one, own in verdicts.items() if _Verdict.CONTRADICTED in own}
    contradicted -= confirmed
    judged = {one for one in verdicts if _can_be_judged(one, known)}
    named = {one for one in judged if one.isalnum() and _folded(one) in known}
    foreign = verdicts.keys() - judged
    is_broken = (
        len(contradicted & judged) > _MAX_CONTRADICTED * len(judged)
        or len(confirmed & named) < _MIN_CONFIRMED * len(named)
        or len(contradicted & foreign) >= _MAX_DISGUISED * max(len(foreign), _MIN_FOREIGN)
    )
    return set() if is_broken else verdicts.keys() - (contradicted & judged)
