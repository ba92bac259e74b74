"""Reads again, at other heights, the lines that were not read surely."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from charrec.ocr.decoding import Decoded, Decoder, Expected, pooled
from charrec.ocr.detection import TextLine
from charrec.ocr.recognition import skewness
from charrec.ocr.suppression import log_odds
from charrec.ocr.thresholds import THRESHOLDS

Read = Callable[[Sequence[TextLine]], list[Decoded]]

# The factors of a line's height at which it is also read, for test-time augmentation.
_AUGMENTED_HEIGHTS = (0.84, 1.2)
# A line of more characters gains too little from that to pay for it.
_MAX_AUGMENTED = 24
# The factors of its height at which a poorly read line is sought.
_SEARCHED_HEIGHTS = (0.72, 1.35)
# A strip with a lower skewness clearly has dark ink, so the other polarity is not tried.
_CLEARLY_DARK = -0.2


def searched(texts: Sequence[Decoded], read: Read, may_flip: bool = True) -> list[Decoded]:
    """The detector may be far off in a line's height or polarity. The best of a few cuts stays."""
    best = list(texts)
    trials = [
        (index, line)
        for index, text in enumerate(texts)
        if text.line.strength > 0
        and (not len(text) or 1 - text.mean_doubt < THRESHOLDS.search_below)
        for line in _other_cuts(text, may_flip)
    ]
    for (index, _), rival in zip(trials, read([line for _, line in trials]), strict=True):
        best[index] = max(best[index], rival, key=log_odds)
    return best


def augmented(
    texts: Sequence[Decoded], read: Read, decoder: Decoder, expected: Expected | None = None
) -> list[Decoded]:
    """Test-time augmentation: of the views of an unsure line, the one that they agree on most.

    It keeps the others, so that the probability of any part of it is the mean over all.
    """
    short = [index for index, text in enumerate(texts) if len(text) <= _MAX_AUGMENTED]
    firsts = decoder.candidates([texts[index].columns for index in short], expected)
    unsure = {
        index: own
        for index, own in zip(short, firsts, strict=True)
        if max(own.values()) < THRESHOLDS.reread_below
    }
    lines = [texts[index].line for index in unsure]
    again = read(
        [one._replace(height=by * one.height) for one in lines for by in _AUGMENTED_HEIGHTS]
    )
    others = iter(
        zip(again, decoder.candidates([one.columns for one in again], expected), strict=True)
    )
    best = list(texts)
    for index, first in unsure.items():
        views, lists = zip(
            (texts[index], first), *(next(others) for _ in _AUGMENTED_HEIGHTS), strict=True
        )
        probabilities = pooled(lists)
        support = [probabilities.get(decoder.text(view), 0) for view in views]
        chosen = views[support.index(max(support))]
        best[index] = replace(chosen, views=tuple(view for view in views if view is not chosen))
    return best


def _other_cuts(text: Decoded, may_flip: bool) -> list[TextLine]:
    line = text.line
    lines = [line._replace(height=factor * line.height) for factor in _SEARCHED_HEIGHTS]
    if may_flip and skewness(text.pyramid, line) > _CLEARLY_DARK:
        lines.append(line._replace(light=not line.light))
    return lines
