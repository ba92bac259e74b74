"""Finds the writing that belongs to a field, and lies outside its box."""

from collections.abc import Sequence

from charrec.layout.forms.patch import Area

# A value runs on over gaps up to this wide, in heights of its characters: a space is narrower.
_SPACE = 1.0
# Characters nearer than this, in their heights, are of one word, even across a rule.
_LETTER_GAP = 0.4
# Lower pieces, in the same heights, may be remains of a rule.
_LETTER_HEIGHT = 0.5


def run_on(line: Area, pieces: Sequence[Area]) -> Area:
    """A line of writing, lengthened by the pieces that continue it to the left and right."""
    reach = _SPACE * line.height
    for piece in sorted(pieces, key=lambda piece: line.gaps(piece)[0]):
        across, down = line.gaps(piece)
        if across < reach and down < 0:
            line = line._replace(
                left=min(line.left, piece.left), right=max(line.right, piece.right)
            )
    return line


def is_crossed(box: Area, line: Area, pieces: Sequence[Area]) -> bool:
    """Whether a word goes on beyond a side of the box, so that it may belong to either side."""
    return any(
        not box.left < piece.middle[0] < box.right
        and line.top < piece.middle[1] < line.bottom
        and piece.height > _LETTER_HEIGHT * line.height
        and line.gaps(piece)[0] < _LETTER_GAP * line.height
        for piece in pieces
    )
