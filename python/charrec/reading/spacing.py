"""Takes out the spaces that the recogniser sees between digits which keep one pitch."""

from dataclasses import replace

import numpy as np

from charrec.reading.decoder import Decoded

# Printed digits, and the boxes of a comb, keep one pitch to within this share.
_EVEN = 0.08
# A space adds at least a third of the pitch, so a step below this many pitches holds none.
_SPACED = 1.17
# No two wheels of a counter are further apart than this many times their median pitch.
_WHEELS = 1.25


def without_false_spaces(text: Decoded, is_digit: np.ndarray) -> Decoded:
    """`is_digit` has a flag for each class."""
    if not text.after_space.any():
        return text
    digits, spaced = is_digit[text.chances.argmax(axis=1)], text.after_space[1:]
    pitches, are_pairs = np.diff(text.boxes[:, 0] + text.boxes[:, 2]), digits[1:] & digits[:-1]
    own = pitches[are_pairs & ~spaced]
    if len(own) < 3 or np.median(np.abs(own - (usual := np.median(own)))) > _EVEN * usual:
        return text
    return replace(
        text, after_space=np.append(False, spaced & ~(are_pairs & (pitches < _SPACED * usual)))
    )


def as_one_number(text: Decoded, is_digit: np.ndarray) -> Decoded:
    """Without its spaces, if it is all digits at one pitch, as on the wheels of a counter."""
    pitches = np.diff(text.boxes[:, 0] + text.boxes[:, 2])
    is_counter = (
        len(text) > 3
        and is_digit[text.chances.argmax(axis=1)].all()
        and pitches.max() < _WHEELS * np.median(pitches)
    )
    return replace(text, after_space=np.zeros(len(text), bool)) if is_counter else text
