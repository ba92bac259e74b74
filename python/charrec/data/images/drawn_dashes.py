"""Signs that a PDF draws as short rules, as TeX does its underscore. Its text lacks them."""

from collections.abc import Sequence

import numpy as np

from charrec.arrays import Floats, Grey
from charrec.data.images.text_layer import TypesetWord

# In heights of the text: a dash that belongs to a word lies within this reach of it.
_REACH = 1.2
# In heights of the text: it is longer than this, and thinner.
_LENGTH = 0.25
# In grey levels: it differs from its ground by more than this.
_CONTRAST = 32


def with_drawn_dashes(words: Sequence[TypesetWord], background: Grey) -> list[TypesetWord]:
    """An underscore joins two words. A word beside any other dash is left in the pixels."""
    joined: list[TypesetWord] = []
    for word in words:
        if joined and (box := _underscore(joined[-1], word, background)) is not None:
            first = joined.pop()
            word = word._replace(
                text=f"{first.text}_{word.text}",
                boxes=np.vstack([first.boxes, box, word.boxes]),
                fonts=[*first.fonts, first.fonts[-1], *word.fonts],
            )
        joined.append(word)
    return [word for word in joined if not _is_beside_dash(word, background)]


def _underscore(first: TypesetWord, second: TypesetWord, background: Grey) -> Floats | None:
    start, end, near = first.boxes[-1, 2], second.boxes[0, 0], _LENGTH * second.height
    if not (0 < end - start < _REACH * second.height and abs(first.baseline - second.baseline) < 1):
        return None
    box = _dash(second, start - near, end + near, background)
    return box if box is not None and box[1] > second.baseline - near else None


def _is_beside_dash(word: TypesetWord, background: Grey) -> bool:
    near, reach = _LENGTH * word.height, _REACH * word.height
    left, right = word.boxes[:, 0].min(), word.boxes[:, 2].max()
    sides = (left - reach, left + near), (right - near, right + reach)
    return any(_dash(word, start, end, background) is not None for start, end in sides)


def _dash(word: TypesetWord, start: float, end: float, background: Grey) -> Floats | None:
    """The box of one that lies wholly between two places on a word's line, with nothing else."""
    least = _LENGTH * word.height
    window = start, word.baseline - word.height, end, word.baseline + least
    left, top, right, bottom = (max(0, round(side)) for side in window)
    part = background[top:bottom, left:right]
    if not part.size or np.ptp(part) <= _CONTRAST:
        return None
    ys, xs = np.nonzero(np.abs(part - np.median(part)) > _CONTRAST)
    is_within = len(xs) and xs.min() > 0 and xs.max() < part.shape[1] - 1
    if not (is_within and np.ptp(ys) < least < np.ptp(xs)):
        return None
    return np.array([left + xs.min(), top + ys.min(), left + xs.max() + 1, top + ys.max() + 1.0])
