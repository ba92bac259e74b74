"""Takes out the spaces that the recogniser sees beside a narrow digit in an even row."""

from dataclasses import replace

import numpy as np

from charrec.reading.decoder import Decoded

# Printed digits, and the boxes of a comb, keep one pitch to within this share. A space adds at
# least a third of it.
_EVEN, _SPACED = 0.08, 1.17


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
