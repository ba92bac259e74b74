"""What is no part of a cell's value: leaders, and the spaces within a number."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from charrec.ocr.decoding import Candidates
from charrec.ocr.thresholds import THRESHOLDS
from charrec.ocr.values import Value

# Digits stand one to a square if their widest pitch is under this many times the narrowest. A
# printed space makes it 1.5.
_EVEN_PITCH = 1.35
# An ellipsis that touches its word is no leader.
_DOTS = r"(?: ?\.){4,}|(?: \.+){2,}| \.{2,}"
_LEADER = re.compile(
    rf"(?:{_DOTS}|(?<=[^-_ ])(?: ?[-_]){{4,}})$|^(?:\. ?){{2,}}(?= |$)|^(?:\. ?){{4,}}"
)
_NUMBER = re.compile(r"[-+(]? ?[$€£¥]? ?-? ?[.,]? ?\d[\d., ]*\)?")
# After a sign, before a mark or a bracket, or after a point. After a comma it may part a list.
_IDLE_SPACE = re.compile(r"(?<=[-+($€£¥.]) | (?=[.,)])|(?<= ,) ")


def tidied(value: Value) -> Value:
    """A space between digits that is not plainly idle gets a rival without it, for the column."""
    if not any(" " in text or ".." in text or "--" in text for text in value.candidates):
        return value
    value = rewritten(value, _without_leaders)
    if value.is_exact:
        return value
    if _is_one_to_a_square(value):
        return rewritten(value, _closed)
    value = rewritten(
        value, lambda text: _IDLE_SPACE.sub("", text) if _NUMBER.fullmatch(text) else text
    )
    share = THRESHOLDS.closed_space
    pairs = (
        pair
        for text, own in value.candidates.items()
        for pair in ((text, (1 - share) * own), (_closed(text), share * own))
    )
    return replace(value, candidates=summed(pairs))


def rewritten(value: Value, rewrite: Callable[[str], str]) -> Value:
    """`rewrite` may only take characters out of a text. Candidates that become one are summed."""
    text, remaining, tokens = rewrite(value.text), iter(value.tokens), []
    for word in text.split():
        for index, character in enumerate(word):
            if token := next((one for one in remaining if one.text == character), None):
                tokens.append(token._replace(after_space=not index))
    candidates = summed((rewrite(one), own) for one, own in value.candidates.items())
    return replace(value, text=text, tokens=tokens, candidates=candidates)


def summed(pairs: Iterable[tuple[str, float]]) -> Candidates:
    totals: Candidates = {}
    for text, probability in pairs:
        totals[text] = totals.get(text, 0) + probability
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))


def _without_leaders(text: str) -> str:
    return _LEADER.sub("", text).strip()


def _closed(text: str) -> str:
    return text.replace(" ", "") if _NUMBER.fullmatch(text) else text


def _is_one_to_a_square(value: Value) -> bool:
    """Whether the digits of a number all stand alone, or all equally far apart."""
    if not _NUMBER.fullmatch(value.text):
        return False
    if not re.search(r"\d\d", value.text):
        return ", " not in value.text.replace(" , ", "")
    pitches = np.diff([one.box.left + one.box.right for one in value.tokens if one.text.isdigit()])
    return len(pitches) > 1 and bool(pitches.max() < _EVEN_PITCH * pitches.min())
